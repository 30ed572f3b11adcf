"""Audits of a "resists": small ensembles and weak probes both pass for resistance."""

from collections.abc import Mapping, Sequence

from law_core import thresholds
from law_core._support import limits
from law_core.model.substrate import Variable
from law_core.readers import Interval
from law_core.readers.ideal.reader import IdealReader

K_FACTOR = 8
K_SWEEP_WIDTH = 0.1
PROBE_SHORTFALL = 0.1


def recovery_against_k(reader: IdealReader) -> dict[int, Interval]:
    k, lam = reader.substrate.k, reader.lambdas[-1]
    sizes = sorted({max(1, k // K_FACTOR), k, min(limits.MAX_K, k * K_FACTOR)})
    return {size: reader.with_k(size).bracket("cont", lam, K_SWEEP_WIDTH) for size in sizes}


def finite_ensemble_flag(k: int, sweep: Mapping[int, Interval]) -> str | None:
    largest = max(sweep)
    own, larger = sweep[k], sweep[largest]
    if larger.low > max(thresholds.CONT_RESISTS, own.high or own.low):
        return f"a small ensemble hides x_c: cont rises from {own} at K = {k} to {larger} at K = {largest}"
    return None


def weak_probe_flag(
    variable: Variable, lambdas: Sequence[float], scores: Sequence[float], brackets: Sequence[Interval]
) -> str | None:
    shortfall, lam, score, low = max(
        (bracket.low - score, lam, score, bracket.low)
        for lam, score, bracket in zip(lambdas, scores, brackets, strict=True)
    )
    if shortfall > PROBE_SHORTFALL:
        return f"the frozen probes fall short: {variable}({lam:g}) = {score:.3f}, where {low:.2f} or more can be read"
    return None
