"""The report, computed from test outcomes and from nothing else."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from adversarial_substrates.ledger import Ledger
from falsifiers.catalogue import CLAIMS
from falsifiers.harness.expectations import Result
from falsifiers.harness.report.claims import claim_report
from falsifiers.harness.report.schema import CheckReport, PortfolioRow, Report, Verdicts
from falsifiers.harness.report.substrates import substrate_report
from law_core import verdicts
from law_core.catalogue import BUILT_IN
from law_core.checks.records import Kind, Record, leg_of
from law_core.model.substrate import Substrate
from law_core.paper.slate import PHYSICAL, SYNTHETIC
from law_core.readers import ReaderName
from law_core.readers.frozen.reader import Scores, library_versions


def assemble(
    results: Sequence[Result],
    ledger: Ledger,
    *,
    suite: bool = False,
    lost: Mapping[str, str] | None = None,
    unanswered: int = 0,
) -> Report:
    """`suite` says that these are the package's own law tests, which owe all four verdicts and every claim."""
    lost = lost or {}
    # Workers answer in any order, and the report must not show it.
    results = sorted(results, key=_place)
    by_substrate: dict[str, list[Record]] = defaultdict(list)
    by_claim: dict[str, list[Result]] = {claim_id: [] for claim_id in CLAIMS if suite}
    for result in results:
        if result.record.about:
            by_substrate[result.record.subject].append(result.record)
        if claim_id := result.record.claim_id:
            by_claim.setdefault(claim_id, []).append(result)

    substrates = {
        name: substrate_report(records[0].about, records) for name, records in by_substrate.items() if records[0].about
    }
    claims = {
        claim_id: claim_report(claim_id, own, ledger, lost_tests=any(claim_id in test for test in lost))
        for claim_id, own in by_claim.items()
    }
    tree = _slate_verdicts(by_substrate) if suite else Verdicts()
    parts = [verdict for substrate in substrates.values() for verdict in substrate.verdicts.values()]
    if suite:
        parts += [*tree.model_dump().values(), *(claim.standing for claim in claims.values())]
    checks = [
        CheckReport(
            **result.record.model_dump(include={"kind", "subject", "outcome", "evidence"}),
            key=result.record.key,
            status=result.status,
            expected_because=result.reason,
            **{name: result.record.data[name] for name in ("spec", "measured") if "spec" in result.record.data},
        )
        for result in results
    ]
    missing = lost or unanswered or any(check.is_unanswered for check in checks)
    return Report(
        complete=bool(results) and not missing and verdicts.INCOMPLETE not in parts,
        verdicts=tree,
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


def _place(result: Result) -> tuple[object, ...]:
    record, known = result.record, [*BUILT_IN, *CLAIMS]
    subject, name = (known.index(text) if text in known else len(known) for text in (record.subject, record.name))
    return subject, record.subject, record.kind, name, record.name, record.reader or "", record.lam or 0.0


def _slate_verdicts(records: Mapping[str, Sequence[Record]]) -> Verdicts:
    def verdict(tree: Callable[..., str], slate: Sequence[Substrate], reader: ReaderName) -> str:
        legs = [leg_of(records.get(leg.name, ()), reader) for leg in slate]
        return tree(*legs) if all(legs) else verdicts.INCOMPLETE

    return Verdicts(
        synthetic=verdict(verdicts.synthetic, SYNTHETIC, "frozen"),
        physical=verdict(verdicts.physical, PHYSICAL, "frozen"),
        synthetic_ideal=verdict(verdicts.synthetic, SYNTHETIC, "ideal"),
        physical_ideal=verdict(verdicts.physical, PHYSICAL, "ideal"),
    )


def _portfolio_rows(results: Sequence[Result], kind: Kind) -> list[PortfolioRow]:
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
