"""A pre-registered prediction of the frozen probes' curves, and the deviations from it (§3.5, §3.12.4)."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from law_core._support.documents import Model
from law_core.gates import half_life
from law_core.model.substrate import Variable

# The paper gives no tolerances. These list exactly the deviations that it reports for its own run.
LEVEL_TOLERANCE = 0.10
UPTICK_TOLERANCE = 0.02


class CurveOutline(Model):
    """One variable's curve in outline. A half-life of None is censored."""

    first: float
    last: float
    half_life: float | None

    @classmethod
    def of(cls, lambdas: Sequence[float], curve: Sequence[float]) -> "CurveOutline":
        return cls(first=curve[0], last=curve[-1], half_life=half_life(lambdas, curve))


Prediction = Mapping[Variable, CurveOutline]


def deviations(
    prediction: Prediction, lambdas: Sequence[float], curves: Mapping[Variable, Sequence[float]]
) -> list[str]:
    found = []
    for variable, predicted in prediction.items():
        if variable not in curves:
            continue
        measured = CurveOutline.of(lambdas, curves[variable])
        for lam, old, new in (
            (lambdas[0], predicted.first, measured.first),
            (lambdas[-1], predicted.last, measured.last),
        ):
            if abs(new - old) > LEVEL_TOLERANCE:
                found.append(f"{variable}({lam:g}) = {new:.3f}, predicted {old:.2f}")
        if measured.half_life != predicted.half_life:
            now, then = half_life_text(measured.half_life), half_life_text(predicted.half_life)
            found.append(f"λ*_{variable[0]} = {now}, predicted {then}")
        for (_, before), (lam, after) in pairwise(zip(lambdas, curves[variable], strict=True)):
            if after - before > UPTICK_TOLERANCE:
                found.append(f"{variable} rises by {after - before:.3f} at λ = {lam:g}, predicted not to rise")
    return found


def half_life_text(lam: float | None) -> str:
    return "censored" if lam is None else f"{lam:g}"
