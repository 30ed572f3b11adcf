"""A hunt's progress on standard error: a live table on a terminal, plain lines in a log."""

import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext

from rich.console import Console
from rich.live import Live
from rich.text import Text

from adversarial_substrates.hunt.hunter import Hunter
from adversarial_substrates.hunt.mechanisms import distinct
from adversarial_substrates.hunt.rows import Row
from falsifiers.harness.report.plain_text import table

LOG_SECONDS = 10
REDRAW_SECONDS = 0.25


def announce(hunter: Hunter, seed: int) -> None:
    start = f"resuming after {hunter.examples:,} substrates" if hunter.examples else "hunting"
    print(f"{start} in {hunter.folder.path}, seed {seed}", file=sys.stderr)
    if hunter.outdated:
        print(
            f"{hunter.outdated:,} substrates in its log were judged by another version of the claim, the strategy or "
            "shadowlaw. They are kept and do not count; finds among them count once they are confirmed again.",
            file=sys.stderr,
        )


@contextmanager
def progress(hunter: Hunter) -> Iterator[Callable[[Sequence[Row]], None]]:
    console = Console(stderr=True, force_terminal=None if sys.stderr.isatty() else False)
    live = Live(console=console, auto_refresh=False, transient=True) if console.is_interactive else None
    shown = -math.inf if live else time.monotonic()

    def watch(rows: Sequence[Row]) -> None:
        nonlocal shown
        for row in rows:
            if news := _news(row, hunter):
                console.out(f"{_clock(row.elapsed)} {row.claim}: {news}", highlight=False)
        if time.monotonic() - shown >= (REDRAW_SECONDS if live else LOG_SECONDS):
            shown = time.monotonic()
            if live:
                live.update(Text("\n".join([*_table(hunter), _status(hunter)]), no_wrap=True), refresh=True)
            else:
                console.out(_status(hunter), highlight=False)

    with live or nullcontext():
        yield watch


def _news(row: Row, hunter: Hunter) -> str | None:
    if row.is_find:
        return f"{'shrunk' if row.stage == 'shrink' else 'confirmed'} {hunter.folder.spec_file(row)}"
    return f"rechecked {row.spec.name}: {row.outcome.replace('_', ' ')}" if row.stage == "recheck" else None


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
