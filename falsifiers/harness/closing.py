"""The end of a pytest run: from test reports to the report, the summary and the exit code."""

from collections.abc import Sequence

import pytest

from falsifiers.harness.expectations import Result, Status
from falsifiers.harness.report.assemble import assemble
from falsifiers.harness.report.files import write_report
from falsifiers.harness.report.summary import summary
from falsifiers.harness.session import law_session
from law_core.errors import InvalidInput
from law_core.records import Record


def close(session: pytest.Session, reports: Sequence[pytest.TestReport], uncollected: Sequence[str]) -> list[str]:
    """Write the report files, turn a run that learnt nothing red, and return the summary's lines."""
    results, lost = _sort_out(reports)
    lost |= dict.fromkeys(uncollected, "it could not be collected, and may hold law tests")
    collected = max((getattr(report, "law_collected", 0) for report in reports), default=0)
    suite = any(getattr(report, "law_suite", False) for report in reports)
    if lost:
        _fail(session, pytest.ExitCode.TESTS_FAILED)
    lines: list[str] = []
    try:
        law = law_session(session.config)
        answered = [result for test, own in results.items() if test not in lost for result in own]
        report = assemble(answered, law.ledger, suite=suite, lost=lost, unanswered=collected - len(results))
        lines = summary(report, suite=suite) if reports else ["No law test ran."]
        if report.cached_fits:
            lines.insert(-1, f"{report.cached_fits} probe fits came from the cache; --law-no-cache refits them.")
        write_report(report, law.path("law_json"), law.path("law_html"))
    except InvalidInput as error:
        _fail(session, pytest.ExitCode.USAGE_ERROR)
        lines.append(f"error: {error}")
    return lines


def _fail(session: pytest.Session, code: pytest.ExitCode) -> None:
    if session.exitstatus == pytest.ExitCode.OK:
        session.exitstatus = code


def _sort_out(reports: Sequence[pytest.TestReport]) -> tuple[dict[str, list[Result]], dict[str, str]]:
    results: dict[str, list[Result]] = {}
    lost: dict[str, str] = {}
    for report in reports:
        records = [Record.model_validate_json(text) for text in getattr(report, "law_records", ())]
        if why := _why_lost(report, records):
            lost[report.nodeid] = why
        elif report.when == "call":
            reason = getattr(report, "wasxfail", None)
            status: Status = "failed" if report.failed else "xfailed" if report.skipped else "passed"
            results[report.nodeid] = [Result(record=record, status=status, reason=reason) for record in records]
    return results, lost


def _why_lost(report: pytest.TestReport, records: Sequence[Record]) -> str | None:
    violated = any(record.outcome == "violated" for record in records)
    if not hasattr(report, "law_records"):
        return "its worker crashed"
    if report.skipped and not (violated and hasattr(report, "wasxfail")):
        return "it was skipped"
    if report.when != "call":
        return f"its {report.when} failed" if report.failed else None
    if not records:
        return "it failed before it had an answer" if report.failed else "it never called its check"
    return "it swallowed a violation" if violated and report.passed else None
