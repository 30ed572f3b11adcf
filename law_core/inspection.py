"""Mistakes in a sub-unit function that would give a wrong verdict without raising anything."""

from dataclasses import replace

import numpy as np

from law_core.errors import InvalidInput
from law_core.streams import spawned
from law_core.substrate import Substrate

# Enough sub-units to meet a spread that acts only in the tails.
ROWS = 4099
MOST_VALUES = 2**22


def vet(substrate: Substrate, lam: float) -> None:
    """Raise `InvalidInput` unless the function and the population are seeded, row-wise and feel the spread."""
    name, rows = substrate.name, min(ROWS, MOST_VALUES // substrate.width)
    first, second = (substrate.draw_population(spawned(0, "vet"), (rows, 1)) for _ in range(2))
    if not np.array_equal(first, second):
        raise InvalidInput(f"{name}: the population uses unseeded randomness. Draw from the rng that it is given.")
    spread_out, again, unspread = (substrate.evaluate(substrate.trial_units(at, rows)).copy() for at in (lam, lam, 0.0))
    if not np.array_equal(spread_out, again):
        raise InvalidInput(
            f"{name}: the sub-unit function gave two results for the same units, so it uses unseeded "
            "randomness or keeps state. Draw from units.rng."
        )
    if substrate.k > 1 and not substrate.ignores_spread and np.array_equal(spread_out, unspread):
        raise InvalidInput(
            f"{name}: the sub-unit function ignores the spread, so λ = {lam:g} is the same as λ = 0. "
            "Use units.spread, or pass ignores_spread=True if that is the point."
        )
    if not substrate.is_random(lam):
        units, some = substrate.trial_units(lam, rows), slice(1, None, 3)
        alone = substrate.evaluate(replace(units, x_c=units.x_c[some], x_d=units.x_d[some], spread=units.spread[some]))
        # Single precision rounds differently from one batch size to the next.
        if not np.allclose(alone, spread_out[some], rtol=1e-3, atol=1e-4 * float(np.abs(spread_out).max())):
            raise InvalidInput(
                f"{name}: a sub-unit's features depend on the other rows of the batch, which belong to other "
                "ensembles. Compute each row from its own x_c, x_d and spread, and leave the averaging to us."
            )
