"""How a long measurement asks for more cores, without knowing who has them to give."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from law_core._support.threads import single_threaded

# Gives the tasks' results in order. It runs the first in this process, and may send the others elsewhere.
Runner = Callable[[Sequence[Callable[[], Any]]], list[Any]]


def _one_by_one(tasks: Sequence[Callable[[], Any]]) -> list[Any]:
    with single_threaded():
        return [task() for task in tasks]


_RUNNER: ContextVar[Runner] = ContextVar("runner", default=_one_by_one)


def run_together(tasks: Sequence[Callable[[], Any]]) -> list[Any]:
    return _RUNNER.get()(tasks)


@contextmanager
def running_with(runner: Runner) -> Iterator[None]:
    token = _RUNNER.set(runner)
    try:
        yield
    finally:
        _RUNNER.reset(token)
