"""The pytest plugin. It loads in every run, so it imports and changes nothing until a law test is there."""

import os
import shutil
import tempfile
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

MARKER = "shadowlaw_check"
PARTS = {
    "frozen": "the paper's slate under its frozen probes",
    "controls": "runs with a known answer",
    "ideal": "the paper's slate under the ideal reader",
    "falsifier": "the claims: searched, replayed and held against the paper's legs",
    "portfolio": "the paper's other systems",
}

# The configs of the runs in progress, innermost last: decorators need one before any fixture exists.
ACTIVE: list[pytest.Config] = []
RUN_FOLDER = pytest.StashKey[Path]()
COLLECTED = pytest.StashKey[int]()
# JSON records that the running test has published.
OUTBOX = pytest.StashKey[list[str]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("shadowlaw").addoption
    add("--law-profile", choices=("gate", "deep"), default="gate", help="deep searches longer and refits every cell")
    add("--law-no-cache", action="store_true", help="fit every probe afresh")
    add("--law-seed", type=int, default=0, metavar="N", help="seed of the searches (default 0)")
    add("--law-json", type=Path, metavar="FILE", help="write the report as JSON")
    add("--law-html", type=Path, metavar="FILE", help="write the report as one web page")
    add("--law-ledger", type=Path, metavar="FILE", help="use this ledger")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", f"{MARKER}: a test whose outcome is news about the Shadow-Invertibility Law")
    for part, meaning in PARTS.items():
        config.addinivalue_line("markers", f"{part}: {meaning}")
    ACTIVE.append(config)
    config.add_cleanup(lambda: ACTIVE.remove(config))
    config.stash[COLLECTED], config.stash[OUTBOX] = 0, []
    if hasattr(config, "workerinput"):
        config.stash[RUN_FOLDER] = Path(config.workerinput["shadowlaw_run"])
        return
    # Only a name so far: the folder is made when a cell is first shared.
    folder = config.stash[RUN_FOLDER] = Path(tempfile.gettempdir(), f"shadowlaw-{os.urandom(12).hex()}")
    config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
    config.pluginmanager.register(Controller(config))


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    node.workerinput["shadowlaw_run"] = str(node.config.stash[RUN_FOLDER])


def pytest_itemcollected(item: pytest.Item) -> None:
    item.config.stash[COLLECTED] += item.get_closest_marker(MARKER) is not None


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Put the long law tests first, since no scheduler knows durations. Other tests keep their places."""
    marked = [(place, item, mark) for place, item in enumerate(items) if (mark := item.get_closest_marker(MARKER))]
    by_length = sorted(marked, key=lambda entry: entry[2].kwargs.get("order", 0))
    for (place, _, _), (_, item, _) in zip(marked, by_length, strict=True):
        items[place] = item


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if item.get_closest_marker(MARKER):
        # Only built-in types survive the trip from a worker.
        outbox = item.config.stash[OUTBOX]
        in_suite = item.path.resolve().parent == Path(__file__).resolve().parents[1]
        vars(report).update(law_records=outbox.copy(), law_collected=item.config.stash[COLLECTED], law_suite=in_suite)
        outbox.clear()
        # A refuted claim may well hold on one substrate. That is a plain pass, and no surprise.
        if report.passed:
            vars(report).pop("wasxfail", None)
    return report


class Controller:
    """Gathers the law tests' reports. Only the controller writes the summary and the report files."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._reports: list[pytest.TestReport] = []
        self._uncollected: list[str] = []
        self._summary: list[str] = []

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        # By default a worker is handed long runs of neighbours, and the slow cells are neighbours.
        scheduler = getattr(self._config.pluginmanager.getplugin("dsession"), "sched", None)
        if getattr(scheduler, "maxschedchunk", 0) is None and any(
            "-cell-" in test or "search-" in test for test in ids
        ):
            scheduler.maxschedchunk = 1  # type: ignore[union-attr]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._uncollected.append(report.nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        crashed = report.when not in ("setup", "call", "teardown")
        if hasattr(report, "law_records") or (crashed and any(seen.nodeid == report.nodeid for seen in self._reports)):
            self._reports.append(report)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        option = self._config.option
        dry_run = option.collectonly or option.setuponly
        if not dry_run and (self._reports or option.law_json or option.law_html):
            from falsifiers.harness.closing import close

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
            for label in ("out_of_scope", "undecided"):
                if any(f'"outcome":"{label}"' in record for record in getattr(report, "law_records", ())):
                    return "passed", ".", f"PASSED ({label.replace('_', ' ')})"
        return None
