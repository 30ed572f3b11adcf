"""Which violations are expected. pytest and the command line both ask here, so they fail on the same things."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from adversarial_substrates.ledger import Ledger
from law_core.catalogue import BUILT_IN
from law_core.checks import Check
from law_core.documents import Model
from law_core.protocol import FROZEN
from law_core.records import Record

Status = Literal["passed", "xfailed", "failed"]


class Result(Model):
    """A record, and the outcome of the test that made it."""

    record: Record
    status: Status
    reason: str | None = None


@dataclass(frozen=True)
class Expectation:
    reason: str
    # A strict expectation is a recorded failure, which is news if it does not recur.
    strict: bool


def expectation(check: Check, ledger: Ledger, declared: Mapping[str, str] | None = None) -> Expectation | None:
    """`declared` maps a check's key, or its name for both readers, to the reason why it fails."""
    refuted = check.claim_id is not None and ledger.standing(check.claim_id) == "refuted"
    if check.kind == "replay":
        return Expectation(f"banked against {check.claim_id}", True) if refuted else None
    if declared and (reason := declared.get(check.key) or declared.get(check.name)):
        return Expectation(reason, True)
    if reason := ledger.known_failure(check.subject, check.key):
        if not check.study:
            return Expectation(reason, True)
        substrate, built_in = check.study.substrate, BUILT_IN.get(check.subject)
        # A user's substrate may share a built-in's name, and a built-in may be run at another size.
        if built_in is None or built_in.subunit is substrate.subunit:
            return Expectation(reason, check.study.protocol == FROZEN and built_in in (None, substrate))
    if check.study and (banked := ledger.banked_against(check.subject)):
        if check.name in banked:
            return Expectation(f"banked against {check.name}", check.study.protocol == FROZEN)
        # A counterexample is built to break a claim, and owes neither the gates nor their preflight.
        if check.kind == "gate" or check.name == "void_underpowered":
            return Expectation(f"banked against {', '.join(banked)}", False)
    return Expectation(f"{check.claim_id} is already refuted", False) if refuted else None


def result_of(record: Record, expected: Expectation | None) -> Result:
    """What pytest would make of this record."""
    if record.outcome == "violated":
        status: Status = "xfailed" if expected else "failed"
    else:
        status = "failed" if expected and expected.strict else "passed"
    return Result(record=record, status=status, reason=expected.reason if expected else None)
