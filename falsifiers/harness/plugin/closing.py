"""The end of a pytest run: from test reports to the report, the summary and the exit code.

Each law test attaches its records to pytest's report of it, which is all that crosses from a worker. A test that was
skipped, crashed, never called its check or swallowed a failure is *lost*: its records are dropped and the run is red.
The rest are assembled, and the report is complete only if every law test that was defined gave an answer.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pytest

from falsifiers.harness.expectations import RecordWithStatus, Status
from falsifiers.harness.plugin import state
from falsifiers.harness.plugin.law_modules import SUITE
from falsifiers.harness.plugin.session import law_session
from falsifiers.harness.report.assemble import assemble
from falsifiers.harness.report.files import write_report
from falsifiers.harness.report.summary import summary
from law_core._support.documents import Model
from law_core._support.errors import InvalidInput
from law_core.checks.records import Record
from law_core.claims import Outcome

# The outcomes of a test's first attempt, which a plugin that reruns failures may never report.
_FIRST_OUTCOMES = pytest.StashKey[list[Outcome]]()


class LawAttachment(Model):
    """What a law test's report carries to the controller, which collects nothing itself."""

    records: Sequence[Record]
    module: str
    # How many law tests the worker saw, selected or not.
    defined: int
    claim_id: str | None
    expected_because: str | None
    changed_on_rerun: bool


def attach(report: pytest.TestReport, item: pytest.Item, mark: pytest.Mark) -> None:
    stash = item.config.stash
    outcomes = [record.outcome for record in stash[state.OUTBOX]]
    attached = LawAttachment(
        records=stash[state.OUTBOX],
        module=str(item.path),
        defined=len(stash[state.DEFINED]),
        claim_id=mark.kwargs.get("claim_id"),
        expected_because=mark.kwargs.get("expected_because"),
        changed_on_rerun=bool(outcomes) and item.stash.setdefault(_FIRST_OUTCOMES, outcomes) != outcomes,
    )
    # Only built-in types survive the trip from a worker.
    vars(report)["law"] = attached.model_dump(mode="json")
    stash[state.OUTBOX].clear()


def close(session: pytest.Session, reports: Sequence[pytest.TestReport], uncollected: Mapping[str, str]) -> list[str]:
    """Write the report files, turn a run that learnt nothing red, and return the summary's lines."""
    carried = [(report, LawAttachment(**report.law) if hasattr(report, "law") else None) for report in reports]
    results, lost = _sort_out(carried)
    lost |= uncollected
    modules = {Path(own.module).resolve() for _, own in carried if own}
    suite = any(module.parent == SUITE for module in modules)
    lost_claims = {own.claim_id for report, own in carried if own and report.nodeid in lost}
    unrun = max((own.defined for _, own in carried if own), default=0) > len(results)
    # The tests of a module that was never read cannot be counted, and --lf reads only those that had a failure.
    unread = getattr(session.config.option, "lf", False) or (suite and not modules >= set(SUITE.glob("test_*.py")))
    if lost:
        _fail(session, pytest.ExitCode.TESTS_FAILED)
    lines: list[str] = []
    try:
        law = law_session(session.config)
        answered = [result for (_, test), own in results.items() if test not in lost for result in own]
        report = assemble(
            answered, law.ledger, suite=suite, lost=lost, lost_claims=lost_claims, partial=unrun or unread
        )
        verbose = session.config.get_verbosity() > 0
        lines = summary(report, suite=suite, verbose=verbose) if reports or lost else ["No law test ran."]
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


def _sort_out(
    carried: Sequence[tuple[pytest.TestReport, LawAttachment | None]],
) -> tuple[dict[tuple[str, str], list[RecordWithStatus]], dict[str, str]]:
    """The results by module and node id, and by node id why a test gave none."""
    results: dict[tuple[str, str], list[RecordWithStatus]] = {}
    lost: dict[str, str] = {}
    for report, own in carried:
        if str(report.outcome) == "rerun":
            # pytest-rerunfailures will report another attempt.
            continue
        if own is None:
            lost[report.nodeid] = "its worker crashed"
        elif why := _why_lost(report, own):
            lost[report.nodeid] = why
        elif report.when == "call":
            reason = own.expected_because or getattr(report, "wasxfail", None)
            status: Status = "failed" if report.failed else "xfailed" if report.skipped else "passed"
            results[own.module, report.nodeid] = [
                RecordWithStatus(record=one, status=status, reason=reason) for one in own.records
            ]
    return results, lost


def _why_lost(report: pytest.TestReport, own: LawAttachment) -> str | None:
    violated = any(record.outcome == "violated" for record in own.records)
    undecided = any(record.is_unanswered for record in own.records)
    if own.changed_on_rerun:
        return "its outcome changed when it was run again"
    if report.skipped and not ((violated or undecided) and hasattr(report, "wasxfail")):
        return "it was skipped"
    if report.when != "call":
        return f"its {report.when} failed" if report.failed else None
    if not own.records:
        return "it failed before it had an answer" if report.failed else "it never called its check"
    if report.passed and (violated or undecided):
        return f"it swallowed {'a violation' if violated else 'an undecided gate'}"
    return None
