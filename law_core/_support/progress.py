"""Progress on standard error: a bar on a terminal, and now and then a plain line anywhere else."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

# Called with the steps done and the steps in all.
Progress = Callable[[int, int], None]

SECONDS_BETWEEN_LINES = 3.0


@contextmanager
def shown_progress(label: str, *, quiet: bool = False) -> Iterator[Progress]:
    if quiet:
        yield lambda done, total: None
    elif sys.stderr.isatty():
        yield from _bar(label)
    else:
        yield _lines(label)


def _bar(label: str) -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _lines(label: str) -> Progress:
    start, last = time.monotonic(), -math.inf

    def show(done: int, total: int) -> None:
        nonlocal last
        if (now := time.monotonic()) - last >= SECONDS_BETWEEN_LINES or done == total:
            last = now
            # A log that can no longer be written must not cost the result.
            with suppress(OSError):
                print(f"{label}: {done}/{total} steps, {now - start:.0f} s", file=sys.stderr, flush=True)

    return show
