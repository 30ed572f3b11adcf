"""Where jobs run: in child processes, on this machine's cores or on the workers of a Dask cluster.

Each thread of a pool drives one sandbox, a child that reads requests on standard input. The child names each
substrate before it judges it, and a watchdog ends the child if that takes too long. When a child dies, the rest of its
job goes to a new one, and a substrate that ends two is logged as crashed or hung. Sandboxes are plain subprocesses
because a `multiprocessing` pool cannot say which task killed it, and a Dask worker, being a daemon, may not start one.
"""

import faulthandler
import os
import pickle
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import BinaryIO, Literal

from adversarial_substrates.hunt.jobs import TIMEOUT_FACTORS, Job, Screening, SearchProblem, package_digest, work
from adversarial_substrates.hunt.results import LogRow
from law_core._support.errors import InvalidInput
from law_core._support.threads import ONE_THREAD

# Ctrl-C is the parent's to handle.
CHILD = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "from adversarial_substrates.hunt.workers import serve; serve()"
)

Message = tuple[Literal["judging", "judged"], LogRow] | tuple[Literal["done"], None] | tuple[Literal["error"], str]

# The limit on anything but judging. It also ends the sandboxes that a killed hunt left on a cluster.
IDLE_SECONDS = 300

CONNECT_SECONDS = 10
WAIT_FOR_WORKERS_SECONDS = 120


@dataclass(frozen=True)
class Request:
    # The pickled `SearchProblem`. It may hold a user's code, so only a sandbox opens it.
    problem: bytes
    job: Job
    timeout: float


class Sandbox:
    def __init__(self) -> None:
        environment = {**os.environ, **ONE_THREAD, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", CHILD], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )
        self.has_idled = False

    def ask(self, request: Request) -> Iterator[Message]:
        """The child's answers, for as long as it lives."""
        assert self.process.stdin
        assert self.process.stdout
        with suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            while True:
                yield pickle.load(self.process.stdout)

    def close(self) -> int:
        self.process.kill()
        with suppress(OSError), self.process:
            pass
        return self.process.wait()


class Sandboxes:
    """As many sandboxes as there are threads that call `run`."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[Sandbox] = []
        self._busy: set[Sandbox] = set()
        self._closed = False

    def run(self, request: Request) -> list[LogRow]:
        """A substrate is blamed only if it ends two sandboxes: the first may have been killed or suspended."""
        rows: list[LogRow] = []
        suspects: list[LogRow | None] = []
        while True:
            job = request.job
            if isinstance(job, Screening):
                job = replace(job, history=[*job.history, *rows], room=job.room - len(rows))
            pending: LogRow | None = None
            sandbox, started = self._take(), time.monotonic()
            for message in sandbox.ask(replace(request, job=job)):
                match message:
                    case "judging", LogRow() as row:
                        pending, started = row, time.monotonic()
                    case "judged", LogRow() as row:
                        rows.append(row)
                        pending = None
                    case "error", str(why):
                        self._release(sandbox)
                        raise InvalidInput(why)
                    case _:
                        self._release(sandbox)
                        return rows
            seconds, code = time.monotonic() - started, self._discard(sandbox)
            if pending is None and rows:
                return rows
            # It may have been killed while it waited, and not yet have been seen to die.
            if pending is None and sandbox.has_idled:
                continue
            if pending in suspects:
                return [*rows, _blamed(pending, seconds, code, request.timeout)]
            suspects.append(pending)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            idle, self._idle = self._idle, []
            for sandbox in self._busy:
                sandbox.process.kill()
        for sandbox in idle:
            sandbox.close()

    def _take(self) -> Sandbox:
        with self._lock:
            if self._closed:
                raise InvalidInput("the hunt has ended")
            while self._idle and self._idle[-1].process.poll() is not None:
                self._idle.pop().close()
            sandbox = self._idle.pop() if self._idle else Sandbox()
            self._busy.add(sandbox)
            return sandbox

    def _release(self, sandbox: Sandbox) -> None:
        with self._lock:
            self._busy.remove(sandbox)
            if not self._closed:
                sandbox.has_idled = True
                self._idle.append(sandbox)
                return
        sandbox.close()

    def _discard(self, sandbox: Sandbox) -> int:
        with self._lock:
            self._busy.remove(sandbox)
        return sandbox.close()


def _blamed(pending: LogRow | None, seconds: float, code: int, timeout: float) -> LogRow:
    if pending is None:
        raise InvalidInput(f"a worker process died twice (exit code {code}) while loading a claim or drawing a spec.")
    limit = timeout * TIMEOUT_FACTORS[pending.stage]
    # The child's clock starts a moment before ours.
    if seconds >= 0.8 * limit:
        return pending.ended("hung", f"no answer within {limit:g} s; --timeout changes the limit", seconds)
    return pending.ended("crashed", f"its process died with exit code {code}", seconds)


def serve() -> None:
    """The child's side of a sandbox."""
    # Taken now, since the files may change while this process lives.
    package_digest()
    # A user's claim may print or read, so the pipes move out of its way.
    with (
        suppress(EOFError, BrokenPipeError, pickle.UnpicklingError),
        os.fdopen(os.dup(0), "rb") as requests,
        os.fdopen(os.dup(1), "wb") as answers,
        Path(os.devnull).open("r+b") as nowhere,
    ):
        os.dup2(nowhere.fileno(), 0)
        os.dup2(2, 1)
        while True:
            _answer(pickle.load(requests), answers, nowhere)


def _answer(request: Request, answers: BinaryIO, nowhere: BinaryIO) -> None:
    def send(message: Message, limit: float = IDLE_SECONDS) -> None:
        pickle.dump(message, answers)
        answers.flush()
        # This watchdog needs no interpreter lock, so it also ends a hang inside compiled code.
        faulthandler.dump_traceback_later(limit, exit=True, file=nowhere)

    def announce(row: LogRow) -> None:
        send(("judging", row), request.timeout * TIMEOUT_FACTORS[row.stage])

    try:
        for row in work(_opened(request.problem), request.job, announce):
            send(("judged", row))
    except InvalidInput as error:
        send(("error", str(error)))
    else:
        send(("done", None))


@cache
def _opened(pickled: bytes) -> SearchProblem:
    try:
        problem: SearchProblem = pickle.loads(pickled)
    except Exception as error:
        raise InvalidInput(
            f"a worker cannot load the claim: {type(error).__name__}: {error}. "
            "Install what your file imports on every worker."
        ) from error
    if problem.package != package_digest():
        raise InvalidInput(
            "a worker has another version of shadowlaw than this hunt. "
            "Install the same one everywhere, and run the command again."
        )
    return problem


# On a Dask worker: the sandboxes of each hunt that uses it.
_BY_HUNT: dict[str, Sandboxes] = {}


@dataclass(frozen=True)
class WorkerPool:
    submit: Callable[[Request], Future[list[LogRow]]]
    # How many jobs can run at once, which on a cluster changes as workers come and go.
    size: Callable[[], int]


@contextmanager
def local_pool(jobs: int) -> Iterator[WorkerPool]:
    sandboxes = Sandboxes()
    with ThreadPoolExecutor(jobs) as threads:
        try:
            yield WorkerPool(lambda request: threads.submit(sandboxes.run, request), lambda: jobs)
        finally:
            sandboxes.close()


@contextmanager
def dask_pool(address: str, most_jobs: int | None = None) -> Iterator[WorkerPool]:
    """Dask hands a lost worker's job to another, and a job gives the same rows wherever it runs."""
    try:
        distributed = import_module("distributed")
    except ImportError as error:
        raise InvalidInput("--scheduler needs Dask. Install shadowlaw[cluster].") from error
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InvalidInput(f"cannot reach the scheduler {address!r}: {error}") from error
    hunt = uuid.uuid4().hex

    def size() -> int:
        try:
            client.wait_for_workers(1, timeout=WAIT_FOR_WORKERS_SECONDS)
            threads: int = sum(client.nthreads().values())
        except Exception as error:
            raise InvalidInput(f"the cluster at {address} has gone or has no workers: {error}") from error
        return min(threads, most_jobs or threads)

    with client:
        executor = client.get_executor(pure=False)
        try:
            yield WorkerPool(partial(executor.submit, _run_on_worker, hunt), size)
        finally:
            # Sandboxes end by themselves when idle, so a cluster that has gone is no error here.
            with suppress(Exception):
                client.run(_close_on_worker, hunt, on_error="ignore", callback_timeout=CONNECT_SECONDS)


def _run_on_worker(hunt: str, request: Request) -> list[LogRow]:
    return _BY_HUNT.setdefault(hunt, Sandboxes()).run(request)


def _close_on_worker(hunt: str) -> None:
    _BY_HUNT.setdefault(hunt, Sandboxes()).close()
