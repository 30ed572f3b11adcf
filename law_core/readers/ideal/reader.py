"""The ideal reader of one substrate over a λ grid."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from law_core._support import limits
from law_core._support.errors import InvalidInput, finite_number, flag, whole_number
from law_core.findings import Finding
from law_core.model.substrate import Substrate, Variable
from law_core.readers import Interval
from law_core.readers.ideal.effort import Effort
from law_core.readers.ideal.reading import Reading

# Reported brackets: 99% confidence, refined to this width or until five blocks are read.
BRACKET_ALPHA = 0.01
BRACKET_WIDTH = 0.03
BRACKET_BLOCKS = 5
# A bound that only sets another threshold (half of cont(0)) needs less precision.
ROUGH_WIDTH = 0.1


@dataclass(frozen=True)
class IdealReader:
    substrate: Substrate
    lambdas: Sequence[float]
    effort: Effort
    seed: int
    # The ensemble size, where it is not the substrate's own.
    k: int | None = None
    _readings: dict[tuple[float, int], Reading] = field(default_factory=dict, repr=False)
    _bounds: dict[tuple[Reading, Variable], Interval] = field(default_factory=dict, repr=False)

    @property
    def variables(self) -> Sequence[Variable]:
        return self.substrate.variables

    def with_k(self, k: int) -> "IdealReader":
        return replace(self, k=k)

    def compare(self, variable: Variable, lam: float, threshold: float, *, at_least: bool, shares: int = 1) -> Finding:
        if variable not in self.substrate.variables:
            raise InvalidInput(
                f"{self.substrate.name} has no score {variable!r}; it has {', '.join(self.substrate.variables)}. "
                "A claim names the scores that it compares in `needs`."
            )
        lam = finite_number("lam", lam, 0, limits.MAX_LAMBDA)
        # A bet against a perfect score would divide by zero.
        level = min(finite_number("threshold", threshold, 0, 1), 1 - 1e-9)
        alpha = self.effort.alpha / whole_number("shares", shares, 1, limits.MAX_LAMBDAS)
        above = self._reading(lam).compare(variable, level, alpha)
        where = f"λ={lam:g}" if self.k is None else f"λ={lam:g}, K={self.k}"
        finding = replace(above, evidence=f"{variable}({where}) {above.evidence}", scores=frozenset([variable]))
        return finding if flag("at_least", at_least) else ~finding

    def bounds(self, variable: Variable, lam: float) -> Interval:
        reading = self._reading(lam)
        if (reading, variable) not in self._bounds:
            self._bounds[reading, variable] = reading.interval(variable, self.effort.alpha, ROUGH_WIDTH, BRACKET_BLOCKS)
        return self._bounds[reading, variable]

    def bracket(self, variable: Variable, lam: float, width: float = BRACKET_WIDTH) -> Interval:
        return self._reading(lam).interval(variable, BRACKET_ALPHA, width, BRACKET_BLOCKS)

    def _reading(self, lam: float) -> Reading:
        # With no spread and no randomness of their own, all the sub-units of an ensemble are the same.
        k = 1 if lam == 0 and not self.substrate.is_random(lam) else self.k or self.substrate.k
        if (lam, k) not in self._readings:
            self._readings[lam, k] = Reading(self.substrate, lam, k, self.effort, self.seed)
        return self._readings[lam, k]
