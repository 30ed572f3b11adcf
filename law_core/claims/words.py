"""The paper's words as measurements, by the ideal reader and with the paper's thresholds.

Each is a `Predicate`: it maps a `Trial` to a `Finding`, and joins with `&`, `|` and `~`. cont is the R² with which x_c
can be recovered, and disc the accuracy on x_d, from 0 at chance to 1. Both are functions of the spread λ.

References
----------
Sundog Research Lab, *Phase 5 — Cross-Substrate Sameness*, §3.5 and §3.8 for the gates, and §5 for the words.

Examples
--------
>>> from law_core import Substrate
>>> from law_core.claims import Claim, screen
>>> spin = Substrate("spin", lambda units: (units.x_d + units.spread)[:, None], x_d=(-1, 1))
>>> screen(Claim("majority", "unstable, yet determined", readable & unstable, determined), spin).outcome
'holds'
"""

from dataclasses import replace

from law_core import gates, thresholds
from law_core._support.streams import seed_from, spawned
from law_core.claims.predicates import Predicate
from law_core.claims.signature.injectivity import injectivity
from law_core.claims.trial import Trial
from law_core.findings import Finding, all_of, fact
from law_core.readers.ideal.effort import SCREEN

# The probes give no interval. Their scores move by about 0.02 between seeds, so a miss must be wider.
PROBE_SHORTFALL = 0.05


@Predicate
def readable(trial: Trial) -> Finding:
    """With no spread the shadow gives each variable that it hides: cont(0) ≥ 0.70 and disc(0) ≥ 0.95."""
    return gates.readable(trial.ideal)


@Predicate
def stable(trial: Trial) -> Finding:
    """One sub-unit alone gives its class at every λ of the grid: disc ≥ 0.95."""
    return gates.determined(trial.one_unit).named("stable")


@Predicate
def unstable(trial: Trial) -> Finding:
    """At the largest λ one sub-unit alone confuses the classes: disc ≤ 0.80."""
    lam = trial.protocol.lambdas[-1]
    return trial.one_unit.compare("disc", lam, thresholds.DISC_UNSTABLE, at_least=False).named("unstable")


@Predicate
def lossy(trial: Trial) -> Finding:
    """At the largest λ one sub-unit alone gives at most half of the shadow's cont(0)."""
    return gates.halved(trial.ideal, trial.one_unit, "cont", trial.protocol.lambdas[-1]).named("lossy")


@Predicate
def determined(trial: Trial) -> Finding:
    """The shadow gives the class at every λ of the grid: disc ≥ 0.95."""
    return gates.determined(trial.ideal).named("determined")


@Predicate
def resists(trial: Trial) -> Finding:
    """At the largest λ the shadow has lost x_c: cont ≤ 0.10."""
    return gates.washed_out(trial.ideal).named("resistant")


@Predicate
def crosses_over(trial: Trial) -> Finding:
    """x_c resists and x_d is determined. Both are always measured, so that a failure names each that failed."""
    halves = {"the continuous survives": resists(trial), "the discrete decays": determined(trial)}
    if failed := {name: half for name, half in halves.items() if half.truth is False}:
        return Finding(
            False,
            min(half.margin for half in halves.values()),
            "; ".join(f"{name}: {half.evidence}" for name, half in failed.items()),
            scores=frozenset(score for half in failed.values() for score in half.scores),
        )
    return all_of(halves.values())


@Predicate
def encoded(trial: Trial) -> Finding:
    """An integer invariant carries x_c, and the substrate's twin, which has x_c in a phase, resists."""
    twin = trial.substrate.twin
    if twin is None:
        return fact(False, "no twin is declared")
    finding = resists(replace(trial, substrate=twin))
    return replace(finding, evidence=f"its twin is {finding.evidence}").named("encoded")


@Predicate
def six_widths_apart(trial: Trial) -> Finding:
    """With no spread, clean shadows lie six noise widths apart if x_d differs, or x_c by a tenth of its range."""
    widths, quick = thresholds.INJECTIVE_NOISE_WIDTHS, trial.effort.refinement == 1
    return injectivity(trial.substrate, widths, uncrowded=False, quick=quick).named("six widths apart")


@Predicate
def injective(trial: Trial, widths: float = thresholds.INJECTIVE_NOISE_WIDTHS) -> Finding:
    """As `six_widths_apart`, but by `widths`, and the chance of taking a state for a neighbour is at most 2.5%."""
    return injectivity(trial.substrate, widths, quick=trial.effort.refinement == 1).named("injective")


@Predicate
def readable_from_one_unit(trial: Trial) -> Finding:
    """With no spread one sub-unit alone gives each variable: cont(0) ≥ 0.70 and disc(0) ≥ 0.95."""
    return gates.readable(trial.one_unit)


@Predicate
def readable_by_probes(trial: Trial) -> Finding:
    """The paper's frozen probes find it readable. A failure must be clear and recur on a fresh seed."""
    seed = trial.protocol.seed
    finding = gates.readable(trial.probes(seed))
    if finding.truth:
        return finding
    margins = [finding.margin]
    if trial.effort != SCREEN:
        margins.append(gates.readable(trial.probes(seed_from(spawned(seed, "probes")))).margin)
    evidence = f"by the frozen probes {finding.evidence}, which faults the paper's metric and not the law"
    truth = False if max(margins) < -PROBE_SHORTFALL else None
    return replace(finding, truth=truth, margin=max(margins), evidence=evidence)
