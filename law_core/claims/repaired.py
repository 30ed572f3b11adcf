"""The law made quantitative: the carrier decides, not the kind. docs/law.md has the derivations.

Every premise here is computed from the moments of one sub-unit, K and the noise; none reads a shadow.
"""

from collections.abc import Callable, Iterable, Iterator

from law_core import thresholds
from law_core.claims.claim import Claim
from law_core.claims.trial import Trial
from law_core.claims.words import crosses_over, determined, each, negated, resists
from law_core.findings import Finding, all_of, any_of, compare
from law_core.signature import classes, magnitude
from law_core.signature.moments import Signature

# The gate's 0.10, with room for the quadrature error of the moments.
VISIBLE_SHARE = 0.12
BURIED_CONTRAST = thresholds.CONT_RESISTS
# Steps of up to this many noise widths blur into a smooth floor.
FINE_GRAIN = 1.5


def _at(trial: Trial, lambdas: Iterable[float], test: Callable[[Signature], Finding]) -> Iterator[Finding]:
    for lam in lambdas:
        signature = trial.signature(lam)
        if signature is None:
            yield Finding(None, 0.0, "the floor is unknown: no noise model, or too many features and classes")
        else:
            finding = test(signature)
            yield Finding(finding.truth, finding.margin, f"λ={lam:g}: {finding.evidence}")


def _at_most_spread(trial: Trial, test: Callable[[Signature], Finding]) -> Finding:
    return all_of(_at(trial, trial.protocol.lambdas[-1:], test))


def _relative(label: str, value: float, threshold: float, *, at_least: bool) -> Finding:
    # Margins are symmetric ratios in (−1, 1), which keeps a slope for the search however far off it is.
    return compare(label, value, threshold, at_least=at_least, scale=abs(value) + threshold)


def _fine_grained(signature: Signature) -> Finding:
    return _relative("grain", signature.grain, FINE_GRAIN, at_least=False)


def _classes_apart(signature: Signature, slack: float = 1.0) -> Finding:
    needed = classes.widths_to_separate(signature.class_count, gaussian=bool(_fine_grained(signature).truth))
    return _relative("class gap in floor-widths", classes.separation(signature), needed / slack, at_least=True)


def separated(trial: Trial, slack: float = 1.0) -> Finding:
    """`slack` loosens the threshold by that factor, here and below, to show that it cannot be loosened."""
    every = _at(trial, trial.protocol.lambdas[::-1], lambda signature: _classes_apart(signature, slack))
    return all_of(every, brief=True).named("separated")


def merged(trial: Trial, slack: float = 1.0) -> Finding:
    def close(signature: Signature) -> Finding:
        allowed = slack * classes.widths_to_merge(signature.class_count)
        gap = _relative("closest classes in floor-widths", classes.closest_pair(signature), allowed, at_least=False)
        return all_of([gap, _fine_grained(signature)])

    return any_of(_at(trial, trial.protocol.lambdas[::-1], close), brief=True).named("merged")


def visible(trial: Trial, slack: float = 1.0) -> Finding:
    def stands_out(signature: Signature) -> Finding:
        share = magnitude.linear_share(signature)
        return _relative("x_c's share above the floor", share, VISIBLE_SHARE / slack, at_least=True)

    return _at_most_spread(trial, stands_out).named("visible")


def faded(trial: Trial) -> Finding:
    def mean_is_gone(signature: Signature) -> Finding:
        return _relative("contrast of the mean", magnitude.mean_contrast(signature), BURIED_CONTRAST, at_least=False)

    return _at_most_spread(trial, mean_is_gone).named("faded")


def faint(trial: Trial, slack: float = 1.0) -> Finding:
    def moments_are_gone(signature: Signature) -> Finding:
        return _relative("contrast", magnitude.contrast(signature), slack * BURIED_CONTRAST, at_least=False)

    return _at_most_spread(trial, moments_are_gone).named("faint")


def fine_grained(trial: Trial) -> Finding:
    return _at_most_spread(trial, _fine_grained).named("fine-grained")


CLAIMS = (
    Claim(
        "separated-classes-survive",
        "class signatures stand clear of the floor at every λ ⇒ determined",
        separated,
        determined,
        needs=("disc",),
        module="discrete_unstable",
    ),
    Claim(
        "merged-classes-are-lost",
        "two classes sink into a fine-grained floor at some λ ⇒ not determined",
        merged,
        negated(determined),
        needs=("disc",),
        module="discrete_unstable",
    ),
    Claim(
        "visible-continuous-survives",
        "x_c's mean signature stands above the floor, however it is encoded ⇒ does not resist",
        visible,
        negated(resists),
        needs=("cont",),
        module="hidden_topological_encoding",
    ),
    Claim(
        "floor-crossover",
        "x_c is faint on a fine-grained floor and the classes stand clear of it ⇒ resists and determined",
        each(faint, fine_grained, separated),
        crosses_over,
        needs=("cont", "disc"),
        smeared=("cont",),
        spared=("disc",),
        module="no_crossover",
    ),
    Claim(
        "faded-mean-resists",
        "x_c's mean signature sinks under the floor ⇒ resists",
        faded,
        resists,
        needs=("cont",),
        averaging=True,
        smeared=("cont",),
        module="injective_with_resistance",
    ),
    Claim(
        "faint-resists",
        "neither the mean signature nor the floor varies with x_c ⇒ resists",
        faint,
        resists,
        needs=("cont",),
        smeared=("cont",),
        module="injective_with_resistance",
    ),
    Claim(
        "buried-continuous-resists",
        "neither the mean signature nor a fine-grained floor varies with x_c ⇒ resists",
        each(faint, fine_grained),
        resists,
        needs=("cont",),
        smeared=("cont",),
        module="injective_with_resistance",
    ),
)
