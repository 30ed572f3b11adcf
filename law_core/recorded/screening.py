"""Features that are no measurements: ids, which are left out, and labels, which void the run."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from law_core.arrays import Array, Floats, Indices
from law_core.cell_facts import COPY_TOLERANCE, copies_of
from law_core.errors import InvalidInput
from law_core.recorded.layout import flag, listed
from law_core.recorded.table import Table

ID_NAME = re.compile(r"(?i:(.*[_ .-])?id|index|idx|row|__index_level_\d+__)|.*[a-z]I[dD]")
# Whole numbers that are all different count as ids where chance would have given this many equal pairs.
EXPECTED_TIES = 20
# With fewer levels than this, a feature could follow x_c by chance.
LEAST_LEVELS = 5
# Nearly every feature is cleared on these first rows, so that few are examined in full.
GLANCE = 256


def without_ids(table: Table) -> Table:
    """Leaving a feature out can only lower a lower bound, so a wrong guess here proves nothing false."""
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
    if ID_NAME.fullmatch(name) and _is_whole(values):
        if table.groups is None and any(1 < len(np.unique(values[rows])) < len(rows) for rows in cells):
            raise InvalidInput(
                f"column {name!r} looks like an id that several rows share. If those rows are related, name it with "
                f"{flag('group')} or {flag('ensemble')}. If not, leave it out with --ignore."
            )
        return "an id, by its name"
    if all(_is_steady(values[rows]) for rows in cells):
        return "an id or a time, since it rises or falls with the row number"
    if all(np.ptp(values[rows]) == 0 for rows in cells):
        return "constant at each λ"
    if _is_whole(values[:GLANCE]) and _is_whole(values) and all(_all_differ(values[rows]) for rows in cells):
        ties = sum(len(rows) ** 2 / 2 / (np.ptp(values[rows]) + 1) for rows in cells)
        return "an id, since it numbers the rows" if ties > EXPECTED_TIES else None
    return None


def _is_whole(values: Floats) -> bool:
    # An average of equal whole numbers is whole up to rounding.
    return bool(np.allclose(values, np.rint(values), rtol=1e-12, atol=0))


def _is_steady(values: Floats) -> bool:
    return bool((values[1:] > values[:-1]).all() or (values[1:] < values[:-1]).all())


def _all_differ(values: Floats) -> bool:
    return len(np.unique(values)) == len(values)


def leaks(table: Table) -> list[str]:
    """The features that repeat a label with no noise. A label under noise is a signal."""
    found: dict[int, str] = {}
    for lam, rows in table.rows_by_lambda().items():
        features = table.features[rows]
        # Squares of very large or very small values would leave the range of a float.
        features /= np.abs(features).max(axis=0).clip(min=np.finfo(float).tiny)
        x_c = table.x_c[rows] / (np.abs(table.x_c[rows]).max() or 1)
        for place in copies_of(x_c, features):
            found.setdefault(place, f"is a copy of x_c at λ = {lam:g}")
        for place in _fixed_by_class(table.classes[rows], features):
            found.setdefault(place, f"is x_d, recoded, at λ = {lam:g}")
    if "cont" in table.variables:
        order = np.argsort(table.x_c, kind="stable")
        glance = order[:: max(1, len(order) // GLANCE)]
        for place, values in enumerate(table.features.T):
            if _is_monotone(values[glance]) and _follows(table.x_c[order], values[order]):
                found.setdefault(place, "is x_c, rounded or rescaled, whatever the spread")
            elif _is_whole(values[:GLANCE]) and _looks_up(table.x_c, values):
                found.setdefault(place, "is an id that gives x_c away")
    return [f"feature {table.feature_names[place]!r} {what}" for place, what in sorted(found.items())]


def _fixed_by_class(classes: Indices, features: Floats) -> Array:
    _, firsts, places = np.unique(classes, return_index=True, return_inverse=True)
    levels = features[firsts]
    within, between = np.abs(features - levels[places]).max(axis=0), np.ptp(levels, axis=0)
    return np.flatnonzero((within <= COPY_TOLERANCE * between) & (between > 1e-12))


def _is_monotone(values: Floats) -> bool:
    return bool((values[1:] >= values[:-1]).all() or (values[1:] <= values[:-1]).all())


def _follows(sorted_x_c: Floats, values: Floats) -> bool:
    steps = values[1:] != values[:-1]
    return _is_monotone(values) and steps.sum() >= LEAST_LEVELS - 1 and not (steps & (np.diff(sorted_x_c) == 0)).any()


def _looks_up(x_c: Floats, values: Floats) -> bool:
    """Whether rows that share a value always share their x_c, and most rows do share one."""
    for rows in (slice(GLANCE), slice(None)):
        levels, firsts, places = np.unique(values[rows], return_index=True, return_inverse=True)
        if (x_c[rows] != x_c[firsts][places]).any():
            return False
    return LEAST_LEVELS <= len(levels) <= len(values) / 2
