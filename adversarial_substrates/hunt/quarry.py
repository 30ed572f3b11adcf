"""A claim under hunt, with the strategy that supplies its substrates."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from hypothesis.strategies import SearchStrategy

from adversarial_substrates.hunt.package_code import package_digest
from adversarial_substrates.hunt.space import Space
from adversarial_substrates.sampling import independent_draws
from adversarial_substrates.spec import Spec
from adversarial_substrates.strategies import specs_for
from law_core.claims import Claim
from law_core.protocol import Protocol
from law_core.store import digest
from law_core.streams import seed_from, spawned

# Enough draws to meet both ends of every range of the default grammar, as a rule.
SURVEY = 192


@dataclass(frozen=True)
class Quarry:
    claim: Claim
    seed: int
    # Limits the default strategy only.
    most_k: int
    # Strategies do not pickle, so each worker makes its own.
    make_strategy: Callable[[], SearchStrategy[Spec]] | None = None
    # Digests of the user's claim and strategy, and of this package.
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
    def space(self) -> Space:
        rng = self.stream("survey")
        return Space([self.draw(rng) for _ in range(SURVEY)])
