"""Who does the jobs: this machine's cores, or the workers of a Dask cluster."""

import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module

from adversarial_substrates.hunt.rows import Row
from adversarial_substrates.hunt.sandbox import Order, Sandboxes
from law_core.errors import InvalidInput

CONNECT_SECONDS = 10
WAIT_FOR_WORKERS_SECONDS = 120

# On a Dask worker: the sandboxes of each hunt that uses it.
_BY_HUNT: dict[str, Sandboxes] = {}


@dataclass(frozen=True)
class Crew:
    submit: Callable[[Order], Future[list[Row]]]
    # How many jobs can run at once, which on a cluster changes as workers come and go.
    size: Callable[[], int]


@contextmanager
def local_crew(jobs: int) -> Iterator[Crew]:
    sandboxes = Sandboxes()
    with ThreadPoolExecutor(jobs) as threads:
        try:
            yield Crew(lambda order: threads.submit(sandboxes.run, order), lambda: jobs)
        finally:
            sandboxes.close()


@contextmanager
def dask_crew(address: str, most_jobs: int | None = None) -> Iterator[Crew]:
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
            yield Crew(partial(executor.submit, _run_on_worker, hunt), size)
        finally:
            # Sandboxes end by themselves when idle, so a cluster that has gone is no error here.
            with suppress(Exception):
                client.run(_close_on_worker, hunt, on_error="ignore", callback_timeout=CONNECT_SECONDS)


def _run_on_worker(hunt: str, order: Order) -> list[Row]:
    return _BY_HUNT.setdefault(hunt, Sandboxes()).run(order)


def _close_on_worker(hunt: str) -> None:
    _BY_HUNT.setdefault(hunt, Sandboxes()).close()
