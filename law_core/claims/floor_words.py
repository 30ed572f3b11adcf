"""The repaired claims' words: where a variable stands against the floor.

The *signature* is a sub-unit's mean at a given state. The *floor* is the shadow's covariance there: the sub-unit's over
K, plus the noise's. Each word is a `Predicate` that is computed from one sub-unit, and none reads a shadow. It is
undecided where one sub-unit does not tell of all, as with shared draws. `slack` loosens a word's threshold by that
factor, which is how a benchmark shows that it is tight.

References
----------
docs/law.md defines each quantity, and gives the derivations.

Examples
--------
>>> from law_core import Substrate
>>> from law_core.claims import Claim, screen
>>> from law_core.claims.words import resists
>>> position = Substrate("position", lambda units: (units.x_c + units.spread)[:, None], x_c=(-1, 1))
>>> screen(Claim("shows", "visible ⇒ does not resist", visible, ~resists), position).outcome
'holds'
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from statistics import NormalDist
from typing import Any

from law_core.claims.predicates import Predicate
from law_core.claims.signature import cuts, fourier, linear, resolution
from law_core.claims.signature.moments import Signature
from law_core.claims.trial import Trial
from law_core.findings import Finding, all_of, any_of, compare, fact
from law_core.model.substrate import Variable

# A Gaussian floor meets the gates at 3.92 widths and at a share of 0.10. The room on either side is for
# floors that are only nearly Gaussian, and for the error of the quadrature.
SEPARATED_WIDTHS = 4.5
MERGED_WIDTHS = 3.6
VISIBLE_SHARE = 0.12
FAINT_SHARE = 0.08
# The gate is at 0.95. The room is for the error of the quadrature, and for a reader to be able to tell the side.
SORTABLE_DISC, BLENDED_DISC = 0.965, 0.935
# Of the share that a Gaussian floor would give, this much is trusted to survive.
TRUSTED = 0.75

# Steps of up to this many noise widths blur into a smooth floor.
FINE_GRAIN = 1.5

UNKNOWN_FLOOR = "the floor is unknown: there are too many features, classes or sub-units to compute it"


def _at(
    trial: Trial,
    lambdas: Iterable[float],
    test: Callable[[Any], Finding],
    measure: Callable[[float], Any] | None = None,
) -> Iterator[Finding]:
    """Tests the signature at each λ, or whatever else `measure` computes from one sub-unit."""
    for lam in lambdas:
        if why := trial.exclusion(lam):
            yield Finding(None, 0.0, f"the floor is unknown: {why}")
        elif (measured := (measure or trial.signature)(lam)) is not None:
            finding = test(measured)
            yield replace(finding, evidence=f"λ={lam:g}: {finding.evidence}")
        else:
            yield Finding(None, 0.0, UNKNOWN_FLOOR)


def _at_most_spread(trial: Trial, test: Callable[[Signature], Finding]) -> Finding:
    return all_of(_at(trial, trial.protocol.lambdas[-1:], test))


def _relative(label: str, value: float, threshold: float, *, at_least: bool) -> Finding:
    # Margins are symmetric ratios in (−1, 1), which keeps a slope for the search however far off it is.
    return compare(label, value, threshold, at_least=at_least, scale=value + threshold)


def _gap(disc: float, threshold: float, *, at_least: bool) -> Finding:
    """Against the gap at which two Gaussian classes would give this disc."""
    widths = 2 * NormalDist().inv_cdf((1 + min(disc, 1 - 1e-4)) / 2)
    return _relative("class gap in floor-widths", widths, threshold, at_least=at_least)


def _grain(signature: Signature) -> Finding:
    return _relative("grain", signature.grain, FINE_GRAIN, at_least=False)


def _straight(signature: Signature, slack: float) -> Finding:
    straight = linear.gap(signature)
    needed = linear.sufficient_gap(signature, slack * straight) / slack
    return _relative("straight gap in floor-widths", straight, needed, at_least=True)


@Predicate
def separated(trial: Trial, slack: float = 1.0, most_grain: float = FINE_GRAIN) -> Finding:
    """At every λ the classes lie 4.5 widths apart on a fine-grained floor, or so far apart that any floor will do."""

    def stand_apart(signature: Signature) -> Finding:
        proven = _straight(signature, slack)
        if proven.truth or signature.grain > most_grain:
            return proven
        return _gap(resolution.at_least(signature).disc, SEPARATED_WIDTHS / slack, at_least=True)

    return all_of(_at(trial, trial.protocol.lambdas[::-1], stand_apart), brief=True).named("separated")


@Predicate
def merged(trial: Trial, slack: float = 1.0, *, any_grain: bool = False) -> Finding:
    """At some λ the classes lie within 3.6 widths of each other on a fine-grained floor."""

    def sink(signature: Signature) -> Finding:
        fine = fact(True, "") if any_grain else _grain(signature)
        if not fine.truth:
            return fine
        # Classes that straight cuts part need no closer look: each of the cuts is crossed at most as its gap says.
        allowed, straight = slack * MERGED_WIDTHS, linear.gap(signature)
        if signature.class_count * NormalDist().cdf(-straight / 2) < NormalDist().cdf(-allowed / 2):
            return _relative("straight gap in floor-widths", straight, allowed, at_least=False)
        return all_of([_gap(resolution.at_most(signature).disc, allowed, at_least=False), fine])

    return any_of(_at(trial, trial.protocol.lambdas[::-1], sink), brief=True).named("merged")


def _share(share: float, threshold: float, *, at_least: bool) -> Finding:
    return _relative("share of x_c above the floor", share, threshold, at_least=at_least)


@Predicate
def visible(trial: Trial, slack: float = 1.0) -> Finding:
    """At the largest λ a share of 0.12 of x_c's variance shows, to a linear reader or against a Gaussian floor."""

    def stands_out(signature: Signature) -> Finding:
        share = linear.share(signature)
        if share < VISIBLE_SHARE / slack:
            # Where rare sub-units make the floor, only the ensembles that hold one can show anything.
            present = 1 - math.exp(-1 / signature.lumpiness) if signature.lumpiness else 1
            share = max(share, TRUSTED * present * resolution.at_least(signature).cont)
        return _share(share, VISIBLE_SHARE / slack, at_least=True)

    return _at_most_spread(trial, stands_out).named("visible")


def _sunk(signature: Signature, allowed: float) -> Finding:
    # The linear share is a lower bound, and far cheaper.
    share = linear.share(signature)
    return _share(share if share > allowed else resolution.at_most(signature).cont, allowed, at_least=False)


@Predicate
def faded(trial: Trial) -> Finding:
    """At the largest λ the signature alone shows at most 0.08 of x_c's variance against a Gaussian floor."""
    return _at_most_spread(trial, lambda signature: _sunk(signature.with_level_floor(), FAINT_SHARE)).named("faded")


@Predicate
def faint(trial: Trial, slack: float = 1.0) -> Finding:
    """At the largest λ the signature and the size of a Gaussian floor show at most 0.08 of x_c's variance."""
    return _at_most_spread(trial, lambda signature: _sunk(signature, slack * FAINT_SHARE)).named("faint")


@Predicate
def fine_grained(trial: Trial) -> Finding:
    """At the largest λ one sub-unit typically moves the shadow by at most 1.5 noise widths."""
    return _at_most_spread(trial, _grain).named("fine-grained")


def _floored(trial: Trial, lambdas: Iterable[float], reaches: Callable[[Signature], Finding]) -> Finding:
    """A lower bound must reach its threshold on every grid that the trial has."""

    def on_every_grid(lam: float) -> Finding:
        unknown = Finding(None, 0.0, UNKNOWN_FLOOR)
        return all_of((reaches(own) if own else unknown for own in trial.signatures(lam)), brief=True)

    return all_of(_at(trial, lambdas, lambda finding: finding, on_every_grid), brief=True)


@Predicate
def sortable(trial: Trial, slack: float = 1.0) -> Finding:
    """At every λ, cuts between each two classes are crossed so seldom that they give disc ≥ 0.965."""
    allowed = slack * (1 - SORTABLE_DISC)

    def is_sorted(signature: Signature) -> Finding:
        lost = 1 - cuts.at_least(signature, 1 - allowed, trial.effort.refinement)
        return _relative("disc lost at the cuts", lost, allowed, at_least=False)

    return _floored(trial, trial.protocol.lambdas[::-1], is_sorted).named("sortable")


@Predicate
def legible(trial: Trial) -> Finding:
    """At the largest λ a linear reader, of the shadow or of its sines and cosines, has an exact R² of 0.12 or more."""

    def is_read(signature: Signature) -> Finding:
        share = linear.share(signature)
        if share < VISIBLE_SHARE:
            share = max(share, fourier.share(signature))
        return _relative("R² of a linear or Fourier reader", share, VISIBLE_SHARE, at_least=True)

    return _floored(trial, trial.protocol.lambdas[-1:], is_read).named("legible")


def _capped(trial: Trial, variable: Variable, lambdas: Iterable[float], allowed: float) -> Finding:
    def is_low(ceiling: float) -> Finding:
        return _relative(f"ceiling on {variable}", ceiling, allowed, at_least=False)

    return any_of(_at(trial, lambdas, is_low, lambda lam: trial.ceiling(variable, lam, allowed)), brief=True)


@Predicate
def blended(trial: Trial) -> Finding:
    """At some λ the classes' sub-units are so alike that disc ≤ 0.935. A screen tries only the ends of the grid."""
    grid = trial.protocol.lambdas[::-1]
    tried = grid if trial.effort.refinement > 1 else (grid[0], grid[-1])
    return _capped(trial, "disc", tried, BLENDED_DISC).named("blended")


@Predicate
def mirrored(trial: Trial) -> Finding:
    """At the largest λ the sub-units at x_c and at its mirror image are so alike that cont ≤ 0.08."""
    lam = trial.protocol.lambdas[-1]
    # What a linear reader gets no ceiling can exclude, and it is far cheaper to find.
    if not trial.exclusion(lam) and (own := trial.signature(lam)) and (share := linear.share(own)) > VISIBLE_SHARE:
        return _relative(f"λ={lam:g}: R² of a linear reader", share, FAINT_SHARE, at_least=False).named("mirrored")
    return _capped(trial, "cont", [lam], FAINT_SHARE).named("mirrored")
