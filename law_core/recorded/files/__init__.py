"""From a file or a data frame to named arrays. The suffix names the format, and each format has its own library.

No reader runs what a file holds, and each sizes its file before it loads it, since a small one can unpack to a huge
table. What the arrays mean is left to `table.py`.
"""

from pathlib import Path

import pandas as pd

from law_core._support.arrays import Array
from law_core._support.errors import InvalidInput
from law_core.recorded.files.delimited import read_delimited
from law_core.recorded.files.matlab import read_matlab
from law_core.recorded.files.npz import read_npz
from law_core.recorded.files.parquet import read_parquet
from law_core.recorded.files.workbook import read_workbook
from law_core.recorded.layout import DATA_FILES, Layout, format_of, limit_bytes, limit_shape, refuse_repeats


def read(
    source: Path | pd.DataFrame,
    layout: Layout,
    encoding: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> dict[str, Array]:
    kind = format_of(source) if isinstance(source, Path) else None
    if encoding is not None and kind != "text":
        raise InvalidInput("--encoding applies only to a .csv, .tsv or other text file.")
    if decimal is not None and kind not in ("text", "workbook"):
        raise InvalidInput("--decimal applies only to a .csv, .tsv or other text file, or a workbook.")
    if decimal not in (None, ".", ","):
        raise InvalidInput(f"decimal={decimal!r}: give '.' or ','.")
    if sheet is not None and kind != "workbook":
        raise InvalidInput("--sheet applies only to an Excel workbook.")
    if isinstance(source, pd.DataFrame):
        # An index that has a name is a column, as after a `groupby`.
        named = [name for name in source.index.names if name is not None and name not in source.columns]
        return _of_frame(source.reset_index(named) if named else source)
    try:
        if not source.is_file() and not source.is_dir():
            raise InvalidInput(f"there is no file {source}.")
        limit_bytes(source.stat().st_size)
        match kind:
            case "text":
                return _of_frame(read_delimited(source, layout, encoding, decimal))
            case "workbook":
                return _of_frame(read_workbook(source, layout, decimal, sheet))
            case "parquet":
                return _of_frame(read_parquet(source, layout))
            case "npz":
                return read_npz(source, layout)
            case "matlab":
                return read_matlab(source)
    except OSError as error:
        raise InvalidInput(f"cannot read {source}: {error.strerror or error}") from error
    raise InvalidInput(f"{source} is no data file: give {DATA_FILES}.")


def _of_frame(frame: pd.DataFrame) -> dict[str, Array]:
    limit_shape(*frame.shape)
    names = [str(name) for name in frame.columns]
    refuse_repeats(names)
    return {name: column.to_numpy() for name, (_, column) in zip(names, frame.items(), strict=True)}
