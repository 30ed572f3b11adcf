"""Columns that number the rows and measure nothing, which are left out."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from law_core.arrays import Floats, Indices
from law_core.errors import InvalidInput
from law_core.recorded.layout import flag, listed
from law_core.recorded.table import Table

# pandas and R write their row index as a first column with no name.
ID_NAME = re.compile(r"(?i:(.*[_ .-])?id|index|idx|row|__index_level_\d+__)|.*[a-z]I[dD]|Unnamed: 0")
# Whole numbers that are all different count as ids where chance would have given this many equal pairs.
EXPECTED_TIES = 20
# With fewer levels than this, a column could follow the rows or a label by chance.
LEAST_LEVELS = 5
# Nearly every feature is cleared on these first rows, so that few are examined in full.
GLANCE = 256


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
    if ID_NAME.fullmatch(name) and (was_averaged or is_whole(values)):
        if table.groups is None and any(1 < len(np.unique(values[rows])) < len(rows) for rows in cells):
            raise InvalidInput(
                f"column {name!r} looks like an id that several rows share. If those rows are related, name it with "
                f"{flag('group')} or {flag('ensemble')}. If not, leave it out with --ignore."
            )
        return "an id, by its name"
    if all(np.ptp(values[rows]) == 0 for rows in cells):
        return "constant at each λ"
    if is_whole(values) and all(_all_differ(values[rows]) for rows in cells):
        # By the typical step, since numbering may start afresh at 100,000 for the next batch.
        ties = sum(len(rows) / 2 / np.median(np.diff(np.sort(values[rows]))) for rows in cells) * np.log(2)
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


def is_whole(values: Floats) -> bool:
    # An average of equal whole numbers is whole up to rounding.
    return all(np.allclose(part, np.rint(part), rtol=1e-12, atol=0) for part in (values[:GLANCE], values))


def _is_steady(values: Floats) -> bool:
    # A clock may give several rows the same time.
    steps = np.diff(values)
    return bool(np.count_nonzero(steps) >= LEAST_LEVELS - 1 and not steps.min() < 0 < steps.max())


def _all_differ(values: Floats) -> bool:
    return len(np.unique(values)) == len(values)
