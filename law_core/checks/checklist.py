"""Every check of one substrate, as plain functions that run with or without pytest."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from functools import partial
from typing import Literal, NamedTuple

from pydantic import JsonValue

from law_core import gates
from law_core.checks import audits, voids
from law_core.checks.records import About, Kind, Record, check_key, claim_in
from law_core.checks.study import Study
from law_core.claims import Claim, Outcome, judge
from law_core.claims.claim import outcome_of
from law_core.findings import Finding
from law_core.model.substrate import Variable
from law_core.readers import READERS, Interval, ReaderName

# Which cells the determinism gate refits without the cache.
Refits = Literal["none", "last", "all"]
Bracketing = Callable[[Study, float], Mapping[Variable, Interval]]


class Stage(IntEnum):
    """The order in which to run checks so that none waits for another, and all processes finish together."""

    # These share the ideal reader's banks, which stay in one process's memory.
    IDEAL_QUESTION = auto()
    # Searches, controls and refits, which are the longest.
    OWN_MEASUREMENT = auto()
    FROZEN_CELL = auto()
    IDEAL_CELL = auto()
    REUSES_CELLS = auto()


class Answer(NamedTuple):
    outcome: Outcome
    evidence: str
    data: Mapping[str, JsonValue] = {}

    @classmethod
    def of(cls, finding: Finding, **data: JsonValue) -> "Answer":
        return cls(outcome_of(finding), finding.evidence, data)


NOTHING_TO_AUDIT = Answer("out_of_scope", "there is no resistance to audit")


@dataclass(frozen=True)
class Check:
    kind: Kind
    subject: str
    name: str
    answer: Callable[[], Answer]
    reader: ReaderName | None = None
    lam: float | None = None
    study: Study | None = None
    about: About | None = None
    # Only of a cell in a sweep of K.
    k: int | None = None

    @property
    def key(self) -> str:
        return check_key(self.name, self.reader, self.lam, self.k)

    @property
    def claim_id(self) -> str | None:
        return claim_in(self.kind, self.subject, self.name)

    @property
    def stage(self) -> Stage:
        # The last ideal cell is read with the gates, whose measurements it shares.
        with_gates = self.reader == "ideal" and not self.k and self.about and self.lam == self.about.lambdas[-1]
        if self.kind == "cell" and not with_gates:
            return Stage.FROZEN_CELL if self.reader == "frozen" else Stage.IDEAL_CELL
        if self.kind == "claim" or self.reader == "ideal":
            return Stage.IDEAL_QUESTION
        if self.kind in ("void", "gate", "audit") and self.lam is None:
            return Stage.REUSES_CELLS
        return Stage.OWN_MEASUREMENT

    def run(self) -> Record:
        if self.study:
            _ = self.study.identity
        return Record(
            kind=self.kind,
            subject=self.subject,
            name=self.name,
            reader=self.reader,
            lam=self.lam,
            k=self.k,
            about=self.about,
            **self.answer()._asdict(),
        )


def checks_of(
    study: Study,
    readers: Sequence[ReaderName] = READERS,
    claims: Iterable[Claim] = (),
    refits: Refits = "last",
) -> list[Check]:
    """Cells first: they are the slow part, and the other checks reuse them. Nothing is measured yet."""
    substrate = study.substrate
    checks = [*_cells(study, readers), *_generator_voids(study, readers, refits), *_gates(study, readers)]
    plan = {reader: [check.key for check in checks if check.reader in (reader, None)] for reader in readers}
    about = _about(study).model_copy(update={"plan": plan})
    if substrate.x_c:
        sweeps = {"k_sweep": _k_sweep, "noise_sweep": _noise_sweep}
        checks += [
            Check("audit", substrate.name, name, partial(sweep, study, reader, "ideal" in readers), reader)
            for name, sweep in sweeps.items()
            for reader in readers
        ]
    checks += [
        Check("claim", substrate.name, claim.id, partial(_claim, study, claim))
        for claim in claims
        if claim.reader in readers
    ]
    return [replace(check, study=study, about=about) for check in checks]


def map_checks(studies: Sequence[Study], readers: Sequence[ReaderName]) -> list[Check]:
    """The cells of one substrate at several K, given from the smallest up. Nothing is measured yet.

    A map says where each variable is kept, and a weak score is part of that answer. So it has no preflight and no gate.
    The voids that find a faulty generator are tried once, where they cost least.
    """
    smallest, largest = studies[0], studies[-1]
    about = _about(largest).model_copy(update={"ks": [study.substrate.k for study in studies]})
    if about.noise != smallest.substrate.noise_width:
        # The sub-units' own noise falls with K, so no one figure stands for the map.
        about = about.model_copy(update={"noise": None})
    # The dearest first, so that all processes finish together.
    checks = [
        replace(check, study=study, k=study.substrate.k)
        for study in reversed(studies)
        for check in _cells(study, readers, Study.map_brackets)
    ]
    checks += [replace(check, study=smallest) for check in _generator_voids(smallest, readers, "last")]
    return [replace(check, subject=largest.substrate.name, about=about) for check in checks]


def _about(study: Study) -> About:
    substrate, protocol = study.substrate, study.protocol
    return About(
        description=substrate.description,
        formula=substrate.formula,
        variables=substrate.variables,
        lambdas=protocol.lambdas,
        n=protocol.n,
        k=substrate.k,
        noise=substrate.noise_width,
        notes=[note] if (note := audits.noise_note(substrate, protocol.lambdas[-1])) else (),
        seed=protocol.seed,
        prediction=study.receipt.prediction if study.receipt else None,
        plan={},
    )


def _cells(study: Study, readers: Sequence[ReaderName], bracketing: Bracketing = Study.brackets) -> Iterator[Check]:
    for reader in readers:
        measure = _frozen_cell if reader == "frozen" else partial(_ideal_cell, bracketing)
        for lam in study.protocol.lambdas:
            yield Check("cell", study.substrate.name, "cell", partial(measure, study, lam), reader, lam)


def _frozen_cell(study: Study, lam: float) -> Answer:
    scores = study.scores(lam)
    best = {variable: scores.best(variable) for variable in study.substrate.variables}
    moved = study.receipt.moved_figures(lam, scores) if study.receipt else []
    shown = ", ".join(f"{variable} = {score:.3f}" for variable, score in best.items())
    error = study.substrate.prior.typical_error(best["cont"]) if "cont" in best else None
    return _figures(study, lam, moved, shown, figures=scores.model_dump(mode="json"), typical_error=error)


def _ideal_cell(bracketing: Bracketing, study: Study, lam: float) -> Answer:
    brackets = bracketing(study, lam)
    moved = study.receipt.moved_brackets(lam, brackets) if study.receipt else []
    shown = ", ".join(f"{variable} {bracket}" for variable, bracket in brackets.items())
    error: JsonValue = None
    if cont := brackets.get("cont"):
        error = [study.substrate.prior.typical_error(end) for end in (1 if cont.high is None else cont.high, cont.low)]
    figures: JsonValue = {variable: list(bracket) for variable, bracket in brackets.items()}
    return _figures(study, lam, moved, shown, figures=figures, typical_error=error)


def _figures(study: Study, lam: float, moved: Sequence[str], shown: str, **data: JsonValue) -> Answer:
    if lam in (0, study.protocol.lambdas[-1]):
        data["sample"] = study.facts(lam).sample.model_dump(mode="json")
    if moved and study.receipt:
        return Answer("violated", f"{'; '.join(moved)}. {study.receipt.environment_note()}", data)
    return Answer("holds", shown, data)


def _void(
    study: Study,
    name: str,
    test: Callable[[Study], Finding],
    reader: ReaderName | None = None,
    lam: float | None = None,
) -> Check:
    return Check("void", study.substrate.name, name, lambda: Answer.of(test(study)), reader, lam)


def _generator_voids(study: Study, readers: Sequence[ReaderName], refits: Refits) -> Iterator[Check]:
    """Every void but the preflight."""
    substrate, void = study.substrate, partial(_void, study)
    if "frozen" in readers:
        grid = study.protocol.lambdas
        for lam in {"none": (), "last": grid[-1:], "all": grid}[refits]:
            yield void("void_nondeterministic", partial(voids.fits_repeat, lam=lam), "frozen", lam)
        yield void("void_probe_nonconverge", voids.converged, "frozen")
    yield void("void_nondeterministic", voids.draws_repeat)
    if study.receipt or study.is_paper_leg:
        yield void("void_not_frozen", voids.frozen)
    yield void("void_label_leak", voids.no_label_leak)
    if substrate.x_d:
        yield void("void_class_imbalance", voids.balanced)
    if substrate.sizes:
        yield void("void_size_floor", voids.above_size_floor)


def _gates(study: Study, readers: Sequence[ReaderName]) -> Iterator[Check]:
    for reader in readers:
        yield _void(study, "void_underpowered", partial(voids.powered, reader=reader), reader)
    for reader in readers:
        if study.substrate.x_c:
            yield Check("gate", study.substrate.name, "resists", partial(_resists, study, reader), reader)
        if study.substrate.x_d:
            yield Check("gate", study.substrate.name, "determined", partial(_determined, study, reader), reader)


def _resists(study: Study, name: ReaderName) -> Answer:
    reader = study.reader(name)
    # What was never there has no half-life.
    gate = gates.washed_out if study.substrate.blind else gates.resists
    return Answer.of(gate(reader), falsifies=gates.continuous_survives(reader).truth)


def _determined(study: Study, name: ReaderName) -> Answer:
    reader = study.reader(name)
    return Answer.of(gates.determined(reader), falsifies=gates.discrete_decays(reader).truth)


def _k_sweep(study: Study, reader: ReaderName, has_table: bool) -> Answer:
    if not gates.washed_out(study.reader(reader)).truth:
        return NOTHING_TO_AUDIT
    sweep = {**study.against_k(), **(_own_cell(study, study.substrate.k) if has_table else {})}
    return _audit("K =", {round(k): b for k, b in sweep.items()}, audits.finite_ensemble_flag(study.substrate.k, sweep))


def _noise_sweep(study: Study, reader: ReaderName, has_table: bool) -> Answer:
    """With no noise nothing can be shown to resist, and this curve is all that can be said."""
    noise = audits.audited_noise(study.substrate, study.protocol.lambdas[-1])
    if (noise or reader != "ideal") and not gates.washed_out(study.reader(reader)).truth:
        return NOTHING_TO_AUDIT
    sweep = {**study.against_noise(), **(_own_cell(study, noise) if has_table else {})}
    return _audit("noise", sweep, audits.noise_flag(noise, sweep))


def _own_cell(study: Study, setting: float) -> dict[float, Interval]:
    """A sweep passes through the table's last cell, and gives it the table's figure."""
    return {setting: study.brackets(study.protocol.lambdas[-1])["cont"]}


def _audit(varied: str, sweep: Mapping[float, Interval], flag: str | None) -> Answer:
    """An audit informs and never fails: a flag qualifies a "resists" without making it untrue as it was measured."""
    shown = ", ".join(f"{bracket} at {varied} {setting:g}" for setting, bracket in sweep.items())
    return Answer("holds", f"cont {shown}", {"flag": flag, "sweep": {str(at): list(b) for at, b in sweep.items()}})


def _claim(study: Study, claim: Claim) -> Answer:
    judgement = judge(claim, study.tabled_trial)
    return Answer(judgement.outcome, judgement.evidence, {"says": claim.says})
