"""Excel workbooks, read by openpyxl. A sheet is written out as text, so titles and headers are found as in a CSV file.

A formula gives the value that was saved with it. Neither formulas nor macros are run.
"""

import csv
import tempfile
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from law_core._support.errors import InvalidInput
from law_core.recorded.files.delimited import FIRST_LINES, table_in
from law_core.recorded.files.libraries import needing_extra, reading
from law_core.recorded.layout import MAX_WORKBOOK_BYTES, Layout, limit_bytes, limit_values, listed

# Excel's own limit. Rows that a file skips are handed to us one by one.
MOST_SHEET_ROWS = 2**20


def read_workbook(path: Path, layout: Layout, decimal: str | None, sheet: str | None) -> pd.DataFrame:
    with needing_extra("excel", "an Excel workbook"):
        from openpyxl import load_workbook

    with reading(path, "an Excel workbook"), warnings.catch_warnings():
        # It warns of the styles and extensions that it would lose in saving.
        warnings.filterwarnings("ignore", module="openpyxl")
        with zipfile.ZipFile(path) as archive:
            if (size := sum(member.file_size for member in archive.infolist())) > MAX_WORKBOOK_BYTES:
                raise InvalidInput(
                    f"the workbook unpacks to {size:,} bytes: the limit is {MAX_WORKBOOK_BYTES:,}. Save it as CSV."
                )
        with closing(load_workbook(path, read_only=True, data_only=True, keep_links=False)) as book:
            rows = list(_rows(_chosen({one.title: one for one in book.worksheets}, layout, sheet)))
    width = max(map(len, rows), default=0)
    with tempfile.TemporaryFile("w+", encoding="utf-8") as text:
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        for row in rows:
            writer.writerow([*(_spelt(cell, decimal) for cell in row), *[""] * (width - len(row))] if row else [])
        text.seek(0)
        return table_in(text, layout, decimal or ".", separator="\t")


def _chosen(sheets: Mapping[str, Any], layout: Layout, wanted: str | None) -> Any:
    if wanted is not None:
        if str(wanted) not in sheets:
            raise InvalidInput(f"--sheet {wanted!r}: there is no such sheet among {listed(sheets)}.")
        return sheets[str(wanted)]
    tables = [
        name
        for name, sheet in sheets.items()
        if len(sheets) == 1 or any(layout.is_header(map(str, row)) for row in islice(_rows(sheet), FIRST_LINES))
    ]
    if len(tables) != 1:
        found = f"the sheets {listed(tables)} each have" if tables else f"none of the sheets {listed(sheets)} has"
        raise InvalidInput(f"{found} a header that names {layout.name('lam')!r} and a label. Name one with --sheet.")
    return sheets[tables[0]]


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    """Each ends with its last value, however far its formatting goes."""
    # Some writers state a size that is too small, and the sheet would be cut to it.
    sheet.reset_dimensions()
    filled = width = characters = 0
    for padded in islice(sheet.iter_rows(values_only=True), MOST_SHEET_ROWS):
        places = (place for place, cell in enumerate(padded, 1) if cell is not None)
        row = padded[: max(islice(places, len(padded) - padded.count(None)), default=0)]
        filled, width = filled + bool(row), max(width, len(row))
        # A workbook stores a text once, however many cells repeat it.
        characters += sum(len(cell) for cell in row if isinstance(cell, str))
        limit_values(filled * width)
        limit_bytes(characters)
        yield row


def _spelt(cell: object, decimal: str | None) -> str:
    """On one line, so that a line's number is its row's."""
    if isinstance(cell, float):
        return repr(cell).replace(".", decimal or ".")
    if isinstance(cell, bool):
        return str(int(cell))
    return "" if cell is None else " ".join(str(cell).splitlines())
