"""Results that are computed once and shared, between processes and between runs."""

import hashlib
import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar, cast

import numpy as np
from filelock import FileLock
from pydantic import BaseModel

from law_core._support.documents import write_text
from law_core._support.errors import InvalidInput

Stored = TypeVar("Stored", bound=BaseModel)


def digest(*parts: object) -> str:
    """A key that changes with any byte of the arrays, or any character of the other parts."""
    hasher = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            hasher.update(repr((part.dtype.str, part.shape)).encode())
            hasher.update(np.ascontiguousarray(part).data)
        else:
            hasher.update(repr(part).encode())
        hasher.update(b"\0")
    return hasher.hexdigest()


def state_folder(root: Path) -> Path:
    """Where a project keeps its cache and its new counterexamples."""
    return Path(os.environ.get("SHADOWLAW_HOME") or root / ".shadowlaw")


class Store:
    """A folder of entries, each with its own lock and checksum; with no folder, this process's memory.

    A store only saves time. An entry that is damaged or cannot be written is simply computed.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._memory: dict[str, BaseModel] = {}
        self.hits: set[str] = set()

    def get(self, key: str, model: type[Stored], compute: Callable[[], Stored]) -> Stored:
        if key not in self._memory:
            folder = self._folder
            self._memory[key] = self._shared(folder / f"{key}.entry", model, compute) if folder else compute()
        return cast(Stored, self._memory[key])

    def _shared(self, path: Path, model: type[Stored], compute: Callable[[], Stored]) -> Stored:
        with ExitStack() as stack:
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                # The system frees this lock if its holder is killed.
                stack.enter_context(FileLock(path.with_suffix(".lock")))
            with suppress(OSError, ValueError):
                checksum, body = path.read_text(encoding="utf-8").split("\n", 1)
                if checksum == digest(path.stem, body):
                    stored = model.model_validate_json(body)
                    self.hits.add(path.stem)
                    return stored
            result = compute()
            body = result.model_dump_json()
            with suppress(InvalidInput):
                write_text(path, f"{digest(path.stem, body)}\n{body}")
                if not (path.parent / ".gitignore").exists():
                    write_text(path.parent / ".gitignore", "*\n")
            return result
