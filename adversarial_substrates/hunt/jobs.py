"""What a worker does: screen a slice of an episode, or follow up one candidate.

An episode is a fixed share of a claim's budget. It starts with a few independent draws from the strategy and goes on
by guided steps, until a violation makes it start afresh. A follow-up confirms a candidate on fresh seeds, or shrinks a
confirmed one. Each step depends on the seed and on the episode's earlier rows alone. So an episode can be cut
anywhere, and carried on by any worker or any later run, with the same result.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from hypothesis.strategies import SearchStrategy

import adversarial_substrates
import law_core
from adversarial_substrates.build import build
from adversarial_substrates.hunt.guide import SearchSpace, suggest
from adversarial_substrates.hunt.results import HuntStage, LogRow
from adversarial_substrates.search.sampling import independent_draws
from adversarial_substrates.search.shrinking import shrink
from adversarial_substrates.search.strategies import specs_for
from adversarial_substrates.spec import Spec
from law_core._support.errors import NotFinite
from law_core._support.store import digest
from law_core._support.streams import seed_from, spawned
from law_core.claims import Claim, Judgement
from law_core.claims.claim import confirm, screen
from law_core.findings import Finding
from law_core.model.protocol import Protocol

# These sub-packages have no part in judging a spec, so a change to them need not restart a hunt.
UNUSED_BY_HUNTS = ("recorded", "optics", "portfolio", "paper")

# Enough draws to meet both ends of every range of the default grammar, as a rule.
SURVEY_DRAWS = 384

# How many times a screen's time limit each stage gets.
TIMEOUT_FACTORS: dict[HuntStage, int] = {"unguided": 1, "guided": 1, "confirm": 10, "recheck": 10, "shrink": 30}

UNGUIDED = 16
EPISODE_LENGTH = 160
# Guided steps per fit of the model.
STRIDE = 2

# Workers report this often. It bounds the screening that a kill loses, and has no effect on what is found.
SLICE_SECONDS = 0.5


def judging_sources(package: Path) -> list[Path]:
    return [file for file in package.rglob("[a-z_]*.py") if file.relative_to(package).parts[0] not in UNUSED_BY_HUNTS]


@cache
def package_digest() -> str:
    """Of the code that draws and judges substrates: the same for a checkout and a wheel built from it, anywhere."""
    packages = [Path(package.__path__[0]) for package in (law_core, adversarial_substrates)]
    return digest(*sorted(file.read_text("utf-8") for package in packages for file in judging_sources(package)))


@dataclass(frozen=True)
class SearchProblem:
    """A claim to break, with the strategy that supplies its substrates and the seed of every random stream."""

    claim: Claim
    seed: int
    # Limits the default strategy only.
    most_k: int
    # Strategies do not pickle, so each worker makes its own.
    make_strategy: Callable[[], SearchStrategy[Spec]] | None = None
    # Digests of the files that state the claim and the strategy, and of the code that judges.
    own_code: str = ""
    package: str = field(default_factory=package_digest)

    @cached_property
    def code(self) -> str:
        """Rows are added up only if they agree in this."""
        return digest(self.claim.says, self.own_code, self.package)[:12]

    def stream(self, *purpose: object) -> np.random.Generator:
        return spawned(self.seed, "hunt", self.claim.id, *purpose)

    def protocol(self, *purpose: object) -> Protocol:
        return Protocol(seed=seed_from(self.stream("protocol", *purpose)))

    @cached_property
    def draw(self) -> Callable[[np.random.Generator], Spec]:
        return independent_draws(self.make_strategy() if self.make_strategy else specs_for(self.claim, self.most_k))

    @cached_property
    def space(self) -> SearchSpace:
        rng = self.stream("survey")
        return SearchSpace([self.draw(rng) for _ in range(SURVEY_DRAWS)])


@dataclass(frozen=True)
class Screening:
    """Screen the next substrates of an episode."""

    episode: int
    history: Sequence[LogRow]
    # The most substrates that the budget leaves to this job.
    room: int


@dataclass(frozen=True)
class FollowUp:
    """Confirm a screened row, recheck one that an earlier run left unresolved, or shrink a confirmed one."""

    row: LogRow
    stage: HuntStage


Job = Screening | FollowUp


def current_attempt(history: Sequence[LogRow]) -> Sequence[LogRow]:
    """The rows since the last fresh start. After a violation, more guided steps would only copy it."""
    start, found = 0, False
    for end, row in enumerate(history, start=1):
        found = found or row.outcome == "violated"
        # The unguided draws always run to their end: stopping on a violation would bias their rate.
        if found and end - start >= UNGUIDED:
            start, found = end, False
    return history[start:]


def steps(problem: SearchProblem, episode: int, history: list[LogRow]) -> Iterator[LogRow]:
    """The rows to screen next. The caller appends each one to `history` once it is judged."""
    suggested: dict[int, Spec] = {}
    while (step := len(history)) < EPISODE_LENGTH:
        begun = step - len(current_attempt(history))
        stage: HuntStage = "unguided" if step - begun < UNGUIDED else "guided"
        if stage == "unguided":
            suggested = {}
        elif step not in suggested:
            fitted = step - (step - begun - UNGUIDED) % STRIDE
            rng = problem.stream("guide", episode, fitted)
            best = suggest(problem.space, history[begun:fitted], rng, STRIDE, formulas=episode % 2 == 1)
            suggested = dict(enumerate(best, start=fitted))
        # A narrow strategy may leave the guide nothing new to suggest.
        spec = suggested.get(step) or problem.draw(problem.stream("draw", episode, step))
        yield LogRow(claim=problem.claim.id, episode=episode, step=step, stage=stage, spec=spec)


def work(problem: SearchProblem, job: Job, announce: Callable[[LogRow], None] = lambda row: None) -> Iterator[LogRow]:
    """`announce` is told of each row before it is judged, so that a crash or a hang can be traced to it."""
    if isinstance(job, FollowUp):
        row = job.row
        announce(pending := LogRow(claim=row.claim, episode=row.episode, step=row.step, stage=job.stage, spec=row.spec))
        yield judge(problem, pending, row)
        return
    history, start = list(job.history), time.monotonic()
    for pending in islice(steps(problem, job.episode, history), job.room):
        announce(pending)
        history.append(judge(problem, pending))
        yield history[-1]
        if time.monotonic() - start > SLICE_SECONDS:
            return


def judge(problem: SearchProblem, pending: LogRow, earlier: LogRow | None = None) -> LogRow:
    """Fill in a row. A shrink starts from the `earlier` one, its confirmation."""
    claim, spec, start = problem.claim, pending.spec, time.perf_counter()
    try:
        if pending.is_screen:
            judgement = screen(claim, build(spec), problem.protocol(pending.episode))
        elif pending.stage in ("confirm", "recheck"):
            judgement = confirm(claim, build(spec), problem.protocol("confirm", *pending.place))
        else:
            assert earlier
            # Of a confirmation the shrinker needs only the margins.
            confirmed = Judgement(
                Finding(True, earlier.premise_margin or 0, ""), Finding(False, earlier.conclusion_margin or 0, "")
            )
            spec, judgement = shrink(claim, spec, confirmed, problem.protocol("shrink", *pending.place))
            if judgement is confirmed:
                return earlier.model_copy(update={"stage": "shrink", "seconds": round(time.perf_counter() - start, 4)})
        return pending.model_copy(update={"spec": spec}).judged(judgement, time.perf_counter() - start)
    except (Exception, SystemExit) as error:
        why = f"{type(error).__name__}: {error}"
        return pending.ended("nan" if isinstance(error, NotFinite) else "crashed", why, time.perf_counter() - start)
