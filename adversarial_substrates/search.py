"""The bounded search of one claim that a falsifier module runs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

from hypothesis.strategies import SearchStrategy

from adversarial_substrates.build import build
from adversarial_substrates.sampling import batches, require_spec
from adversarial_substrates.spec import Spec
from law_core.claims import Claim, Judgement, screen_and_confirm
from law_core.protocol import Protocol
from law_core.store import Store
from law_core.streams import seed_from, spawned

# With fewer substrates in scope than this, a search has not tested its claim.
LEAST_IN_SCOPE = 20
BATCH = 50
COUNTS = ("examples", "in_scope", "undecided", "scope_unclear")


@dataclass(frozen=True)
class Budget:
    """A search goes on until it has this many substrates in scope, or has tried this many in all."""

    in_scope: int
    examples: int


@dataclass
class Search:
    claim: Claim
    specs: SearchStrategy[Spec]
    budget: Budget
    seed: int
    fits: Store
    in_scope: int = 0
    undecided: int = 0
    scope_unclear: int = 0
    counterexample: tuple[Spec, Judgement] | None = None
    _seen: set[Spec] = field(default_factory=set)

    @property
    def examples(self) -> int:
        return len(self._seen)

    @property
    def protocol(self) -> Protocol:
        return Protocol(seed=seed_from(spawned(self.seed, "search")))

    def judge(self, spec: Spec) -> None:
        if require_spec(spec) in self._seen or self._is_spent():
            return
        judgement = screen_and_confirm(self.claim, build(spec), self.protocol, self.fits)
        # Only now: Hypothesis replays an example that raised, and it must raise again.
        self._seen.add(spec)
        if judgement.outcome == "violated":
            self.counterexample = spec, judgement
        self.in_scope += judgement.in_scope
        self.undecided += judgement.in_scope and judgement.outcome == "undecided"
        self.scope_unclear += judgement.premise.truth is None

    def run(self, test: Callable[[], None]) -> None:
        """Run a `@given` test that calls `judge`, in batches, until the budget is spent or nothing new comes."""
        run_batch = batches(test, BATCH)
        for batch in count():
            before = self.examples
            run_batch(seed_from(spawned(self.seed, self.claim.id, batch)))
            if self._is_spent() or self.examples == before:
                return

    def _is_spent(self) -> bool:
        # One counterexample settles the standing.
        return (
            bool(self.counterexample) or self.in_scope >= self.budget.in_scope or self.examples >= self.budget.examples
        )
