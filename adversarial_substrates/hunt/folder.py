"""A hunt's folder: its seed, a log of every judged substrate, and the spec files of its finds.

One hunt at a time holds the folder's lock. The log only grows, by whole lines, and a find's spec file is synced before
its line is written. So a kill at any moment costs at most a torn last line, which the next run cuts off. The report is
written last, and marks the hunt as finished.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from io import FileIO
from itertools import count
from pathlib import Path
from typing import ClassVar

from filelock import FileLock, Timeout
from pydantic import Field, ValidationError

from adversarial_substrates.hunt.results import LogRow
from adversarial_substrates.search.undecided import OPEN_CASES
from law_core._support import limits
from law_core._support.documents import Document
from law_core._support.errors import InvalidInput

SETTINGS, LOG, REPORT = "hunt.json", "judged.jsonl", "report.json"
LONGEST_LINE = 2**16
FIND_FOLDERS = {"confirm": "confirmed", "recheck": "confirmed", "shrink": "finds"}


class FolderInUse(InvalidInput):
    """Another hunt holds the folder."""


class HuntSettings(Document):
    """What a folder is resumed under. It says nothing of code or claims, so that no upgrade can fail to match it."""

    kind_of_file: ClassVar[str] = "hunt settings"

    seed: int = Field(ge=0, le=limits.MAX_SEED)
    max_k: int


class Folder:
    def __init__(self, path: Path, log: FileIO) -> None:
        self.path, self._log = path, log

    def adopt(self, wanted: HuntSettings, *, any_seed: bool, any_max_k: bool) -> HuntSettings:
        """The settings of this folder, which must be the wanted ones if the folder has been used."""
        file = self.path / SETTINGS
        if not file.exists() and not os.fstat(self._log.fileno()).st_size:
            wanted.save(file)
        settings = HuntSettings.load(file)
        if not (any_max_k or settings.max_k == wanted.max_k) or not (any_seed or settings.seed == wanted.seed):
            raise InvalidInput(
                f"{self.path} holds a hunt with --seed {settings.seed} --max-k {settings.max_k}. "
                "Give those to resume it, or choose a new --out."
            )
        return settings

    def reopen(self) -> None:
        """Drop the report, whose presence says that the hunt is finished."""
        with suppress(OSError):
            (self.path / REPORT).unlink()

    def replay(self, take: Callable[[LogRow], None]) -> None:
        """Feed the logged rows to `take`. A last line that a kill tore is cut off, to be judged again."""
        whole = 0
        with (self.path / LOG).open("rb") as lines:
            for number, line in enumerate(iter(lambda: lines.readline(LONGEST_LINE), b""), start=1):
                if not line.endswith(b"\n") and len(line) < LONGEST_LINE:
                    break
                try:
                    take(row := LogRow.model_validate_json(line))
                except ValueError as error:
                    why = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
                    raise InvalidInput(
                        f"line {number} of {self.path / LOG} is damaged ({why}). "
                        "Delete it and the lines after it, or choose a new --out."
                    ) from error
                self._keep_find(row)
                whole += len(line)
        self._log.truncate(whole)

    def record(self, rows: Sequence[LogRow]) -> None:
        """A find's own file is written first and synced, so that it outlives whatever happens to the log."""
        for row in rows:
            self._keep_find(row)
        unwritten = "".join(row.model_dump_json(by_alias=True) + "\n" for row in rows).encode()
        size = os.fstat(self._log.fileno()).st_size
        try:
            while unwritten:
                unwritten = unwritten[self._log.write(unwritten) :]
        except OSError as error:
            with suppress(OSError):
                self._log.truncate(size)
            raise InvalidInput(f"cannot write {self.path / LOG}: {error.strerror or error}") from error

    def spec_file(self, row: LogRow, subfolder: str | None = None) -> Path:
        subfolder = subfolder or (OPEN_CASES if row.is_open_case else FIND_FOLDERS[row.stage])
        return self.path / subfolder / row.claim / f"{row.subject.name}.json"

    def _keep_find(self, row: LogRow) -> None:
        if row.is_find and not self.spec_file(row).exists():
            try:
                row.subject.save(self.spec_file(row))
            except InvalidInput as error:
                # With nowhere to save it, the find lives on in the message.
                raise InvalidInput(f"{error}. It breaks {row.claim}: {row.subject.model_dump_json()}") from error


@contextmanager
def open_folder(path: Path) -> Iterator[Folder]:
    with ExitStack() as stack:
        try:
            str(path).encode()
            path.mkdir(parents=True, exist_ok=True)
            if not (path / SETTINGS).exists() and (path / REPORT).exists():
                raise InvalidInput(
                    f"{path} is not a hunt's folder, and its {REPORT} would be lost. Choose a new --out."
                )
            # The system frees this lock if its holder is killed.
            stack.enter_context(FileLock(path / ".hunt.lock", timeout=0))
            log = stack.enter_context(FileIO(path / LOG, "a"))
        except Timeout as error:
            raise FolderInUse(f"another hunt is running in {path}. Wait for it, or choose a new --out.") from error
        except UnicodeError as error:
            raise InvalidInput(f"{str(path)!a} is not UTF-8, as a report needs. Choose a new --out.") from error
        except OSError as error:
            raise InvalidInput(f"cannot write to {path}: {error.strerror or error}") from error
        yield Folder(path, log)


@contextmanager
def open_unfinished(stem: Path) -> Iterator[Folder]:
    """The first of `stem-1`, `stem-2`, … that is neither finished nor in use."""
    with ExitStack() as stack:
        for path in (stem.with_name(f"{stem.name}-{number}") for number in count(1)):
            with suppress(FolderInUse):
                if not (path / REPORT).exists():
                    folder = stack.enter_context(open_folder(path))
                    break
        yield folder
