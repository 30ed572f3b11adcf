"""CSV and TSV. The header is the line that names the λ column, and says what type each column must have.

Left to guess, DuckDB takes the types from the first rows and may take rows of data for titles.
"""

import csv
import io
import re
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import duckdb
import pandas as pd

from law_core.errors import InvalidInput
from law_core.recorded import sizes
from law_core.recorded.database import confined
from law_core.recorded.layout import Layout, plain, refuse_repeats, unnamed

SEPARATORS = ",;\t|"
# The header must lie within these, and the decimal mark is taken from the rest of them.
FIRST_LINES = 100
# 0,5 and 1,25 can only be fractions, whereas 1,250 might be a whole number.
DECIMAL_COMMA = re.compile(r"(?![-+]?[1-9]\d{0,2},\d{3}$)[-+]?\d*,\d+(e[-+]?\d+)?", re.IGNORECASE)

QUERY = """
    SELECT * FROM read_csv(
        $file, columns = $columns, sep = $separator, decimal_separator = $decimal,
        auto_detect = false, header = false, quote = '"', escape = '"', hive_partitioning = false
    ) LIMIT $most
"""


class Header(NamedTuple):
    # Counted from 1.
    line: int
    separator: str
    names: list[str]


def read_delimited(path: Path, layout: Layout, encoding: str | None, decimal: str | None) -> pd.DataFrame:
    if decimal not in (None, ".", ","):
        raise InvalidInput(f"decimal={decimal!r}: give '.' or ','.")
    try:
        io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
    except LookupError as error:
        raise InvalidInput(f"encoding={encoding!r}: give a text encoding, such as utf-16 or cp1252.") from error
    try:
        with path.open(encoding=encoding or "utf-8") as text, confined() as (database, copy):
            first = [line.removeprefix("\ufeff") for line in islice(text, FIRST_LINES)]
            header = _header(first, layout)
            numeric = _numeric_columns(header.names, layout)
            body = first[header.line :]
            with copy.open("w", encoding="utf-8", newline="\n") as rows:
                rows.writelines(
                    line.replace("\N{MINUS SIGN}", "-") if line.strip() else "\n" for line in chain(body, text)
                )
            settings = {
                "file": str(copy),
                # DuckDB knows the columns by their places, and never sees their names.
                "columns": {
                    f"c{place}": "DOUBLE" if is_number else "VARCHAR" for place, is_number in enumerate(numeric)
                },
                "separator": header.separator,
                "decimal": decimal or _decimal_mark(body, header.separator, numeric),
                "most": sizes.MAX_VALUES // len(numeric) + 1,
            }
            try:
                return database.execute(QUERY, settings).df().set_axis(header.names, axis="columns")
            except duckdb.Error as error:
                raise InvalidInput(f"{path}: {_explained(str(error), header)}") from error
    except UnicodeError as error:
        raise InvalidInput(
            f"{path} is not {encoding or 'UTF-8'} text. Name its encoding, such as --encoding utf-16 or cp1252."
        ) from error
    except csv.Error as error:
        raise InvalidInput(f"cannot read {path} as a table: {error}") from error


def _fields(line: str, separator: str) -> list[str]:
    return [field.strip() for field in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _header(lines: Sequence[str], layout: Layout) -> Header:
    """The line that names most parts. If none names any, the widest, so that the refusal can list its columns."""
    if not "".join(lines).strip():
        raise InvalidInput("the file is empty. Give a header, and a row for each shadow.")
    wanted = {plain(layout.name(part)) for part in ("lam", "x_c", "x_d")}
    # np.savetxt writes its header as a comment.
    candidates = (
        Header(number, separator, _fields(line.removeprefix("#"), separator))
        for number, line in enumerate(lines, 1)
        for separator in SEPARATORS
    )
    header = max(candidates, key=lambda one: (len(wanted.intersection(map(plain, one.names))), len(one.names)))
    return header._replace(names=[name or unnamed(place) for place, name in enumerate(header.names)])


def _numeric_columns(names: Sequence[str], layout: Layout) -> list[bool]:
    sizes.limit_shape(1, len(names))
    refuse_repeats(names)
    parts, features = layout.assign(names)
    numeric = {parts["lam"], parts.get("x_c"), *features}
    return [name in numeric for name in names]


def _decimal_mark(lines: Sequence[str], separator: str, numeric: Sequence[bool]) -> str:
    fields = (
        field for line in lines for field, wanted in zip(_fields(line, separator), numeric, strict=False) if wanted
    )
    return "," if any(map(DECIMAL_COMMA.fullmatch, fields)) else "."


def _explained(error: str, header: Header) -> str:
    """DuckDB's complaint in the terms of the user's file, and without advice on options that only we can set."""
    line = re.search(r"CSV Error on Line: (\d+)", error)
    where = f"line {header.line + int(line[1]):,}" if line else "a line"
    if value := re.search(r'converting column "c(\d+)"\. Could not convert string "(.*)" to', error):
        name, text = header.names[int(value[1])], value[2][:60]
        if re.fullmatch(r"[-+]?[\d.,' ]*\d[\d.,' ]*", text):
            remedy = "Write numbers with no thousands mark and one decimal mark, which --decimal names."
        else:
            remedy = "Fill it in, remove the row, or leave the column out with --ignore."
        return f"{where} has {text!r} in column {name!r}, which is not a number. {remedy}"
    if "Expected Number of Columns" in error:
        return f"{where} does not have the header's {len(header.names):,} columns. Complete it or remove it."
    cause = re.sub(r"(?s)^.*Original Line:[^\n]*|Possible (fix|solution).*", "", error, flags=re.IGNORECASE)
    return f"{where} cannot be read: {' '.join(cause.split())[:200]}"
