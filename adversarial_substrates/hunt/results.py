"""What a hunt has learnt: the rows of its log, the mechanisms among its finds, and each claim's counts.

A row is one judged substrate, and the rows are the hunt's whole state. A find's traits are what is left of it after
shrinking, and a find explains every violation that has all of its traits; the finds that no simpler one explains are
the distinct mechanisms. Only unguided draws are independent, so they alone bound the rate of violations.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Literal, Self

from pydantic import Field

from adversarial_substrates.grammar.carriers import CARRIERS
from adversarial_substrates.grammar.formulas import OWN_DRAWS, SHARED_DRAWS
from adversarial_substrates.grammar.spreads import ACTIONS
from adversarial_substrates.member import EitherSubject, Member, Subject
from adversarial_substrates.search.bounded import LEAST_IN_SCOPE
from adversarial_substrates.spec import Spec
from law_core._support.documents import Model
from law_core.claims import Judgement, Outcome
from law_core.claims.claim import ID_PATTERN, VARIABLE_NAMES
from law_core.findings import Finding

HuntStage = Literal["unguided", "guided", "probe", "confirm", "recheck", "shrink"]
Failure = Literal["crashed", "hung", "nan"]
FAILURES: tuple[Failure, ...] = ("crashed", "hung", "nan")

# A fact's margin is infinite, and JSON has no such number.
WIDEST_MARGIN = 1e6
LONGEST_EVIDENCE = 2000
MOST_SECONDS = 1e10

CONFIDENCE = 0.95
CLOSEST_CALLS = 3
# Thorough looks for the undecided share. The first episode has enough to show by itself that the share is too large.
FIRST_LOOKS, LATER_LOOKS = 4, 1
NOTABLE_NAMES = {"a sub-unit's own draw": (*OWN_DRAWS, "draw_j"), "a shared draw": SHARED_DRAWS}


class Progress(IntEnum):
    """How far a probe got with a claim whose premise lacks one part. Less is better."""

    BROKEN, RELAXED_BROKEN, INSIDE, OUTSIDE, NOWHERE = range(5)


class Probe(Model):
    """A step of the search in `relaxing`."""

    attempt: int = Field(ge=0)
    # The part of the premise that is set aside.
    aside: int = Field(ge=0)
    progress: Progress = Progress.NOWHERE
    # From the next stage of progress.
    shortfall: float = 0.0


class LogRow(Model):
    claim: str = Field(pattern=ID_PATTERN)
    # `SearchProblem.code` when the row was judged.
    code: str = ""
    # The later stages repeat the episode and step of the screen that they follow up.
    episode: int = Field(ge=0)
    step: int = Field(ge=0)
    stage: HuntStage
    outcome: Outcome | Failure | Literal["probed"] = "crashed"
    margin: float | None = None
    # These two are at the ends of their brackets that lie farthest from a counterexample.
    premise_margin: float | None = None
    # None unless the substrate is in scope.
    conclusion_margin: float | None = None
    # The scores that a failed conclusion rests on, which tell the halves of a conjunction apart.
    fails_on: tuple[str, ...] = ()
    evidence: str = ""
    seconds: float = Field(default=0.0, ge=0, le=MOST_SECONDS)
    # The hunt's own clock, which stands still between runs.
    elapsed: float = Field(default=0.0, ge=0, le=MOST_SECONDS)
    probe: Probe | None = None
    subject: EitherSubject = Field(alias="spec")

    @property
    def spec(self) -> Spec:
        """The subject, for code that is given only a hunt of specs."""
        assert isinstance(self.subject, Spec)
        return self.subject

    @property
    def member(self) -> Member:
        """The subject, for code that is given only the hunt of a family."""
        assert isinstance(self.subject, Member)
        return self.subject

    @property
    def place(self) -> tuple[int, int]:
        return self.episode, self.step

    @property
    def is_screen(self) -> bool:
        return self.stage in ("unguided", "guided", "probe")

    @property
    def is_find(self) -> bool:
        return self.outcome == "violated" and not self.is_screen

    @property
    def is_open_case(self) -> bool:
        return self.outcome == "undecided" and not self.is_screen

    @property
    def in_scope(self) -> bool:
        return self.conclusion_margin is not None

    @property
    def looks_violated(self) -> bool:
        """A slight violation is undecided on the screen, though its whole bracket lies on the wrong side."""
        return self.outcome == "violated" or (self.outcome == "undecided" and (self.conclusion_margin or 0) < 0)

    def judged(self, judgement: Judgement, seconds: float) -> Self:
        conclusion = judgement.conclusion
        margins = {
            "margin": judgement.margin,
            "premise_margin": -far_end(~judgement.premise),
            "conclusion_margin": None if conclusion is None else far_end(conclusion),
        }
        finite = {
            name: min(max(float(margin), -WIDEST_MARGIN), WIDEST_MARGIN)
            for name, margin in margins.items()
            if margin is not None
        }
        fails_on = tuple(sorted(conclusion.scores)) if conclusion is not None and conclusion.truth is False else ()
        measured = self.model_copy(update={**finite, "fails_on": fails_on})
        return measured.ended(judgement.outcome, judgement.evidence, seconds)

    def ended(self, outcome: Outcome | Failure | Literal["probed"], evidence: str, seconds: float) -> Self:
        text = str(evidence)[:LONGEST_EVIDENCE].encode(errors="replace").decode()
        return self.model_copy(update={"outcome": outcome, "evidence": text, "seconds": round(seconds, 4)})


def far_end(finding: Finding) -> float:
    """The margin at the top of its bracket, which must fall below zero for the statement to be shown false.

    A search that followed the other end would be drawn to wide brackets, where the reader is weakest.
    """
    return finding.margin + {True: finding.width, None: finding.width / 2, False: 0.0}[finding.truth]


def traits(row: LogRow, *, with_carriers: bool = False) -> tuple[str, ...]:
    subject = row.subject
    # Nothing says which of a user's parameters make a different mechanism.
    own = _traits(subject, with_carriers) if isinstance(subject, Spec) else [f"a member of {subject.family}"]
    return (*own, *(f"it shows in {score}" for score in row.fails_on))


def _traits(spec: Spec, with_carriers: bool) -> list[str]:
    """Most carriers break a claim alike under one spread, so they count only where there is no spread."""
    channels = {VARIABLE_NAMES[variable]: channel for variable, channel in spec.carried.items()}
    found = [
        f"{name}'s spread {ACTIONS[channel.spread].words}"
        for name, channel in channels.items()
        if channel.spread != "none"
    ]
    if with_carriers or not found:
        found += [f"{name} is {CARRIERS[channel.carrier].words}" for name, channel in channels.items()]
    if spec.formulas:
        found.append("formulas give features")
        found += [f"a formula uses {words}" for words, names in NOTABLE_NAMES.items() if spec.names & {*names}]
    if spec.population != "gaussian":
        found.append("the population is not Gaussian")
    if len(channels) == 2 and spec.channels != "separate":
        found.append("x_c and x_d share features")
    return found


@dataclass
class Mechanism:
    """A confirmed find, and how many other candidates had all of its traits."""

    find: LogRow
    alike: int = 0

    @property
    def words(self) -> str:
        return "; ".join(traits(self.find))

    def explains(self, row: LogRow) -> bool:
        return set(traits(self.find)) <= set(traits(row, with_carriers=True))


def distinct(mechanisms: Sequence[Mechanism]) -> list[Mechanism]:
    """Simplest first. One that only adds traits to a simpler one, found later, is folded into it."""
    kept: list[Mechanism] = []
    for mechanism in sorted(mechanisms, key=lambda mechanism: len(traits(mechanism.find))):
        if simpler := next((other for other in kept if other.explains(mechanism.find)), None):
            simpler.alike += 1 + mechanism.alike
        else:
            kept.append(replace(mechanism))
    return kept


def closeness(row: LogRow) -> tuple[float, int, int, str]:
    return row.conclusion_margin or 0.0, *row.place, row.stage


@dataclass
class Tally:
    examples: int = 0
    in_scope: int = 0
    undecided: int = 0
    scope_unclear: int = 0
    seconds: float = 0.0
    # By outcome.
    unguided: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)
    first_failure: LogRow | None = None
    # Distinct substrates on which the claim was shown to hold, up to as many as it needs to stand.
    held: set[Subject] = field(default_factory=set)
    # Those that a thorough look left undecided.
    open_cases: dict[Subject, LogRow] = field(default_factory=dict)
    # A guided search piles up near-copies, so only the closest call of each kind is kept.
    _closest: dict[tuple[str, ...], LogRow] = field(default_factory=dict)

    def add(self, row: LogRow) -> None:
        self.seconds += row.seconds
        if row.is_screen:
            self.examples += 1
            self.in_scope += row.in_scope
            self.undecided += row.outcome == "undecided" and row.in_scope
            self.scope_unclear += row.outcome == "undecided" and not row.in_scope
        if row.stage == "unguided":
            self.unguided[row.outcome] += 1
        if row.outcome == "holds" and len(self.held) < LEAST_IN_SCOPE:
            self.held.add(row.subject)
        if row.is_open_case:
            self.open_cases[row.subject] = row
        if row.outcome in FAILURES:
            self.failures[row.outcome] += 1
            self.first_failure = min(self.first_failure or row, row, key=closeness)
        elif row.in_scope and row.outcome != "violated":
            kind = traits(row)
            self._closest[kind] = min(self._closest.get(kind, row), row, key=closeness)

    @property
    def closest_calls(self) -> list[LogRow]:
        return sorted(self._closest.values(), key=closeness)[:CLOSEST_CALLS]


@dataclass
class ThoroughSample:
    """The unguided draws in scope from which the share of undecided substrates is estimated.

    Each that the screen does not show to hold gets the thorough look. That is dear, so an episode adds draws only until
    it has asked for its few looks. Stopping so favours no outcome, since the next episode's draws are just like these.
    """

    in_scope: int = 0
    undecided: int = 0
    _looks: Counter[int] = field(default_factory=Counter)
    looked_at: set[tuple[int, int]] = field(default_factory=set)

    def add(self, row: LogRow) -> None:
        most_looks = LATER_LOOKS if row.episode else FIRST_LOOKS
        if row.stage == "unguided" and row.in_scope and self._looks[row.episode] < most_looks:
            if row.outcome == "holds":
                self.in_scope += 1
            else:
                self._looks[row.episode] += 1
                self.looked_at.add(row.place)
        elif row.stage == "confirm" and row.place in self.looked_at:
            self.in_scope += row.outcome in ("holds", "violated", "undecided")
            self.undecided += row.outcome == "undecided"
