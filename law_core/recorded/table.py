"""A recorded table as arrays that have been checked, with its ensembles averaged."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from law_core import limits, thresholds
from law_core.arrays import Array, Floats, Indices
from law_core.errors import InvalidInput
from law_core.recorded import sizes
from law_core.recorded.layout import Layout, flag, listed
from law_core.recorded.values import Column
from law_core.substrate import Variable

# 0.1 + 0.2 and a single-precision 0.3 are both the spread 0.3.
LAMBDA_DIGITS = 6


@dataclass(frozen=True)
class Table:
    """`x_c` and `classes` are zeros where that variable is absent, and `groups` is None where no rows are related."""

    variables: tuple[Variable, ...]
    lam: Floats
    x_c: Floats
    classes: Indices
    class_names: Sequence[str]
    groups: Indices | None
    features: Floats
    feature_names: Sequence[str]
    rows_given: int
    # The size of the ensembles that we averaged, if they all had the same.
    k: int | None = None
    notes: Sequence[str] = ()

    def rows_by_lambda(self) -> dict[float, Indices]:
        return {float(lam): np.flatnonzero(self.lam == lam) for lam in np.unique(self.lam)}


def table_of(arrays: Mapping[str, Array], layout: Layout) -> Table:
    parts, feature_names = layout.assign(list(arrays))
    # A spreadsheet leaves nameless, empty columns behind.
    feature_names = [n for n in feature_names if not (n.startswith("Unnamed: ") and pd.isna(arrays[n]).all())]
    if all(0 in arrays[name].shape[1:] for name in feature_names):
        raise InvalidInput(f"there is no feature: the only columns in use are {listed(parts.values())}.")
    columns = _filled_rows({name: arrays[name] for name in (*parts.values(), *feature_names)}, parts.values())
    blocks = {name: columns[name].numbers() for name in feature_names}
    sizes.limit_shape(len(columns[parts["lam"]].rows), sum(block.shape[1] for block in blocks.values()))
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
        groups=_groups(columns[parts["group"]]) if "group" in parts else None,
        features=np.hstack(list(blocks.values())),
        feature_names=names,
        rows_given=len(lam),
    )
    return _averaged(table, columns[parts["ensemble"]]) if "ensemble" in parts else table


def means_by(codes: Indices, features: Floats) -> Floats:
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
            f"If it is continuous, name it with {flag('x_c')}."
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
    # To join two groups by mistake costs a little power, whereas to split one lets a witness memorise it.
    return pd.factorize(pd.Series(names).str.casefold())[0][codes]


def _averaged(table: Table, column: Column) -> Table:
    """One row for each ensemble. An ensemble's name may be used again at another λ."""
    codes, names = column.labels()
    members, _ = pd.factorize(np.unique(table.lam, return_inverse=True)[1] * len(names) + codes)
    _, firsts, counts = np.unique(members, return_index=True, return_counts=True)
    for part, values in {"x_c": table.x_c, "x_d": table.classes, "group": table.groups}.items():
        if values is not None and len(odd := np.flatnonzero(values != values[firsts][members])):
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
        groups=None if table.groups is None else table.groups[firsts],
        features=means_by(members, table.features),
        k=most if least == most else None,
        notes=[*table.notes, note],
    )
