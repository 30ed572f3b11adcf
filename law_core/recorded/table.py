"""A recorded table as arrays that have been checked, with its ensembles averaged and its groups numbered.

Columns are given their parts, empty rows are dropped, and each column is read as numbers or as labels, or refused with
the place of its fault. Rows with a missing value and saved indexes are then left out, ensembles averaged, and blocks
counted off, in that order.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from law_core import thresholds
from law_core._support import limits
from law_core._support.arrays import Array, Floats, Indices
from law_core._support.errors import InvalidInput
from law_core.model.cell_facts import COPY_TOLERANCE, copies_of
from law_core.model.substrate import Variable
from law_core.recorded.columns import Column
from law_core.recorded.gaps import incomplete_rows, note_on, shares_touched
from law_core.recorded.layout import ROW_NAMES, Layout, column_option, limit_shape, listed

# 0.1 + 0.2 and a single-precision 0.3 are both the spread 0.3.
LAMBDA_DIGITS = 6
# What pandas and R's readr call an index that they turn into a column.
INDEX_NAME = re.compile(r"index|level_0|\.\.\.1")


@dataclass(frozen=True)
class Table:
    """`x_c` and `classes` are zeros where that variable is absent, and a group's number holds within one λ."""

    variables: tuple[Variable, ...]
    lam: Floats
    x_c: Floats
    classes: Indices
    class_names: Sequence[str]
    groups: Indices
    # The consecutive shadows in a group: 1 for independent rows, and None where a column names the groups.
    block_length: int | None
    features: Floats
    feature_names: Sequence[str]
    rows_given: int
    # Of an x_c that is an angle.
    period: float | None = None
    # For a missing value, and at each λ the share of the shadows that this touched.
    rows_left_out: int = 0
    shares_touched: Mapping[float, float] = field(default_factory=dict)
    # The size of the ensembles that we averaged, if they all had the same.
    k: int | None = None
    is_averaged: bool = False
    notes: Sequence[str] = ()

    @cached_property
    def wrapped_x_c(self) -> Floats:
        """An angle within one period. A remainder can round up to the period, so it is taken twice."""
        return self.x_c if self.period is None else self.x_c % self.period % self.period

    def rows_by_lambda(self) -> dict[float, Indices]:
        return {float(lam): np.flatnonzero(self.lam == lam) for lam in np.unique(self.lam)}


def table_of(arrays: Mapping[str, Array], layout: Layout) -> Table:
    parts, others = layout.assign(list(arrays))
    block_length = layout.block_length(parts.get("group"))
    # A spreadsheet leaves nameless, empty columns behind.
    others = [name for name in others if not (name.startswith("Unnamed: ") and pd.isna(arrays[name]).all())]
    row_names = [name for name in others if ROW_NAMES.fullmatch(name)]
    settings = [name for name in others if arrays[name].size == 1 < arrays[parts["lam"]].size]
    feature_names = [name for name in others if name not in row_names and name not in settings]
    if all(0 in arrays[name].shape[1:] for name in feature_names):
        raise InvalidInput(f"there is no feature: the only columns in use are {listed(parts.values())}.")
    by_row, notes = _by_row({name: arrays[name] for name in (*parts.values(), *feature_names)}, parts["lam"])
    if settings:
        notes.append(f"left out {listed(settings)}: one value for the whole table")
    columns = _filled_rows(by_row, parts.values())
    rows = columns[parts["lam"]].rows

    blocks = {name: columns[name].numbers() for name in feature_names}
    limit_shape(len(rows), sum(block.shape[1] for block in blocks.values()))
    lam = _spreads(columns[parts["lam"]])
    x_c = columns[parts["x_c"]].number() if "x_c" in parts else np.zeros(len(lam))
    codes = {part: columns[parts[part]].labels()[0] for part in ("x_d", "ensemble", "group") if part in parts}
    gaps = {name: np.asarray(np.isnan(block).any(axis=1)) for name, block in blocks.items()}
    gaps |= {parts[part]: own < 0 for part, own in codes.items()}
    gaps |= {parts[part]: np.isnan(own) for part, own in {"lam": lam, "x_c": x_c}.items() if part in parts}
    incomplete = incomplete_rows(gaps, columns, lam)
    kept = ~incomplete
    if incomplete.any():
        notes.append(note_on(gaps, incomplete, rows))

    labels = {part: columns[parts[part]].only(kept) for part in codes}
    absent = np.zeros(kept.sum(), np.int64)
    classes, class_names = _classes(labels["x_d"]) if "x_d" in parts else (absent, [])
    features = np.hstack(list(blocks.values()))
    carried: dict[str, Variable] = {"x_c": "cont", "x_d": "disc"}
    table = Table(
        variables=tuple(variable for part, variable in carried.items() if part in parts),
        lam=lam[kept],
        x_c=x_c[kept],
        classes=classes,
        class_names=class_names,
        groups=_groups(labels["group"]) if "group" in parts else absent,
        block_length=block_length,
        features=features[kept] if incomplete.any() else features,
        feature_names=[
            name if block.shape[1] == 1 else f"{name}[{place}]"
            for name, block in blocks.items()
            for place in range(block.shape[1])
        ],
        rows_given=len(lam),
        period=layout.circular,
        rows_left_out=int(incomplete.sum()),
        shares_touched=shares_touched(incomplete, lam, codes.get("ensemble"), codes.get("group"))
        if incomplete.any()
        else {},
        notes=notes,
    )
    table = _without_indexes(table, row_names)
    if "ensemble" in parts:
        table = _averaged(table, labels["ensemble"])
    return table if block_length is None else replace(table, groups=_blocks(table, block_length))


def copied_labels(table: Table) -> list[str]:
    """The features that equal a label at every λ. One that has noise at any λ is a signal."""
    of_x_c, of_x_d = set(range(len(table.feature_names))), set(range(len(table.feature_names)))
    forms = [table.x_c]
    if table.period is not None:
        points = on_circle(table.wrapped_x_c, table.period)
        forms += [table.wrapped_x_c, points.real, points.imag]
    for rows in table.rows_by_lambda().values():
        features = table.features[rows]
        # Squares of very large or very small values would leave the range of a float.
        features /= np.abs(features).max(axis=0).clip(min=np.finfo(float).tiny)
        of_x_c &= {place for x in forms for place in copies_of(x[rows] / (np.abs(x[rows]).max() or 1), features)}
        of_x_d &= set(np.flatnonzero(is_fixed_by(table.classes[rows], features)).tolist())
        if not of_x_c and not of_x_d:
            break
    return [
        f"feature {table.feature_names[place]!r} is a copy of {'x_c' if place in of_x_c else 'x_d'}"
        for place in sorted(of_x_c | of_x_d)
    ]


def on_circle(angles: Floats, period: float) -> Array:
    """(cos, sin) as a complex number."""
    return np.asarray(np.exp(2j * np.pi * (angles / period)))


def is_fixed_by(classes: Indices, columns: Floats) -> Array:
    """For each column, whether it differs between the classes and nowhere else."""
    _, firsts, places = np.unique(classes, return_index=True, return_inverse=True)
    levels = columns[firsts]
    within, between = np.abs(columns - levels[places]).max(axis=0), np.ptp(levels, axis=0)
    return np.asarray((within <= COPY_TOLERANCE * between) & (between > 1e-12 * np.abs(levels).max(axis=0)))


def _means_by(codes: Indices, features: Floats) -> Floats:
    """The mean row for each code."""
    weights = csr_array((1 / np.bincount(codes)[codes], (codes, np.arange(len(codes)))))
    return np.asarray(weights @ features)


def _by_row(arrays: Mapping[str, Array], lam: str) -> tuple[dict[str, Array], list[str]]:
    """With the rows along the first axis, and notes. MATLAB's vectors are (1, rows), and its trials often come last."""
    count = next((length for length in arrays[lam].shape if length != 1), 1)
    turned, notes = {}, []
    for name, values in arrays.items():
        if values.shape[:1] == (count,):
            turned[name] = values
        elif values.shape[-1:] == (count,):
            turned[name] = np.moveaxis(values, -1, 0)
            if values.size > count:
                notes.append(f"{name!r} has shape {values.shape}, so its last axis is taken for the rows")
        else:
            raise InvalidInput(
                f"{name!r} has shape {values.shape}, and {lam!r} has {arrays[lam].shape}. Every array needs one row "
                "for each record, along its first or last axis; leave others out with --ignore."
            )
    return turned, notes


def _filled_rows(arrays: Mapping[str, Array], parts: Collection[str]) -> dict[str, Column]:
    """The columns without the rows that are empty throughout."""
    first, *_ = arrays
    empty = np.arange(len(arrays[first]))
    for values in arrays.values():
        empty = empty[pd.isna(values[empty]).all(axis=tuple(range(1, values.ndim)))]
    kept = np.delete(np.arange(len(arrays[first])), empty)
    if not len(kept):
        raise InvalidInput("the table has no rows.")
    return {
        name: Column(name, values[kept] if len(empty) else values, kept + 1, name not in parts)
        for name, values in arrays.items()
    }


def _spreads(column: Column) -> Floats:
    values, places = np.unique(column.number(), return_inverse=True)
    if values[0] < 0:
        raise InvalidInput(f"column {column.name!r} holds {values[0]:g}: a spread cannot be negative.")
    rounded = np.array([abs(float(f"{value:.{LAMBDA_DIGITS}g}")) for value in values])
    count = len(np.unique(rounded[~np.isnan(rounded)]))
    if count == 1:
        raise InvalidInput(
            f"every row has the single λ = {rounded[0]:g}. The law is about what changes as the spread grows: "
            "add rows at a second λ, best of all at 0."
        )
    if count > limits.MAX_LAMBDAS:
        raise InvalidInput(
            f"column {column.name!r} has {count:,} different values: the limit is {limits.MAX_LAMBDAS}. "
            "Round λ to a grid, with many rows at each point."
        )
    return rounded[places]


def _classes(column: Column) -> tuple[Indices, list[str]]:
    codes, names = column.labels()
    if len(names) > limits.MAX_CLASSES:
        raise InvalidInput(
            f"column {column.name!r} has {len(names):,} classes: the limit is {limits.MAX_CLASSES}. "
            f"If it is continuous, name it with {column_option('x_c')}."
        )
    folded = [name.casefold() for name in names]
    if alike := [name for name in names if folded.count(name.casefold()) > 1]:
        raise InvalidInput(
            f"column {column.name!r} has labels that differ only in case: {listed(alike)}. "
            "Spell them alike if they are one class, and rename them if they are not."
        )
    return codes, names


def _groups(column: Column) -> Indices:
    codes, names = column.labels()
    # To join two groups by mistake costs a little power, whereas to split one lets an estimator memorise it.
    return pd.factorize(pd.Series(names).str.casefold())[0][codes]


def _blocks(table: Table, length: int) -> Indices:
    """Counted afresh at each λ. Rows that are left over join the last block, so that none is short."""
    groups = np.empty_like(table.groups)
    for rows in table.rows_by_lambda().values():
        groups[rows] = (np.arange(len(rows)) // length).clip(max=max(len(rows) // length - 1, 0))
    return groups


def _without_indexes(table: Table, row_names: Sequence[str]) -> Table:
    """In a table that is sorted by a label, a row's number gives that label away."""
    cells = list(table.rows_by_lambda().values())

    def is_index(name: str, values: Floats) -> bool:
        if values[0] % 1 or (values % 1).any():
            return False
        return bool(INDEX_NAME.fullmatch(name)) or counts(values) or all(counts(values[rows]) for rows in cells)

    def counts(values: Floats) -> bool:
        # The rows that were left out have left holes in the count.
        holes = np.ptp(values) + 1 - len(values)
        return bool(holes <= min(table.rows_left_out, len(values) / 4) and len(np.unique(values)) == len(values) > 1)

    found = np.array(list(map(is_index, table.feature_names, table.features.T)))
    if not found.any() and not row_names:
        return table
    note = f"left out {listed([*row_names, *compress(table.feature_names, found)])}: a saved index"
    if found.all():
        raise InvalidInput(f"there is no feature; {note}.")
    names = list(compress(table.feature_names, ~found))
    return replace(table, features=table.features[:, ~found], feature_names=names, notes=[*table.notes, note])


def _averaged(table: Table, column: Column) -> Table:
    """One row for each ensemble. An ensemble's name may be used again at another λ."""
    codes, names = column.labels()
    members, _ = pd.factorize(np.unique(table.lam, return_inverse=True)[1] * len(names) + codes)
    _, firsts, counts = np.unique(members, return_index=True, return_counts=True)
    for part, values in {"x_c": table.x_c, "x_d": table.classes, "group": table.groups}.items():
        if len(odd := np.flatnonzero(values != values[firsts][members])):
            row = odd[0]
            raise InvalidInput(
                f"ensemble {names[codes[row]]!r} at λ = {table.lam[row]:g} has one {part} in row "
                f"{column.rows[firsts[members[row]]]:,} and another in row {column.rows[row]:,}. "
                "Its sub-units must share it: give each ensemble a name of its own."
            )
    least, most = int(counts.min()), int(counts.max())
    note = f"averaged {len(counts):,} ensembles of {least if least == most else f'{least} to {most}'} sub-units"
    if least < thresholds.AVERAGING_K:
        note += f"; the law is about ensembles of {thresholds.AVERAGING_K} or more"
    return replace(
        table,
        lam=table.lam[firsts],
        x_c=table.x_c[firsts],
        classes=table.classes[firsts],
        groups=table.groups[firsts],
        features=_means_by(members, table.features),
        k=most if least == most else None,
        is_averaged=True,
        notes=[*table.notes, note],
    )
