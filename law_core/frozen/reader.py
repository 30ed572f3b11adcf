"""The frozen probes as a reader: every score is a plain number, and every comparison is decided."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from law_core.findings import Finding, compare
from law_core.frozen.scores import Scores
from law_core.readers import Interval
from law_core.substrate import Substrate, Variable


@dataclass(frozen=True)
class FrozenReader:
    substrate: Substrate
    lambdas: Sequence[float]
    scores: Callable[[float], Scores]

    def compare(self, variable: Variable, lam: float, threshold: float, *, at_least: bool, shares: int = 1) -> Finding:
        finding = compare(f"{variable}(λ={lam:g})", self.scores(lam).best(variable), threshold, at_least=at_least)
        return replace(finding, scores=frozenset([variable]))

    def bounds(self, variable: Variable, lam: float) -> Interval:
        score = self.scores(lam).best(variable)
        return Interval(score, score)

    def curve(self, variable: Variable) -> list[float]:
        return [self.scores(lam).best(variable) for lam in self.lambdas]
