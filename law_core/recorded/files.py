"""From a file or a data frame to named arrays, each with one row per record.

DuckDB parses CSV, TSV and Parquet. In a text file the header is the line that names our columns, and it says what type
each must have. DuckDB's sniffer is shown that line alone: given the whole file, it takes a padded title for the header,
and all the rows above a ragged one for titles.
"""

import io
import math
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from tokenize import TokenError
from typing import Any, NamedTuple, TextIO

import duckdb
import numpy as np
import pandas as pd

from law_core._support.arrays import Array
from law_core._support.errors import InvalidInput
from law_core.recorded.layout import (
    MAX_LINE,
    Layout,
    column_option,
    limit_bytes,
    limit_shape,
    limit_values,
    normalised,
    refuse_repeats,
    unnamed,
)
from law_core.recorded.table import IF_TEXT, or_ignore

Columns = dict[str, Array]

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
PARQUET = "FROM read_parquet($file, hive_partitioning = false)"


def read(source: Path | pd.DataFrame, layout: Layout, encoding: str | None, decimal: str | None) -> Columns:
    is_text = isinstance(source, Path) and source.suffix.lower() in (".csv", ".tsv")
    if not is_text and (encoding is not None or decimal is not None):
        raise InvalidInput("--encoding and --decimal apply only to a .csv or .tsv file.")
    if isinstance(source, pd.DataFrame):
        # An index that has a name is a column, as after a `groupby`.
        named = [name for name in source.index.names if name is not None and name not in source.columns]
        return _of_frame(source.reset_index(named) if named else source)
    try:
        if not source.is_file():
            raise InvalidInput(f"there is no file {source}.")
        limit_bytes(source.stat().st_size)
        match source.suffix.lower():
            case ".npz":
                return _npz(source)
            case ".parquet":
                return _of_frame(_parquet(source, layout))
            case ".csv" | ".tsv":
                return _of_frame(_delimited(source, layout, encoding, decimal))
    except OSError as error:
        raise InvalidInput(f"cannot read {source}: {error.strerror or error}") from error
    raise InvalidInput(f"{source} is no data file: give one that ends in .csv, .tsv, .parquet or .npz.")


def _of_frame(frame: pd.DataFrame) -> Columns:
    limit_shape(*frame.shape)
    names = [str(name) for name in frame.columns]
    refuse_repeats(names)
    return {name: column.to_numpy() for name, (_, column) in zip(names, frame.items(), strict=True)}


def _npz(path: Path) -> Columns:
    try:
        with zipfile.ZipFile(path) as archive:
            limit_bytes(sum(member.file_size for member in archive.infolist()))
            limit_values(sum(_value_count(archive, name) for name in archive.namelist()))
        with np.load(path, allow_pickle=False) as arrays:
            return {name: arrays[name] for name in arrays.files}
    except InvalidInput:
        raise
    except (ValueError, EOFError, MemoryError, RuntimeError, TokenError, zipfile.BadZipFile, zlib.error) as error:
        cause = "it holds pickled objects, which are never loaded. Save text with .astype(str)"
        raise InvalidInput(f"cannot read {path} as NPZ: {cause if 'pickle' in str(error) else error}.") from error


def _value_count(archive: zipfile.ZipFile, name: str) -> int:
    """From the header alone, since a small archive can unpack to a huge array."""
    npy = np.lib.format
    with archive.open(name) as member:
        read_header = npy.read_array_header_1_0 if npy.read_magic(member) == (1, 0) else npy.read_array_header_2_0
        return math.prod(max(length, 1) for length in read_header(member)[0])


def _parquet(path: Path, layout: Layout) -> pd.DataFrame:
    """Sized by its footer and then by its text before it is loaded, since a small file can unpack to a huge table."""
    with restricted_database() as duck:
        shutil.copyfile(path, duck.file)
        try:
            # The footer counts the values inside lists too.
            footer = "SELECT sum(num_values), sum(total_uncompressed_size) FROM parquet_metadata($file)"
            [(values, size)] = duck.query(footer).fetchall()
            limit_values(values or 0)
            limit_bytes(size or 0)
            types = {name: kind for name, kind, *_ in duck.query(f"DESCRIBE {PARQUET}").fetchall()}
            limit_shape(1, len(types))
            parts, features = layout.assign(list(types))
            used = {*parts.values(), *features}
            # Columns go by their places, so that no name enters a query.
            lengths = [
                f"sum({_text_length(name, kind, f'#{place}')})"
                for place, (name, kind) in enumerate(types.items(), 1)
                if name in used and re.search("VARCHAR|BLOB|JSON", kind)
            ]
            if lengths:
                limit_bytes(sum(filter(None, duck.query(f"SELECT {', '.join(lengths)} {PARQUET}").fetchall()[0])))
            chosen = ", ".join(f"#{place}" if name in used else "NULL" for place, name in enumerate(types, 1))
            return duck.query(f"SELECT {chosen} {PARQUET}").df().set_axis(list(types), axis="columns")
        except (duckdb.Error, UnicodeError) as error:
            cause = str(error).splitlines()[0].replace(str(duck.file), path.name)
            raise InvalidInput(f"cannot read {path} as Parquet: {cause}") from error


def _text_length(name: str, kind: str, column: str) -> str:
    """The footer counts a text once, however many rows repeat it."""
    if kind not in ("VARCHAR", "JSON", "BLOB"):
        raise InvalidInput(f"column {name!r} holds {kind[:60]}. Give numbers or labels, or leave it out with --ignore.")
    return f"{'octet_length' if kind == 'BLOB' else 'strlen'}({column})"


class RestrictedDatabase(NamedTuple):
    database: duckdb.DuckDBPyConnection
    file: Path

    def query(self, sql: str, **values: Any) -> duckdb.DuckDBPyConnection:
        """`$file` stands for the file."""
        return self.database.execute(sql, {"file": str(self.file), **values})


@contextmanager
def restricted_database() -> Iterator[RestrictedDatabase]:
    """A DuckDB that can open one file and nothing else.

    It gets a copy under a name of ours, because it would take a user's name for a pattern or an address.
    """
    settings: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with tempfile.TemporaryDirectory(prefix="shadowlaw-") as folder, duckdb.connect(config=settings) as database:
        copy = Path(folder, "table")
        database.execute("SET enable_progress_bar = false; SET temp_directory = ''")
        database.execute("SET allowed_paths = ?", [[str(copy)]])
        database.execute("SET enable_external_access = false; SET lock_configuration = true")
        yield RestrictedDatabase(database, copy)


class Header(NamedTuple):
    # Counted from 1.
    line: int
    separator: str
    names: list[str]


def _delimited(path: Path, layout: Layout, encoding: str | None, decimal: str | None) -> pd.DataFrame:
    if decimal not in (None, ".", ","):
        raise InvalidInput(f"decimal={decimal!r}: give '.' or ','.")
    try:
        io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
    except LookupError as error:
        raise InvalidInput(f"encoding={encoding!r}: give a text encoding, such as utf-16 or cp1252.") from error
    try:
        with path.open(encoding=encoding or "utf-8") as text, restricted_database() as duck:
            return _table(duck, text, layout, decimal)
    except UnicodeError as error:
        raise InvalidInput(
            f"{path} is not {encoding or 'UTF-8'} text. Name its encoding, such as --encoding utf-16 or cp1252."
        ) from error
    except duckdb.Error as error:
        raise InvalidInput(f"cannot read {path} as a table: {str(error).splitlines()[0]}") from error


def _table(duck: RestrictedDatabase, text: TextIO, layout: Layout, decimal: str | None) -> pd.DataFrame:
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
        return parsed(chain(body, _pieces(text, MAX_LINE)), numeric, decimal, lenient=False)
    except duckdb.Error as error:
        raise InvalidInput(_explained(str(error), header, layout)) from error


def _pieces(text: TextIO, size: int) -> Iterator[str]:
    """So many characters at a time, and the rest of the line that they end in."""
    while piece := text.read(size) + (end := text.readline(MAX_LINE + 1)):
        if len(end) > MAX_LINE:
            raise InvalidInput(f"a line is longer than the limit of {MAX_LINE:,} characters.")
        yield piece


def _tidied(pieces: Iterable[str], width: int) -> Iterator[str]:
    """As DuckDB wants it. Rows are counted on the way, so that too many are refused before any is parsed."""
    rows = 0
    for piece in pieces:
        tidy = BLANK_LINE.sub("\n", "\n" + piece.replace("\N{MINUS SIGN}", "-"))
        rows += sum(map(bool, tidy.split("\n")))
        limit_values(rows * width)
        yield tidy[1:]


def _header(duck: RestrictedDatabase, lines: Sequence[str], layout: Layout) -> Header:
    """The line that names most parts and, among those, the widest."""
    if not "".join(lines).strip():
        raise InvalidInput("the file is empty. Give a header, and a row for each shadow.")
    wanted = {normalised(layout.name(part)) for part in ("lam", "x_c", "x_d")}
    candidates = []
    for number, line in enumerate(lines, 1):
        if any(name in normalised(line) for name in wanted):
            # DuckDB sets memory aside for each column, so the width is held to the limit first.
            limit_shape(1, 1 + max(map(line.count, ",;\t|")))
            # np.savetxt writes its header as a comment.
            duck.file.write_text(line.removeprefix("#"), encoding="utf-8")
            separator, *fields = duck.query(SNIFF).fetchone() or [","]
            names = [(field or "").strip() or unnamed(place) for place, field in enumerate(fields)]
            candidates.append(Header(number, separator, names))
    if not candidates:
        raise InvalidInput(
            f"no header names {' or '.join(sorted(wanted))}; the file begins {''.join(lines).strip()[:80]!r}. "
            f"Name the columns with {column_option('lam')}, {column_option('x_c')} and {column_option('x_d')}."
        )
    return max(candidates, key=lambda one: (len(wanted.intersection(map(normalised, one.names))), len(one.names)))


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
