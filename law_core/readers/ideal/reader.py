"""The ideal reader of one substrate over a λ grid."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from law_core._support import limits
from law_core._support.errors import InvalidInput, finite_number, flag, whole_number
from law_core.findings import Finding
from law_core.model.substrate import Substrate, Variable
from law_core.readers import Interval
from law_core.readers.ideal.effort import Effort
from law_core.readers.ideal.reading import Reading
from law_core.readers.ideal.simulator import Simulator

# Reported brackets: 99% confidence, refined to this width or until five blocks are read.
BRACKET_ALPHA = 0.01
BRACKET_WIDTH = 0.03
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
    _readings: dict[tuple[float, int, int], Reading] = field(default_factory=dict, repr=False)
    _bounds: dict[tuple[Reading, Variable], Interval] = field(default_factory=dict, repr=False)

    @property
    def variables(self) -> Sequence[Variable]:
        return self.substrate.variables

    def with_k(self, k: int) -> "IdealReader":
        return replace(self, k=k)

    def with_noise(self, noise: float) -> "IdealReader":
        substrate = self.substrate.with_noise(noise, self.lambdas[-1])
        return IdealReader(substrate, self.lambdas, self.effort, self.seed, self.k)

    def compare(self, variable: Variable, lam: float, threshold: float, *, at_least: bool, shares: int = 1) -> Finding:
        """Test the best possible recovery of a variable against a threshold.

        Parameters
        ----------
        variable : {"cont", "disc"}
            The score: that of x_c, or that of x_d.
        lam : float
            The spread.
        threshold : float
            From 0 to 1.
        at_least : bool
            Whether the statement is "recovery is at least the threshold", or else "at most".
        shares : int, default 1
            How many comparisons share one error rate, where any one of them could decide.

        Returns
        -------
        Finding
            Undecided unless a bound lies on one side of the threshold. A decision is wrong with probability at most
            the effort's α, by a sequential test [1]_ that docs/method.md derives.

        References
        ----------
        .. [1] I. Waudby-Smith and A. Ramdas (2024), "Estimating means of bounded random variables by betting",
           Journal of the Royal Statistical Society B 86.

        Examples
        --------
        >>> from law_core.readers.ideal.effort import SCREEN
        >>> drift = Substrate("drift", lambda units: (units.x_c + units.spread)[:, None], x_c=(-1, 1))
        >>> IdealReader(drift, (0, 2), SCREEN, seed=0).compare("cont", 2.0, 0.5, at_least=True).truth
        True
        """
        if variable not in self.substrate.variables:
            raise InvalidInput(
                f"{self.substrate.name} has no score {variable!r}; it has {', '.join(self.substrate.variables)}. "
                "A claim names the scores that it compares in `needs`."
            )
        lam = finite_number("lam", lam, 0, limits.MAX_LAMBDA)
        # A bet against a perfect score would divide by zero.
        level = min(finite_number("threshold", threshold, 0, 1), 1 - 1e-9)
        alpha = self.effort.alpha / whole_number("shares", shares, 1, limits.MAX_LAMBDAS)
        above = self.reading(lam).compare(variable, level, alpha)
        where = f"λ={lam:g}" if self.k is None else f"λ={lam:g}, K={self.k}"
        finding = replace(above, evidence=f"{variable}({where}) {above.evidence}", scores=frozenset([variable]))
        return finding if flag("at_least", at_least) else ~finding

    def bounds(self, variable: Variable, lam: float) -> Interval:
        reading = self.reading(lam)
        if (reading, variable) not in self._bounds:
            self._bounds[reading, variable] = reading.interval(variable, self.effort.alpha, ROUGH_WIDTH)
        return self._bounds[reading, variable]

    def bracket(
        self, variable: Variable, lam: float, width: float = BRACKET_WIDTH, *, thorough: bool = False
    ) -> Interval:
        return self.reading(lam).interval(variable, BRACKET_ALPHA, width, thorough=thorough)

    def reading(self, lam: float) -> Reading:
        size = self.k or self.substrate.k
        k = 1 if lam == 0 and self._is_alike_with_no_spread else size
        # Sub-units that are alike still average their own noise away.
        key = lam, k, k if self.substrate.unit_noise is None else size
        if key not in self._readings:
            simulator = Simulator(self.substrate, lam, k, self.seed, self.effort.name, size)
            self._readings[key] = Reading(simulator, self.effort)
        return self._readings[key]

    @cached_property
    def _is_alike_with_no_spread(self) -> bool:
        return not (self.substrate.is_random(0.0) or self.substrate.uses_index(0.0))
