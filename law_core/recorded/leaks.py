"""Features that give a label away without measuring it, which void the run."""

from collections.abc import Sequence

import numpy as np

from law_core.arrays import Array, Floats, Indices
from law_core.cell_facts import COPY_TOLERANCE, copies_of
from law_core.recorded import schedules
from law_core.recorded.ids import GLANCE, LEAST_LEVELS, is_whole
from law_core.recorded.recodings import recodings_of_x_c
from law_core.recorded.table import Table
from law_core.streams import spawned

# In mean gaps between the values at one level of x_c. Noise leaves far wider gaps between levels than rounding does.
CROWDED = 4


def leaks(table: Table) -> list[str]:
    """The features that repeat a label with no noise. A label under noise is a signal."""
    found: dict[int, str] = {}
    cells = table.rows_by_lambda()
    for lam, rows in cells.items():
        features = table.features[rows]
        # Squares of very large or very small values would leave the range of a float.
        features /= np.abs(features).max(axis=0).clip(min=np.finfo(float).tiny)
        x_c = table.x_c[rows] / (np.abs(table.x_c[rows]).max() or 1)
        for place in copies_of(x_c, features):
            found.setdefault(place, f"is a copy of x_c at λ = {lam:g}")
        for place in _fixed_by_class(table.classes[rows], features):
            found.setdefault(place, f"is x_d, recoded, at λ = {lam:g}")
    gives_away = {"cont": _gives_x_c_away, "disc": _gives_x_d_away}
    for place, column in enumerate(table.features.T):
        values = np.ascontiguousarray(column)
        for variable in table.variables:
            if what := gives_away[variable](values, table, list(cells.values())):
                found.setdefault(place, what)
    for place in recodings_of_x_c(table):
        found.setdefault(place, "is a function of x_c with no noise, whatever the spread")
    return [f"feature {table.feature_names[place]!r} {what}" for place, what in sorted(found.items())]


def _gives_x_c_away(values: Floats, table: Table, cells: Sequence[Indices]) -> str | None:
    x_c, last = table.x_c, cells[-1]
    if _follows(x_c, values):
        return "is x_c, rounded or rescaled, whatever the spread"
    if _is_a_key_to(x_c, values, cells) and (
        len(np.unique(values[last])) < schedules.LEAST_VALUES * len(np.unique(x_c[last]))
        or _interleaves(x_c[last], values[last])
        or schedules.runs_label_by_label(x_c, values, cells)
    ):
        return "is an id that gives x_c away"
    if _times_sweeps(values, table, cells):
        return "is a time or a counter that gives x_c away"
    return None


def _gives_x_d_away(values: Floats, table: Table, cells: Sequence[Indices]) -> str | None:
    classes, last = table.classes, cells[-1]
    if _is_a_key_to(classes, values, cells) and _interleaves(classes[last], values[last]):
        return "is an id that gives x_d away"
    if (
        (is_whole(values) or schedules.one_lambda_at_a_time(values, cells))
        and schedules.runs_label_by_label(classes, values, cells)
        and not schedules.responds_to(table.x_c[last], values[last], classes[last], spawned(0, "ties"))
    ):
        return "is an id or a time that runs through x_d class by class"
    return None


def _times_sweeps(values: Floats, table: Table, cells: Sequence[Indices]) -> bool:
    last, rng = cells[-1], spawned(0, "ties")
    x_c, times = table.x_c[last], values[last]
    once = all(_follows(table.x_c[rows], values[rows]) for rows in cells)
    if schedules.one_lambda_at_a_time(values, cells):
        return once or schedules.sweeps_repeatedly(x_c, times, np.zeros_like(last), rng)
    if once:
        return schedules.keeps_its_own_pace(x_c, times)
    # A precise measurement that each class or each instrument offsets is much like a sweep for each.
    return schedules.seldom_turns(x_c, times) and schedules.sweeps_repeatedly(x_c, times, table.classes[last], rng)


def _is_a_key_to(labels: Array, values: Floats, cells: Sequence[Indices]) -> bool:
    # An id may be used again at another λ.
    return is_whole(values) and (
        _looks_up(labels, values) or all(_looks_up(labels[rows], values[rows]) for rows in cells)
    )


def _interleaves(labels: Array, values: Floats) -> bool:
    """A count may tell the labels apart too, but it gives each a range of its own."""
    return bool(np.count_nonzero(np.diff(labels[values.argsort()])) >= len(np.unique(labels)) + LEAST_LEVELS)


def _fixed_by_class(classes: Indices, features: Floats) -> Array:
    _, firsts, places = np.unique(classes, return_index=True, return_inverse=True)
    levels = features[firsts]
    within, between = np.abs(features - levels[places]).max(axis=0), np.ptp(levels, axis=0)
    return np.flatnonzero((within <= COPY_TOLERANCE * between) & (between > 1e-12))


def _follows(x_c: Floats, values: Floats) -> bool:
    """Whether the values rise or fall with x_c and have no noise, though either may have been rounded."""
    return _rises_with(x_c, values) or _rises_with(x_c, -values)


def _rises_with(x_c: Floats, values: Floats) -> bool:
    for rows in (slice(None, None, max(1, len(values) // GLANCE)), slice(None)):
        order = np.lexsort((values[rows], x_c[rows]))
        if ((steps := np.diff(values[rows][order])) < 0).any():
            return False
    is_tied = np.diff(x_c[order]) == 0
    within, between = steps[is_tied], steps[~is_tied]
    if np.count_nonzero(between) < LEAST_LEVELS - 1:
        return False
    return bool(not within.any() or between.min() < CROWDED * within.mean())


def _looks_up(labels: Array, values: Floats) -> bool:
    """Whether rows that share a value always share their label, and most rows do share one."""
    for rows in (slice(GLANCE), slice(None)):
        levels, firsts, places = np.unique(values[rows], return_index=True, return_inverse=True)
        if (labels[rows] != labels[firsts][places]).any():
            return False
    return LEAST_LEVELS <= len(levels) <= len(values) / 2
