"""§2's four regimes in numbers, and the one that a system is measured to be in.

A regime is a list of conditions on a system's traits. Any two regimes ask for opposite answers to one question,
so no system is in both: only exact is blind to x_c; null has no ensemble and shows its whole body, whereas clean has
an ensemble and marginal hides part of its body; and clean is not marginal. Traits are measured on first use, and a
regime is dropped at its first failed condition.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from law_core import gates, thresholds
from law_core.checks.checklist import Answer, Check
from law_core.checks.study import Study
from law_core.checks.voids import blind_to_x_c
from law_core.claims import Trial, words
from law_core.findings import Finding, all_of, any_of, fact
from law_core.portfolio.bodies import BodyStatistic, body_statistics
from law_core.portfolio.system import OWN_SPREAD, Regime, System

# The lowest that the paper reports for a marginal body (§2).
LEAST_VARIANCE_EXPLAINED = 0.97
# The paper's "PR ≈ 2", as whatever rounds to 2. That includes its 1.7 for Sabra.
PARTICIPATION_RATIOS = (1.5, 2.5)
# A share of variance this small is rounding error.
NOTHING_HIDDEN = 1e-9
NO_REGIME = "none of the four"

# A regime's conditions, each after the few words that describe its failure.
Conditions = Iterator[tuple[str, Finding]]


@dataclass(frozen=True)
class Traits:
    """All that the regimes ask about a system. Recovery scores are the ideal reader's."""

    system: System
    trial: Trial

    @cached_property
    def statistics(self) -> tuple[BodyStatistic, BodyStatistic]:
        return body_statistics(self.system, self.trial.protocol.seed)

    @cached_property
    def blind(self) -> Finding:
        return blind_to_x_c(self.trial.substrate, self.trial.protocol.lambdas)

    @property
    def averaged(self) -> Finding:
        return fact(self.trial.substrate.k > 1, f"K = {self.trial.substrate.k}")

    @property
    def exposed(self) -> Finding:
        whole = self.statistics[0].value > 1 - NOTHING_HIDDEN
        return fact(whole, f"the shadow shows {'all' if whole else 'part'} of the body")

    @property
    def near_injective(self) -> Finding:
        return self.statistics[0].within(LEAST_VARIANCE_EXPLAINED)

    @property
    def low_dimensional(self) -> Finding:
        return self.statistics[1].within(*PARTICIPATION_RATIOS)

    @cached_property
    def readable(self) -> Finding:
        return words.readable(self.trial)

    @cached_property
    def readable_at_own_spread(self) -> Finding:
        return self.trial.ideal.compare("cont", OWN_SPREAD, thresholds.CONT_READABLE, at_least=True)

    @cached_property
    def resists(self) -> Finding:
        return gates.resists(self.trial.ideal)

    @cached_property
    def determined(self) -> Finding:
        return words.determined(self.trial)

    @property
    def never_misread(self) -> Finding:
        """No sample proves disc = 1. The nearest is a gate passed at every λ without one miss."""
        flawless = math.isclose(thresholds.DISC_DETERMINED + self.determined.margin, 1)
        return all_of([self.determined, fact(flawless, f"{'no' if flawless else 'some'} shadow was misread")])


def exact(traits: Traits) -> Conditions:
    yield "x_c shows", traits.blind
    yield "x_d is misread", traits.never_misread


def clean(traits: Traits) -> Conditions:
    yield "x_c never shows", ~traits.blind
    yield "nothing is averaged", traits.averaged
    # §4 expects a marginal body to cross over once its spread is raised, so a crossover does not make it clean.
    yield "it is marginal", ~_judge(marginal(traits))[1]
    yield "x_c survives", traits.resists
    yield "x_d decays", traits.determined
    yield "unreadable", traits.readable


def marginal(traits: Traits) -> Conditions:
    yield "x_c never shows", ~traits.blind
    yield "no larger body", ~traits.exposed
    yield f"FVE is under {LEAST_VARIANCE_EXPLAINED}", traits.near_injective
    yield "PR is not near 2", traits.low_dimensional
    yield "x_c is blurred", traits.readable_at_own_spread


def null(traits: Traits) -> Conditions:
    yield "x_c never shows", ~traits.blind
    yield "it is averaged", ~traits.averaged
    yield "part of the body is hidden", traits.exposed
    yield "unreadable", traits.readable


REGIMES: dict[Regime, Callable[[Traits], Conditions]] = {
    "exact": exact,
    "clean": clean,
    "marginal": marginal,
    "null": null,
}


def _judge(conditions: Conditions) -> tuple[str, Finding]:
    """The first failure, if there is one, and the conjunction."""
    met = []
    for failure, finding in conditions:
        if finding.truth is False:
            return failure, finding
        met.append(finding)
    return "", all_of(met)


def judge_regimes(traits: Traits) -> dict[Regime, tuple[str, Finding]]:
    return {name: _judge(conditions(traits)) for name, conditions in REGIMES.items()}


def regime(system: System, study: Study) -> Answer:
    """It holds if the system is in the paper's regime or, for a control, in none."""
    traits = Traits(system, study.trial)
    judged = judge_regimes(traits)
    findings = {name: finding for name, (_, finding) in judged.items()}
    found = [name for name, finding in findings.items() if finding.truth]
    still_open = [name for name, finding in findings.items() if finding.truth is None]
    if found:
        measured: str = found[0]
    elif still_open:
        measured = f"undecided: may be {' or '.join(still_open)}"
    else:
        measured = f"{NO_REGIME}: {judged[system.paper or 'marginal'][0]}"
    answer = Answer.of(
        findings[system.paper] if system.paper else ~any_of(findings.values()),
        paper=system.paper or "no regime",
        measured=measured,
        caveat=system.caveat,
        control=system.paper is None,
    )
    sentences = [
        f"Not {name}: {failure} ({finding.evidence})."
        if failure
        else f"{'It is' if finding.truth else 'Undecided whether'} {name}: {finding.evidence}."
        for name, (failure, finding) in judged.items()
        if not found or name in (*found, system.paper)
    ]
    explained, dimension = traits.statistics
    return answer._replace(evidence=" ".join([*sentences, f"Its body has {explained} and {dimension}."]))


def hidden_by_averaging(study: Study) -> Answer:
    """§0 puts resistance down to the average, so one sub-unit with no spread should give x_c away."""
    return Answer.of(study.trial.one_unit.compare("cont", 0.0, thresholds.CONT_RESISTS, at_least=True))


def system_checks(system: System, study: Study) -> list[Check]:
    name = system.substrate.name
    checks = [Check("regime", name, "regime", partial(regime, system, study), study=study)]
    if system.paper in ("exact", "clean"):
        checks.append(Check("gate", name, "hidden-by-averaging", partial(hidden_by_averaging, study), study=study))
    return checks
