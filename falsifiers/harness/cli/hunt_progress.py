"""A hunt's progress on standard error: a live table on a terminal, plain lines in a log."""

import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext

from rich.console import Console
from rich.live import Live
from rich.text import Text

from adversarial_substrates.hunt import HuntController, LogRow, distinct
from falsifiers.harness.report.tables import ClaimRow, standings, table

LOG_SECONDS = 10
REDRAW_SECONDS = 0.25


def announce(controller: HuntController, seed: int) -> None:
    start = f"resuming after {controller.examples:,} substrates" if controller.examples else "hunting"
    print(f"{start} in {controller.folder.path}, seed {seed}", file=sys.stderr)
    if controller.outdated:
        print(
            f"{controller.outdated:,} substrates in its log were judged by another version of the claim, the strategy "
            "or shadowlaw. They are kept and do not count; finds among them count once they are confirmed again.",
            file=sys.stderr,
        )


@contextmanager
def progress(controller: HuntController) -> Iterator[Callable[[Sequence[LogRow]], None]]:
    console = Console(stderr=True, force_terminal=None if sys.stderr.isatty() else False)
    live = Live(console=console, auto_refresh=False, transient=True) if console.is_interactive else None
    shown = -math.inf if live else time.monotonic()

    def watch(rows: Sequence[LogRow]) -> None:
        nonlocal shown
        for row in rows:
            if news := _news(row, controller):
                console.out(f"{_clock(row.elapsed)} {row.claim}: {news}", highlight=False)
        if time.monotonic() - shown >= (REDRAW_SECONDS if live else LOG_SECONDS):
            shown = time.monotonic()
            if live:
                live.update(Text("\n".join([*_table(controller), _status(controller)]), no_wrap=True), refresh=True)
            else:
                console.out(_status(controller), highlight=False)

    with live or nullcontext():
        yield watch


def _news(row: LogRow, controller: HuntController) -> str | None:
    if row.is_find:
        return f"{'shrunk' if row.stage == 'shrink' else 'confirmed'} {controller.folder.spec_file(row)}"
    return f"rechecked {row.subject.name}: {row.outcome.replace('_', ' ')}" if row.stage == "recheck" else None


def _table(controller: HuntController) -> list[str]:
    rows = [
        ClaimRow(
            claim_id,
            tried=state.tally.examples,
            in_scope=state.tally.in_scope,
            mechanisms=len(distinct(state.finds)),
            no_answer=state.tally.failures.total(),
        )
        for claim_id, state in controller.states.items()
    ]
    return table(standings(rows, "tried", "in_scope", "mechanisms", "no_answer"))


def _status(controller: HuntController) -> str:
    budget, states = controller.budget, controller.states.values()
    share = (
        controller.examples / (budget.examples * len(states))
        if budget.examples
        else controller.elapsed / budget.seconds
    )
    broken = sum(bool(state.finds) for state in states)
    return (
        f"{_clock(controller.elapsed)} {min(share, 1):.0%} of the budget, {controller.examples:,} substrates "
        f"({controller.examples / max(controller.elapsed, 1e-3):.0f} a second), {broken} of {len(states)} claims broken"
    )


def _clock(seconds: float) -> str:
    return f"[{int(seconds) // 60}:{int(seconds) % 60:02}]"
