"""One column of a table, read as numbers or as labels, or refused with the place of its fault.

A missing value is no fault here. It becomes NaN among numbers and −1 among labels.
"""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from law_core._support.arrays import Array, Floats, Indices
from law_core._support.errors import InvalidInput
from law_core.recorded.layout import limit_shape

# Spellings of "missing" that no one would choose for a class.
BLANKS = ("", "nan", "NaN", "#N/A", "<NA>", "__HIVE_DEFAULT_PARTITION__")
# Those that could be a class, unless the other labels are numbers.
BLANKS_AMONG_NUMBERS = ("NA", "N/A", "n/a", "null", "NULL", "None", "-", "?")
MISSING_NUMBERS = [*BLANKS, *BLANKS_AMONG_NUMBERS]
IF_TEXT = "Correct it, or remove the row if it holds units or repeats the header."

# A list as JSON, Python or NumPy prints it: [1, 2], (1, 2), [1. 2.] or [np.float64(1.0), np.float64(2.0)].
LIST_START = re.compile(r"\s*(\[|\(.*,)")
NUMPY_SCALAR = re.compile(r"np\.\w+\(")
BRACKETS = str.maketrans("[]()", "    ")
# How np.savetxt writes every number, a class included.
SCIENTIFIC = r"^[-+]?\d\.\d+e[-+]\d\d$"


def or_ignore(*, is_feature: bool) -> str:
    return " Or leave the column out with --ignore." if is_feature else ""


def is_written_list(cell: object) -> bool:
    return isinstance(cell, str) and bool(LIST_START.match(cell))


@dataclass(frozen=True)
class Column:
    name: str
    values: Array
    # The place of each value in the user's table, counted from 1 below the header.
    rows: Indices
    is_feature: bool

    def only(self, kept: Array) -> "Column":
        return replace(self, values=self.values[kept], rows=self.rows[kept])

    def numbers(self) -> Floats:
        """A matrix, with several columns where each value is a list or an array."""
        values = self._stacked(written=True)
        limit_shape(len(values), values.size // len(values))
        values = values.reshape(len(values), -1)
        if values.dtype.kind in "OUS":
            values = self._from_text(values.astype(str) if values.dtype.kind == "S" else values, self.rows)
        if values.dtype.kind not in "biuf":
            raise InvalidInput(f"column {self.name!r} holds {values.dtype}. Give real numbers.{self._or_ignore}")
        if (infinite := np.isinf(values).any(axis=1)).any():
            raise InvalidInput(
                f"column {self.name!r} has an infinite value in {infinite.sum():,} of {len(self.rows):,} rows, first "
                f"in row {self.rows[infinite][0]:,}. Correct them, or remove those rows.{self._or_ignore}"
            )
        return values.astype(float, copy=False)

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
        spelt = pd.Series(
            [label.decode(errors="replace") if isinstance(label, bytes) else str(label) for label in found], dtype=str
        )
        spelt = spelt.str.normalize("NFC").str.strip()
        spelt = spelt.str.replace(SCIENTIFIC, lambda number: repr(float(number[0])), regex=True)
        spelt = spelt.str.replace(r"^([-+]?\d+)[.,]0+$", r"\1", regex=True)
        blank, unsure = spelt.isin(BLANKS), spelt.isin(BLANKS_AMONG_NUMBERS)
        if pd.to_numeric(spelt[~blank & ~unsure], errors="coerce").notna().all():
            blank |= unsure
        # Sorted, so that neither the format nor the order of the rows decides the codes.
        merged, names = pd.factorize(spelt.mask(blank), sort=True)
        return np.append(merged, -1)[codes].astype(np.int64), list(names)

    @property
    def _or_ignore(self) -> str:
        return or_ignore(is_feature=self.is_feature)

    def _from_text(self, cells: Array, rows: Indices) -> Array:
        flat = cells.ravel().astype(object)
        numbers = np.asarray(pd.to_numeric(flat, errors="coerce"))
        for place in np.flatnonzero(pd.isna(numbers) & ~pd.isna(flat)):
            if (text := str(flat[place]).strip()) not in MISSING_NUMBERS:
                raise InvalidInput(
                    f"row {rows[place // cells.shape[1]]:,} has {text[:60]!r} in column {self.name!r}, which is not a "
                    f"number. {IF_TEXT}{self._or_ignore}"
                )
        return numbers.reshape(cells.shape)

    def _stacked(self, *, written: bool = False) -> Array:
        """With an axis for the values in a cell, if cells hold lists. With `written`, text may spell a list."""
        if self.values.dtype.kind not in "OU" or self.values.size != len(self.values):
            return self.values
        cells = self.values.ravel()
        if not any(isinstance(one, list | tuple | np.ndarray) or (written and is_written_list(one)) for one in cells):
            return self.values
        stacked = None
        for place, (row, cell) in enumerate(zip(self.rows, cells, strict=True)):
            vector = self._vector(cell, row)
            if stacked is None and vector.size and pd.notna(vector).any():
                limit_shape(len(cells), vector.size)
                stacked = np.full(
                    (len(cells), vector.size), np.nan, np.result_type(vector, float) if written else object
                )
            if stacked is not None and vector.size == stacked.shape[1]:
                stacked[place] = vector
            elif stacked is not None and pd.notna(vector).any():
                raise InvalidInput(
                    f"the lists in column {self.name!r} differ in length: row {row:,} has {vector.size:,} values, and "
                    f"those before it {stacked.shape[1]:,}. Make them alike.{self._or_ignore}"
                )
        return np.full(len(cells), np.nan) if stacked is None else stacked

    def _vector(self, cell: object, row: int) -> Array:
        """Flat. Text is split and converted, and never evaluated."""
        if isinstance(cell, str):
            if "..." in cell:
                raise InvalidInput(
                    f"row {row:,} has a list in column {self.name!r} that was cut short with '...' when it was saved. "
                    "Save arrays with .tolist(), or as NPZ or Parquet."
                )
            bare = NUMPY_SCALAR.sub("", cell).translate(BRACKETS).strip().removesuffix(",")
            items = bare.split("," if "," in bare else None)
            try:
                return np.array(items, float)
            except ValueError:
                return self._from_text(np.array([items], object), np.array([row])).ravel()
        if np.ma.isMA(cell):
            # DuckDB masks the gaps in a list, and plain stacking would uncover what lies beneath.
            cell = np.where(np.ma.getmaskarray(cell), np.nan, np.ma.getdata(cell))
        if isinstance(cell, list | tuple | np.ndarray):
            try:
                vector = np.asarray(cell).ravel()
            except ValueError as error:
                raise InvalidInput(f"row {row:,} has lists of different lengths in column {self.name!r}.") from error
            if vector.dtype.kind not in "OUS":
                return vector
            if vector.size and all(isinstance(inner, list | tuple | np.ndarray) for inner in vector):
                return np.concatenate([self._vector(inner, row) for inner in vector])
            return vector.astype(object)
        return np.array([np.nan if pd.isna(np.array(cell, object)) else cell])
