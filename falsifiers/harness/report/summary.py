"""The closing summary of a pytest run, on one screen."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import starmap

from falsifiers.harness.report.schema import ClaimReport, PortfolioRow, Report, SubstrateReport
from falsifiers.harness.report.tables import ClaimRow, paragraph, slate_verdicts, standings, table
from law_core.catalogue import BUILT_IN
from law_core.paper.slate import SLATE
from law_core.verdicts import INCOMPLETE

MOST_LISTED = 5


def summary(report: Report, *, suite: bool) -> list[str]:
    # The suite's own substrates are summed up by the verdicts and the portfolio's table.
    others = {name: one for name, one in report.substrates.items() if not (suite and name in BUILT_IN)}
    return [
        *(_slate(report) if suite else ()),
        *_substrates(others),
        *_claims({claim_id: claim for claim_id, claim in report.claims.items() if suite or claim.examples}),
        *_portfolio("§2 system", report.portfolio),
        *_portfolio("§4 intervention", report.intervention),
        *_news(report),
    ]


def _slate(report: Report) -> Iterator[str]:
    rows = [(*row, "") for row in slate_verdicts(report.verdicts)]
    legs = {leg.name: report.substrates[leg.name] for leg in SLATE if leg.x_c and leg.name in report.substrates}
    rows += [
        (f"{name} cont({leg.lambdas[-1]:g})", *_last_cont(leg), _audit(leg))
        for name, leg in legs.items()
        if leg.frozen or leg.ideal
    ]
    yield from table(rows)
    if deviations := [f"{name} {deviation}" for name, leg in legs.items() for deviation in leg.deviations]:
        yield from paragraph(f"Off the paper's predictions: {'; '.join(deviations)}.")
    for check in report.checks:
        if check.subject in legs and (check.name, check.outcome) == ("void_size_floor", "holds"):
            yield f"{check.subject}: {check.evidence}."
    yield report.status


def _last_cont(substrate: SubstrateReport) -> tuple[str, str]:
    frozen, ideal = (curves.cont if curves else None for curves in (substrate.frozen, substrate.ideal))
    return f"{frozen[-1]:.3f}" if frozen else "-", str(ideal[-1]) if ideal else "-"


def _audit(substrate: SubstrateReport) -> str:
    sweep = substrate.recovery_against_k
    return f"{sweep[max(sweep)]} at K = {max(sweep)}" if sweep else ""


def _substrates(substrates: Mapping[str, SubstrateReport]) -> Iterator[str]:
    for name, substrate in substrates.items():
        verdicts = ", ".join(f"{verdict} ({reader} reader)" for reader, verdict in substrate.verdicts.items())
        yield f"{name}{' (exploratory)' if substrate.exploratory else ''}: {verdicts}"
        if (readings := _last_cont(substrate)) != ("-", "-"):
            yield f"    cont({substrate.lambdas[-1]:g}): {readings[0]} by the probes, {readings[1]} at best"
        yield from (f"    {remark}" for remark in (*substrate.deviations, *substrate.notes))
        if broken := [claim_id for claim_id, outcome in substrate.claims.items() if outcome == "violated"]:
            yield f"    violates {', '.join(broken)}"


def _claims(claims: Mapping[str, ClaimReport]) -> Iterator[str]:
    if not claims:
        return
    if all(claim.standing == INCOMPLETE and not claim.examples for claim in claims.values()):
        yield f"Claims: {INCOMPLETE}, since none was searched."
        return
    rows = starmap(ClaimRow.of, claims.items())
    yield ""
    yield from table(standings(rows, "standing", "tried", "in_scope", "undecided", "scope_unclear", "news"))


def _portfolio(title: str, rows: Sequence[PortfolioRow]) -> Iterator[str]:
    if not rows:
        return
    caveats = list(dict.fromkeys(row.caveat for row in rows if row.caveat))
    marks = {caveat: "*" * place for place, caveat in enumerate(caveats, 1)}
    yield ""
    yield from table(
        [(title, "the paper", "measured"), *((r.name + marks.get(r.caveat, ""), r.paper, r.measured) for r in rows)]
    )
    yield from (f"{mark} {caveat}" for caveat, mark in marks.items())


def _news(report: Report) -> Iterator[str]:
    failed = [(check, check.evidence.partition("\n")[0]) for check in report.findings]
    problems = [
        *(f"FAILED {check.subject}, {check.key}: {first_line}" for check, first_line in failed),
        *(f"NO ANSWER from {test}: {why}" for test, why in report.unanswered),
    ]
    yield ""
    yield from problems[:MOST_LISTED]
    if len(problems) > MOST_LISTED:
        yield f"… and {len(problems) - MOST_LISTED} more"
    if failed:
        yield "Red: this run differs from the ledger."
    elif problems:
        yield "Red: part of this run gave no answer."
    elif report.complete:
        yield "Green: the law stands exactly where the ledger says. That does not make it true."
    else:
        yield "Part of the suite did not run. What ran agrees with the ledger."
