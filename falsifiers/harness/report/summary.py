"""The closing summary of a pytest run, on one screen."""

from collections.abc import Iterator, Sequence

from falsifiers.harness.report.schema import Report, SubstrateReport
from law_core.paper.slate import SLATE
from law_core.verdicts import INCOMPLETE

MOST_LISTED = 5


def table(rows: Sequence[Sequence[object]], *, right: Sequence[int] = ()) -> list[str]:
    """Columns padded to fit; `right` lists those that hold numbers."""
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            f"{cell!s:{'>' if index in right else '<'}{width}}"
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]


def summary(report: Report, *, suite: bool) -> list[str]:
    lines = [*_slate(report)] if suite else []
    own = {name: substrate for name, substrate in report.substrates.items() if not suite}
    lines += [*_substrates(own), *_claims(report, suite), *_news(report)]
    return lines


def _slate(report: Report) -> Iterator[str]:
    tree = report.verdicts
    yield from table(
        [
            ("verdict", "the paper's probes", "the ideal reader"),
            ("synthetic", tree.synthetic, tree.synthetic_ideal),
            ("physical", tree.physical, tree.physical_ideal),
        ]
    )
    yield report.status
    for leg in SLATE:
        if (substrate := report.substrates.get(leg.name)) and (line := _in_brief(substrate)):
            yield f"{leg.name}: {line}"


def _in_brief(substrate: SubstrateReport) -> str:
    readings = []
    if substrate.frozen and substrate.frozen.cont:
        readings.append(f"{substrate.frozen.cont[-1]:.3f} by the probes")
    if substrate.ideal and substrate.ideal.cont:
        readings.append(f"{substrate.ideal.cont[-1]} at best")
    if not readings:
        return ""
    remarks = list(substrate.notes)
    line = f"cont({substrate.lambdas[-1]:g}) = {', '.join(readings)}"
    if substrate.deviations:
        remarks.insert(0, "; ".join(substrate.deviations))
    return "\n    ".join([line, *remarks])


def _substrates(substrates: dict[str, SubstrateReport]) -> Iterator[str]:
    for name, substrate in substrates.items():
        verdicts = ", ".join(f"{verdict} ({reader} reader)" for reader, verdict in substrate.verdicts.items())
        yield f"{name}{' (exploratory)' if substrate.exploratory else ''}: {verdicts}"
        if line := _in_brief(substrate):
            yield f"    {line}"
        if broken := [claim_id for claim_id, outcome in substrate.claims.items() if outcome == "violated"]:
            yield f"    violates {', '.join(broken)}"


def _claims(report: Report, suite: bool) -> Iterator[str]:
    searched = {claim_id: claim for claim_id, claim in report.claims.items() if suite or claim.examples}
    if suite and all(claim.standing == INCOMPLETE and not claim.examples for claim in searched.values()):
        yield f"claims: {INCOMPLETE} (none was searched)"
    elif searched:
        rows = [
            (
                claim_id,
                claim.standing,
                *((claim.examples, claim.in_scope, claim.undecided) if claim.examples else "---"),
                claim.news or "",
            )
            for claim_id, claim in searched.items()
        ]
        yield ""
        yield from table([("claim", "standing", "tried", "in scope", "undecided", ""), *rows], right=(2, 3, 4))


def _news(report: Report) -> Iterator[str]:
    failed = [check for check in report.checks if check.status == "failed"]
    problems = [
        *(f"FAILED {check.subject}, {check.key}: {check.evidence.splitlines()[0]}" for check in failed),
        *(f"NO ANSWER from {test}: {why}" for test, why in report.lost.items()),
    ]
    yield ""
    yield from problems[:MOST_LISTED]
    if len(problems) > MOST_LISTED:
        yield f"… and {len(problems) - MOST_LISTED} more"
    if report.cached_fits:
        yield f"{report.cached_fits} probe fits came from the cache; --law-no-cache refits them."
    if problems:
        yield "Red: this run differs from the ledger, or part of it gave no answer."
    elif report.complete:
        yield "Green: the law stands exactly where the ledger says. That does not make it true."
    else:
        yield "Part of the suite did not run. What ran agrees with the ledger."
