"""The hooks of the one process that sees every test's report, with or without xdist."""

from collections.abc import Generator

import pytest


class Controller:
    """Gathers the law tests' reports. Only the controller writes the summary and the report files."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._reports: list[pytest.TestReport] = []
        self._uncollected: dict[str, str] = {}
        self._skipped_law_tests = False
        self._summary: list[str] = []

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        option = self._config.option
        if option.law_json or option.law_html or option.law_ledger or option.law_seed is not None:
            from falsifiers.harness.plugin.session import vet_options

            vet_options(self._config)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._uncollected[report.nodeid] = "it could not be collected, and may hold law tests"
        elif getattr(report, "holds_law_tests", False):
            self._uncollected[report.nodeid] = "it was skipped, with its law tests"
            self._skipped_law_tests = True

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        crashed = report.when not in ("setup", "call", "teardown")
        if hasattr(report, "law") or (crashed and any(seen.nodeid == report.nodeid for seen in self._reports)):
            self._reports.append(report)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        option = self._config.option
        dry_run = option.collectonly or option.setuponly
        if not dry_run and (self._reports or self._skipped_law_tests or option.law_json or option.law_html):
            from falsifiers.harness.plugin.closing import close

            self._summary = close(session, self._reports, self._uncollected)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None, None, None]:
        yield
        if self._summary:
            terminalreporter.section("shadowlaw")
            for line in self._summary:
                terminalreporter.write_line(line)

    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        """A pass that learnt nothing says so."""
        if report.when == "call" and report.passed:
            for record in getattr(report, "law", {}).get("records", ()):
                if record["outcome"] != "holds":
                    return "passed", ".", f"PASSED ({record['outcome'].replace('_', ' ')})"
        return None
