"""Mistakes in a sub-unit function that would give a wrong verdict without raising anything."""

from dataclasses import replace
from functools import partial

import numpy as np
import scipy

from law_core._support.arrays import Array
from law_core._support.errors import InvalidInput
from law_core._support.streams import spawned
from law_core.model.populations import is_independent
from law_core.model.substrate import Substrate

# Enough sub-units to meet a spread that acts only in the tails.
ROWS = 4099
MOST_VALUES = 2**22
# By Hoeffding's inequality, chance passes this in fewer than one feature in 10¹³.
MOST_STANDARD_ERRORS = 8
# Vectorised code may round the last few rows of a batch in its own way.
ODD_ROWS = 32
# One coin for a whole batch falls the same way under all of these once in 128 times.
STREAMS = 8
# A population that ignores its stream may still be a short fixed pattern, such as ±1 in turn.
LONGEST_PATTERN = 16
# A population is called this many times to see whether the ensembles of one call resemble each other.
CALLS, MOST_ENSEMBLES_PER_CALL = 64, 256
FALSE_ALARM = 1e-9


def vet(substrate: Substrate, lam: float) -> None:
    """Raise `InvalidInput` unless the function and the population are seeded, row-wise and feel the spread.

    The noise must fit the features too.
    """
    substrate.noise_at(substrate.k)
    rows = min(ROWS, MOST_VALUES // substrate.values_per_unit)
    for find_mistake in (_unseeded, _shared_by_a_call, _deaf_to_the_spread, _draws_not_its_own, _mixes_rows):
        if mistake := find_mistake(substrate, lam, rows):
            raise InvalidInput(f"{substrate.name}: {mistake}")
    if substrate.twin:
        vet(substrate.twin, lam)


def _trial(substrate: Substrate, lam: float, rows: int, copies: slice = np.s_[:0], stream: int = 0) -> Array:
    """The features of a fixed batch, in which the rows `copies` are made copies of the last."""
    units = replace(substrate.trial_units(lam, rows), rng=spawned(stream, "vet"))
    for values in (units.x_c, units.x_d, units.spread, units.draws, units.shared, units.index):
        values[copies] = values[-1]
    # A function may hand back the same buffer each time.
    return substrate.evaluate(units).copy()


def _unseeded(substrate: Substrate, lam: float, rows: int) -> str | None:
    streams = (spawned(stream, "vet") for stream in (0, 0, 1))
    first, again, other = (substrate.draw_population(rng, (rows, 1)).copy() for rng in streams)
    if not np.array_equal(first, again):
        return "the population uses unseeded randomness. Draw from the rng that it is given."
    if not np.ptp(first) and np.ptp(substrate.draw_population(spawned(0, "vet"), (1, substrate.k))):
        return (
            "the population gives one ξ to every ensemble of one, as when draws are centred or laid on a grid. "
            "Some checks change K, so each draw must follow the population whatever shape is asked for."
        )
    if np.array_equal(first, other) and len(np.unique(first)) > LONGEST_PATTERN:
        return "the population has a seed of its own, so every batch would repeat. Draw from the rng that it is given."
    if not np.array_equal(_trial(substrate, lam, rows), _trial(substrate, lam, rows)):
        return (
            "the sub-unit function gave two results for the same units, so it uses unseeded "
            "randomness or keeps state. Draw from units.rng."
        )
    return None


def _shared_by_a_call(substrate: Substrate, lam: float, rows: int) -> str | None:
    """Kruskal–Wallis tests of whether an ensemble's centre, size or scatter depends on the call that drew it."""
    if is_independent(substrate.population):
        return None
    ensembles = int(np.clip(MOST_VALUES // (CALLS * substrate.k), 4, MOST_ENSEMBLES_PER_CALL))
    calls = (substrate.draw_population(spawned(call, "vet calls"), (ensembles, substrate.k)) for call in range(CALLS))
    summaries = np.stack([[xi.mean(axis=1), np.abs(xi).mean(axis=1), xi.std(axis=1)] for xi in calls], axis=1)
    if any(np.ptp(by_call) and scipy.stats.kruskal(*by_call).pvalue < FALSE_ALARM for by_call in summaries):
        return (
            "the population shares a draw between all the ensembles of one call, so the result would depend on how "
            "calls are cut. Each row of `shape` is an ensemble: draw what it shares with size=(shape[0], 1)."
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
    """Copies of one sub-unit under several streams. With draws of its own, a row is as likely to rise as to fall."""
    first, is_random = _trial(substrate, lam, rows, copies=np.s_[:]), np.zeros(substrate.width, bool)
    for stream in range(1, STREAMS if substrate.uses_rng(lam) else 1):
        other = _trial(substrate, lam, rows, copies=np.s_[:], stream=stream)
        if np.any(np.abs(_lead(first < other, first > other)) > MOST_STANDARD_ERRORS):
            return (
                "the sub-unit function draws from units.rng once for a whole batch, so the result would depend on "
                "how batches are cut. Draw a value for each row, or make constants outside the function."
            )
        is_random |= (first != other).any(axis=0)
    if np.any(~is_random & (_differ(first, first[0]).sum(axis=0) > ODD_ROWS)):
        return (
            "equal sub-units get different features that do not come from units.rng, as when a generator is "
            "seeded inside the function or a row depends on the other rows. Compute each row alone, from units.rng."
        )
    return None


def _mixes_rows(substrate: Substrate, lam: float, rows: int) -> str | None:
    """Change the odd rows, and watch the even ones.

    They may stay as they are. Or they may be dealt other draws, as after a Poisson's, and then they move just as
    they do under another stream. To move more than that, or less, they must depend on their neighbours.
    """
    trial = partial(_trial, substrate, lam, rows)
    before, beside, redrawn = (own[::2].astype(float) for own in (trial(), trial(np.s_[1::2]), trial(stream=1)))
    moved, scattered = _differ(beside, before), _differ(redrawn, before)
    excess = np.where(moved & scattered, np.abs(beside - before) - np.abs(redrawn - before), 0)
    leads = _lead(moved & ~scattered, scattered & ~moved), np.abs(_lead(excess > 0, excess < 0))
    if np.max(leads) > MOST_STANDARD_ERRORS:
        return (
            "a sub-unit's features depend on the other rows of the batch, which belong to other "
            "ensembles. Compute each row from its own x_c, x_d and spread, and leave the averaging to us."
        )
    return None


def _lead(wins: Array, losses: Array) -> Array:
    """For each feature, by how many standard errors the wins outnumber the losses."""
    won, lost = wins.sum(axis=0), losses.sum(axis=0)
    return np.asarray((won - lost) / np.sqrt(np.maximum(won + lost, 1)))


def _differ(values: Array, expected: Array) -> Array:
    return ~np.isclose(values, expected, rtol=1e-3, atol=1e-4 * float(np.abs(expected).max()))
