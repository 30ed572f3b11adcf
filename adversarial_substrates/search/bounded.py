"""The bounded search of one claim, as one Hypothesis test.

Hypothesis draws specs. Each is screened, and one that is not shown to meet the premise is rejected with `assume`, so
that Hypothesis's passing examples are the substrates in scope. A spec that the screen finds violated or undecided is
measured again, thoroughly and on fresh streams. The first confirmed counterexample fails the test and ends the search.
Hypothesis does not shrink it, since its shrinker drifts to the threshold; `shrinking` does that afterwards.

Hypothesis's examples are not independent, since it mutates earlier ones. So where many of them stay undecided, the
search goes on with as many independent draws, and those alone say whether the claim is undecided too often to stand.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from hypothesis import assume, event, given, seed
from hypothesis.errors import Unsatisfiable

from adversarial_substrates.member import Subject
from adversarial_substrates.search.sampling import search_settings
from adversarial_substrates.search.sources import Searchable, Source, source_of
from adversarial_substrates.search.undecided import UndecidedShare
from law_core._support.errors import InvalidInput
from law_core._support.store import Store
from law_core._support.streams import seed_from, spawned
from law_core.claims import Claim, Judgement, screen_and_confirm
from law_core.model.protocol import Protocol

# With fewer substrates in scope than this, a search has not tested its claim.
LEAST_IN_SCOPE = 20
COUNTS = ("examples", "in_scope", "undecided", "scope_unclear")
# Independent draws are paid for once Hypothesis's own put the undecided share over its limit with this confidence.
SUSPICION = 0.9


@dataclass(frozen=True)
class SearchBudget:
    """A search goes on until it has this many substrates in scope, or has tried this many in all."""

    in_scope: int
    examples: int


@dataclass
class Counterexample(AssertionError):
    """Hypothesis adds the falsifying example to this exception's notes."""

    spec: Subject
    judgement: Judgement


@dataclass
class Search:
    """`like` lends the Hypothesis test its name, and any `@example`s."""

    claim: Claim
    specs: Searchable
    budget: SearchBudget
    seed: int
    fits: Store
    like: Callable[..., object] | None = None
    _judged: dict[Subject, Judgement] = field(default_factory=dict)
    # None unless Hypothesis's examples gave cause to measure it.
    undecided_share: UndecidedShare | None = None

    @cached_property
    def source(self) -> Source[Any]:
        return source_of(self.specs)

    @property
    def protocol(self) -> Protocol:
        return Protocol(seed=seed_from(spawned(self.seed, "search")))

    @property
    def counts(self) -> dict[str, int]:
        judged = self._judged.values()
        in_scope = [judgement.outcome for judgement in judged if judgement.in_scope]
        unclear = sum(judgement.premise.truth is None for judgement in judged)
        return dict(zip(COUNTS, (len(judged), len(in_scope), in_scope.count("undecided"), unclear), strict=True))

    @property
    def open_cases(self) -> list[Subject]:
        """In scope, and undecided after the thorough look."""
        return [subject for subject, judgement in self._judged.items() if _is_open(judgement)]

    @cached_property
    def test(self) -> Callable[[], None]:
        def claim_holds(spec: Subject) -> None:
            self._try(self.source.require(spec))

        if self.like:
            claim_holds.__name__ = self.like.__name__
            vars(claim_holds).update({key: value for key, value in vars(self.like).items() if key[:2] != "__"})
        seeded = seed(seed_from(spawned(self.seed, self.claim.id)))
        return seeded(search_settings(self.budget.in_scope)(given(spec=self.source.strategy)(claim_holds)))

    def run(self, *, may_stand: bool = True) -> Counterexample | None:
        """How often a claim is undecided matters only if it `may_stand`."""
        # A test that is rerun starts afresh.
        self._judged.clear()
        self.undecided_share = None
        try:
            self.test()
        except Counterexample as found:
            return found
        except Unsatisfiable:
            if not self._judged:
                raise InvalidInput("the strategy rejected every draw. Loosen its filters.") from None
        counts = self.counts
        is_suspect = UndecidedShare.of(counts["undecided"], counts["in_scope"], SUSPICION).is_too_large
        return self._draw_independently() if may_stand and is_suspect else None

    def _draw_independently(self) -> Counterexample | None:
        rng, in_scope, undecided = spawned(self.seed, self.claim.id, "independent"), 0, 0
        for _ in range(self.budget.examples):
            judgement = self._judge(subject := self.source.draw(rng))
            if judgement.outcome == "violated":
                return Counterexample(subject, judgement)
            in_scope, undecided = in_scope + judgement.in_scope, undecided + _is_open(judgement)
            self.undecided_share = UndecidedShare.of(undecided, in_scope)
            # Too many even if all the rest were decided, so no more looks need be paid for.
            if in_scope == self.budget.in_scope or UndecidedShare.of(undecided, self.budget.in_scope).is_too_large:
                break
        return None

    def _judge(self, subject: Subject) -> Judgement:
        if subject not in self._judged:
            self._judged[subject] = screen_and_confirm(self.claim, self.source.build(subject), self.protocol, self.fits)
        return self._judged[subject]

    def _try(self, subject: Subject) -> None:
        is_new = subject not in self._judged
        assume(not is_new or len(self._judged) < self.budget.examples)
        judgement = self._judge(subject)
        for label, value in _events(self.source.parts(subject), judgement) if is_new else ():
            event(label, value)
        # Hypothesis runs a failing example again, and it must fail again.
        if judgement.outcome == "violated":
            raise Counterexample(subject, judgement)
        assume(is_new)
        assume(judgement.in_scope)


def _is_open(judgement: Judgement) -> bool:
    return judgement.in_scope and judgement.outcome == "undecided"


def _events(parts: Iterator[tuple[str, str]], judgement: Judgement) -> Iterator[tuple[str, str]]:
    """What `--hypothesis-show-statistics` counts."""
    if not judgement.in_scope:
        yield "not in scope", "the premise is false" if judgement.premise.truth is False else "the premise is undecided"
        return
    yield "in scope, the claim", judgement.outcome
    for part, value in parts:
        yield f"in scope, {part}", value
