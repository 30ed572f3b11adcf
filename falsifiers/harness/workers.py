"""Tasks run in this process, with other processes joining in once the job has proved long.

Workers only save time: a task that one of them cannot load or finish is run here.
"""

import pickle
import signal
import sys
import threading
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import CancelledError, wait
from contextlib import suppress
from multiprocessing import resource_tracker
from typing import Any, Generic, TypeVar

import cloudpickle
from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from falsifiers.harness.progress import Progress
from law_core.errors import InvalidInput, whole_number
from law_core.threads import single_threaded

Outcome = TypeVar("Outcome")

# A worker spends a second or two on imports, so a shorter job is better off without it.
PATIENCE_SECONDS = 1.0
POLL_SECONDS = 0.05
# A worker whose parent was killed leaves after this long.
IDLE_SECONDS = 10
MAX_JOBS = 256


def run_all(
    tasks: Sequence[Callable[[], Outcome]], shareable: Collection[int], jobs: int | None, progress: Progress
) -> list[Outcome]:
    """Tasks are taken in order, those whose index is in `shareable` by any of `jobs` processes (None: all cores)."""
    processes = cpu_count() if jobs is None else whole_number("jobs", jobs, 1, MAX_JOBS)
    board = _Board(tasks, shareable, progress)
    # Packed now, since the tasks' own caches change once they run.
    parcel = _packed(tasks) if processes > 1 else None
    helpers = [
        threading.Thread(target=board.lend_worker, args=[parcel], daemon=True)
        for _ in range(min(processes - 1, len(shareable)) if parcel else 0)
    ]
    for helper in helpers:
        helper.start()
    try:
        return board.work()
    finally:
        board.closed.set()
        for helper in helpers:
            helper.join()


def _packed(tasks: object) -> bytes | None:
    # A user's function may hold something that cannot be sent, and may fail to be sent in any way.
    with suppress(Exception):
        return bytes(cloudpickle.dumps(tasks))
    return None


class _Board(Generic[Outcome]):
    def __init__(self, tasks: Sequence[Callable[[], Outcome]], shareable: Collection[int], progress: Progress) -> None:
        self._tasks, self._shareable, self._progress = tasks, shareable, progress
        self._open = set(range(len(tasks)))
        self._done: dict[int, Outcome] = {}
        self._refusal: InvalidInput | None = None
        self._changed = threading.Condition()
        self.closed = threading.Event()

    def work(self) -> list[Outcome]:
        total = len(self._tasks)
        self._progress(0, total)
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._open or self._refusal or len(self._done) == total)
                if self._refusal:
                    raise self._refusal
                index = self._take(range(total))
            if index is None:
                return [self._done[index] for index in range(total)]
            self._finish(index, _run(self._tasks[index]))

    def lend_worker(self, parcel: bytes) -> None:
        if self.closed.wait(PATIENCE_SECONDS) or self._open.isdisjoint(self._shareable):
            return
        index, executor = None, None
        try:
            executor = ProcessPoolExecutor(1, timeout=IDLE_SECONDS)
            _shield_from_ctrl_c()
            self._ask(executor, _unpack, parcel)
            while (index := self._take(self._shareable)) is not None:
                self._finish(index, self._ask(executor, _run_unpacked, index))
        except BaseException as error:
            with self._changed:
                if index is not None:
                    self._open.add(index)
                    self._refusal = error if isinstance(error, InvalidInput) else self._refusal
                self._changed.notify_all()
        finally:
            if executor:
                executor.shutdown(kill_workers=True)

    def _ask(self, executor: Any, function: Callable[[Any], Any], argument: object) -> Any:
        future = executor.submit(function, argument)
        while not wait([future], POLL_SECONDS).done:
            if self.closed.is_set():
                raise CancelledError
        return future.result()

    def _take(self, among: Collection[int]) -> int | None:
        with self._changed:
            index = min(self._open.intersection(among), default=None)
            self._open -= {index}
            return index

    def _finish(self, index: int, outcome: Outcome) -> None:
        with self._changed:
            self._done[index] = outcome
            self._changed.notify_all()
            self._progress(len(self._done), len(self._tasks))


def _shield_from_ctrl_c() -> None:
    """A worker inherits this thread's mask, so Ctrl-C reaches the parent alone, which then ends the worker."""
    if sys.platform != "win32":
        # Starting the tracker clears the mask, so that must not be left to the worker's launch.
        resource_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})


def _run(task: Callable[[], Outcome]) -> Outcome:
    with single_threaded():
        return task()


# In a worker: its copy of the tasks, which keep what they have measured from one to the next.
_UNPACKED: list[Callable[[], object]] = []


def _unpack(parcel: bytes) -> None:
    _UNPACKED[:] = pickle.loads(parcel)


def _run_unpacked(index: int) -> object:
    return _run(_UNPACKED[index])
