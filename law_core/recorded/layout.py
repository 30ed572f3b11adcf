"""What the user says about a table: which column plays which part, and which rows are related. And its limits."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from law_core._support import limits
from law_core._support.errors import InvalidInput, finite_number, flag, whole_number

FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".dat"), "text"),
    **dict.fromkeys((".xlsx", ".xlsm"), "workbook"),
    ".parquet": "parquet",
    ".npz": "npz",
    ".mat": "matlab",
}
# Of a text file, with the module that unpacks each.
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
DATA_FILES = f"a data file ({', '.join(FORMATS)}; text may add {', '.join(COMPRESSIONS)}) or a folder of Parquet files"
# What pandas calls an index that had no name of its own when it was saved.
ROW_NAMES = re.compile(r"Unnamed: 0(\.\d+)?|__index_level_\d+__")
# Each part, and the name of its column unless another is given.
USUAL_NAMES = {"lam": "lambda", "x_c": "x_c", "x_d": "x_d", "ensemble": "ensemble", "group": "group"}
MOST_LISTED = 8

MAX_VALUES = limits.MAX_CELL_VALUES
# Room for the most values, written out in full.
MAX_BYTES = 32 * MAX_VALUES
# In characters: room for the most columns, written out in full.
MAX_LINE = 2**20
# Unpacked: about five million cells, which take most of a minute to read.
MAX_WORKBOOK_BYTES = 250_000_000
# Files in a folder.
MAX_PARTS = 10_000

WHICH_ROWS_ARE_RELATED = (
    "say which rows are independent, since no table can show it. Give --group-column NAME if rows that share that "
    "column are related, --group-rows N if blocks of N consecutive rows are, or --independent-rows if none are "
    "(in Python: group_column, group_rows, independent_rows). Time series, repeated subjects and resampled averages "
    "are not independent."
)


def format_of(path: Path) -> str | None:
    # Unlike `Path.is_dir`, this raises nothing for a name that is too long to be a path.
    if os.path.isdir(path):  # noqa: PTH112
        return "parquet"
    if path.suffix.lower() in COMPRESSIONS:
        return "text" if FORMATS.get(Path(path.stem).suffix.lower(), "text") == "text" else None
    return FORMATS.get(path.suffix.lower())


def stem_of(path: Path) -> str:
    """The name without the suffixes of its format."""
    name = Path(os.path.abspath(path)).stem  # noqa: PTH100
    return Path(name).stem if path.suffix.lower() in COMPRESSIONS else name


def column_option(part: str) -> str:
    return f"--{USUAL_NAMES[part].replace('_', '-')}-column"


def normalised(name: str) -> str:
    return "_".join(name.casefold().replace("-", " ").split())


def listed(names: Collection[str]) -> str:
    shown = ", ".join(repr(name[:60]) for name in list(names)[:MOST_LISTED])
    return shown + (f" and {len(names) - MOST_LISTED:,} more" if len(names) > MOST_LISTED else "")


@dataclass(frozen=True)
class Layout:
    """A column that is named here must exist. Names match whatever their case, and `X C` matches `x_c`."""

    lambda_column: str | None = None
    x_c_column: str | None = None
    x_d_column: str | None = None
    ensemble_column: str | None = None
    group_column: str | None = None
    group_rows: int | None = None
    independent_rows: bool = False
    ignore: Sequence[str] = ()
    # The period of an x_c that is an angle.
    circular: float | None = None

    def __post_init__(self) -> None:
        ignored = (
            self.ignore if isinstance(self.ignore, Iterable) and not isinstance(self.ignore, str) else [self.ignore]
        )
        object.__setattr__(self, "ignore", tuple(map(str, ignored)))
        if self.group_rows is not None:
            object.__setattr__(self, "group_rows", whole_number("group_rows", self.group_rows, 1, MAX_VALUES))
        if self.circular is not None:
            object.__setattr__(self, "circular", finite_number("circular", self.circular))
            if self.circular <= 0:
                raise InvalidInput(f"circular={self.circular:g}: give x_c's period in its own units, such as 360.")
        flag("independent_rows", self.independent_rows)
        if (self.group_column is not None) + (self.group_rows is not None) + bool(self.independent_rows) > 1:
            raise InvalidInput("give only one of --group-column, --group-rows and --independent-rows.")

    def block_length(self, group_column: str | None) -> int | None:
        """How many consecutive rows make a group; None where the table's group column says which do."""
        length = 1 if self.independent_rows else self.group_rows
        if length is None and group_column is None:
            raise InvalidInput(WHICH_ROWS_ARE_RELATED)
        if length is not None and group_column is not None:
            option = "--independent-rows" if self.independent_rows else "--group-rows"
            raise InvalidInput(
                f"column {group_column!r} says which rows are related, and so does {option}. "
                "Drop the option, or leave the column out with --ignore."
            )
        return length

    def given(self, part: str) -> str | None:
        name = getattr(self, f"{USUAL_NAMES[part]}_column")
        return None if name is None else str(name)

    def name(self, part: str) -> str:
        return self.given(part) or USUAL_NAMES[part]

    def is_header(self, names: Iterable[str]) -> bool:
        """Whether these name the spread and a hidden variable."""
        found = set(map(normalised, names))
        lam, x_c, x_d = (normalised(self.name(part)) in found for part in ("lam", "x_c", "x_d"))
        return lam and (x_c or x_d)

    def ignored(self, names: Sequence[str]) -> set[str]:
        return {_require(name, names, "--ignore") for name in self.ignore}

    def assign(self, names: Sequence[str]) -> tuple[dict[str, str], list[str]]:
        """The column of each part that the table has, and the feature columns."""
        given = {part: name for part in USUAL_NAMES if (name := self.given(part)) is not None}
        parts = {part: _require(name, names, column_option(part)) for part, name in given.items()}
        if len(set(parts.values())) < len(parts) and not _only_ids_coincide(parts):
            raise InvalidInput(f"one column is given two parts: {listed(parts.values())}. Give each its own.")
        # To name a column as the group does not relieve it of its usual part.
        taken = {name for part, name in parts.items() if part != "group"}
        ignored = self.ignored(names)
        if both := sorted(taken & ignored):
            raise InvalidInput(f"--ignore leaves out {listed(both)}, which another option gives a part. Drop one.")
        free = [name for name in names if name not in taken and name not in ignored]
        for part, usual in USUAL_NAMES.items():
            if part not in parts and (found := _find(usual, free)):
                parts[part] = found
        if "lam" not in parts:
            raise InvalidInput(
                f"there is no column 'lambda' among {listed(names)}. Name the spread's with {column_option('lam')}."
            )
        if not parts.keys() & {"x_c", "x_d"}:
            raise InvalidInput(
                f"there is no column 'x_c' or 'x_d' among {listed(names)}. "
                f"Name a hidden variable's with {column_option('x_c')} or {column_option('x_d')}."
            )
        if self.circular is not None and "x_c" not in parts:
            raise InvalidInput(
                f"--circular gives the period of x_c, and there is none. Name it with {column_option('x_c')}."
            )
        return parts, [name for name in free if name not in parts.values()]


def _only_ids_coincide(parts: dict[str, str]) -> bool:
    # Rows may well be grouped by their ensemble or by their x_c.
    others = [name for part, name in parts.items() if part != "group"]
    return len(set(others)) == len(others)


def _find(wanted: str, names: Sequence[str]) -> str | None:
    found = [name for name in names if name == wanted] or [
        name for name in names if normalised(name) == normalised(wanted)
    ]
    if len(found) > 1:
        raise InvalidInput(f"the columns {listed(found)} all answer to {wanted!r}. Rename all but one.")
    return found[0] if found else None


def _require(wanted: str, names: Sequence[str], option: str) -> str:
    if (found := _find(wanted, names)) is None:
        raise InvalidInput(f"{option} {wanted!r}: there is no such column among {listed(names)}.")
    return found


def unnamed(place: int) -> str:
    """What pandas calls a column with no name."""
    return f"Unnamed: {place}"


def refuse_repeats(names: Sequence[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InvalidInput(f"more than one column is named {listed(repeated)}. Give each its own name.")


def limit_shape(rows: int, columns: int) -> None:
    if columns > limits.MAX_FEATURES + len(USUAL_NAMES):
        raise InvalidInput(f"the table has {columns:,} columns: the limit is {limits.MAX_FEATURES:,} features.")
    limit_values(rows * columns)


def limit_values(count: int) -> None:
    if count > MAX_VALUES:
        raise InvalidInput(
            f"the table has more than the limit of {MAX_VALUES:,} values. "
            "Keep fewer rows, or average the ensembles first."
        )


def limit_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InvalidInput(f"unpacked, the data takes more than the limit of {MAX_BYTES:,} bytes. Keep fewer rows.")
