"""Running checks without pytest, in this process and in loky workers that join in once the job has proved long.

This process and the workers take tasks from one list, in order. A worker takes none until it has loaded, so no job
waits for a worker to start. Workers only save time: a task that one of them cannot load or finish is run here. Each
has a pool to itself, since a pool that loses one worker stops the others.
"""

import pickle
import signal
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from multiprocessing import resource_tracker
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from loky import ProcessPoolExecutor, cpu_count

from law_core._support.errors import InvalidInput, whole_number
from law_core._support.parallel import running_with
from law_core._support.pickling import pickled_for_worker
from law_core._support.progress import Progress, shown_progress
from law_core._support.store import Store, state_folder
from law_core._support.threads import ONE_THREAD, single_threaded
from law_core.checks.checklist import Check, Stage
from law_core.checks.records import Record

Value = TypeVar("Value")

# A worker spends a second or two on imports, so a shorter job is better off without it.
START_AFTER_SECONDS = 1.0
# A worker whose parent was killed leaves after this long.
IDLE_SECONDS = 10
MAX_JOBS = 256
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
    # By job, the steps done and the steps in all. A check may start a job of its own.
    counts: dict[object, tuple[int, int]] = {}

    def count(job: object, done: int, total: int) -> None:
        counts[job] = done, total
        progress(*map(sum, zip(*counts.values(), strict=True)))

    def run_within(tasks: Sequence[Callable[[], Any]]) -> list[Any]:
        return run_all(tasks, range(1, len(tasks)), jobs, partial(count, object()))

    with shown_progress(label, quiet=quiet) as progress, running_with(run_within):
        records = run_all([checks[index].run for index in order], shareable, jobs, partial(count, None))
    by_index = dict(zip(order, records, strict=True))
    return [by_index[index] for index in range(len(checks))]


def run_all(
    tasks: Sequence[Callable[[], Value]], shareable: Collection[int], jobs: int | None, progress: Progress
) -> list[Value]:
    """Tasks are taken in order, those whose index is in `shareable` by any of `jobs` processes (None: all cores)."""
    workers = min((cpu_count() if jobs is None else whole_number("jobs", jobs, 1, MAX_JOBS)) - 1, len(shareable))
    untaken = dict.fromkeys(range(len(tasks)), True)
    results: dict[int, Value] = {}
    # A task that a worker took, with its result or what went wrong.
    answers: SimpleQueue[tuple[int, Value | BaseException]] = SimpleQueue()
    ended: Future[None] = Future()

    def take(indices: Collection[int]) -> Iterator[int]:
        # Popping is atomic, so no two threads get the same task.
        return (index for index in sorted(indices) if untaken.pop(index, False))

    def drive_worker(pickled: bytes) -> None:
        if wait([ended], START_AFTER_SECONDS).done or not any(index in untaken for index in shareable):
            return
        with _worker(pickled, ended) as run:
            for index in take(shareable):
                try:
                    answers.put((index, run(index)))
                except BaseException as error:
                    answers.put((index, error))
                    return

    with ThreadPoolExecutor(MAX_JOBS) as threads, ExitStack() as stack:
        stack.callback(ended.set_result, None)
        # Pickled now, since the tasks' caches change once they run. A user's function may fail to pickle in any way.
        with suppress(Exception):
            pickled = pickled_for_worker({index: tasks[index] for index in shareable}) if workers else b""
            for _ in range(workers):
                threads.submit(drive_worker, pickled)
        own = take(range(len(tasks)))
        progress(0, len(tasks))
        while len(results) < len(tasks):
            if answers.empty() and (index := next(own, None)) is not None:
                results[index] = _run(tasks[index])
            else:
                index, answer = answers.get()
                if isinstance(answer, InvalidInput):
                    raise answer
                results[index] = _run(tasks[index]) if isinstance(answer, BaseException) else answer
            progress(len(results), len(tasks))
    return [results[index] for index in range(len(tasks))]


@contextmanager
def _worker(pickled: bytes, ended: Future[None]) -> Iterator[Callable[[int], Any]]:
    """A call that runs a task in a worker that has loaded them. It raises once the worker or the job has ended."""
    pool = ProcessPoolExecutor(1, timeout=IDLE_SECONDS, env=ONE_THREAD)

    def run(index: int | None) -> Any:
        # The tasks go along every time, since loky replaces a worker whose memory has grown.
        future = pool.submit(_run_in_worker, pickled, index)
        wait([future, ended], return_when=FIRST_COMPLETED)
        return future.result(timeout=0)

    try:
        if sys.platform != "win32":
            # The worker inherits this thread's mask, so Ctrl-C reaches the parent alone, which then ends the worker.
            # Starting the tracker clears the mask, so that must not be left to the worker's launch.
            resource_tracker.ensure_running()
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        run(None)
        yield run
    finally:
        pool.shutdown(kill_workers=True)


def _run(task: Callable[[], Value]) -> Value:
    with single_threaded():
        return task()


# A worker's tasks keep what they have measured from one to the next.
_unpickled = cache(pickle.loads)


def _run_in_worker(pickled: bytes, index: int | None) -> object:
    tasks = _unpickled(pickled)
    return None if index is None else _run(tasks[index])
