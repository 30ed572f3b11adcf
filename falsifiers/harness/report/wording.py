"""Verdicts, readers and gates in plain words. A tone says only how a sentence is coloured."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from falsifiers.harness.report.schema import CheckReport, Report, SubstrateReport
from law_core import thresholds, verdicts
from law_core.checks.records import MeasuredBy
from law_core.readers import Interval

Tone = Literal["for", "against", "partly", "void", "open"]


class Explanation(NamedTuple):
    tone: Tone
    label: str
    sentence: str


READER_NAMES: dict[MeasuredBy, str] = {
    "frozen": "The paper's probes",
    "ideal": "The ideal reader",
    "recorded": "The best estimator",
}
TOO_OFTEN_UNDECIDED = "TOO OFTEN UNDECIDED"
GATE_NAMES = {"resists": "x_c resists", "fades": "x_c fades", "determined": "x_d is determined"}

VOID_CAUSES = {
    "void_not_frozen": "The constants or the generator are not those that were frozen.",
    "void_label_leak": "A label is among the features.",
    "void_underpowered": "The hidden variables were not read even at the smallest spread.",
    "void_class_imbalance": "The classes are out of balance.",
    "void_probe_nonconverge": "No probe converged at λ = 0.",
    "void_nondeterministic": "The same seed gave different results.",
    "void_size_floor": "A particle is too small for the diffraction model.",
}

BRANCHES = {
    "operator_confirmed_synthetic": Explanation(
        "for",
        "As the law says",
        "On both S0 and S1 this reader loses the continuous variable and keeps the discrete one.",
    ),
    "operator_confirmed_physical": Explanation(
        "for",
        "As the law says",
        "In the simulated halo this reader loses the crystal size and keeps the discrete labels.",
    ),
    "operator_partial": Explanation("partly", "Only in part", "S0 passes the gates, and S1 does not."),
    "partial_physical_leg": Explanation(
        "partly", "Only in part", "The discrete labels are kept, but the crystal size is not shown to wash out."
    ),
    "law_falsified_continuous_survives": Explanation(
        "against", "Falsified", "The continuous variable survives: it is still recovered at the largest spread."
    ),
    "law_falsified_discrete_decays": Explanation(
        "against", "Falsified", "The discrete variable decays as the spread grows, where the law says that it is kept."
    ),
    verdicts.UNDECIDED: Explanation(
        "open", "Undecided", "The measurements settle it neither way, and confirm nothing."
    ),
    verdicts.NO_BRANCH: Explanation(
        "partly", "No branch fits", "A gate fails, but not in a way for which the paper's tree has a verdict."
    ),
    verdicts.INCOMPLETE: Explanation("open", "No verdict", "Not every check that it needs has given an answer."),
    **{
        void: Explanation("void", "Void", f"{cause} This says nothing about the law.")
        for void, cause in VOID_CAUSES.items()
    },
}

GATES_HELD = {
    "resists": "the continuous variable is lost at the largest spread",
    "determined": "the discrete variable is kept at every spread",
}
# The only ways in which one substrate can fail a gate and match no branch.
SHORT_OF_A_BRANCH = {
    "resists": f"cont ends under {thresholds.CONT_RESISTS:.2f} without halving on the way",
    "determined": f"disc falls under {thresholds.DISC_DETERMINED:.2f}, but never to half of its value at λ = 0",
}
# A void is a fault that was looked for, and a cell or an audit only measures, so none of them "holds".
OUTCOMES = {
    ("void", "holds"): "not tripped",
    ("void", "violated"): "tripped",
    ("void", "undecided"): "not ruled out",
    ("cell", "holds"): "measured",
    ("cell", "violated"): "moved",
    ("audit", "holds"): "measured",
    ("audit", "out_of_scope"): "not needed",
    ("replay", "violated"): "reproduced",
    ("replay", "holds"): "did not reproduce",
}


def outcome_of(check: CheckReport) -> str:
    return OUTCOMES.get((check.kind, check.outcome), check.outcome.replace("_", " "))


def explain(verdict: str) -> Explanation:
    return BRANCHES.get(verdict) or Explanation("open", verdict.replace("_", " ").capitalize(), "")


def explain_substrate(substrate: SubstrateReport, reader: MeasuredBy) -> Explanation:
    """A pass is worded from the gates that the substrate has, since it may carry one variable only."""
    verdict = substrate.verdicts_given[reader]
    if verdict == verdicts.NO_BRANCH:
        gates = substrate.gates.get("ideal" if reader == "recorded" else reader, {})
        found = [words for gate, words in SHORT_OF_A_BRANCH.items() if gates.get(gate) == "violated"]
        sentence = f"The gates are decided, and the paper's tree has no branch for what was found: {listed(found)}."
        return explain(verdict)._replace(sentence=sentence)
    if verdict != "gates_hold":
        return explain(verdict)
    held = [words for gate, words in GATES_HELD.items() if any(gate in own for own in substrate.gates.values())]
    return Explanation("for", "Gates hold", f"To this reader, {' and '.join(held) or 'no gate fails'}.")


def disagree(*verdicts_by_reader: str) -> bool:
    return len(set(verdicts_by_reader) - {verdicts.INCOMPLETE, verdicts.UNDECIDED}) > 1


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def as_argument(path: str | Path) -> str:
    """In a form that no command takes for an option."""
    return f"./{path}" if str(path).startswith("-") else str(path)


def run_state(report: Report) -> Explanation:
    """Whether the run can be relied on, and whether it brings news. It is no verdict on the law."""
    failed, undecided = len(report.findings), sum(check.is_unanswered for check in report.checks)
    problems = [
        *([f"{count(failed, 'check')} failed."] if failed else []),
        *([f"{count(undecided, 'gate')} could not be decided."] if undecided else []),
        *([f"{count(len(report.lost), 'test')} gave no answer."] if report.lost else []),
    ]
    if problems:
        cut_short = "" if report.complete else " The run is incomplete."
        sentence = " ".join(problems) + cut_short
        if failed or report.lost:
            return Explanation("against", "Needs attention", sentence)
        return Explanation("partly", "No answer", sentence)
    if not (report.checks or report.substrates or any(claim.examples for claim in report.claims.values())):
        return Explanation("open", "Nothing was tested", "No check ran, so this page says nothing about the law.")
    if not report.complete:
        return Explanation(
            "partly", "A partial run", "Some checks did not run. Those that did brought nothing unexpected."
        )
    return Explanation(
        "open", "Nothing unexpected", "Each failure here was on record, or is of a claim already refuted."
    )


def sweeps_of(substrate: SubstrateReport) -> dict[str, dict[str, Interval]]:
    """The audits that were made: by what they vary, the bracket at each setting."""
    sweeps = {
        "K": {f"K = {k}": bracket for k, bracket in substrate.recovery_against_k.items()},
        "the noise": {f"noise {noise:g}": bracket for noise, bracket in substrate.recovery_against_noise.items()},
    }
    return {against: sweep for against, sweep in sweeps.items() if sweep}
