"""The frozen probes as a reader. Their scores of a cell are cached under a key that no edit can get past."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from law_core._support.arrays import Array, Floats
from law_core._support.documents import Model
from law_core._support.errors import finite_number
from law_core._support.store import Store, digest
from law_core.findings import Finding, compare
from law_core.model.cells import Cell
from law_core.model.substrate import Substrate, Variable
from law_core.readers import Interval


class Fit(Model):
    score: float
    converged: bool


class Scores(Model):
    """One cell's fits, by variable and probe family."""

    fits: Mapping[Variable, Mapping[str, Fit]]
    cached: int = 0

    def best(self, variable: Variable) -> float:
        best = max(fit.score for fit in self.fits[variable].values())
        return max(0.0, best) if variable == "cont" else best


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in ("numpy", "scipy", "scikit-learn")}


@cache
def _scoring_code() -> str:
    return digest(*(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


def score_cell(substrate: Substrate, cell: Cell, store: Store, variables: Sequence[Variable] = ()) -> Scores:
    """Both families on each of the substrate's variables, or on those that are named."""
    # scikit-learn takes a second to import, which a run of the ideal reader alone should not pay.
    from law_core.readers.frozen import probes

    def fit(estimator: Any, shadows: Floats, labels: Array) -> Fit:
        score, converged = probes.cross_validate(estimator, shadows, labels)
        return Fit(score=score, converged=converged)

    data, cached = digest(cell.shadows), 0
    fits: dict[Variable, dict[str, Fit]] = {variable: {} for variable in variables or substrate.variables}
    # The MLP's step size and stopping rule are absolute, so its score would depend on the unit of x_c.
    prior = substrate.prior
    x_c = cell.x_c if substrate.raw_x_c or not substrate.x_c else prior.targets(prior.rescaled(cell.x_c)).squeeze()
    for variable in fits:
        labels: Array = x_c if variable == "cont" else cell.classes
        for family, estimator in probes.estimators(variable).items():
            settings = (type(estimator), estimator.get_params())
            key = digest(data, labels, settings, _scoring_code(), library_versions())
            fits[variable][family] = store.get(key, Fit, partial(fit, estimator, cell.shadows, labels))
            cached += key in store.hits
    return Scores(fits=fits, cached=cached)


@dataclass(frozen=True)
class FrozenReader:
    """Every score is a plain number, and every comparison is decided."""

    substrate: Substrate
    lambdas: Sequence[float]
    scores: Callable[[float], Scores]

    @property
    def variables(self) -> Sequence[Variable]:
        return self.substrate.variables

    def compare(self, variable: Variable, lam: float, threshold: float, *, at_least: bool, shares: int = 1) -> Finding:
        threshold = finite_number("threshold", threshold, most=1)
        finding = compare(f"{variable}(λ={lam:g})", self.scores(lam).best(variable), threshold, at_least=at_least)
        return replace(finding, scores=frozenset([variable]))

    def bounds(self, variable: Variable, lam: float) -> Interval:
        score = self.scores(lam).best(variable)
        return Interval(score, score)
