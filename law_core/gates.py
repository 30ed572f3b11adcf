"""The paper's gates and half-lives (§3.4, §3.5), written once for both readers."""

from collections.abc import Sequence
from dataclasses import replace

from law_core import thresholds
from law_core.findings import Finding, all_of, any_of
from law_core.model.substrate import Variable
from law_core.readers import Reader


def preflight_threshold(variable: Variable) -> float:
    return thresholds.CONT_READABLE if variable == "cont" else thresholds.DISC_DETERMINED


def readable(reader: Reader, variables: Sequence[Variable] = ()) -> Finding:
    """The preflight: each variable that the substrate carries is recovered at λ = 0."""
    return all_of(
        reader.compare(variable, 0.0, preflight_threshold(variable), at_least=True)
        for variable in variables or reader.variables
    ).named("readable")


def determined(reader: Reader) -> Finding:
    # From λ_max down, where a failure is likeliest.
    grid = reader.lambdas[::-1]
    return all_of(
        (reader.compare("disc", lam, thresholds.DISC_DETERMINED, at_least=True, shares=len(grid)) for lam in grid),
        brief=True,
    )


def washed_out(reader: Reader) -> Finding:
    return reader.compare("cont", reader.lambdas[-1], thresholds.CONT_RESISTS, at_least=False)


def resists(reader: Reader) -> Finding:
    """The continuous-resists gate: washed out at λ_max, with a half-life inside the grid."""
    washed = washed_out(reader)
    return washed if washed.truth is False else all_of([washed, decays(reader, "cont").named("halved")])


def decays(reader: Reader, variable: Variable) -> Finding:
    """Whether the variable's half-life lies inside the grid."""
    grid = reader.lambdas[:0:-1]
    return any_of((halved(reader, reader, variable, lam, shares=len(grid)) for lam in grid), brief=True)


def halved(start: Reader, later: Reader, variable: Variable, lam: float, shares: int = 1) -> Finding:
    """Whether `later` recovers, at λ, at most half of what `start` recovers at λ = 0."""
    low, high = start.bounds(variable, 0.0)
    share = thresholds.HALF_LIFE_SHARE
    against_most = later.compare(variable, lam, share * (1 if high is None else high), at_least=False, shares=shares)
    if against_most.truth is False:
        return against_most
    against_least = later.compare(variable, lam, share * low, at_least=False, shares=shares)
    return replace(against_least, truth=against_least.truth or None)


def half_life(lambdas: Sequence[float], curve: Sequence[float]) -> float | None:
    """The smallest λ at which recovery has halved; None where it is censored."""
    half = thresholds.HALF_LIFE_SHARE * curve[0]
    return next((lam for lam, score in zip(lambdas, curve, strict=True) if score <= half), None)


def crossover_statistic(lambdas: Sequence[float], cont: Sequence[float], disc: Sequence[float]) -> str | None:
    """λ*_d / λ*_c, as a lower bound where λ*_d is censored; None where λ*_c is censored or 0."""
    continuous, discrete = half_life(lambdas, cont), half_life(lambdas, disc)
    if not continuous:
        return None
    return f"> {lambdas[-1] / continuous:.3g}" if discrete is None else f"{discrete / continuous:.3g}"


def continuous_survives(reader: Reader) -> Finding:
    return ~washed_out(reader)


def discrete_decays(reader: Reader) -> Finding:
    """§3.8 asks for more than a failed gate: the half-life must lie inside the grid too."""
    failed = ~determined(reader)
    return failed if failed.truth is False else all_of([failed, decays(reader, "disc")])


# Each gate, and the way of failing it that falsifies the law.
FALSIFIES = {"resists": "continuous_survives", "determined": "discrete_decays"}
