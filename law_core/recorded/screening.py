"""Features that are no measurements: ids, which are left out, and labels, which void the run."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from law_core.arrays import Array, Floats, Indices
from law_core.cell_facts import COPY_TOLERANCE, copies_of
from law_core.errors import InvalidInput
from law_core.recorded.layout import flag, listed
from law_core.recorded.table import Table

# pandas and R write their row index as a first column with no name.
ID_NAME = re.compile(r"(?i:(.*[_ .-])?id|index|idx|row|__index_level_\d+__)|.*[a-z]I[dD]|Unnamed: 0")
# Whole numbers that are all different count as ids where chance would have given this many equal pairs.
EXPECTED_TIES = 20
# With fewer levels than this, a feature could follow x_c by chance.
LEAST_LEVELS = 5
# Nearly every feature is cleared on these first rows, so that few are examined in full.
GLANCE = 256
# In mean gaps between the values at one level of x_c. Noise leaves far wider gaps between levels than rounding does.
CROWDED = 4


def without_ids(table: Table) -> Table:
    """A measurement that is left out would give a false "not detected", so a doubtful column is refused."""
    cells = list(table.rows_by_lambda().values())
    reasons: dict[str, list[str]] = {}
    kept = []
    for place, name in enumerate(table.feature_names):
        if reason := _why_an_id(name, table.features[:, place], table, cells):
            reasons.setdefault(reason, []).append(name)
        else:
            kept.append(place)
    if not reasons:
        return table
    notes = [f"left out {listed(names)}: {reason}" for reason, names in reasons.items()]
    if not kept:
        raise InvalidInput(f"there is no feature; {'; '.join(notes)}.")
    names = [table.feature_names[place] for place in kept]
    return replace(table, features=table.features[:, kept], feature_names=names, notes=[*table.notes, *notes])


def _why_an_id(name: str, values: Floats, table: Table, cells: Sequence[Indices]) -> str | None:
    was_averaged = table.rows_given > len(values)
    if ID_NAME.fullmatch(name) and (was_averaged or _is_whole(values)):
        if table.groups is None and any(1 < len(np.unique(values[rows])) < len(rows) for rows in cells):
            raise InvalidInput(
                f"column {name!r} looks like an id that several rows share. If those rows are related, name it with "
                f"{flag('group')} or {flag('ensemble')}. If not, leave it out with --ignore."
            )
        return "an id, by its name"
    if all(np.ptp(values[rows]) == 0 for rows in cells):
        return "constant at each λ"
    if _is_whole(values[:GLANCE]) and _is_whole(values) and all(_all_differ(values[rows]) for rows in cells):
        ties = sum(len(rows) ** 2 / 2 / (np.ptp(values[rows]) + 1) for rows in cells)
        if ties > EXPECTED_TIES:
            return "an id, since it numbers the rows"
    if all(_is_steady(values[rows]) for rows in cells):
        if np.allclose(np.diff(values), values[1] - values[0], rtol=1e-3, atol=0):
            return "an id or a time, since it steps evenly from row to row"
        raise InvalidInput(
            f"column {name!r} rises or falls with the row number. If it is a time or a counter, leave it out with "
            "--ignore. If it is a measurement and the rows are sorted, shuffle them."
        )
    return None


def _is_whole(values: Floats) -> bool:
    # An average of equal whole numbers is whole up to rounding.
    return bool(np.allclose(values, np.rint(values), rtol=1e-12, atol=0))


def _is_steady(values: Floats) -> bool:
    # A clock may give several rows the same time.
    steps = np.diff(values)
    return bool(np.count_nonzero(steps) >= LEAST_LEVELS - 1 and not steps.min() < 0 < steps.max())


def _all_differ(values: Floats) -> bool:
    return len(np.unique(values)) == len(values)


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
    for place, values in enumerate(table.features.T):
        if what := _gives_away(values, table, list(cells.values())):
            found.setdefault(place, what)
    return [f"feature {table.feature_names[place]!r} {what}" for place, what in sorted(found.items())]


def _gives_away(values: Floats, table: Table, cells: Sequence[Indices]) -> str | None:
    def is_an_id_of(labels: Array) -> bool:
        # An id may be used again at another λ.
        return _is_whole(values[:GLANCE]) and (
            _looks_up(labels, values) or all(_looks_up(labels[rows], values[rows]) for rows in cells)
        )

    if "cont" in table.variables:
        if _follows(table.x_c, values):
            return "is x_c, rounded or rescaled, whatever the spread"
        if _times_a_sweep(table.x_c, values, cells):
            return "is a time or a counter that gives x_c away"
        if is_an_id_of(table.x_c):
            return "is an id that gives x_c away"
    if "disc" in table.variables and is_an_id_of(table.classes):
        # A count may tell the classes apart too, but it gives each a range of its own.
        by_value = table.classes[cells[-1]][np.argsort(values[cells[-1]])]
        if np.count_nonzero(np.diff(by_value)) >= len(table.class_names) + LEAST_LEVELS:
            return "is an id that gives x_d away"
    return None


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


def _times_a_sweep(x_c: Floats, values: Floats, cells: Sequence[Indices]) -> bool:
    """Whether the values run through one λ after another, and through x_c in order at each."""
    spans = sorted((values[rows].min(), values[rows].max()) for rows in cells)
    in_turn = all(end <= start for (_, end), (start, _) in pairwise(spans))
    return in_turn and all(_follows(x_c[rows], values[rows]) for rows in cells)


def _looks_up(labels: Array, values: Floats) -> bool:
    """Whether rows that share a value always share their label, and most rows do share one."""
    for rows in (slice(GLANCE), slice(None)):
        levels, firsts, places = np.unique(values[rows], return_index=True, return_inverse=True)
        if (labels[rows] != labels[firsts][places]).any():
            return False
    return LEAST_LEVELS <= len(levels) <= len(values) / 2
