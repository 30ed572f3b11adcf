"""CSV and TSV, which DuckDB parses. The header is the line that names our columns, and says what type each must have.

DuckDB's sniffer is shown that line alone. Given the whole file, it takes a padded title for the header, and all the
rows above a ragged one for titles.
"""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TextIO

import duckdb
import pandas as pd

from law_core.errors import InvalidInput
from law_core.recorded import sizes
from law_core.recorded.database import Confined, confined
from law_core.recorded.layout import Layout, flag, plain, refuse_repeats, unnamed
from law_core.recorded.values import IF_TEXT, or_ignore

# The header must lie within these, and the decimal mark is taken from the rest of them.
FIRST_LINES = 100
# DuckDB sniffs no decimal mark. 0,5 and 1,25 can only be fractions, whereas 1,250 might be a whole number.
DECIMAL_COMMA = re.compile(r"(?![-+]?[1-9]\d{0,2},\d{3}$)[-+]?\d*,\d+(e[-+]?\d+)?", re.IGNORECASE)
BLANK_LINE = re.compile(r"\n[ \t]+(?=\n|$)")

DIALECT = """header = false, quote = '"', escape = '"', comment = '', hive_partitioning = false"""
SNIFF = f"""
    SELECT Delimiter, fields.*
    FROM sniff_csv($file, all_varchar = true, {DIALECT}), read_csv($file, all_varchar = true, {DIALECT}) AS fields
"""
READ = f"""
    FROM read_csv(
        $file, columns = $columns, sep = $separator, decimal_separator = $decimal, ignore_errors = $lenient,
        auto_detect = false, {DIALECT}
    )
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
        with path.open(encoding=encoding or "utf-8") as text, confined() as duck:
            return _table(duck, text, layout, decimal)
    except UnicodeError as error:
        raise InvalidInput(
            f"{path} is not {encoding or 'UTF-8'} text. Name its encoding, such as --encoding utf-16 or cp1252."
        ) from error
    except duckdb.Error as error:
        raise InvalidInput(f"cannot read {path} as a table: {str(error).splitlines()[0]}") from error


def _table(duck: Confined, text: TextIO, layout: Layout, decimal: str | None) -> pd.DataFrame:
    first = [line.removeprefix("\ufeff") for line in islice(_pieces(text, 0), FIRST_LINES)]
    header = _header(duck, first, layout)
    titles, body = first[: header.line - 1], first[header.line :]
    numeric = _numeric_columns(header.names, layout)

    def parsed(pieces: Iterable[str], numbers: Sequence[str], mark: str, *, lenient: bool) -> pd.DataFrame:
        with duck.file.open("w", encoding="utf-8", newline="\n") as copy:
            copy.writelines(_tidied(pieces, len(header.names)))
        # DuckDB knows the columns by their places, and never sees their names.
        wanted = set(numbers)
        columns = {f"c{place}": "DOUBLE" if name in wanted else "VARCHAR" for place, name in enumerate(header.names)}
        found = duck.query(READ, columns=columns, separator=header.separator, decimal=mark, lenient=lenient)
        return found.df().set_axis(header.names, axis="columns")

    if decimal is None:
        fields = parsed(body, [], ".", lenient=True)[numeric].to_numpy().ravel()
        decimal = "," if any(DECIMAL_COMMA.fullmatch(str(field).strip()) for field in fields) else "."
    if titles and parsed(titles, numeric, decimal, lenient=True)[numeric].count(axis="columns").max() > 2:
        raise InvalidInput(f"there are rows of data above the header, on line {header.line}. Move it above them.")
    try:
        return parsed(chain(body, _pieces(text, sizes.MAX_LINE)), numeric, decimal, lenient=False)
    except duckdb.Error as error:
        raise InvalidInput(_explained(str(error), header, layout)) from error


def _pieces(text: TextIO, size: int) -> Iterator[str]:
    """So many characters at a time, and the rest of the line that they end in."""
    while piece := text.read(size) + (end := text.readline(sizes.MAX_LINE + 1)):
        if len(end) > sizes.MAX_LINE:
            raise InvalidInput(f"a line is longer than the limit of {sizes.MAX_LINE:,} characters.")
        yield piece


def _tidied(pieces: Iterable[str], width: int) -> Iterator[str]:
    """As DuckDB wants it. Rows are counted on the way, so that too many are refused before any is parsed."""
    rows = 0
    for piece in pieces:
        tidy = BLANK_LINE.sub("\n", "\n" + piece.replace("\N{MINUS SIGN}", "-"))
        rows += sum(map(bool, tidy.split("\n")))
        sizes.limit_values(rows * width)
        yield tidy[1:]


def _header(duck: Confined, lines: Sequence[str], layout: Layout) -> Header:
    """The line that names most parts and, among those, the widest."""
    if not "".join(lines).strip():
        raise InvalidInput("the file is empty. Give a header, and a row for each shadow.")
    wanted = {plain(layout.name(part)) for part in ("lam", "x_c", "x_d")}
    candidates = []
    for number, line in enumerate(lines, 1):
        if any(name in plain(line) for name in wanted):
            # DuckDB sets memory aside for each column, so the width is held to the limit first.
            sizes.limit_shape(1, 1 + max(map(line.count, ",;\t|")))
            # np.savetxt writes its header as a comment.
            duck.file.write_text(line.removeprefix("#"), encoding="utf-8")
            separator, *fields = duck.query(SNIFF).fetchone() or [","]
            names = [(field or "").strip() or unnamed(place) for place, field in enumerate(fields)]
            candidates.append(Header(number, separator, names))
    if not candidates:
        raise InvalidInput(
            f"no header names {' or '.join(sorted(wanted))}; the file begins {''.join(lines).strip()[:80]!r}. "
            f"Name the columns with {flag('lam')}, {flag('x_c')} and {flag('x_d')}."
        )
    return max(candidates, key=lambda one: (len(wanted.intersection(map(plain, one.names))), len(one.names)))


def _numeric_columns(names: Sequence[str], layout: Layout) -> list[str]:
    refuse_repeats(names)
    parts, features = layout.assign(names)
    return [*(parts[part] for part in ("lam", "x_c") if part in parts), *features]


def _explained(error: str, header: Header, layout: Layout) -> str:
    """DuckDB's complaint in the terms of the user's file, and without advice on options that only we can set."""
    line = re.search(r"CSV Error on Line: (\d+)", error)
    where = f"line {header.line + int(line[1]):,}" if line else "a line"
    if value := re.search(r'converting column "c(\d+)"\. Could not convert string "(.*)" to', error):
        name, text = header.names[int(value[1])], value[2][:60]
        if re.fullmatch(r"[-+]?[\d.,' ]*\d[\d.,' ]*", text):
            remedy = "Write numbers with no thousands mark and one decimal mark, which --decimal names."
        else:
            remedy = IF_TEXT + or_ignore(is_feature=name in layout.assign(header.names)[1])
        return f"{where} has {text!r} in column {name!r}, which is not a number. {remedy}"
    if "Expected Number of Columns" in error:
        return f"{where} does not have the header's {len(header.names):,} columns. Complete it or remove it."
    cause = re.sub(r"(?s)^.*Original Line:[^\n]*|Possible (fix|solution).*", "", error, flags=re.IGNORECASE)
    return f"{where} cannot be read: {' '.join(cause.split())[:200]}"
