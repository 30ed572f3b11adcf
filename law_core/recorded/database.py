"""DuckDB, kept to reading the one file that it is given."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import duckdb


class Confined(NamedTuple):
    database: duckdb.DuckDBPyConnection
    file: Path

    def query(self, sql: str, **values: Any) -> duckdb.DuckDBPyConnection:
        """`$file` stands for the file."""
        return self.database.execute(sql, {"file": str(self.file), **values})


@contextmanager
def confined() -> Iterator[Confined]:
    """A DuckDB that can open one file and nothing else.

    It gets a copy under a name of ours, because it would take a user's name for a pattern or an address.
    """
    settings: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with tempfile.TemporaryDirectory(prefix="shadowlaw-") as folder, duckdb.connect(config=settings) as database:
        copy = Path(folder, "table")
        database.execute("SET enable_progress_bar = false; SET temp_directory = ''")
        database.execute("SET allowed_paths = ?", [[str(copy)]])
        database.execute("SET enable_external_access = false; SET lock_configuration = true")
        yield Confined(database, copy)
