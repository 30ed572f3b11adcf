"""One column as numbers or as labels. A value that is missing or is of the wrong kind is refused by its place."""

from dataclasses import dataclass
from operator import length_hint

import numpy as np
import pandas as pd

from law_core.arrays import Array, Floats, Indices
from law_core.errors import InvalidInput
from law_core.recorded import sizes

# Spellings of "missing" that no one would choose for a class.
BLANKS = ("", "nan", "NaN", "#N/A")
# Those that could be a class, unless the other labels are numbers.
BLANKS_AMONG_NUMBERS = ("NA", "N/A", "n/a", "null", "NULL", "None", "-", "?")
IF_TEXT = "Correct it, or remove the row if it holds units or repeats the header."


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
        sizes.limit_shape(len(values), values.size // len(values))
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
        sizes.limit_values(sum(map(length_hint, filter(np.iterable, self.values.flat))))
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
