"""Jobs run in child processes, so that a substrate which crashes or hangs takes nothing else with it.

These are plain subprocesses and not a `multiprocessing` pool: a pool cannot say which task killed it, and a Dask
worker, being a daemon, may not start one.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from adversarial_substrates.hunt.jobs import PATIENCE, Explore, Job
from adversarial_substrates.hunt.rows import Row
from law_core.errors import InvalidInput

# Ctrl-C is the parent's to handle.
CHILD = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "from adversarial_substrates.hunt.worker import serve; serve()"
)
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

Message = tuple[Literal["judging", "judged"], Row] | tuple[Literal["done"], None] | tuple[Literal["error"], str]


@dataclass(frozen=True)
class Order:
    # The pickled `Quarry`. It may hold a user's code, so only a sandbox opens it.
    quarry: bytes
    job: Job
    timeout: float


class Sandbox:
    def __init__(self) -> None:
        environment = {**os.environ, **ONE_THREAD, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", CHILD], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )

    def ask(self, order: Order) -> Iterator[Message]:
        """The child's answers, for as long as it lives."""
        assert self.process.stdin
        assert self.process.stdout
        with suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
            pickle.dump(order, self.process.stdin)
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

    def run(self, order: Order) -> list[Row]:
        """A substrate is blamed only if it ends two sandboxes: the first may have been killed or suspended."""
        rows: list[Row] = []
        suspects: list[Row | None] = []
        while True:
            job = order.job
            if isinstance(job, Explore):
                job = replace(job, history=[*job.history, *rows], room=job.room - len(rows))
            pending: Row | None = None
            sandbox, started = self._take(), time.monotonic()
            for message in sandbox.ask(replace(order, job=job)):
                match message:
                    case "judging", Row() as row:
                        pending, started = row, time.monotonic()
                    case "judged", Row() as row:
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
            if pending in suspects:
                return [*rows, _blamed(pending, seconds, code, order.timeout)]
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
                self._idle.append(sandbox)
                return
        sandbox.close()

    def _discard(self, sandbox: Sandbox) -> int:
        with self._lock:
            self._busy.remove(sandbox)
        return sandbox.close()


def _blamed(pending: Row | None, seconds: float, code: int, timeout: float) -> Row:
    if pending is None:
        raise InvalidInput(f"a worker process died twice (exit code {code}) while loading a claim or drawing a spec.")
    limit = timeout * PATIENCE[pending.stage]
    # The child's clock starts a moment before ours.
    if seconds >= 0.8 * limit:
        return pending.ended("hung", f"no answer within {limit:g} s; --timeout changes the limit", seconds)
    return pending.ended("crashed", f"its process died with exit code {code}", seconds)
