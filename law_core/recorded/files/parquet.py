"""Parquet, read by DuckDB: one file, or a folder of them that may be partitioned as in `lambda=0.5/part-0.parquet`."""

import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import duckdb
import pandas as pd

from law_core._support.errors import InvalidInput, at_most
from law_core.recorded.files.libraries import RestrictedDatabase, restricted_database
from law_core.recorded.layout import MAX_PARTS, Layout, limit_bytes, limit_shape, limit_values, listed

# The footer counts the values inside lists too.
FOOTERS = "SELECT sum(num_values), sum(total_uncompressed_size) FROM parquet_metadata($files)"
ROWS = (
    "FROM read_parquet($files, union_by_name = true, hive_partitioning = $is_partitioned, hive_types_autocast = false)"
)


def read_parquet(path: Path, layout: Layout) -> pd.DataFrame:
    parts = sorted(at_most(f"the list of files in {path}", _parts(path), MAX_PARTS), key=_in_counting_order)
    if not parts:
        raise InvalidInput(f"the folder {path} holds no Parquet files.")
    limit_bytes(sum(part.stat().st_size for part in parts))
    with restricted_database() as duck:
        copies, keys = {}, set()
        for number, part in enumerate(parts):
            partition = [name for name in part.relative_to(path).parent.parts if "=" in name]
            keys |= {name.partition("=")[0] for name in partition}
            folder = duck.folder.joinpath(*(quote(name, "=% ") for name in partition))
            folder.mkdir(parents=True, exist_ok=True)
            copies[str(shutil.copyfile(part, folder / f"{number}.part"))] = str(part)
        try:
            return _table(duck, list(copies), sorted(keys), layout)
        except (duckdb.Error, UnicodeError) as error:
            cause = str(error).splitlines()[0]
            for copy, part_name in copies.items():
                cause = cause.replace(copy, part_name)
            raise InvalidInput(f"cannot read {path} as Parquet: {cause}") from error


def _parts(path: Path) -> Iterator[Path]:
    """Without the writers' own files, such as `_SUCCESS` and `.part-0.crc`."""
    if path.is_file():
        yield path
    elif path.is_dir():
        for child in path.iterdir():
            if "=" in child.name or not child.name.startswith(("_", ".")):
                yield from _parts(child)


def _in_counting_order(path: Path) -> list[Any]:
    """So that part 10 follows part 9."""
    return [int(run) if place % 2 else run for place, run in enumerate(re.split(r"(\d+)", str(path)))]


def _table(duck: RestrictedDatabase, files: Sequence[str], keys: Sequence[str], layout: Layout) -> pd.DataFrame:
    """Sized by its footers and then by its text before it is loaded."""

    def query(start: str) -> duckdb.DuckDBPyConnection:
        return duck.query(f"{start} {ROWS}", files=files, is_partitioned=bool(keys))

    [(values, size)] = duck.query(FOOTERS, files=files).fetchall()
    limit_values(values or 0)
    limit_bytes(size or 0)
    types = {name: kind for name, kind, *_ in query("DESCRIBE").fetchall()}
    [(rows,)] = query("SELECT count(*)").fetchall()
    limit_shape(rows, len(types))
    parts, features = layout.assign(list(types))
    if layout.group_rows and (others := [key for key in keys if key != parts["lam"]]):
        raise InvalidInput(
            f"the folder is partitioned by {listed(others)}, which loses the order of the rows that --group-rows "
            "counts in. Save each row's block in a column, and name it with --group-column."
        )
    used = {*parts.values(), *features}
    # Columns go by their places, so that no name enters a query.
    lengths = [
        f"sum({_text_length(name, kind, f'#{place}')})"
        for place, (name, kind) in enumerate(types.items(), 1)
        if name in used and re.search("VARCHAR|BLOB|JSON", kind)
    ]
    if lengths:
        limit_bytes(sum(filter(None, query(f"SELECT {', '.join(lengths)}").fetchall()[0])))
    chosen = ", ".join(f"#{place}" if name in used else "NULL" for place, name in enumerate(types, 1))
    return query(f"SELECT {chosen}").df().set_axis(list(types), axis="columns")


def _text_length(name: str, kind: str, column: str) -> str:
    """The footer counts a text once, however many rows repeat it."""
    if kind not in ("VARCHAR", "JSON", "BLOB"):
        raise InvalidInput(f"column {name!r} holds {kind[:60]}. Give numbers or labels, or leave it out with --ignore.")
    return f"{'octet_length' if kind == 'BLOB' else 'strlen'}({column})"
