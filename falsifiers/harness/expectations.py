"""What fails a run, and which failures are expected. pytest and the command line both ask here, so they agree.

A check fails when it is violated. A gate also fails when it is undecided, since a pass would guard nothing; that is
no answer, and never a finding.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from adversarial_substrates.ledger import Ledger, packaged_ledger
from law_core._support.documents import Model
from law_core.catalogue import BUILT_IN
from law_core.checks.checklist import Check
from law_core.checks.records import Record
from law_core.claims import Outcome
from law_core.model.protocol import FROZEN

Status = Literal["passed", "xfailed", "failed"]
EITHER: tuple[Outcome, ...] = ("violated", "undecided")


class RecordWithStatus(Model):
    """A record, and the outcome of the test that made it."""

    record: Record
    status: Status
    reason: str | None = None


@dataclass(frozen=True)
class Expectation:
    reason: str
    # A strict expectation is a recorded failure, which is news if it does not recur.
    strict: bool
    covers: tuple[Outcome, ...] = EITHER


def undecided_message(key: str, evidence: str, on_record: str | None) -> str:
    """Why an undecided gate fails, and what to do. `on_record` is the reason given for a violation that was due."""
    remedy = (
        f"It is on record as failing ({on_record}), and this run did not show that."
        if on_record
        else f'To accept that, say why: expected={{"{key}": "..."}}, or "{key}" under the substrate\'s name in the '
        "ledger's known_undecided."
    )
    return f"{key} is undecided, so it was not tested: {evidence}. {remedy}"


def expectation(check: Check, ledger: Ledger, declared: Mapping[str, str] | None = None) -> Expectation | None:
    """`declared` maps a check's key, or its name for both readers, to the reason why it fails."""
    refuted = check.claim_id is not None and ledger.standing(check.claim_id) == "refuted"
    if check.kind == "replay":
        return Expectation(f"banked against {check.claim_id}", True) if refuted else None
    # A failure that was published as a violation must not fade into "undecided" unseen.
    covers: tuple[Outcome, ...] = ("violated",) if _is_published_violation(check) else EITHER
    if declared and (reason := declared.get(check.key) or declared.get(check.name)):
        return Expectation(reason, True, covers)
    if _is_the_ledgers_subject(check):
        # A built-in may be run at another size, of which the ledger knows nothing.
        strict = check.subject not in BUILT_IN or _is_as_published(check)
        if reason := ledger.known_failure(check.subject, check.key):
            return Expectation(reason, strict, covers)
        if "undecided" in covers and (reason := ledger.known_undecided(check.subject, check.key)):
            return Expectation(reason, strict, ("undecided",))
    if check.study and (banked := ledger.banked_against(check.subject)):
        if check.name in banked:
            return Expectation(f"banked against {check.name}", check.study.protocol == FROZEN)
        # A counterexample is built to break a claim, and owes neither the gates nor their preflight.
        if check.kind == "gate" or check.name == "void_underpowered":
            return Expectation(f"banked against {', '.join(banked)}", False)
    return Expectation(f"{check.claim_id} is already refuted", False) if refuted else None


def _is_the_ledgers_subject(check: Check) -> bool:
    """A user's substrate may share a built-in's name."""
    built_in = BUILT_IN.get(check.subject)
    return not check.study or not built_in or built_in.subunit is check.study.substrate.subunit


def _is_as_published(check: Check) -> bool:
    study = check.study
    return not study or (study.protocol == FROZEN and study.substrate is BUILT_IN.get(check.subject))


def _is_published_violation(check: Check) -> bool:
    """Asks the packaged ledger alone, since a project's own entries were never published."""
    return _is_as_published(check) and packaged_ledger().known_failure(check.subject, check.key) is not None


def result_of(record: Record, expected: Expectation | None) -> RecordWithStatus:
    """What pytest would make of this record."""
    if record.outcome == "violated" or record.is_unanswered:
        status: Status = "xfailed" if expected and record.outcome in expected.covers else "failed"
    else:
        status = "failed" if expected and expected.strict else "passed"
    return RecordWithStatus(record=record, status=status, reason=expected.reason if expected else None)
