"""Tables in text files, which may be compressed. DuckDB parses them.

The header is the line that names our columns, and it says what type each must have. DuckDB's sniffer is shown that line
alone: given the whole file, it takes a padded title for the header, and all the rows above a ragged one for titles. The
first rows then settle what the header cannot: the decimal mark, which columns hold lists, and whether rows have names.
"""

import io
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import chain, count, filterfalse, islice
from pathlib import Path
from typing import IO

import duckdb
import pandas as pd

from law_core._support.errors import InvalidInput
from law_core.recorded.columns import IF_TEXT, MISSING_NUMBERS, is_written_list, or_ignore
from law_core.recorded.files.libraries import RestrictedDatabase, reading, restricted_database
from law_core.recorded.layout import (
    COMPRESSIONS,
    MAX_LINE,
    ROW_NAMES,
    Layout,
    column_option,
    limit_bytes,
    limit_shape,
    limit_values,
    normalised,
    refuse_repeats,
    unnamed,
)

# The header must lie within these, and the decimal mark is taken from the rest of them.
FIRST_LINES = 100
# DuckDB sniffs no decimal mark. 0,5 and 1,25 can only be fractions, whereas 1,250 might be a whole number.
DECIMAL_COMMA = re.compile(r"(?![-+]?[1-9]\d{0,2},\d{3}$)[-+]?\d*,\d+(e[-+]?\d+)?", re.IGNORECASE)
BLANK_LINE = re.compile(r"\n[ \t]+(?=\n|$)")
# What np.savetxt puts before its header and its footer.
COMMENT = "# "
COMMENT_LINE = re.compile(rf"\n{COMMENT}[^\n]*")
SEPARATORS = ",;\t|"
QUOTED = re.compile(r'"[^"]*"')
SPACED_FIELD = re.compile(rf"(?:{QUOTED.pattern}|\S)+")

DIALECT = """header = false, quote = '"', escape = '"', comment = '', hive_partitioning = false"""
SNIFF = f"SELECT Delimiter FROM sniff_csv($file, all_varchar = true, {DIALECT})"
FIELDS = f"FROM read_csv($file, sep = $separator, all_varchar = true, {DIALECT})"
READ = f"""
    FROM read_csv(
        $file, columns = $columns, sep = $separator, decimal_separator = $decimal, ignore_errors = $lenient,
        nullstr = $missing, auto_detect = false, {DIALECT}
    )
"""


@dataclass(frozen=True)
class Header:
    # Counted from 1.
    line: int
    # A space stands for any run of spaces and tabs.
    separator: str
    names: list[str]
    is_comment: bool
    # R leaves the column of row names out of the header. Here it is the first of `names`.
    omits_row_names: bool = False


def read_delimited(path: Path, layout: Layout, encoding: str | None, decimal: str | None) -> pd.DataFrame:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
    except LookupError as error:
        raise InvalidInput(f"encoding={encoding!r}: give a text encoding, such as utf-16 or cp1252.") from error
    try:
        with _unpacked(path) as plain, plain.open(encoding=encoding or "utf-8") as text:
            return table_in(text, layout, decimal)
    except UnicodeError as error:
        raise InvalidInput(
            f"{path} is not {encoding or 'UTF-8'} text. Name its encoding, such as --encoding utf-16 or cp1252."
        ) from error


@contextmanager
def _unpacked(path: Path) -> Iterator[Path]:
    """Whole, so that a file that is too large or cut short is refused before any of it is parsed."""
    if (module := COMPRESSIONS.get(path.suffix.lower())) is None:
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="shadowlaw-") as folder:
        plain = Path(folder, "unpacked")
        with reading(path, module), import_module(module).open(path) as packed, plain.open("wb") as copy:
            while chunk := packed.read(MAX_LINE):
                limit_bytes(copy.tell() + len(chunk))
                copy.write(chunk)
        yield plain


def table_in(text: IO[str], layout: Layout, decimal: str | None, separator: str | None = None) -> pd.DataFrame:
    """The decimal mark and the separator are found if they are not given."""
    try:
        with restricted_database() as duck:
            return _table(duck, text, layout, decimal, separator)
    except duckdb.Error as error:
        raise InvalidInput(f"cannot read the text as a table: {str(error).splitlines()[0]}") from error


def _table(
    duck: RestrictedDatabase, text: IO[str], layout: Layout, decimal: str | None, separator: str | None
) -> pd.DataFrame:
    first = [line.removeprefix("\ufeff") for line in islice(_pieces(text, 0), FIRST_LINES)]
    header = _header(duck, first, layout, separator)
    titles, body = first[: header.line - 1], first[header.line :]
    header, sample = _fitted(duck, header, body)
    numeric = [name for name in _numeric_columns(header.names, layout) if not any(map(is_written_list, sample[name]))]
    if decimal is None:
        fields = sample[numeric].to_numpy().ravel()
        decimal = "," if any(DECIMAL_COMMA.fullmatch(str(field).strip()) for field in fields) else "."
    if titles and _parsed(duck, titles, header, numeric, decimal)[numeric].count(axis="columns").max() > 2:
        raise InvalidInput(f"there are rows of data above the header, on line {header.line}. Move it above them.")
    try:
        return _parsed(duck, chain(body, _pieces(text, MAX_LINE)), header, numeric, decimal, lenient=False)
    except duckdb.Error as error:
        raise InvalidInput(_explained(str(error), header, layout)) from error


def _fitted(duck: RestrictedDatabase, header: Header, body: Sequence[str]) -> tuple[Header, pd.DataFrame]:
    """The reading of the header that most of the first rows fit, and those rows as text."""
    readings = [header, replace(header, names=_all_named(["", *header.names]), omits_row_names=True)]
    if header.is_comment:
        # np.savetxt takes its header as free text, which need not have the separator of the rows.
        readings += [replace(header, separator=separator) for separator in SEPARATORS + " "]
    header, sample = max(((one, _parsed(duck, body, one)) for one in readings), key=lambda pair: len(pair[1]))
    if header.omits_row_names and not _could_name_rows(sample.iloc[:, 0].dropna()):
        raise InvalidInput(
            f"the rows have {len(header.names):,} columns, and the header on line {header.line} names one fewer. "
            "The first column holds no row names, so add the name that is missing."
        )
    return header, sample


def _parsed(
    duck: RestrictedDatabase,
    pieces: Iterable[str],
    header: Header,
    numeric: Sequence[str] = (),
    decimal: str = ".",
    *,
    lenient: bool = True,
) -> pd.DataFrame:
    """If `lenient`, without the rows that do not fit."""
    file = duck.folder / "rows"
    with file.open("w", encoding="utf-8", newline="\n") as copy:
        copy.writelines(_tidied(pieces, header))
    # DuckDB knows the columns by their places, and never sees their names.
    wanted = set(numeric)
    columns = {f"c{place}": "DOUBLE" if name in wanted else "VARCHAR" for place, name in enumerate(header.names)}
    options = {"file": str(file), "separator": header.separator, "decimal": decimal, "lenient": lenient}
    gaps = [*MISSING_NUMBERS, *(f" {gap}" for gap in MISSING_NUMBERS if header.separator != " ")]
    found = duck.query(f"SELECT * {READ}", columns=columns, missing=gaps if numeric else [""], **options).df()
    # NA is a gap among numbers but may be a class, and DuckDB takes one list of gaps for all the columns.
    if numeric and (texts := [column for column, kind in columns.items() if kind == "VARCHAR"]) and not lenient:
        as_text = dict.fromkeys(columns, "VARCHAR")
        found[texts] = duck.query(f"SELECT {', '.join(texts)} {READ}", columns=as_text, missing=[""], **options).df()
    return found.set_axis(header.names, axis="columns")


def _could_name_rows(column: "pd.Series[str]") -> bool:
    """Row names differ, and are text or whole numbers but for the few that R makes unique, as in 7.1."""
    return column.is_unique and column.str.fullmatch(r"\s*[-+]?\d*[.,]\d+([eE][-+]?\d+)?").mean() < 0.5


def _pieces(text: IO[str], size: int) -> Iterator[str]:
    """So many characters at a time, and the rest of the line that they end in."""
    while piece := text.read(size) + (end := text.readline(MAX_LINE + 1)):
        if len(end) > MAX_LINE:
            raise InvalidInput(f"a line is longer than the limit of {MAX_LINE:,} characters.")
        yield piece


def _tidied(pieces: Iterable[str], header: Header) -> Iterator[str]:
    """As DuckDB wants it. Rows are counted on the way, so that too many are refused before any is parsed."""
    rows = 0
    for piece in pieces:
        tidy = BLANK_LINE.sub("\n", "\n" + piece.replace("\N{MINUS SIGN}", "-"))
        lines = (COMMENT_LINE.sub("\n", tidy) if header.is_comment else tidy)[1:].split("\n")
        rows += sum(map(bool, lines))
        limit_values(rows * len(header.names))
        yield "\n".join(map(_single_spaced, lines) if header.separator == " " else lines)


def _single_spaced(line: str) -> str:
    return " ".join(SPACED_FIELD.findall(line) if '"' in line else line.split())


def _header(duck: RestrictedDatabase, lines: Sequence[str], layout: Layout, separator: str | None) -> Header:
    """The line that names most parts and, among those, the widest."""
    if not "".join(lines).strip():
        raise InvalidInput("the file is empty. Give a header, and a row for each shadow.")
    wanted = {normalised(layout.name(part)) for part in ("lam", "x_c", "x_d")}
    candidates = [
        _as_header(duck, number, line, separator)
        for number, line in enumerate(lines, 1)
        if any(name in normalised(line) for name in wanted)
    ]
    if not candidates:
        raise InvalidInput(
            f"no header names {' or '.join(sorted(wanted))}; the file begins {''.join(lines).strip()[:80]!r}. "
            f"Add a header, or name its columns with {column_option('lam')}, {column_option('x_c')} and "
            f"{column_option('x_d')}."
        )

    def merit(one: Header) -> tuple[int, ...]:
        # Any sentence splits at its spaces, so such a line comes second, and the last of them is nearest the rows.
        if one.separator == " ":
            return layout.is_header(one.names), False, one.line
        return layout.is_header(one.names), True, len(wanted.intersection(map(normalised, one.names))), len(one.names)

    return max(candidates, key=merit)


def _as_header(duck: RestrictedDatabase, number: int, line: str, separator: str | None) -> Header:
    file, names = duck.folder / "header", line.removeprefix("#")
    if separator is None and not set(SEPARATORS) & set(QUOTED.sub("", names)):
        separator, names = " ", _single_spaced(names)
    # DuckDB sets memory aside for each column, so the width is held to the limit first.
    limit_shape(1, 1 + max(map(names.count, separator or SEPARATORS)))
    if separator == " ":
        fields = [field.strip('"') for field in SPACED_FIELD.findall(names)]
    else:
        file.write_text(names, encoding="utf-8")
        separator = separator or duck.query(SNIFF, file=str(file)).fetchall()[0][0]
        fields = list(duck.query(FIELDS, file=str(file), separator=separator).fetchone() or ())
    return Header(number, separator, _all_named([(field or "").strip() for field in fields]), line.startswith(COMMENT))


def _all_named(names: Sequence[str]) -> list[str]:
    """As pandas names them, even where an index that it named so was saved again beside a new one."""
    taken = set(names)

    def free_name(place: int) -> str:
        later = (f"{unnamed(place)}.{copy}" for copy in count(1))
        return next(name for name in chain([unnamed(place)], later) if name not in taken)

    return [name or free_name(place) for place, name in enumerate(names)]


def _numeric_columns(names: Sequence[str], layout: Layout) -> list[str]:
    refuse_repeats(names)
    parts, features = layout.assign(names)
    return [*(parts[part] for part in ("lam", "x_c") if part in parts), *filterfalse(ROW_NAMES.fullmatch, features)]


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
        columns = f"{len(header.names) - header.omits_row_names:,} columns"
        columns += " after a row name" if header.omits_row_names else ""
        return f"{where} does not have the header's {columns}, parted by {header.separator!r}. Correct it or remove it."
    cause = re.sub(r"(?s)^.*Original Line:[^\n]*|Possible (fix|solution).*", "", error, flags=re.IGNORECASE)
    return f"{where} cannot be read: {' '.join(cause.split())[:200]}"
