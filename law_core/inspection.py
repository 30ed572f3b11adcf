"""Mistakes in a sub-unit function that would give a wrong verdict without raising anything."""

from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from law_core.errors import InvalidInput
from law_core.streams import spawned
from law_core.substrate import Substrate

# Enough sub-units to meet a spread that acts only in the tails.
ROWS = 4099
MOST_VALUES = 2**22
# By Hoeffding's inequality, chance passes this in fewer than one feature in 10¹³.
MOST_STANDARD_ERRORS = 8
ROW_FIELDS = ("x_c", "x_d", "spread")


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
    if _shares_its_draws(substrate, lam, rows):
        raise InvalidInput(
            f"{name}: the sub-unit function draws from units.rng once for a whole batch, so the result would "
            "depend on how batches are cut. Draw a value for each row, or make constants outside the function."
        )
    units, changed = substrate.trial_units(lam, rows), np.arange(rows) >= rows // 2
    # The second half becomes copies of one sub-unit. The first keeps its place, and so its random draws.
    beside: dict[str, Any] = {
        field: np.where(changed, values[-1], values) for field in ROW_FIELDS for values in [getattr(units, field)]
    }
    kept, before = substrate.evaluate(replace(units, **beside))[~changed], spread_out[~changed]
    close = np.isclose(kept, before, rtol=1e-3, atol=1e-4 * float(np.abs(before).max()))
    if not close.all() and not _draws_depend_on_units(substrate, lam, rows, beside):
        raise InvalidInput(
            f"{name}: a sub-unit's features depend on the other rows of the batch, which belong to other "
            "ensembles. Compute each row from its own x_c, x_d and spread, and leave the averaging to us."
        )


def _shares_its_draws(substrate: Substrate, lam: float, rows: int) -> bool:
    """Copies of one sub-unit under two streams. With draws of its own, each row is as likely to rise as to fall."""
    one = substrate.trial_units(lam, 1)
    copies: dict[str, Any] = {field: getattr(one, field).repeat(rows) for field in ROW_FIELDS}
    first, second = (
        substrate.evaluate(replace(one, **deepcopy(copies), rng=spawned(stream, "vet"))).copy() for stream in (1, 2)
    )
    rises, falls = (first < second).sum(axis=0), (first > second).sum(axis=0)
    return bool(np.any(np.abs(rises - falls) > MOST_STANDARD_ERRORS * np.sqrt(rises + falls)))


def _draws_depend_on_units(substrate: Substrate, lam: float, rows: int, beside: dict[str, Any]) -> bool:
    """Some distributions, such as Poisson's, use more or less of the stream and so shift every later draw."""
    batches = [substrate.trial_units(lam, rows), replace(substrate.trial_units(lam, rows), **beside)]
    for units in batches:
        substrate.evaluate(units)
    return bool(batches[0].rng.bit_generator.state != batches[1].rng.bit_generator.state)
