"""DuckDB, kept to reading the one file that it is given."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb


@contextmanager
def confined() -> Iterator[tuple[duckdb.DuckDBPyConnection, Path]]:
    """A DuckDB that can open one file and nothing else, and that file.

    It gets a copy under a name of ours, because it would take a user's name for a pattern or an address.
    """
    settings: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with tempfile.TemporaryDirectory(prefix="shadowlaw-") as folder, duckdb.connect(config=settings) as database:
        copy = Path(folder, "table")
        database.execute("SET enable_progress_bar = false; SET temp_directory = ''")
        database.execute("SET allowed_paths = ?", [[str(copy)]])
        database.execute("SET enable_external_access = false; SET lock_configuration = true")
        yield database, copy
