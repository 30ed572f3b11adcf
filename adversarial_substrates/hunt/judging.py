"""Doing a job. This is what runs inside a sandbox."""

import time
from collections.abc import Callable, Iterator
from itertools import islice

from adversarial_substrates.build import build
from adversarial_substrates.hunt.episodes import steps
from adversarial_substrates.hunt.jobs import Job, Settle
from adversarial_substrates.hunt.quarry import Quarry
from adversarial_substrates.hunt.rows import Row
from adversarial_substrates.shrinking import shrink
from law_core.claims import Judgement
from law_core.claims.claim import confirm, screen
from law_core.errors import NotFinite
from law_core.findings import Finding

# Workers report this often. It bounds the screening that a kill loses, and has no effect on what is found.
SLICE_SECONDS = 0.5


def work(quarry: Quarry, job: Job, announce: Callable[[Row], None] = lambda row: None) -> Iterator[Row]:
    """`announce` is told of each row before it is judged, so that a crash or a hang can be laid at its door."""
    if isinstance(job, Settle):
        row = job.row
        announce(pending := Row(claim=row.claim, episode=row.episode, step=row.step, stage=job.stage, spec=row.spec))
        yield _attempt(quarry, pending, row)
        return
    history, start = list(job.history), time.monotonic()
    for pending in islice(steps(quarry, job.episode, history), job.room):
        announce(pending)
        history.append(screened(quarry, pending))
        yield history[-1]
        if time.monotonic() - start > SLICE_SECONDS:
            return


def screened(quarry: Quarry, pending: Row) -> Row:
    return _attempt(quarry, pending, pending)


def _attempt(quarry: Quarry, pending: Row, earlier: Row) -> Row:
    claim, spec, start = quarry.claim, pending.spec, time.perf_counter()
    try:
        if pending.is_screen:
            judgement = screen(claim, build(spec), quarry.protocol(pending.episode))
        elif pending.stage in ("confirm", "recheck"):
            judgement = confirm(claim, build(spec), quarry.protocol("confirm", *pending.place))
        else:
            # Of a confirmation the shrinker needs only the margins.
            confirmed = Judgement(
                Finding(True, earlier.premise_margin or 0, ""), Finding(False, earlier.conclusion_margin or 0, "")
            )
            spec, judgement = shrink(claim, spec, confirmed, quarry.protocol("shrink", *pending.place))
            if judgement is confirmed:
                return earlier.model_copy(update={"stage": "shrink", "seconds": round(time.perf_counter() - start, 4)})
        return pending.model_copy(update={"spec": spec}).judged(judgement, time.perf_counter() - start)
    except (Exception, SystemExit) as error:
        why = f"{type(error).__name__}: {error}"
        return pending.ended("nan" if isinstance(error, NotFinite) else "crashed", why, time.perf_counter() - start)
