"""A hunt's progress on standard error: a live table on a terminal, plain lines in a log."""

import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.text import Text

from adversarial_substrates.hunt.hunter import Hunter
from adversarial_substrates.hunt.mechanisms import distinct
from adversarial_substrates.hunt.rows import Row
from falsifiers.harness.report.plain_text import table

LOG_SECONDS = 10
REDRAW_SECONDS = 0.25


@contextmanager
def progress(hunter: Hunter) -> Iterator[Callable[[Sequence[Row]], None]]:
    console = Console(stderr=True, force_terminal=None if sys.stderr.isatty() else False)
    live = Live(console=console, auto_refresh=False, transient=True) if console.is_interactive else None
    shown = -math.inf if live else time.monotonic()

    def watch(rows: Sequence[Row]) -> None:
        nonlocal shown
        for row in rows:
            if row.outcome == "violated" and not row.is_screen:
                done = "confirmed" if row.stage == "confirm" else "shrunk"
                console.out(
                    f"{_clock(row.elapsed)} {row.claim}: {done} {hunter.folder.spec_file(row)}", highlight=False
                )
        if time.monotonic() - shown >= (REDRAW_SECONDS if live else LOG_SECONDS):
            shown = time.monotonic()
            if live:
                live.update(Text("\n".join([*_table(hunter), _status(hunter)]), no_wrap=True), refresh=True)
            else:
                console.out(_status(hunter), highlight=False)

    if live:
        with live:
            yield watch
    else:
        yield watch


def _table(hunter: Hunter) -> list[str]:
    rows = [
        (claim_id, chase.tally.examples, chase.tally.in_scope, len(distinct(chase.finds)), chase.tally.failures.total())
        for claim_id, chase in hunter.chases.items()
    ]
    return table([("claim", "tried", "in scope", "mechanisms", "no answer"), *rows], right=(1, 2, 3, 4))


def _status(hunter: Hunter) -> str:
    budget, chases = hunter.budget, hunter.chases.values()
    share = hunter.examples / (budget.examples * len(chases)) if budget.examples else hunter.elapsed / budget.seconds
    broken = sum(bool(chase.finds) for chase in chases)
    return (
        f"{_clock(hunter.elapsed)} {min(share, 1):.0%} of the budget, {hunter.examples:,} substrates "
        f"({hunter.examples / max(hunter.elapsed, 1e-3):.0f} a second), {broken} of {len(chases)} claims broken"
    )


def _clock(seconds: float) -> str:
    return f"[{int(seconds) // 60}:{int(seconds) % 60:02}]"
