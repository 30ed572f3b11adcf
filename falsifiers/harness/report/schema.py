"""The JSON report. docs/formats.md describes each field, and docs/hunting.md those that only a hunt has."""

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from adversarial_substrates.search.undecided import UndecidedShare
from falsifiers.harness.expectations import Status, undecided_message
from law_core import verdicts
from law_core._support.documents import Document, Model
from law_core.checks.records import Kind, MeasuredBy, check_key, is_undecided_gate
from law_core.checks.survival import Fate, Survival
from law_core.claims import Outcome
from law_core.model.cell_facts import ShadowSample
from law_core.model.substrate import Variable
from law_core.readers import READERS, Interval, ReaderName
from law_core.recorded.result import RecordedResult

_FIRST_KEYS = re.compile(r"(?:(frozen|ideal)-)?([a-z_]+)(?:-(\d+(?:\.\d+)?))?")


class ExampleReport(Model):
    # None where the file could not be written; the log has the spec.
    spec: str | None
    substrate: str
    formula: str
    outcome: str
    # The conclusion's, since a search keeps to the edge of the premise on purpose.
    margin: float | None
    evidence: str


class MechanismReport(ExampleReport):
    mechanism: str
    shrunk: bool
    # Further candidates with the same traits. Most were screened only.
    alike: int


class UnguidedRate(Model):
    draws: int
    # As screened.
    violations: int
    # Undecided, crashed, hung or NaN.
    unknown: int
    confidence: float
    at_most: float
    at_most_if_unknown_violate: float


class HuntReport(Model):
    seed: int
    mechanisms: Sequence[MechanismReport]
    closest_calls: Sequence[ExampleReport]
    unguided: UnguidedRate
    # Distinct substrates on which the claim was shown to hold, counted no further than it needs to stand.
    held: int
    # Candidates that have no confirmation either way.
    unsettled: int
    failures: Mapping[str, int]
    first_failure: ExampleReport | None


class Verdicts(Model):
    synthetic: str = verdicts.INCOMPLETE
    physical: str = verdicts.INCOMPLETE
    synthetic_ideal: str = verdicts.INCOMPLETE
    physical_ideal: str = verdicts.INCOMPLETE


class Witness(Model):
    """A substrate that fired a falsifier."""

    claim: str
    name: str
    # In words. Empty where its spec cannot be read.
    substrate: str = ""
    spec: str | None = None
    # False where a hunt took it from the ledger.
    measured: bool = True


class FalsifierReport(Model):
    # None where the run neither fired it nor searched each of its claims to the end.
    fired: bool | None
    claims: Sequence[str]
    witnesses: Sequence[Witness] = ()


class FamilyCurve(Model):
    scores: Sequence[float]
    converged: Sequence[bool]


class FrozenCurves(Model):
    cont: Sequence[float] | None = None
    disc: Sequence[float] | None = None
    # cont, as an error in x_c's own units.
    typical_error: Sequence[float] | None = None
    families: Mapping[Variable, Mapping[str, FamilyCurve]] = {}
    # None is censored.
    half_lives: Mapping[Variable, float | None] = {}
    crossover: str | None = None


class IdealCurves(Model):
    cont: Sequence[Interval] | None = None
    disc: Sequence[Interval] | None = None
    typical_error: Sequence[Interval] | None = None


class Survives(Model):
    cont: Survival | None = None
    disc: Survival | None = None


class Recovery(Model):
    """What was recovered at one K, at each λ of the grid."""

    # None where that reader did not read every cell.
    frozen: FrozenCurves | None = None
    ideal: IdealCurves | None = None
    fates: Mapping[Variable, Sequence[Fate]] = {}
    survives: Survives = Survives()

    def all_curves(self) -> list[Sequence[object]]:
        curves: list[Sequence[object] | None] = [*self.fates.values()]
        for reader in (self.frozen, self.ideal):
            curves += [reader.cont, reader.disc, reader.typical_error] if reader else []
        for families in self.frozen.families.values() if self.frozen else ():
            curves += [curve for family in families.values() for curve in (family.scores, family.converged)]
        return [curve for curve in curves if curve is not None]


class SubstrateReport(Recovery):
    """`verdicts`, `gates` and the curves are filed by whom they are about: the probes, or the best possible reader.

    A table's lower bounds hold for the best possible reader, so they and their verdict stand under `ideal`. A map over
    several K has no verdicts or gates, and its own curves are those of its largest K.
    """

    description: str = ""
    formula: str = ""
    lambdas: Sequence[float] = Field(min_length=1)
    n: int | None = None
    k: int | None = None
    noise: float | None = None
    seed: int | None = None
    exploratory: bool = True
    verdicts: Mapping[ReaderName, str] = {}
    # The readers whose measurements settled that no branch of the tree applies. `verdicts` has "undecided" for them.
    no_branch: Sequence[ReaderName] = ()
    voids: Sequence[str] = ()
    gates: Mapping[ReaderName, Mapping[str, Outcome]] = {}
    # Only a map has these: the curves at each K, and at each λ the smallest K that is shown to keep each variable.
    by_k: Mapping[int, Recovery] = {}
    smallest_k: Mapping[Variable, Sequence[int | None]] = {}
    claims: Mapping[str, Outcome] = {}
    # Of those claims, the ones to which the ledger has it as a counterexample.
    banked_against: Sequence[str] = ()
    deviations: Sequence[str] = ()
    recovery_against_k: Mapping[int, Interval] = {}
    recovery_against_noise: Mapping[float, Interval] = {}
    notes: Sequence[str] = ()
    shadows: Sequence[ShadowSample] = ()
    # What only recorded data has: its estimators, learning curve, null and detection limit.
    recorded: RecordedResult | None = None

    @property
    def verdicts_given(self) -> dict[MeasuredBy, str]:
        """The verdicts, by who measured."""
        given = {**self.verdicts, **dict.fromkeys(self.no_branch, verdicts.NO_BRANCH)}
        return {"recorded" if self.recorded else by: given[by] for by in READERS if by in self.verdicts}

    @model_validator(mode="after")
    def _curves_span_the_grid(self) -> Self:
        curves = self.all_curves() + [curve for own in self.by_k.values() for curve in own.all_curves()]
        if any(len(curve) != len(self.lambdas) for curve in [*curves, *self.smallest_k.values()]):
            raise ValueError("every curve needs one item for each of the lambdas")
        if any(own.fates.keys() != self.smallest_k.keys() for own in self.by_k.values()):
            raise ValueError("a map needs the fates of the same variables at every K")
        return self


class ClaimReport(Model):
    says: str = ""
    standing: Literal["stands", "refuted", "incomplete"]
    # Only of a claim that stands.
    proved: bool | None = None
    examples: int = 0
    in_scope: int = 0
    # Of those in scope. Substrates whose premise was undecided are counted apart, as `scope_unclear`.
    undecided: int = 0
    scope_unclear: int = 0
    # Of independent draws, after the thorough look. None where it was not measured.
    undecided_share: UndecidedShare | None = None
    # The files of the substrates that the thorough look left undecided.
    open_cases: Sequence[str] = ()
    counterexamples: Sequence[str] = ()
    # How the standing differs from the ledger's, if it does.
    news: str | None = None
    # What only a hunt has: its mechanisms, closest calls and bound on the violation rate.
    hunt: HuntReport | None = None

    @property
    def is_too_open(self) -> bool:
        """Whether it is shown to be undecided too often to stand."""
        return bool(self.undecided_share and self.undecided_share.is_too_large)


class PortfolioRow(Model):
    """A row of §2, or one body's intervention (§4)."""

    name: str
    paper: str
    measured: str
    evidence: str
    caveat: str = ""
    # A control is not one of the paper's systems.
    control: bool = False


class CheckReport(Model):
    kind: Kind
    subject: str
    key: str
    # What the key is made of.
    reader: MeasuredBy | None = None
    name: str = ""
    lam: float | None = None
    k: int | None = None
    outcome: Outcome
    status: Status
    evidence: str
    expected_because: str | None = None
    # For a search or a replay: the file of its spec, and what was measured on that substrate.
    spec: str | None = None
    measured: str | None = None

    @property
    def label(self) -> str:
        """The key as it is spelt today, whichever release stored it."""
        return check_key(self.name or self.key, self.reader, self.lam, self.k)

    @property
    def is_unanswered(self) -> bool:
        """An undecided gate that nothing excuses. It fails the run, and is no finding."""
        return self.status == "failed" and is_undecided_gate(self.kind, self.outcome)


class Report(Document):
    """The results of one run of pytest, `check` or `hunt`. Its attributes are the keys of the JSON report."""

    kind_of_file: ClassVar[str] = "report"

    version: int = Field(default=1, alias="schema")
    # Whether everything that should have run gave an answer. It says nothing about the law.
    complete: bool
    status: str = verdicts.STATUS
    falsifiers: Mapping[str, FalsifierReport] = {}
    verdicts: Verdicts = Verdicts()
    # As a substrate's, by the keys of `verdicts`.
    no_branch: Sequence[str] = ()
    substrates: Mapping[str, SubstrateReport] = {}
    claims: Mapping[str, ClaimReport] = {}
    portfolio: Sequence[PortfolioRow] = ()
    intervention: Sequence[PortfolioRow] = ()
    checks: Sequence[CheckReport] = ()
    # Tests from which nothing was learnt, and why.
    lost: Mapping[str, str] = {}
    cached_fits: int = 0
    versions: Mapping[str, str] = {}

    @property
    def verdicts_by_slate(self) -> dict[str, dict[ReaderName, str]]:
        given = self.verdicts.model_dump() | dict.fromkeys(self.no_branch, verdicts.NO_BRANCH)
        return {
            slate: {"frozen": given[slate], "ideal": given[f"{slate}_ideal"]} for slate in ("synthetic", "physical")
        }

    @property
    def findings(self) -> list[CheckReport]:
        """The checks that gave an answer other than the expected one."""
        return [check for check in self.checks if check.status == "failed" and not check.is_unanswered]

    @property
    def unanswered(self) -> list[tuple[str, str]]:
        """Each undecided gate's substrate and each lost test, with why it gave no answer."""
        tables = {name: own.recorded for name, own in self.substrates.items() if own.recorded}
        gates = [
            (check.subject, undecided_message(check.key, check.evidence, check.expected_because))
            for check in self.checks
            if check.is_unanswered and check.subject not in tables
        ]
        too_small = [(name, own.statements[variable]) for name, own in tables.items() for variable in own.groups_needed]
        return [*gates, *too_small, *self.lost.items()]

    @classmethod
    def parse(cls, data: object, where: str) -> Self:
        report = super().parse(data, where)
        return report.model_copy(update={"checks": [_with_fields(check, report) for check in report.checks]})


def _with_fields(check: CheckReport, report: Report) -> CheckReport:
    """The first release stored a check's reader, name and λ only in its key, and a table's as the ideal reader's."""
    if check.name:
        return check
    parts = _FIRST_KEYS.fullmatch(check.key) if check.kind in ("cell", "void", "gate", "audit") else None
    reader, name, lam = parts.groups() if parts else (None, check.key, None)
    if reader and (substrate := report.substrates.get(check.subject)) and substrate.recorded:
        reader, name = "recorded", "fades" if name == "resists" else name
    return check.model_copy(update={"reader": reader, "name": name, "lam": lam and float(lam)})
