"""The libraries that read files: DuckDB kept to one folder, those that are extras, and their complaints."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from law_core._support.errors import InvalidInput


class RestrictedDatabase(NamedTuple):
    database: duckdb.DuckDBPyConnection
    folder: Path

    def query(self, sql: str, **values: Any) -> duckdb.DuckDBPyConnection:
        return self.database.execute(sql, values)


@contextmanager
def restricted_database() -> Iterator[RestrictedDatabase]:
    """A DuckDB that can open what is in a temporary folder, and nothing else.

    It gets copies under names of ours, because it would take a user's name for a pattern or an address.
    """
    settings: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with tempfile.TemporaryDirectory(prefix="shadowlaw-") as folder, duckdb.connect(config=settings) as database:
        database.execute("SET enable_progress_bar = false; SET temp_directory = ''")
        database.execute("SET allowed_directories = ?", [[folder]])
        database.execute("SET enable_external_access = false; SET lock_configuration = true")
        yield RestrictedDatabase(database, Path(folder))


@contextmanager
def needing_extra(extra: str, what: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InvalidInput(f"{what} needs {error.name}. Install shadowlaw[{extra}].") from error


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """A parser meets a damaged file with whatever exception lies nearest, so all of them are put down to the file."""
    try:
        yield
    except InvalidInput:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise InvalidInput(f"cannot read {path} as {kind}: {cause}") from error
