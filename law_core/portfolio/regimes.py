"""§2's four regimes in numbers, by the ideal reader, and each row's checks against the one that the paper gives it."""

import math
from collections.abc import Callable
from functools import partial

from law_core import gates, thresholds
from law_core.blindness import blind_to_x_c
from law_core.checks import Answer, Check
from law_core.claims import Trial, words
from law_core.findings import Finding, all_of, fact
from law_core.portfolio.row import OWN_SPREAD, Regime, Row
from law_core.study import Study

# A regime's conditions, each under the few words that describe its failure.
Conditions = dict[str, Finding]


def _never_misread(trial: Trial) -> Finding:
    """No sample proves disc = 1. The nearest is a gate passed at every λ without one miss."""
    gate = words.determined(trial)
    flawless = math.isclose(thresholds.DISC_DETERMINED + gate.margin, 1)
    return all_of([gate, fact(flawless, f"{'no' if flawless else 'some'} shadow was misread")])


def exact(trial: Trial) -> Conditions:
    return {
        "x_d is misread": _never_misread(trial),
        "x_c shows": blind_to_x_c(trial.substrate, trial.protocol.lambdas),
    }


def clean(trial: Trial) -> Conditions:
    return {
        "unreadable": words.readable(trial),
        "x_c survives": gates.resists(trial.ideal),
        "x_d decays": words.determined(trial),
    }


def marginal(trial: Trial) -> Conditions:
    return {"x_c is blurred": trial.ideal.compare("cont", OWN_SPREAD, thresholds.CONT_READABLE, at_least=True)}


def null(trial: Trial) -> Conditions:
    return {"unreadable at K = 1": words.readable_from_one_unit(trial)}


REGIMES: dict[Regime, Callable[[Trial], Conditions]] = {
    "exact": exact,
    "clean": clean,
    "marginal": marginal,
    "null": null,
}


def regime(row: Row, study: Study) -> Answer:
    conditions = REGIMES[row.paper](study.trial)
    finding = all_of(conditions.values())
    failed = ", ".join(failure for failure, condition in conditions.items() if condition.truth is False)
    measured = {True: row.paper, False: f"not {row.paper}: {failed}", None: "undecided"}[finding.truth]
    answer = Answer.of(finding, paper=row.paper, measured=measured, caveat=row.caveat)
    return answer._replace(evidence="; ".join(condition.evidence for condition in conditions.values()))


def hidden_by_averaging(study: Study) -> Answer:
    """§0 puts resistance down to the average, so one sub-unit with no spread should give x_c away."""
    return Answer.of(study.trial.one_unit.compare("cont", 0.0, thresholds.CONT_RESISTS, at_least=True))


def row_checks(row: Row, study: Study) -> list[Check]:
    name = row.substrate.name
    checks = [Check("regime", name, "regime", partial(regime, row, study), study=study)]
    if row.paper in ("exact", "clean"):
        checks.append(Check("gate", name, "hidden-by-averaging", partial(hidden_by_averaging, study), study=study))
    return checks
