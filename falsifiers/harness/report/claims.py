"""One claim's part of the report, from the outcomes of its tests."""

from collections.abc import Sequence
from typing import Any

from adversarial_substrates.ledger import Ledger
from adversarial_substrates.search.bounded import COUNTS
from falsifiers.catalogue import CLAIMS
from falsifiers.harness.expectations import Result
from falsifiers.harness.report.schema import ClaimReport


def claim_report(claim_id: str, results: Sequence[Result], ledger: Ledger, *, lost_tests: bool = False) -> ClaimReport:
    """A claim is refuted by a violation in this run, and stands only if a search ran and found none."""
    records = [result.record for result in results]
    search = next((record for record in records if record.kind == "search"), None)
    counts: Any = search.data if search else {}
    violations = [record for record in records if record.outcome == "violated"]
    replays = [record for record in records if record.kind == "replay"]
    wordings = [record.data["says"] for record in records if "says" in record.data]
    recorded = ledger.standing(claim_id)
    survived = search and search.outcome == "holds" and len(replays) == len(ledger.banked(claim_id)) and not lost_tests

    news = None
    if violations and recorded == "stands":
        news = "NEW COUNTEREXAMPLE"
    elif any(result.status == "failed" and result.record.outcome != "violated" for result in results):
        news = "TOO FEW IN SCOPE" if search and search.outcome == "undecided" else "A RECORDED FAILURE IS GONE"
    return ClaimReport(
        says=str(wordings[0]) if wordings else CLAIMS[claim_id].says if claim_id in CLAIMS else "",
        standing="refuted" if violations else "stands" if survived else "incomplete",
        **{name: counts.get(name, 0) for name in COUNTS},
        counterexamples=[str(record.data["spec"]) for record in violations if "spec" in record.data],
        news=news,
    )
