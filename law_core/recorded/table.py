"""A recorded table as arrays that have been checked, with its ensembles averaged and its groups numbered.

Columns are given their parts, empty rows are dropped, and each column is read as numbers or as labels, or refused with
the place of its fault. Saved indexes are then left out, ensembles averaged, and blocks counted off, in that order.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from operator import length_hint

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from law_core import thresholds
from law_core._support import limits
from law_core._support.arrays import Array, Floats, Indices
from law_core._support.errors import InvalidInput
from law_core.model.cell_facts import COPY_TOLERANCE, copies_of
from law_core.model.substrate import Variable
from law_core.recorded.layout import Layout, column_option, limit_shape, limit_values, listed

# 0.1 + 0.2 and a single-precision 0.3 are both the spread 0.3.
LAMBDA_DIGITS = 6
# What pandas and R call the row index when they save it.
INDEX_NAME = re.compile(r"Unnamed: 0(\.\d+)?|__index_level_\d+__|index")
# Spellings of "missing" that no one would choose for a class.
BLANKS = ("", "nan", "NaN", "#N/A")
# Those that could be a class, unless the other labels are numbers.
BLANKS_AMONG_NUMBERS = ("NA", "N/A", "n/a", "null", "NULL", "None", "-", "?")
IF_TEXT = "Correct it, or remove the row if it holds units or repeats the header."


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
    # The size of the ensembles that we averaged, if they all had the same.
    k: int | None = None
    notes: Sequence[str] = ()

    def rows_by_lambda(self) -> dict[float, Indices]:
        return {float(lam): np.flatnonzero(self.lam == lam) for lam in np.unique(self.lam)}


def or_ignore(*, is_feature: bool) -> str:
    return " Or leave the column out with --ignore." if is_feature else ""


@dataclass(frozen=True)
class Column:
    name: str
    values: Array
    # The place of each value in the user's table, counted from 1 below the header.
    rows: Indices
    is_feature: bool

    def numbers(self) -> Floats:
        """A matrix, with several columns where each value is a vector."""
        values = self._stacked()
        limit_shape(len(values), values.size // len(values))
        if values.dtype.kind in "OUS":
            cells = values.astype(str) if values.dtype.kind == "S" else values
            self._refuse_missing(pd.isna(cells))
            values = np.asarray(pd.to_numeric(cells.ravel().astype(object), errors="coerce")).reshape(cells.shape)
            if pd.isna(values).any():
                place = tuple(np.argwhere(pd.isna(values))[0])
                raise InvalidInput(
                    f"row {self.rows[place[0]]:,} has {str(cells[place])[:60]!r} in column {self.name!r}, which is "
                    f"not a number. {IF_TEXT}{or_ignore(is_feature=self.is_feature)}"
                )
        if values.dtype.kind not in "biuf" or values.ndim > 2:
            raise InvalidInput(
                f"column {self.name!r} holds {values.dtype} of shape {values.shape}. Give real numbers of shape "
                f"(rows,) or (rows, features).{or_ignore(is_feature=self.is_feature)}"
            )
        self._refuse_missing(~np.isfinite(values))
        return values.reshape(len(values), -1).astype(float, copy=False)

    def number(self) -> Floats:
        matrix = self.numbers()
        if matrix.shape[1] != 1:
            raise InvalidInput(f"column {self.name!r} has {matrix.shape[1]} values in each row: give one.")
        return matrix[:, 0]

    def labels(self) -> tuple[Indices, list[str]]:
        """A code for each row, and the label of each code. 1 and 1.0 are one label, as are "a" and "a "."""
        values = self._stacked()
        if values.size != len(values) or values.dtype.kind == "V":
            raise InvalidInput(f"column {self.name!r} has several values in each row: give one.")
        try:
            codes, found = pd.factorize(values.ravel())
        except TypeError as error:
            raise InvalidInput(f"column {self.name!r} must hold numbers or text: {error}.") from error
        self._refuse_missing(codes < 0)
        spelt = pd.Series(
            [label.decode(errors="replace") if isinstance(label, bytes) else str(label) for label in found]
        )
        spelt = spelt.str.normalize("NFC").str.strip().str.replace(r"^([-+]?\d+)[.,]0+$", r"\1", regex=True)
        blank, unsure = spelt.isin(BLANKS), spelt.isin(BLANKS_AMONG_NUMBERS)
        if pd.to_numeric(spelt[~blank & ~unsure], errors="coerce").notna().all():
            blank |= unsure
        self._refuse_missing(blank.to_numpy()[codes])
        # Sorted, so that neither the format nor the order of the rows decides the codes.
        merged, names = pd.factorize(spelt, sort=True)
        return merged[codes].astype(np.int64), list(names)

    def _stacked(self) -> Array:
        if self.values.dtype.kind != "O" or not any(
            isinstance(one, list | tuple | np.ndarray) for one in self.values.flat
        ):
            return self.values
        self._refuse_missing(pd.isna(self.values))
        limit_values(sum(map(length_hint, filter(np.iterable, self.values.flat))))
        try:
            # DuckDB masks the gaps in a list, and plain stacking would uncover what lies beneath.
            return np.stack(
                [np.ma.filled(one.astype(float), np.nan) if np.ma.isMA(one) else one for one in self.values]
            )
        except (ValueError, TypeError) as error:
            raise InvalidInput(
                f"the vectors in column {self.name!r} differ in length or kind. Make them alike."
            ) from error

    def _refuse_missing(self, missing: Array) -> None:
        if missing.any():
            rows = self.rows[missing.reshape(len(missing), -1).any(axis=1)]
            raise InvalidInput(
                f"column {self.name!r} has a missing or infinite value in {len(rows):,} of {len(self.rows):,} rows, "
                f"first in row {rows[0]:,}. Fill them in, or remove those rows.{or_ignore(is_feature=self.is_feature)}"
            )


def table_of(arrays: Mapping[str, Array], layout: Layout) -> Table:
    parts, feature_names = layout.assign(list(arrays))
    block_length = layout.block_length(parts.get("group"))
    # A spreadsheet leaves nameless, empty columns behind.
    feature_names = [n for n in feature_names if not (n.startswith("Unnamed: ") and pd.isna(arrays[n]).all())]
    if all(0 in arrays[name].shape[1:] for name in feature_names):
        raise InvalidInput(f"there is no feature: the only columns in use are {listed(parts.values())}.")
    columns = _filled_rows({name: arrays[name] for name in (*parts.values(), *feature_names)}, parts.values())
    blocks = {name: columns[name].numbers() for name in feature_names}
    limit_shape(len(columns[parts["lam"]].rows), sum(block.shape[1] for block in blocks.values()))
    lam = _spreads(columns[parts["lam"]])
    names = [
        name if block.shape[1] == 1 else f"{name}[{place}]"
        for name, block in blocks.items()
        for place in range(block.shape[1])
    ]
    classes, class_names = _classes(columns[parts["x_d"]]) if "x_d" in parts else (np.zeros(len(lam), np.int64), [])
    carried: dict[str, Variable] = {"x_c": "cont", "x_d": "disc"}
    table = Table(
        variables=tuple(variable for part, variable in carried.items() if part in parts),
        lam=lam,
        x_c=columns[parts["x_c"]].number() if "x_c" in parts else np.zeros(len(lam)),
        classes=classes,
        class_names=class_names,
        groups=_groups(columns[parts["group"]]) if "group" in parts else np.zeros(len(lam), np.int64),
        block_length=block_length,
        features=np.hstack(list(blocks.values())),
        feature_names=names,
        rows_given=len(lam),
    )
    table = _without_indexes(table)
    if "ensemble" in parts:
        table = _averaged(table, columns[parts["ensemble"]])
    return table if block_length is None else replace(table, groups=_blocks(table, block_length))


def copied_labels(table: Table) -> list[str]:
    """The features that equal a label at every λ. One that has noise at any λ is a signal."""
    of_x_c, of_x_d = set(range(len(table.feature_names))), set(range(len(table.feature_names)))
    for rows in table.rows_by_lambda().values():
        features = table.features[rows]
        # Squares of very large or very small values would leave the range of a float.
        features /= np.abs(features).max(axis=0).clip(min=np.finfo(float).tiny)
        of_x_c &= set(copies_of(table.x_c[rows] / (np.abs(table.x_c[rows]).max() or 1), features))
        of_x_d &= set(np.flatnonzero(is_fixed_by(table.classes[rows], features)).tolist())
        if not of_x_c and not of_x_d:
            break
    return [
        f"feature {table.feature_names[place]!r} is a copy of {'x_c' if place in of_x_c else 'x_d'}"
        for place in sorted(of_x_c | of_x_d)
    ]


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


def _filled_rows(arrays: Mapping[str, Array], parts: Collection[str]) -> dict[str, Column]:
    """The columns without the rows that are empty throughout."""
    first, *_ = arrays
    for name, values in arrays.items():
        if not values.ndim or len(values) != len(arrays[first]):
            raise InvalidInput(
                f"{name!r} has shape {values.shape}, and {first!r} has {arrays[first].shape}. Every array needs "
                "one row for each record; leave others out with --ignore."
            )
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
    count = len(np.unique(rounded))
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


def _without_indexes(table: Table) -> Table:
    """In a table that is sorted by a label, a row's number gives that label away."""
    cells = list(table.rows_by_lambda().values())

    def is_index(name: str, values: Floats) -> bool:
        if values[0] % 1 or (values % 1).any():
            return False
        return bool(INDEX_NAME.fullmatch(name)) or counts(values) or all(counts(values[rows]) for rows in cells)

    def counts(values: Floats) -> bool:
        return bool(np.ptp(values) == len(values) - 1 > 0 and len(np.unique(values)) == len(values))

    found = np.array(list(map(is_index, table.feature_names, table.features.T)))
    if not found.any():
        return table
    note = f"left out {listed(list(compress(table.feature_names, found)))}: a saved index"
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
        notes=[*table.notes, note],
    )
