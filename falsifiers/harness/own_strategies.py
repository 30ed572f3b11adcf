"""A user's strategy in a form that can be sent to a worker."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from hypothesis.strategies import SearchStrategy

from falsifiers.harness import user_code
from falsifiers.harness.targets import file_of


def portable_strategy(reference: str) -> Callable[[], SearchStrategy[Any]]:
    """Strategies do not pickle, so it is the text of `file.py` that travels."""
    user_code.load(reference, SearchStrategy)
    file = file_of(reference)
    name = "" if reference.endswith(".py") else reference.rpartition(":")[2]
    return partial(_load, file.resolve(), file.read_bytes(), name)


def _load(file: Path, source: bytes, name: str) -> SearchStrategy[Any]:
    with tempfile.TemporaryDirectory() as folder:
        # Where the file itself is at hand, it keeps its neighbours.
        if not (file.is_file() and file.read_bytes() == source):
            (file := Path(folder, file.name)).write_bytes(source)
        return user_code.load(f"{file}:{name}", SearchStrategy)
