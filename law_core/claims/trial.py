"""Everything that a claim may ask about one substrate, measured on first use."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from law_core._support.store import Store
from law_core.claims.signature.moments import Signature, exclusion, signature
from law_core.claims.signature.overlap import Ceilings
from law_core.model.cells import draw_cell
from law_core.model.protocol import Protocol
from law_core.model.substrate import Substrate, Variable
from law_core.readers.frozen.reader import FrozenReader, Scores, score_cell
from law_core.readers.ideal.effort import Effort
from law_core.readers.ideal.reader import IdealReader

# Past this, the floors of a wide substrate on a long grid are computed again for each claim.
MOST_KEPT_VALUES = 2**26


@dataclass(frozen=True)
class Trial:
    """What a premise or a conclusion may ask about one substrate. Each answer is measured on first use.

    A claim's functions are given a trial, and need not make one.

    Attributes
    ----------
    substrate : Substrate
    protocol : Protocol
        The λ grid, in `protocol.lambdas`, and the seed.
    ideal : IdealReader
        The best possible reader of the shadow. `ideal.compare("cont", lam, threshold, at_least=True)` gives a
        `Finding` on the recovery of x_c at one λ, and "disc" the same for x_d.
    one_unit : IdealReader
        The same reader, shown one sub-unit under the same noise.
    effort : Effort
        Whether this is a quick screen, with an error rate of 1%, or a confirmation, with one of 10⁻⁶.
    fits : Store
        The cache of the frozen probes' fits.

    Examples
    --------
    >>> from law_core import Substrate
    >>> from law_core.claims import Claim, screen
    >>> def blurred(trial):
    ...     return trial.one_unit.compare("cont", 2.0, 0.2, at_least=False)
    >>> def sharp(trial):
    ...     return trial.ideal.compare("cont", 2.0, 0.5, at_least=True)
    >>> position = Substrate("position", lambda units: (units.x_c + units.spread)[:, None], x_c=(-1, 1))
    >>> screen(Claim("averaging-helps", "blurred ⇒ sharp", blurred, sharp), position).outcome
    'holds'
    """

    substrate: Substrate
    protocol: Protocol
    effort: Effort
    fits: Store
    _signatures: dict[float, Signature | None] = field(default_factory=dict, init=False, repr=False)
    _exclusions: dict[float, str | None] = field(default_factory=dict, init=False, repr=False)
    _ceilings: dict[tuple[Variable, float, float], float | None] = field(default_factory=dict, init=False, repr=False)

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

    def exclusion(self, lam: float) -> str | None:
        """Why one sub-unit does not tell of the whole ensemble, if it does not."""
        # To survey a function costs half as much as its signature. A screen's finds are all looked at again.
        if self.effort.refinement == 1 and lam:
            lam = max(lam, self.protocol.lambdas[-1])
        if lam not in self._exclusions:
            self._exclusions[lam] = exclusion(self.substrate, lam)
        return self._exclusions[lam]

    def ceiling(self, variable: Variable, lam: float, enough: float = 0.0) -> float | None:
        """What any reader could recover at most, or None where that cannot be had. It is tightened until `enough`."""
        if (asked := (variable, lam, enough)) not in self._ceilings:
            # A thorough look is dear, and is kept for what passes a quick one.
            for refinement in sorted({1, self.effort.refinement}):
                ceiling = self._ceiling(Ceilings(self.substrate, lam, refinement, self.protocol.seed), variable, enough)
                if ceiling is None or ceiling > enough > 0:
                    break
            self._ceilings[asked] = ceiling
        return self._ceilings[asked]

    def _ceiling(self, ceilings: Ceilings, variable: Variable, enough: float) -> float | None:
        if not ceilings.is_affordable:
            return None
        if variable == "cont":
            return ceilings.cont(enough)
        moments = self.signature(ceilings.lam)
        return ceilings.disc(moments, enough) if moments else None

    def signatures(self, lam: float) -> Iterator[Signature | None]:
        """The sub-unit's moments and then, for a thorough look, the same on a dense grid."""
        yield self.signature(lam)
        if self.effort.refinement > 1:
            yield signature(self.substrate, lam, self.effort.refinement, self.protocol.seed, dense=True)

    def signature(self, lam: float) -> Signature | None:
        """The sub-unit's moments, or None where they cannot be had."""
        if lam in self._signatures:
            return self._signatures[lam]
        moments = signature(self.substrate, lam, self.effort.refinement, self.protocol.seed)
        if sum(kept.floors.size for kept in self._signatures.values() if kept) < MOST_KEPT_VALUES:
            self._signatures[lam] = moments
        return moments
