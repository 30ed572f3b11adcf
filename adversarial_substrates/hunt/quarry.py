"""A claim under hunt, with the strategy that supplies its substrates."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from hypothesis.strategies import SearchStrategy

from adversarial_substrates.hunt.space import Space
from adversarial_substrates.sampling import independent_draws
from adversarial_substrates.spec import Spec
from adversarial_substrates.strategies import specs_for
from law_core.claims import Claim
from law_core.protocol import Protocol
from law_core.streams import spawned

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

    def stream(self, *purpose: object) -> np.random.Generator:
        return spawned(self.seed, "hunt", self.claim.id, *purpose)

    def protocol(self, *purpose: object) -> Protocol:
        return Protocol(seed=int(self.stream("protocol", *purpose).integers(2**62)))

    @cached_property
    def draw(self) -> Callable[[np.random.Generator], Spec]:
        return independent_draws(self.make_strategy() if self.make_strategy else specs_for(self.claim, self.most_k))

    @cached_property
    def space(self) -> Space:
        rng = self.stream("survey")
        return Space([self.draw(rng) for _ in range(SURVEY)])
