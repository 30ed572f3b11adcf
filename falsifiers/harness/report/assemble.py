"""The report, computed from the records of checks and from nothing else.

Records are grouped by substrate and by claim. A substrate's cells give its curves, and its voids and gates go through
the verdict tree, once for each reader. A verdict or a standing for which any record is missing is `incomplete`.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from typing import Any, TypeVar

from adversarial_substrates.ledger import Ledger
from adversarial_substrates.search.bounded import COUNTS
from adversarial_substrates.search.undecided import UndecidedShare
from falsifiers.catalogue import CLAIMS
from falsifiers.harness.expectations import RecordWithStatus
from falsifiers.harness.report.firing import with_falsifiers
from falsifiers.harness.report.schema import (
    CheckReport,
    ClaimReport,
    FamilyCurve,
    FrozenCurves,
    IdealCurves,
    PortfolioRow,
    Recovery,
    Report,
    SubstrateReport,
    Survives,
    Verdicts,
)
from falsifiers.harness.report.wording import TOO_OFTEN_UNDECIDED
from law_core import gates, verdicts
from law_core.catalogue import BUILT_IN
from law_core.checks import audits
from law_core.checks.prediction import deviations
from law_core.checks.records import About, Kind, MeasuredBy, Record, leg_of
from law_core.checks.survival import Survival, fate_of, smallest_k
from law_core.model.substrate import Substrate, Variable
from law_core.paper.slate import PHYSICAL, SYNTHETIC
from law_core.readers import READERS, Interval, ReaderName
from law_core.readers.frozen.reader import Scores, library_versions

Key = TypeVar("Key")

# See SubstrateReport.
FILED_UNDER: dict[MeasuredBy, ReaderName] = {"frozen": "frozen", "ideal": "ideal", "recorded": "ideal"}


def assemble(
    results: Sequence[RecordWithStatus],
    ledger: Ledger,
    *,
    suite: bool = False,
    lost: Mapping[str, str] | None = None,
    lost_claims: Container[str | None] = (),
    partial: bool = False,
) -> Report:
    """`suite` says that these are the package's own law tests, which owe all four verdicts and every claim.

    `lost` says by test why it gave no answer, and `lost_claims` are the claims that those tests were about. `partial`
    says that some law tests were not run at all.
    """
    lost = lost or {}
    # Workers answer in any order, and the report must not show it.
    results = sorted(results, key=_place)
    by_substrate: dict[str, list[Record]] = defaultdict(list)
    by_claim: dict[str, list[RecordWithStatus]] = {claim_id: [] for claim_id in CLAIMS if suite}
    for result in results:
        if result.record.about:
            by_substrate[result.record.subject].append(result.record)
        if claim_id := result.record.claim_id:
            by_claim.setdefault(claim_id, []).append(result)

    substrates = {
        name: substrate_report(records[0].about, records, ledger.banked_against(name))
        for name, records in by_substrate.items()
        if records[0].about
    }
    claims = {
        claim_id: _claim_report(claim_id, own, ledger, lost_tests=claim_id in lost_claims)
        for claim_id, own in by_claim.items()
    }
    tree, no_branch = _as_stored(_slate_verdicts(by_substrate) if suite else {})
    parts = [verdict for substrate in substrates.values() for verdict in substrate.verdicts.values()]
    if suite:
        parts += [*tree.values(), *(claim.standing for claim in claims.values())]
    checks = [
        CheckReport(
            **result.record.model_dump(
                include={"kind", "subject", "reader", "name", "lam", "k", "outcome", "evidence"}
            ),
            key=result.record.key,
            status=result.status,
            expected_because=result.reason,
            **{name: result.record.data[name] for name in ("spec", "measured") if "spec" in result.record.data},
        )
        for result in results
    ]
    missing = lost or partial or any(check.is_unanswered for check in checks)
    report = Report(
        complete=bool(results) and not missing and verdicts.INCOMPLETE not in parts,
        status=verdicts.RECORDED_STATUS if any(own.recorded for own in substrates.values()) else verdicts.STATUS,
        verdicts=Verdicts(**tree),
        no_branch=no_branch,
        substrates=substrates,
        claims=claims,
        portfolio=_portfolio_rows(results, "regime"),
        intervention=_portfolio_rows(results, "intervention"),
        checks=checks,
        lost=dict(sorted(lost.items())),
        cached_fits=sum(
            Scores.model_validate(result.record.data["figures"]).cached
            for result in results
            if (result.record.kind, result.record.reader) == ("cell", "frozen")
        ),
        versions=library_versions(),
    )
    return with_falsifiers(report)


def _as_stored(branches: Mapping[Key, str]) -> tuple[dict[Key, str], list[Key]]:
    """Schema 1 has "undecided" wherever no branch matched, so those that are settled are listed beside it."""
    settled = [key for key, branch in branches.items() if branch == verdicts.NO_BRANCH]
    return {**branches, **dict.fromkeys(settled, verdicts.UNDECIDED)}, settled


def _place(result: RecordWithStatus) -> tuple[object, ...]:
    record, known = result.record, [*BUILT_IN, *CLAIMS]
    subject, name = (known.index(text) if text in known else len(known) for text in (record.subject, record.name))
    return subject, record.subject, record.kind, name, record.name, record.reader or "", record.k or 0, record.lam or 0


def _slate_verdicts(records: Mapping[str, Sequence[Record]]) -> dict[str, str]:
    def verdict(tree: Callable[..., str], slate: Sequence[Substrate], reader: ReaderName) -> str:
        legs = [leg_of(records.get(leg.name, ()), reader) for leg in slate]
        return tree(*legs) if all(legs) else verdicts.INCOMPLETE

    return {
        "synthetic": verdict(verdicts.synthetic, SYNTHETIC, "frozen"),
        "physical": verdict(verdicts.physical, PHYSICAL, "frozen"),
        "synthetic_ideal": verdict(verdicts.synthetic, SYNTHETIC, "ideal"),
        "physical_ideal": verdict(verdicts.physical, PHYSICAL, "ideal"),
    }


def _portfolio_rows(results: Sequence[RecordWithStatus], kind: Kind) -> list[PortfolioRow]:
    return [
        PortfolioRow(
            name=record.subject,
            evidence=record.evidence,
            control=bool(record.data.get("control")),
            **{field: str(record.data.get(field, "")) for field in ("paper", "measured", "caveat")},
        )
        for record in (result.record for result in results)
        if record.kind == kind
    ]


def _claim_report(
    claim_id: str, results: Sequence[RecordWithStatus], ledger: Ledger, *, lost_tests: bool
) -> ClaimReport:
    """A claim is refuted by a violation in this run, and stands only if a search ran and found none."""
    records = [result.record for result in results]
    search = next((record for record in records if record.kind == "search"), None)
    counts: Any = search.data if search else {}
    violations = [record for record in records if record.outcome == "violated"]
    replays = [record for record in records if record.kind == "replay"]
    wordings = [record.data["says"] for record in records if "says" in record.data]
    recorded = ledger.standing(claim_id)
    survived = search and search.outcome == "holds" and len(replays) == len(ledger.banked(claim_id)) and not lost_tests

    share = UndecidedShare(**counts["undecided_share"]) if counts.get("undecided_share") else None

    news = None
    if violations and recorded == "stands":
        news = "NEW COUNTEREXAMPLE"
    elif any(result.status == "failed" and result.record.outcome != "violated" for result in results):
        no_answer = TOO_OFTEN_UNDECIDED if share and share.is_too_large else "TOO FEW IN SCOPE"
        news = no_answer if search and search.outcome == "undecided" else "A RECORDED FAILURE IS GONE"
    return ClaimReport(
        says=str(wordings[0]) if wordings else CLAIMS[claim_id].says if claim_id in CLAIMS else "",
        standing="refuted" if violations else "stands" if survived else "incomplete",
        proved=(claim_id in CLAIMS and CLAIMS[claim_id].proved) if survived and not violations else None,
        **{name: counts.get(name, 0) for name in COUNTS},
        undecided_share=share,
        open_cases=counts.get("open_cases", ()),
        counterexamples=[str(record.data["spec"]) for record in violations if "spec" in record.data],
        news=news,
    )


def substrate_report(about: About, records: Sequence[Record], banked_against: Container[str] = ()) -> SubstrateReport:
    by_k = {k: _recovery(about, [record for record in records if record.k == k]) for k in about.ks}
    at_own_k = [record for record in records if record.k in (None, about.k)]
    recovery = _recovery(about, at_own_k)
    best, bands = (
        {variable: getattr(curves, variable) for variable in about.variables if curves}
        for curves in (recovery.frozen, recovery.ideal)
    )
    sweeps: dict[str, Any] = {record.name: record.data for record in records if record.kind == "audit" and record.data}
    notes = [
        *about.notes,
        *(record.evidence for record in records if record.name == "void_size_floor" and record.truth),
        *(sweep["flag"] for sweep in sweeps.values()),
        *(
            audits.weak_probe_flag(variable, about.lambdas, best[variable], bands[variable])
            for variable in best
            if bands and not by_k
        ),
    ]
    samples: dict[float | None, Any] = {r.lam: r.data["sample"] for r in at_own_k if "sample" in r.data}
    tripped = {record.name for record in records if record.kind == "void" and record.truth is False}
    branches, no_branch = _as_stored(
        {
            FILED_UNDER[reader]: verdicts.single(leg) if (leg := leg_of(records, reader)) else verdicts.INCOMPLETE
            for reader in about.plan
        }
    )
    claims = {record.name: record.outcome for record in records if record.kind == "claim"}
    return SubstrateReport(
        **about.model_dump(include={"description", "formula", "lambdas", "n", "k", "noise", "seed", "recorded"}),
        exploratory=about.prediction is None,
        verdicts=branches,
        no_branch=no_branch,
        voids=[void for void in verdicts.VOIDS if void in tripped],
        gates={
            FILED_UNDER[reader]: {
                record.gate: record.outcome for record in records if record.kind == "gate" and record.reader == reader
            }
            for reader in about.plan
        },
        **dict(recovery),
        by_k=by_k,
        smallest_k={
            variable: [
                smallest_k({k: own.fates[variable][place] for k, own in by_k.items()})
                for place in range(len(about.lambdas))
            ]
            for variable in about.variables
            if by_k
        },
        claims=claims,
        banked_against=[claim_id for claim_id in claims if claim_id in banked_against],
        deviations=deviations(about.prediction or {}, about.lambdas, best),
        recovery_against_k=sweeps.get("k_sweep", {}).get("sweep", {}),
        recovery_against_noise=sweeps.get("noise_sweep", {}).get("sweep", {}),
        notes=[note for note in notes if note],
        shadows=list(samples.values()),
    )


def _recovery(about: About, records: Sequence[Record]) -> Recovery:
    """From the records of one K."""
    scores = [Scores.model_validate(data) for data in _cells(about, records, "frozen")]
    brackets = _cells(about, records, "ideal") or _cells(about, records, "recorded")
    best = {variable: [cell.best(variable) for cell in scores] for variable in about.variables if scores}
    bands = {variable: [Interval(*cell[variable]) for cell in brackets] for variable in about.variables if brackets}
    # Where the probes read alone, a high score shows what can be reached, and a low one shows nothing.
    bounds = bands or {variable: [Interval(score, None) for score in curve] for variable, curve in best.items()}
    fates = {variable: [fate_of(variable, cell) for cell in cells] for variable, cells in bounds.items()}
    # A gate is read for longer than a bracket, and may have decided a cell that the bracket leaves open.
    held = {record.name for record in records if (record.kind, record.reader, record.truth) == ("gate", "ideal", True)}
    if bands and "determined" in held:
        fates["disc"] = ["kept"] * len(about.lambdas)
    if bands and "resists" in held:
        fates["cont"][-1] = "lost"
    frozen_error, ideal_error = (_cells(about, records, reader, "typical_error") or None for reader in READERS)
    return Recovery(
        frozen=_frozen_curves(about.lambdas, scores, best, frozen_error) if best else None,
        ideal=IdealCurves(cont=bands.get("cont"), disc=bands.get("disc"), typical_error=ideal_error) if bands else None,
        fates=fates,
        survives=Survives(**{variable: Survival.of(about.lambdas, own) for variable, own in fates.items()}),
    )


def _cells(about: About, records: Sequence[Record], reader: MeasuredBy, part: str = "figures") -> list[Any]:
    """The cells' data in grid order, or nothing if any is missing."""
    by_lam = {
        record.lam: record.data[part]
        for record in records
        if (record.kind, record.reader) == ("cell", reader) and record.data.get(part) is not None
    }
    return [by_lam[lam] for lam in about.lambdas] if set(about.lambdas) <= set(by_lam) else []


def _frozen_curves(
    lambdas: Sequence[float], scores: Sequence[Scores], best: Mapping[Variable, list[float]], error: list[float] | None
) -> FrozenCurves:
    return FrozenCurves(
        cont=best.get("cont"),
        disc=best.get("disc"),
        typical_error=error,
        families={
            variable: {
                family: FamilyCurve(
                    scores=[cell.fits[variable][family].score for cell in scores],
                    converged=[cell.fits[variable][family].converged for cell in scores],
                )
                for family in families
            }
            for variable, families in scores[0].fits.items()
        },
        half_lives={variable: gates.half_life(lambdas, curve) for variable, curve in best.items()},
        crossover=gates.crossover_statistic(lambdas, best["cont"], best["disc"]) if len(best) == 2 else None,
    )
