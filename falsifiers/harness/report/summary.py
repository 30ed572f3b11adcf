"""The closing summary of a pytest run, on one screen: the answer first, and the tables behind it on request."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import starmap

from falsifiers.catalogue import CLAIMS
from falsifiers.harness.report import overview, own_answer
from falsifiers.harness.report.schema import ClaimReport, PortfolioRow, Report, SubstrateReport, Verdicts
from falsifiers.harness.report.tables import ClaimRow, paragraph, slate_verdicts, standings, table
from falsifiers.harness.report.wording import READER_NAMES, count
from law_core.catalogue import BUILT_IN
from law_core.paper.slate import SLATE
from law_core.verdicts import INCOMPLETE

MOST_LISTED = 5
INDENT = " " * 6


def summary(report: Report, *, suite: bool, verbose: bool = False) -> list[str]:
    # The suite's own substrates and claims are summed up by the answer on the law.
    others = [name for name in report.substrates if not (suite and name in BUILT_IN)]
    claims = {
        claim_id: claim
        for claim_id, claim in report.claims.items()
        if ((verbose or claim.news) if suite and claim_id in CLAIMS else claim.examples)
    }
    # A run of the portfolio alone is itself the request for its tables.
    has_tables = verbose or report.verdicts == Verdicts()
    sections = [
        *(_law(report, verbose=verbose, has_tables=has_tables) if suite else ()),
        _substrates(report, others),
        _claims(claims),
        _portfolio("§2 system", report.portfolio if has_tables else ()),
        _portfolio("§4 intervention", report.intervention if has_tables else ()),
        _news(report),
    ]
    return [line for lines in filter(None, map(list, sections)) for line in ("", *lines)][1:]


def _law(report: Report, *, verbose: bool, has_tables: bool) -> Iterator[Iterator[str]]:
    answer = overview.overview(report)
    yield iter(paragraph(answer.headline))
    yield _falsifiers(answer.rows)
    yield _slate(report, verbose=verbose)
    yield _what_stands(report)
    counts = [overview.the_rest(report), "" if has_tables or not report.portfolio else overview.portfolio_count(report)]
    hint = "" if verbose else "Run with -v for the tables."
    yield iter(paragraph(" ".join(filter(None, [*counts, hint]))))


def _falsifiers(rows: Sequence[overview.FalsifierRow]) -> Iterator[str]:
    for row in rows:
        yield f"{row.section}  {row.title}: {row.state.upper() if row.claim else row.state}"
        yield from paragraph(row.finding, INDENT)
        yield from paragraph(row.substrate and f"Substrate: {row.substrate}", INDENT)


def _what_stands(report: Report) -> Iterator[str]:
    yield from paragraph(overview.what_stands(report))
    for claim in overview.standing_claims(report):
        label = f"  {claim.support:<13}"
        first, *rest = paragraph(claim.says, " " * len(label))
        yield from (label + first.lstrip(), *rest)


def _slate(report: Report, *, verbose: bool) -> Iterator[str]:
    rows = [(*row, "") for row in slate_verdicts(report)]
    legs = {leg.name: report.substrates[leg.name] for leg in SLATE if leg.x_c and leg.name in report.substrates}
    rows += [
        (f"{name} cont({leg.lambdas[-1]:g})", *_last_cont(leg), _audit(leg) if verbose else "")
        for name, leg in legs.items()
        if leg.frozen or leg.ideal
    ]
    yield from table(rows)
    for name in (leg.name for leg in SLATE if leg.name in report.substrates):
        yield from (f"{name}: {line}" for line in _open_ends(report, name))
    if deviations := [f"{name} {deviation}" for name, leg in legs.items() for deviation in leg.deviations]:
        counted = f"{count(len(deviations), 'figure')}."
        yield from paragraph(f"Off the paper's predictions: {'; '.join(deviations) + '.' if verbose else counted}")
    for check in report.checks if verbose else ():
        if check.subject in legs and (check.name, check.outcome) == ("void_size_floor", "holds"):
            yield f"{check.subject}: {check.evidence}."
    yield report.status


def _last_cont(substrate: SubstrateReport) -> tuple[str, str]:
    frozen, ideal = (curves.cont if curves else None for curves in (substrate.frozen, substrate.ideal))
    return f"{frozen[-1]:.3f}" if frozen else "-", str(ideal[-1]) if ideal else "-"


def _audit(substrate: SubstrateReport) -> str:
    sweep = substrate.recovery_against_k
    return f"{sweep[max(sweep)]} at K = {max(sweep)}" if sweep else ""


def _open_ends(report: Report, name: str) -> Iterator[str]:
    for reader in report.substrates[name].verdicts_given:
        yield from own_answer.open_ends(report, name, reader)


def _substrates(report: Report, names: Sequence[str]) -> Iterator[str]:
    for name in names:
        substrate = report.substrates[name]
        yield " ".join([f"{name}{' (exploratory)' if substrate.exploratory else ''}:", *own_answer.opening(substrate)])
        given = substrate.verdicts_given.items()
        yield "    " + ", ".join(f"{verdict} by {READER_NAMES[reader].lower()}" for reader, verdict in given)
        yield from (line for text in dict.fromkeys(_open_ends(report, name)) for line in paragraph(text, "    "))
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
    yield from table(standings(rows, "standing", "tried", "in_scope", "undecided", "scope_unclear", "news"))


def _portfolio(title: str, rows: Sequence[PortfolioRow]) -> Iterator[str]:
    if not rows:
        return
    caveats = list(dict.fromkeys(row.caveat for row in rows if row.caveat))
    marks = {caveat: "*" * place for place, caveat in enumerate(caveats, 1)}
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
