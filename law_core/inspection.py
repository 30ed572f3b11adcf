"""Mistakes in a sub-unit function that would give a wrong verdict without raising anything."""

from dataclasses import replace
from typing import Any

import numpy as np

from law_core.arrays import Array
from law_core.errors import InvalidInput
from law_core.streams import spawned
from law_core.substrate import Substrate

# Enough sub-units to meet a spread that acts only in the tails.
ROWS = 4099
MOST_VALUES = 2**22
# By Hoeffding's inequality, chance passes this in fewer than one feature in 10¹³.
MOST_STANDARD_ERRORS = 8
# Vectorised code may round the last few rows of a batch in its own way.
ODD_ROWS = 32
ROW_FIELDS = ("x_c", "x_d", "spread")


def vet(substrate: Substrate, lam: float) -> None:
    """Raise `InvalidInput` unless the function and the population are seeded, row-wise and feel the spread."""
    rows = min(ROWS, MOST_VALUES // substrate.width)
    for find_mistake in (_unseeded, _deaf_to_the_spread, _draws_not_its_own, _mixes_rows):
        if mistake := find_mistake(substrate, lam, rows):
            raise InvalidInput(f"{substrate.name}: {mistake}")


def _trial(substrate: Substrate, lam: float, rows: int, **changes: Any) -> Array:
    # A function may hand back the same buffer each time.
    return substrate.evaluate(replace(substrate.trial_units(lam, rows), **changes)).copy()


def _unseeded(substrate: Substrate, lam: float, rows: int) -> str | None:
    first, again, other = (substrate.draw_population(spawned(stream, "vet"), (rows, 1)) for stream in (0, 0, 1))
    if not np.array_equal(first, again):
        return "the population uses unseeded randomness. Draw from the rng that it is given."
    if np.array_equal(first, other) and np.ptp(first):
        return "the population has a seed of its own, so every batch would repeat. Draw from the rng that it is given."
    if not np.array_equal(_trial(substrate, lam, rows), _trial(substrate, lam, rows)):
        return (
            "the sub-unit function gave two results for the same units, so it uses unseeded "
            "randomness or keeps state. Draw from units.rng."
        )
    return None


def _deaf_to_the_spread(substrate: Substrate, lam: float, rows: int) -> str | None:
    if substrate.k == 1 or substrate.ignores_spread:
        return None
    if np.array_equal(_trial(substrate, lam, rows), _trial(substrate, 0.0, rows)):
        return (
            f"the sub-unit function ignores the spread, so λ = {lam:g} is the same as λ = 0. "
            "Use units.spread, or pass ignores_spread=True if that is the point."
        )
    return None


def _draws_not_its_own(substrate: Substrate, lam: float, rows: int) -> str | None:
    """Copies of one sub-unit under two streams. With draws of its own, each row is as likely to rise as to fall."""
    first, second = (
        _trial(substrate, lam, rows, **_copies(substrate, lam, rows, start=0), rng=spawned(stream, "vet"))
        for stream in (1, 2)
    )
    rises, falls = (first < second).sum(axis=0), (first > second).sum(axis=0)
    if np.any(np.abs(rises - falls) > MOST_STANDARD_ERRORS * np.sqrt(rises + falls)):
        return (
            "the sub-unit function draws from units.rng once for a whole batch, so the result would depend on "
            "how batches are cut. Draw a value for each row, or make constants outside the function."
        )
    if np.any((rises + falls == 0) & (_differ(first, first[0]).sum(axis=0) > ODD_ROWS)):
        return (
            "equal sub-units get different features that do not come from units.rng, as when a generator is "
            "seeded inside the function. Every batch would repeat those draws. Draw from units.rng."
        )
    return None


def _mixes_rows(substrate: Substrate, lam: float, rows: int) -> str | None:
    # The first half keeps its place, and so its random draws.
    half = rows // 2
    before, beside = _trial(substrate, lam, rows), _trial(substrate, lam, rows, **_copies(substrate, lam, rows, half))
    if _differ(beside[:half], before[:half]).any() and not _draws_depend_on_units(substrate, lam, rows):
        return (
            "a sub-unit's features depend on the other rows of the batch, which belong to other "
            "ensembles. Compute each row from its own x_c, x_d and spread, and leave the averaging to us."
        )
    return None


def _draws_depend_on_units(substrate: Substrate, lam: float, rows: int) -> bool:
    """Some distributions, such as Poisson's, use more or less of the stream and so shift every later draw."""
    streams = [spawned(0, "vet") for _ in range(2)]
    _trial(substrate, lam, rows, rng=streams[0])
    _trial(substrate, lam, rows, rng=streams[1], **_copies(substrate, lam, rows, rows // 2))
    return bool(streams[0].bit_generator.state != streams[1].bit_generator.state)


def _copies(substrate: Substrate, lam: float, rows: int, start: int) -> dict[str, Array]:
    """The trial batch's fields, with every row from `start` on a copy of the last."""
    units = substrate.trial_units(lam, rows)
    fields = {field: getattr(units, field) for field in ROW_FIELDS}
    return {field: np.where(np.arange(rows) >= start, values[-1], values) for field, values in fields.items()}


def _differ(values: Array, expected: Array) -> Array:
    return ~np.isclose(values, expected, rtol=1e-3, atol=1e-4 * float(np.abs(expected).max()))
