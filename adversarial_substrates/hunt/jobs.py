"""What a worker does: screen a slice of an episode, or follow up one candidate.

An episode is a fixed share of a claim's budget. It starts with a few independent draws from the strategy and goes on
by guided steps, until a violation makes it start afresh; or it is a longer run of the probes in `relaxing`. A
follow-up confirms a candidate on fresh seeds, or shrinks a confirmed one. Each step depends on the seed and on the
episode's earlier rows alone. So an episode can be cut anywhere, and carried on by any worker or any later run, with the
same result.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

import adversarial_substrates
import law_core
from adversarial_substrates.hunt.family_guide import FamilyGuide
from adversarial_substrates.hunt.guide import SearchSpace, suggest
from adversarial_substrates.hunt.relaxing import Relaxation, probed, to_beat
from adversarial_substrates.hunt.results import HuntStage, LogRow, Progress
from adversarial_substrates.member import Subject
from adversarial_substrates.search.sampling import independent_draws
from adversarial_substrates.search.sources import Members, Searchable, Source, source_of
from adversarial_substrates.search.strategies import specs_for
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
TIMEOUT_FACTORS: dict[HuntStage, int] = {
    "unguided": 1,
    "guided": 1,
    "probe": 1,
    "confirm": 10,
    "recheck": 10,
    "shrink": 30,
}

STRAYED = "it breaks the claim, but the strategy has changed since it was drawn, and it may be outside the family now"

UNGUIDED = 16
EPISODE_LENGTH, RELAXED_LENGTH = 160, 1280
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
class Schedule:
    """Episodes come in rounds. A round's first two follow channels and formulas, and any others relax the claim."""

    lengths: tuple[int, ...] = (EPISODE_LENGTH, EPISODE_LENGTH)

    def length(self, episode: int) -> int:
        return self.lengths[episode % len(self.lengths)]

    def start(self, episode: int) -> int:
        """How many steps the earlier episodes have."""
        rounds, place = divmod(episode, len(self.lengths))
        return rounds * sum(self.lengths) + sum(self.lengths[:place])

    def turn(self, episode: int) -> int | None:
        """How many earlier episodes relax the claim, if this one does."""
        rounds, place = divmod(episode, len(self.lengths))
        return rounds * (len(self.lengths) - 2) + place - 2 if place >= 2 else None


@dataclass(frozen=True)
class SearchProblem:
    """A claim to break, with the strategy that supplies its substrates and the seed of every random stream."""

    claim: Claim
    seed: int
    # Limits the default strategy only.
    most_k: int
    # Strategies do not pickle, so each worker makes its own.
    make_strategy: Callable[[], Searchable] | None = None
    # Digests of the files that state the claim and the strategy, and of the code that judges.
    own_code: str = ""
    package: str = field(default_factory=package_digest)
    # The name of the strategy, if it is a user's family.
    family: str | None = None

    @cached_property
    def code(self) -> str:
        """Rows are added up only if they agree in this."""
        return digest(self.claim.says, self.own_code, self.package)[:12]

    def stream(self, *purpose: object) -> np.random.Generator:
        return spawned(self.seed, "hunt", self.claim.id, *purpose)

    def protocol(self, *purpose: object) -> Protocol:
        return Protocol(seed=seed_from(self.stream("protocol", *purpose)))

    def screening_protocol(self, row: LogRow) -> Protocol:
        """Guided steps crowd at a threshold, where each λ is dear. They read the ends, and one λ between."""
        protocol = self.protocol(row.episode)
        if row.stage != "guided" or row.probe:
            return protocol
        first, *between, last = protocol.lambdas
        return replace(
            protocol, lambdas=(first, between[self.stream("between", row.episode).integers(len(between))], last)
        )

    @cached_property
    def source(self) -> Source[Any]:
        return source_of(self.make_strategy() if self.make_strategy else specs_for(self.claim, self.most_k))

    @property
    def schedule(self) -> Schedule:
        # Relaxing roams the whole grammar of formulas, which a user's strategy may not want and an invariant lacks.
        # The frozen probes are too slow for it.
        if self.make_strategy or self.claim.encoded or self.claim.reader == "frozen":
            return Schedule()
        return Schedule((*Schedule().lengths, *[RELAXED_LENGTH] * 6))

    @cached_property
    def relaxation(self) -> Relaxation:
        draw = independent_draws(specs_for(self.claim, self.most_k, short=True))
        return Relaxation(self.claim, draw, self.draw, self.space.mutate)

    def draw(self, rng: np.random.Generator) -> Any:
        return self.source.draw(rng)

    def _survey(self) -> list[Any]:
        rng = self.stream("survey")
        return [self.draw(rng) for _ in range(SURVEY_DRAWS)]

    @cached_property
    def space(self) -> SearchSpace:
        return SearchSpace(self._survey())

    @cached_property
    def guide(self) -> Callable[[Sequence[LogRow], np.random.Generator, int], Sequence[Subject]]:
        """From an attempt's rows and the number of its episode to the next subjects to screen."""
        if isinstance(self.source, Members):
            within = FamilyGuide(self.source, self._survey())
            return lambda history, rng, episode: within.suggest(history, rng, STRIDE)
        return lambda history, rng, episode: suggest(self.space, history, rng, STRIDE, formulas=episode % 2 == 1)


@dataclass(frozen=True)
class Screening:
    """Screen the next substrates of an episode."""

    episode: int
    # From the start of its current attempt, or from earlier.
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
    if history and (last := history[-1].probe):
        return [row for row in history if row.probe and row.probe.attempt == last.attempt]
    start, found = 0, False
    for end, row in enumerate(history, start=1):
        found = found or row.outcome == "violated"
        # The unguided draws always run to their end: stopping on a violation would bias their rate.
        if found and end - start >= UNGUIDED:
            start, found = end, False
    return history[start:]


def steps(problem: SearchProblem, episode: int, history: list[LogRow]) -> Iterator[LogRow]:
    """The rows to screen next. The caller appends each one to `history` once it is judged."""
    if (turn := problem.schedule.turn(episode)) is None:
        yield from _guided_steps(problem, episode, history)
        return
    while (step := history[-1].step + 1 if history else 0) < problem.schedule.length(episode):
        rng = problem.stream("probe", episode, step)
        spec, probe = problem.relaxation.propose(current_attempt(history), turn, rng)
        yield LogRow(claim=problem.claim.id, episode=episode, step=step, stage="probe", spec=spec, probe=probe)


def _guided_steps(problem: SearchProblem, episode: int, history: list[LogRow]) -> Iterator[LogRow]:
    suggested: dict[int, Subject] = {}
    while (step := len(history)) < problem.schedule.length(episode):
        begun = step - len(current_attempt(history))
        stage: HuntStage = "unguided" if step - begun < UNGUIDED else "guided"
        if stage == "unguided":
            suggested = {}
        elif step not in suggested:
            fitted = step - (step - begun - UNGUIDED) % STRIDE
            rng = problem.stream("guide", episode, fitted)
            best = problem.guide(history[begun:fitted], rng, episode)
            suggested = dict(enumerate(best, start=fitted))
        # A narrow strategy may leave the guide nothing new to suggest.
        spec = suggested.get(step) or problem.draw(problem.stream("draw", episode, step))
        yield LogRow(claim=problem.claim.id, episode=episode, step=step, stage=stage, spec=spec)


def work(problem: SearchProblem, job: Job, announce: Callable[[LogRow], None] = lambda row: None) -> Iterator[LogRow]:
    """`announce` is told of each row before it is judged, so that a crash or a hang can be traced to it."""
    if isinstance(job, FollowUp):
        row = job.row
        pending = LogRow(claim=row.claim, episode=row.episode, step=row.step, stage=job.stage, spec=row.subject)
        announce(pending)
        yield judge(problem, pending, row)
        return
    history, start = list(job.history), time.monotonic()
    for pending in islice(steps(problem, job.episode, history), job.room):
        announce(pending)
        history.append(judge(problem, pending, to_beat(current_attempt(history), pending)))
        yield history[-1]
        if time.monotonic() - start > SLICE_SECONDS:
            return


def judge(problem: SearchProblem, pending: LogRow, earlier: LogRow | None = None) -> LogRow:
    """Fill in a row. `earlier` is the confirmation that a shrink starts from, or the row that a probe must beat."""
    claim, source, subject, start = problem.claim, problem.source, pending.subject, time.perf_counter()
    try:
        if pending.stage == "probe" and pending.probe:
            probe = probed(claim, pending.spec, pending.probe, problem.protocol(pending.episode), earlier)
            pending = pending.model_copy(update={"probe": probe})
            if probe.progress != Progress.BROKEN:
                return pending.ended("probed", "", time.perf_counter() - start)
            pending = pending.model_copy(update={"stage": "guided"})
        if pending.is_screen:
            judgement = screen(claim, source.build(subject), problem.screening_protocol(pending))
        elif pending.stage in ("confirm", "recheck"):
            judgement = confirm(claim, source.build(subject), problem.protocol("confirm", *pending.place))
            if judgement.outcome == "violated" and not source.still_draws(subject):
                judgement = Judgement(Finding(None, 0.0, STRAYED))
        else:
            assert earlier
            # Of a confirmation the shrinker needs only the margins.
            confirmed = Judgement(
                Finding(True, earlier.premise_margin or 0, ""), Finding(False, earlier.conclusion_margin or 0, "")
            )
            subject, judgement = source.shrink(claim, subject, confirmed, problem.protocol("shrink", *pending.place))
            if judgement is confirmed:
                return earlier.model_copy(update={"stage": "shrink", "seconds": round(time.perf_counter() - start, 4)})
        return pending.model_copy(update={"subject": subject}).judged(judgement, time.perf_counter() - start)
    except (Exception, SystemExit) as error:
        why = f"{type(error).__name__}: {error}"
        return pending.ended("nan" if isinstance(error, NotFinite) else "crashed", why, time.perf_counter() - start)
