"""Which of the paper's four falsifiers a run fired, and by which substrates.

A falsifier *fired* if a claim in the law's own words was refuted. A fallen repair does not count, nor a claim that
faults a threshold or the paper's probes, nor a violation on a substrate whose generator voided its run. It did *not*
fire only if each of its claims was searched and stands. In every other case the run does not say.
"""

from collections.abc import Iterator
from pathlib import Path

from adversarial_substrates import describe
from adversarial_substrates.member import load_subject
from falsifiers.catalogue import FALSIFIERS, Falsifier
from falsifiers.harness.report.schema import FalsifierReport, Report, Witness
from law_core._support.errors import InvalidInput
from law_core.catalogue import BUILT_IN


def with_falsifiers(report: Report) -> Report:
    """The report with its `falsifiers`, worked out from its claims where it has none yet."""
    own = {one.name: report.falsifiers.get(one.name) or _falsifier_report(one, report) for one in FALSIFIERS}
    return report.model_copy(update={"falsifiers": own})


def _falsifier_report(falsifier: Falsifier, report: Report) -> FalsifierReport:
    ids = [claim.id for claim in falsifier.claims]
    standings = {claim_id: report.claims[claim_id].standing for claim_id in ids if claim_id in report.claims}
    refuted = [claim_id for claim_id, standing in standings.items() if standing == "refuted"]
    witnesses = [witness for claim_id in refuted for witness in _witnesses(claim_id, report)]
    survived = all(standings.get(claim_id) == "stands" for claim_id in ids)
    return FalsifierReport(fired=True if witnesses else False if survived else None, claims=ids, witnesses=witnesses)


def _witnesses(claim_id: str, report: Report) -> Iterator[Witness]:
    """The specs first, since anyone can replay them."""
    claim = report.claims[claim_id]
    measured = not claim.hunt or bool(claim.hunt.mechanisms)
    # A search may find again what is already banked.
    for name, path in {Path(path).stem: path for path in claim.counterexamples}.items():
        yield Witness(claim=claim_id, name=name, substrate=_in_words(path), spec=path, measured=measured)
    violations = [check for check in report.checks if check.outcome == "violated"]
    for check in violations:
        if (check.kind, check.name) != ("claim", claim_id):
            continue
        own = report.substrates.get(check.subject) or BUILT_IN.get(check.subject)
        voids = {void.name for void in violations if (void.kind, void.subject) == ("void", check.subject)}
        # A failed preflight voids the gates alone: each claim is judged on a premise of its own.
        if voids <= {"void_underpowered"}:
            yield Witness(claim=claim_id, name=check.subject, substrate=own.description if own else "")
    searched = any((check.kind, check.subject) == ("search", claim_id) for check in violations)
    if (searched or (claim.hunt and claim.hunt.mechanisms)) and not claim.counterexamples:
        yield Witness(claim=claim_id, name="a find that could not be saved")


def _in_words(path: str) -> str:
    try:
        return describe.sentence(load_subject(Path(path)))
    except InvalidInput:
        return ""
