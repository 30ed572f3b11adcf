"""From a file or a data frame to named arrays, each with one row per record."""

import math
import re
import shutil
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError

import duckdb
import numpy as np
import pandas as pd

from law_core.arrays import Array
from law_core.errors import InvalidInput
from law_core.recorded import sizes
from law_core.recorded.database import confined
from law_core.recorded.delimited import read_delimited
from law_core.recorded.layout import Layout, refuse_repeats

Columns = dict[str, Array]

PARQUET = "FROM read_parquet($file, hive_partitioning = false)"


def read(source: Path | pd.DataFrame, layout: Layout, encoding: str | None, decimal: str | None) -> Columns:
    if isinstance(source, pd.DataFrame):
        # An index that has a name is a column, as after a `groupby`.
        named = [name for name in source.index.names if name is not None and name not in source.columns]
        return _of_frame(source.reset_index(named) if named else source)
    try:
        if not source.is_file():
            raise InvalidInput(f"there is no file {source}.")
        sizes.limit_bytes(source.stat().st_size)
        match source.suffix.lower():
            case ".npz":
                return _npz(source)
            case ".parquet":
                return _of_frame(_parquet(source, layout))
            case ".csv" | ".tsv":
                return _of_frame(read_delimited(source, layout, encoding, decimal))
    except OSError as error:
        raise InvalidInput(f"cannot read {source}: {error.strerror or error}") from error
    raise InvalidInput(f"{source} is no data file: give one that ends in .csv, .tsv, .parquet or .npz.")


def _of_frame(frame: pd.DataFrame) -> Columns:
    sizes.limit_shape(*frame.shape)
    names = [str(name) for name in frame.columns]
    refuse_repeats(names)
    return {name: column.to_numpy() for name, (_, column) in zip(names, frame.items(), strict=True)}


def _npz(path: Path) -> Columns:
    try:
        with zipfile.ZipFile(path) as archive:
            sizes.limit_bytes(sum(member.file_size for member in archive.infolist()))
            sizes.limit_values(sum(_value_count(archive, name) for name in archive.namelist()))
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
    with confined() as duck:
        shutil.copyfile(path, duck.file)
        try:
            # The footer counts the values inside lists too.
            footer = "SELECT sum(num_values), sum(total_uncompressed_size) FROM parquet_metadata($file)"
            [(values, size)] = duck.query(footer).fetchall()
            sizes.limit_values(values or 0)
            sizes.limit_bytes(size or 0)
            types = {name: kind for name, kind, *_ in duck.query(f"DESCRIBE {PARQUET}").fetchall()}
            sizes.limit_shape(1, len(types))
            parts, features = layout.assign(list(types))
            used = {*parts.values(), *features}
            # Columns go by their places, so that no name enters a query.
            lengths = [
                f"sum({_text_length(name, kind, f'#{place}')})"
                for place, (name, kind) in enumerate(types.items(), 1)
                if name in used and re.search("VARCHAR|BLOB|JSON", kind)
            ]
            if lengths:
                sizes.limit_bytes(sum(filter(None, duck.query(f"SELECT {', '.join(lengths)} {PARQUET}").fetchall()[0])))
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
