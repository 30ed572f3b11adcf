"""The bounded search of one claim, as one Hypothesis test.

Hypothesis draws specs. Each is screened, and one that is not shown to meet the premise is rejected with `assume`, so
that Hypothesis's passing examples are the substrates in scope. A spec that the screen finds violated or undecided is
measured again, thoroughly and on fresh streams. The first confirmed counterexample fails the test and ends the search.
Hypothesis does not shrink it, since its shrinker drifts to the threshold; `shrinking` does that afterwards.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from hypothesis import assume, event, given, seed
from hypothesis.errors import Unsatisfiable
from hypothesis.strategies import SearchStrategy

from adversarial_substrates.build import build
from adversarial_substrates.search.sampling import require_spec, search_settings
from adversarial_substrates.spec import Spec
from law_core._support.errors import InvalidInput
from law_core._support.store import Store
from law_core._support.streams import seed_from, spawned
from law_core.claims import Claim, Judgement, screen_and_confirm
from law_core.claims.claim import VARIABLE_NAMES
from law_core.model.protocol import Protocol

# With fewer substrates in scope than this, a search has not tested its claim.
LEAST_IN_SCOPE = 20
COUNTS = ("examples", "in_scope", "undecided", "scope_unclear")


@dataclass(frozen=True)
class SearchBudget:
    """A search goes on until it has this many substrates in scope, or has tried this many in all."""

    in_scope: int
    examples: int


@dataclass
class Counterexample(AssertionError):
    """Hypothesis adds the falsifying example to this exception's notes."""

    spec: Spec
    judgement: Judgement


@dataclass
class Search:
    """`like` lends the Hypothesis test its name, and any `@example`s."""

    claim: Claim
    specs: SearchStrategy[Spec]
    budget: SearchBudget
    seed: int
    fits: Store
    like: Callable[..., object] | None = None
    _judged: dict[Spec, Judgement] = field(default_factory=dict)

    @property
    def protocol(self) -> Protocol:
        return Protocol(seed=seed_from(spawned(self.seed, "search")))

    @property
    def counts(self) -> dict[str, int]:
        judged = self._judged.values()
        in_scope = [judgement.outcome for judgement in judged if judgement.in_scope]
        unclear = sum(judgement.premise.truth is None for judgement in judged)
        return dict(zip(COUNTS, (len(judged), len(in_scope), in_scope.count("undecided"), unclear), strict=True))

    @cached_property
    def test(self) -> Callable[[], None]:
        def claim_holds(spec: Spec) -> None:
            self._judge(require_spec(spec))

        if self.like:
            claim_holds.__name__ = self.like.__name__
            vars(claim_holds).update({key: value for key, value in vars(self.like).items() if key[:2] != "__"})
        seeded = seed(seed_from(spawned(self.seed, self.claim.id)))
        return seeded(search_settings(self.budget.in_scope)(given(spec=self.specs)(claim_holds)))

    def run(self) -> Counterexample | None:
        # A test that is rerun starts afresh.
        self._judged.clear()
        try:
            self.test()
        except Counterexample as found:
            return found
        except Unsatisfiable:
            if not self._judged:
                raise InvalidInput("the strategy rejected every draw. Loosen its filters.") from None
        return None

    def _judge(self, spec: Spec) -> None:
        is_new = spec not in self._judged
        if is_new:
            assume(len(self._judged) < self.budget.examples)
            self._judged[spec] = screen_and_confirm(self.claim, build(spec), self.protocol, self.fits)
        judgement = self._judged[spec]
        for label, value in _events(spec, judgement) if is_new else ():
            event(label, value)
        # Hypothesis runs a failing example again, and it must fail again.
        if judgement.outcome == "violated":
            raise Counterexample(spec, judgement)
        assume(is_new)
        assume(judgement.in_scope)


def _events(spec: Spec, judgement: Judgement) -> Iterator[tuple[str, str]]:
    """What `--hypothesis-show-statistics` counts."""
    if not judgement.in_scope:
        yield "not in scope", "the premise is false" if judgement.premise.truth is False else "the premise is undecided"
        return
    yield "in scope, the claim", judgement.outcome
    yield "in scope, population", spec.population
    yield "in scope, formulas", str(len(spec.formulas))
    for variable, channel in spec.carried.items():
        yield f"in scope, carrier of {VARIABLE_NAMES[variable]}", channel.carrier
        yield f"in scope, spread of {VARIABLE_NAMES[variable]}", channel.spread
