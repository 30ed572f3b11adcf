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
# Who measured: one of a substrate's readers, or the estimators that read a table.
MeasuredBy = Literal[ReaderName, "recorded"]


class About(Model):
    """The substrate that a record is about."""

    description: str
    formula: str
    variables: Sequence[Variable]
    lambdas: Sequence[float]
    n: int
    k: int | None
    # The ensemble sizes of a sweep, whose largest is `k`.
    ks: Sequence[int] = ()
    noise: float | None
    seed: int
    # None where there is no receipt, which makes the run exploratory.
    prediction: Prediction | None
    # By reader, the keys of the checks without which there is no verdict.
    plan: Mapping[MeasuredBy, Sequence[str]]
    notes: Sequence[str] = ()
    # What the estimators found, where the substrate is a table.
    recorded: JsonValue = None


class Record(Model):
    kind: Kind
    # A substrate's name or, for a search or a replay, a claim's id.
    subject: str
    name: str
    reader: MeasuredBy | None = None
    # Tells apart the checks of one name, such as a curve's cells.
    lam: float | None = None
    # Only of a cell in a sweep of K.
    k: int | None = None
    outcome: Outcome
    evidence: str
    data: Mapping[str, JsonValue] = {}
    about: About | None = None
    # False where the reader can show one outcome alone, so that "undecided" is an answer.
    must_decide: bool = True

    @property
    def key(self) -> str:
        return check_key(self.name, self.reader, self.lam, self.k)

    @property
    def claim_id(self) -> str | None:
        return claim_in(self.kind, self.subject, self.name)

    @property
    def truth(self) -> Truth:
        return {"holds": True, "violated": False}.get(self.outcome)

    @property
    def gate(self) -> str:
        """The paper's gate that a gate's record bears on. Where x_c does not even fade, it does not resist."""
        return "resists" if self.name == "fades" else self.name

    @property
    def is_unanswered(self) -> bool:
        return self.must_decide and is_undecided_gate(self.kind, self.outcome)


def is_undecided_gate(kind: Kind, outcome: Outcome) -> bool:
    """A claim may be undecided on one substrate, since only a search can say how it stands. A gate may not."""
    return outcome == "undecided" and kind in ("void", "gate", "regime", "intervention")


def check_key(name: str, reader: MeasuredBy | None, lam: float | None, k: int | None = None) -> str:
    return "-".join(part for part in (reader, name, None if lam is None else f"{lam:.10g}", k and f"k{k}") if part)


def claim_in(kind: Kind, subject: str, name: str) -> str | None:
    """The id of the claim that a check is about, if it is about one."""
    return {"claim": name, "search": subject, "replay": subject}.get(kind)


def leg_of(records: Sequence[Record], reader: MeasuredBy) -> Leg | None:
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
                record.gate: record.truth,
                gates.FALSIFIES[record.gate]: None if falsified is None else bool(falsified),
            }
    return Leg(tripped, **answers)
