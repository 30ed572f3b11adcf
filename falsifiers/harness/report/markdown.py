"""A JSON report as a CI job's summary: `python -m falsifiers.harness.report.markdown REPORT.json`."""

import argparse
import io
import re
import sys
from collections.abc import Iterator, Sequence
from itertools import starmap
from pathlib import Path

from falsifiers.harness.exit_codes import NO_ANSWER, NOTHING_NEW
from falsifiers.harness.report import maps, overview, own_answer
from falsifiers.harness.report.schema import Report, SubstrateReport, Verdicts
from falsifiers.harness.report.tables import ClaimRow, slate_verdicts, standings
from falsifiers.harness.report.wording import READER_NAMES
from law_core._support.errors import InvalidInput
from law_core.catalogue import BUILT_IN

# GitHub drops a summary of over 1 MiB.
MOST_LISTED = 50
LONGEST_TEXT = 600


def _lines(report: Report) -> Iterator[str]:
    about_the_law = overview.is_about_the_law(report)
    if about_the_law:
        yield from _falsifiers(report)
    for name in [name for name in report.substrates if not (about_the_law and name in BUILT_IN)][:MOST_LISTED]:
        yield from _own_answer(report, name)
    yield from _state_of_run(report)
    if about_the_law:
        yield from _law(report)
        yield "\n<details><summary>Every claim and substrate</summary>"
    yield from _details(report)
    if about_the_law:
        yield "\n</details>"


def _falsifiers(report: Report) -> Iterator[str]:
    answer = overview.overview(report)
    yield f"## {answer.headline}"
    rows = ((f"{row.section} {row.title}", row.state, row.finding, row.substrate) for row in answer.rows)
    yield from _table(("falsifier", "in this run", "what was seen", "the substrate"), *rows)
    yield ""


def _own_answer(report: Report, name: str) -> Iterator[str]:
    substrate = report.substrates[name]
    answers = own_answer.opening(substrate)
    for reader in substrate.verdicts_given:
        answers += own_answer.open_ends(report, name, reader)
    if answers:
        yield f"## {_text(name)}\n"
        yield from _list(list(dict.fromkeys(answers)))
        yield ""


def _law(report: Report) -> Iterator[str]:
    if report.verdicts != Verdicts():
        yield from _table(*slate_verdicts(report))
        yield f"\n{_text(report.status)}"
    if standing := overview.standing_claims(report):
        yield f"\n{overview.what_stands(report)}\n"
        yield from _list([f"{claim.support}: {claim.says}" for claim in standing])
    yield f"\n{overview.the_rest(report)}"


def _state_of_run(report: Report) -> Iterator[str]:
    news = [
        *(f"{claim_id}: {claim.news}" for claim_id, claim in report.claims.items() if claim.news),
        *(f"{check.subject}, {check.label}: {check.evidence}" for check in report.findings),
    ]
    unanswered = [f"no answer from {source}: {why}" for source, why in report.unanswered]
    if news:
        yield "## shadowlaw: this run differs from the ledger, or part of it gave no answer\n"
        yield from _list([*news, *unanswered])
    elif unanswered:
        yield "## shadowlaw: part of this run gave no answer\n"
        yield from _list(unanswered)
    elif report.complete:
        yield "## shadowlaw: nothing new\n\nThe run agrees with the ledger. That does not make the law true."
    else:
        yield "## shadowlaw: incomplete\n\nPart of the run is missing. What ran agrees with the ledger."


def _details(report: Report) -> Iterator[str]:
    # News goes first, so that a long table is not cut off before it.
    claims = sorted(report.claims.items(), key=lambda item: not item[1].news)
    hunts = [(claim_id, claim.hunt) for claim_id, claim in claims if claim.hunt]
    yield from _table(*standings(starmap(ClaimRow.of, claims), "standing", "tried", "in_scope", "undecided"))
    yield from _table(
        ("claim", "no answer", "the first"),
        *(
            (name, sum(hunt.failures.values()), hunt.first_failure.evidence)
            for name, hunt in hunts
            if hunt.first_failure
        ),
    )
    yield from _table(
        ("claim", "mechanism", "spec"),
        *((claim_id, found.mechanism, found.spec or "") for claim_id, hunt in hunts for found in hunt.mechanisms),
    )
    for name, substrate in report.substrates.items():
        if substrate.by_k:
            yield from _map(name, substrate)
    substrates = {name: own for name, own in report.substrates.items() if own.voids or not own.by_k}
    readers = [by for by in READER_NAMES if any(by in own.verdicts_given for own in substrates.values())]
    yield from _table(
        ("substrate", *(READER_NAMES[by].lower() for by in readers), "voids"),
        *(
            (name, *(own.verdicts_given.get(by, "") for by in readers), ", ".join(own.voids))
            for name, own in substrates.items()
        ),
    )


def _map(name: str, substrate: SubstrateReport) -> Iterator[str]:
    yield f"\n### {_text(name)}: recovery over K and λ\n"
    yield f"{_text(maps.key(substrate))} {_text(maps.closing(substrate))}"
    yield from _table(*maps.smallest_k(substrate))
    for title, rows in maps.recovery_maps(substrate):
        yield f"\n{_text(title)}"
        yield from _table(*rows)


def _list(items: Sequence[str]) -> Iterator[str]:
    yield from (f"- {_text(item)}" for item in items[:MOST_LISTED])
    yield from _rest(len(items))


def _table(header: Sequence[object], *rows: Sequence[object]) -> Iterator[str]:
    if rows:
        yield f"\n| {' | '.join(map(str, header))} |\n|{' --- |' * len(header)}"
        yield from (f"| {' | '.join(map(_text, row))} |" for row in rows[:MOST_LISTED])
        yield from _rest(len(rows))


def _rest(count: int) -> Iterator[str]:
    if count > MOST_LISTED:
        yield f"\n… and {count - MOST_LISTED} more in the JSON report."


def _text(value: object) -> str:
    """Any ASCII punctuation may be escaped in Markdown, and then none of it is markup."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(value).split())[:LONGEST_TEXT])


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Print a shadowlaw JSON report as Markdown.")
    parser.add_argument("report", type=Path)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A summary is a UTF-8 file, whatever the runner's locale is.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        report = Report.load(parser.parse_args(argv).report)
    except InvalidInput as error:
        # On standard output, so that the job's page says why it is empty.
        print(f"## shadowlaw: no report\n\n{_text(error)}")
        return NO_ANSWER
    print(*_lines(report), sep="\n")
    return NOTHING_NEW


if __name__ == "__main__":
    raise SystemExit(main())
