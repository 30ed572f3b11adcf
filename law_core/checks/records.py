"""The answer of one check, as plain data that can cross between processes."""

from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import JsonValue

from law_core import gates
from law_core._support.documents import Model
from law_core.checks.prediction import Prediction
from law_core.claims import Outcome
from law_core.findings import Truth, negation
from law_core.model.substrate import Variable
from law_core.readers import ReaderName
from law_core.verdicts import Leg

Kind = Literal["cell", "void", "gate", "claim", "audit", "control", "search", "replay", "regime", "intervention"]


class About(Model):
    """The substrate that a record is about."""

    description: str
    formula: str
    variables: Sequence[Variable]
    lambdas: Sequence[float]
    n: int
    k: int
    noise: float
    seed: int
    # None where there is no receipt, which makes the run exploratory.
    prediction: Prediction | None
    # By reader, the keys of the checks without which there is no verdict.
    plan: Mapping[ReaderName, Sequence[str]]


class Record(Model):
    kind: Kind
    # A substrate's name or, for a search or a replay, a claim's id.
    subject: str
    name: str
    reader: ReaderName | None = None
    # Tells apart the checks of one name, such as a curve's cells.
    lam: float | None = None
    outcome: Outcome
    evidence: str
    data: Mapping[str, JsonValue] = {}
    about: About | None = None

    @property
    def key(self) -> str:
        return check_key(self.name, self.reader, self.lam)

    @property
    def claim_id(self) -> str | None:
        return claim_in(self.kind, self.subject, self.name)

    @property
    def truth(self) -> Truth:
        return {"holds": True, "violated": False}.get(self.outcome)


def check_key(name: str, reader: ReaderName | None, lam: float | None) -> str:
    return "-".join(part for part in (reader, name, None if lam is None else f"{lam:.10g}") if part)


def claim_in(kind: Kind, subject: str, name: str) -> str | None:
    """The id of the claim that a check is about, if it is about one."""
    return {"claim": name, "search": subject, "replay": subject}.get(kind)


def leg_of(records: Sequence[Record], reader: ReaderName) -> Leg | None:
    """One substrate's records as the verdict tree needs them; None if any that it planned is missing."""
    about = next((record.about for record in records if record.about), None)
    plan = about.plan.get(reader) if about else None
    by_key = {record.key: record for record in records}
    if not plan or not set(plan) <= set(by_key):
        return None
    planned = [by_key[key] for key in plan]
    tripped: dict[str, Truth] = {}
    # Several checks may serve one void, and the gravest answer is the one that counts.
    for record in sorted(planned, key=lambda record: ("holds", "undecided", "violated").index(record.outcome)):
        if record.kind == "void":
            tripped[record.name] = negation(record.truth)
    answers: dict[str, Truth] = {}
    for record in planned:
        if record.kind == "gate":
            falsified = record.data["falsifies"]
            answers |= {
                record.name: record.truth,
                gates.FALSIFIES[record.name]: None if falsified is None else bool(falsified),
            }
    return Leg(tripped, **answers)
