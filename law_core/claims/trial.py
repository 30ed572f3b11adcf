"""Everything that a claim may ask about one substrate, measured on first use."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from law_core._support.store import Store
from law_core.claims.signature.moments import Signature, signature
from law_core.model.cells import draw_cell
from law_core.model.protocol import Protocol
from law_core.model.substrate import Substrate
from law_core.readers.frozen.reader import FrozenReader, Scores, score_cell
from law_core.readers.ideal.effort import Effort
from law_core.readers.ideal.reader import IdealReader

# Past this, the floors of a wide substrate on a long grid are computed again for each claim.
MOST_KEPT_VALUES = 2**26


@dataclass(frozen=True)
class Trial:
    substrate: Substrate
    protocol: Protocol
    effort: Effort
    fits: Store
    _signatures: dict[float, Signature | None] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def ideal(self) -> IdealReader:
        return IdealReader(self.substrate, self.protocol.lambdas, self.effort, self.protocol.seed)

    @cached_property
    def one_unit(self) -> IdealReader:
        return self.ideal.with_k(1)

    def probes(self, seed: int) -> FrozenReader:
        def scores(lam: float) -> Scores:
            cell = draw_cell(self.substrate, lam, replace(self.protocol, seed=seed))
            return score_cell(self.substrate, cell, self.fits)

        return FrozenReader(self.substrate, self.protocol.lambdas, scores)

    def signature(self, lam: float) -> Signature | None:
        """The sub-unit's moments, or None where they cannot be had."""
        if lam in self._signatures:
            return self._signatures[lam]
        moments = signature(self.substrate, lam, self.effort.refinement, self.protocol.seed)
        if sum(kept.floors.size for kept in self._signatures.values() if kept) < MOST_KEPT_VALUES:
            self._signatures[lam] = moments
        return moments
