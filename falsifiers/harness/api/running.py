"""Running checks without pytest: their stores, their order and their progress."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from falsifiers.harness.api.progress import shown_progress
from falsifiers.harness.api.workers import run_all
from law_core._support.store import Store, state_folder
from law_core.checks.checklist import Check, Stage
from law_core.checks.records import Record

# The other stages need what this process holds in memory.
SHAREABLE = (Stage.OWN_MEASUREMENT, Stage.FROZEN_CELL, Stage.IDEAL_CELL)


@contextmanager
def stores(cache: bool) -> Iterator[tuple[Store, Store]]:
    """The store of probe fits, and the one through which the processes of this run share their cells."""
    with ExitStack() as stack:
        shared = None
        with suppress(OSError):
            shared = Path(stack.enter_context(TemporaryDirectory(prefix="shadowlaw-", ignore_cleanup_errors=True)))
        yield Store(state_folder(Path.cwd()) / "cache" if cache else None), Store(shared)


def run_checks(checks: Sequence[Check], label: str, jobs: int | None, quiet: bool) -> list[Record]:
    """The records, in the order of the checks."""
    for check in checks:
        # A faulty function is refused before any worker is paid for.
        _ = check.study and check.study.identity
    order = sorted(range(len(checks)), key=lambda index: checks[index].stage)
    shareable = [place for place, index in enumerate(order) if checks[index].stage in SHAREABLE]
    with shown_progress(label, quiet=quiet) as progress:
        records = run_all([checks[index].run for index in order], shareable, jobs, progress)
    by_index = dict(zip(order, records, strict=True))
    return [by_index[index] for index in range(len(checks))]
