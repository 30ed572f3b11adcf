"""The paper's words as measurements, by the ideal reader and with the paper's thresholds."""

from dataclasses import replace

from law_core import gates, thresholds
from law_core._support.streams import seed_from, spawned
from law_core.claims.predicates import Predicate
from law_core.claims.signature.injectivity import injectivity
from law_core.claims.trial import Trial
from law_core.findings import Finding, all_of, fact
from law_core.readers.ideal.effort import CONFIRM

# The probes give no interval. Their scores move by about 0.02 between seeds, so a miss must be wider.
PROBE_SHORTFALL = 0.05


@Predicate
def readable(trial: Trial) -> Finding:
    return gates.readable(trial.ideal)


@Predicate
def stable(trial: Trial) -> Finding:
    return gates.determined(trial.one_unit).named("stable")


@Predicate
def unstable(trial: Trial) -> Finding:
    lam = trial.protocol.lambdas[-1]
    return trial.one_unit.compare("disc", lam, thresholds.DISC_UNSTABLE, at_least=False).named("unstable")


@Predicate
def lossy(trial: Trial) -> Finding:
    return gates.halved(trial.ideal, trial.one_unit, "cont", trial.protocol.lambdas[-1]).named("lossy")


@Predicate
def determined(trial: Trial) -> Finding:
    return gates.determined(trial.ideal).named("determined")


@Predicate
def resists(trial: Trial) -> Finding:
    return gates.washed_out(trial.ideal).named("resistant")


@Predicate
def crosses_over(trial: Trial) -> Finding:
    """Both halves are always measured, so that a failure can name each one that failed."""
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
    twin = trial.substrate.twin
    if twin is None:
        return fact(False, "no twin is declared")
    finding = resists(replace(trial, substrate=twin))
    return replace(finding, evidence=f"its twin is {finding.evidence}").named("encoded")


@Predicate
def six_widths_apart(trial: Trial) -> Finding:
    return injectivity(trial.substrate, thresholds.INJECTIVE_NOISE_WIDTHS, uncrowded=False).named("six widths apart")


@Predicate
def injective(trial: Trial, widths: float = thresholds.INJECTIVE_NOISE_WIDTHS) -> Finding:
    return injectivity(trial.substrate, widths).named("injective")


@Predicate
def readable_from_one_unit(trial: Trial) -> Finding:
    return gates.readable(trial.one_unit)


@Predicate
def readable_by_probes(trial: Trial) -> Finding:
    """A failure must be clear and, to be confirmed, must recur on a fresh seed."""
    seed = trial.protocol.seed
    finding = gates.readable(trial.probes(seed))
    if finding.truth:
        return finding
    margins = [finding.margin]
    if trial.effort == CONFIRM:
        margins.append(gates.readable(trial.probes(seed_from(spawned(seed, "probes")))).margin)
    evidence = f"by the frozen probes {finding.evidence}, which faults the paper's metric and not the law"
    truth = False if max(margins) < -PROBE_SHORTFALL else None
    return replace(finding, truth=truth, margin=max(margins), evidence=evidence)
