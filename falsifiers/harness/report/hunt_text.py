"""What `hunt` prints: for each claim its finds and their commands, or its closest calls."""

from collections.abc import Iterator, Mapping, Sequence
from shlex import join

from adversarial_substrates.ledger import Ledger
from adversarial_substrates.search import LEAST_IN_SCOPE
from falsifiers.harness.report.hunt import was_tested
from falsifiers.harness.report.hunt_schema import HuntReport
from falsifiers.harness.report.paths import as_argument
from falsifiers.harness.report.plain_text import table
from falsifiers.harness.report.schema import ClaimReport, Report

MOST_LISTED = 5


def hunt_summary(report: Report, names: Mapping[str, str], ledger: Ledger, options: Sequence[str]) -> Iterator[str]:
    """`names` are the claims as the user named them, and `options` go on the end of each suggested command."""
    rows = []
    for claim_id, claim in report.claims.items():
        hunt = claim.hunt
        assert hunt
        yield f"\n{claim_id}: {claim.says}"
        yield from _ways(hunt) if hunt.mechanisms else _survival(claim, hunt)
        if hunt.mechanisms and claim.counterexamples:
            arguments = [as_argument(claim.counterexamples[0]), "--claim", names[claim_id], *options]
            yield f"  replay: {join(['shadowlaw', 'check', *arguments])}"
            if claim.news:
                yield f"  bank:   {join(['shadowlaw', 'bank', *arguments])}"
        if hunt.first_failure:
            counts = ", ".join(f"{count} {failure}" for failure, count in hunt.failures.items() if count)
            yield f"  no answer: {counts}. The first: {hunt.first_failure.evidence} ({hunt.first_failure.spec})"
        note = claim.news or ("already in the ledger" if ledger.standing(claim_id) == "refuted" else "")
        rows.append((claim_id, claim.standing, claim.examples, claim.in_scope, len(hunt.mechanisms), note))
    yield ""
    yield from table([("claim", "standing", "tried", "in scope", "mechanisms", ""), *rows], right=(2, 3, 4))


def _ways(hunt: HuntReport) -> Iterator[str]:
    for number, found in enumerate(hunt.mechanisms[:MOST_LISTED], start=1):
        remarks = [*([f"{found.alike} more alike"] if found.alike else []), *([] if found.shrunk else ["not shrunk"])]
        yield f"  {number}. {found.mechanism}" + (f" ({', '.join(remarks)})" if remarks else "")
        if number == 1:
            yield f"     {found.substrate}"
            yield f"     {found.evidence}"
        yield f"     {found.spec}"
    if len(hunt.mechanisms) > MOST_LISTED:
        yield f"  … and {len(hunt.mechanisms) - MOST_LISTED} more in the report"


def _survival(claim: ClaimReport, hunt: HuntReport) -> Iterator[str]:
    rate = hunt.unguided
    if not was_tested(claim):
        yield (
            f"  not tested: {claim.in_scope} substrates were in scope, the claim was shown to hold on "
            f"{hunt.held} distinct ones, and a test needs {LEAST_IN_SCOPE}"
        )
    else:
        cautious = f" ({rate.at_most_if_unknown_violate:.2g} if the {rate.unknown} unknown ones count)"
        yield (
            f"  none found. {rate.violations} of {rate.draws} unguided draws screened as violations: a rate of "
            f"at most {rate.at_most:.2g} at {rate.confidence:.0%} confidence{cautious if rate.unknown else ''}"
        )
    if hunt.unsettled:
        yield (
            f"  {hunt.unsettled} candidates have no confirmation either way. A hunt with this folder as its --out "
            "tries them again, and --timeout gives them longer"
        )
    for call in hunt.closest_calls:
        yield f"  close call, margin {call.margin:+.3f} ({call.outcome}): {call.spec}"
