"""The pytest plugin. It loads in every run, so it imports and changes nothing until a law test is there."""

import os
import shutil
import sys
import tempfile
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from falsifiers.harness.law_modules import holds_law_tests, run_holds_law_tests

if TYPE_CHECKING:
    from law_core.records import Record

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
# Where this run's processes share their cells; None if there is no temporary folder.
RUN_FOLDER = pytest.StashKey[Path | None]()
# The law tests in the modules that were read, selected or not. Node ids alone can repeat outside pytest's root.
DEFINED = pytest.StashKey[set[tuple[Path, str]]]()
# What the running test has published.
OUTBOX = pytest.StashKey[list["Record"]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("shadowlaw").addoption
    add("--law-profile", choices=("gate", "deep"), default="gate", help="deep searches longer and refits every cell")
    add("--law-no-cache", action="store_true", help="fit every probe afresh")
    add("--law-seed", type=int, metavar="N", help="seed of the searches (default: --hypothesis-seed, or else 0)")
    add("--law-json", type=Path, metavar="FILE", help="write the report as JSON")
    add("--law-html", type=Path, metavar="FILE", help="write the report as one web page")
    add("--law-ledger", type=Path, metavar="FILE", help="use this ledger")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", f"{MARKER}: a test whose outcome is news about the Shadow-Invertibility Law")
    for part, meaning in PARTS.items():
        config.addinivalue_line("markers", f"{part}: {meaning}")
    ACTIVE.append(config)
    config.add_cleanup(lambda: ACTIVE.remove(config))
    config.stash[DEFINED], config.stash[OUTBOX], config.stash[RUN_FOLDER] = set(), [], None
    if hasattr(config, "workerinput"):
        if shared := config.workerinput.get("shadowlaw_run"):
            config.stash[RUN_FOLDER] = Path(shared)
        return
    with suppress(OSError):
        # Only a name so far: the folder is made when a law test is first declared.
        folder = config.stash[RUN_FOLDER] = Path(tempfile.gettempdir(), f"shadowlaw-{os.urandom(12).hex()}")
        config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
    config.pluginmanager.register(Controller(config))
    if config.getoption("tx", None) and run_holds_law_tests(config):
        _prepare_workers(config)


def _prepare_workers(config: pytest.Config) -> None:
    # Deal the tests one by one: a worker is otherwise handed long runs of neighbours, which are all slow.
    if config.option.maxschedchunk is None:
        config.option.maxschedchunk = 1
    # Apple's Accelerate cannot be limited once it is loaded.
    environment = pytest.MonkeyPatch()
    environment.setenv("VECLIB_MAXIMUM_THREADS", "1")
    config.add_cleanup(environment.undo)


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers(config: pytest.Config) -> Generator[None, int, int]:
    """`-n auto` counts the host's cores, of which a container's quota may grant few."""
    workers = yield
    if "PYTEST_XDIST_AUTO_NUM_WORKERS" in os.environ or not run_holds_law_tests(config):
        return workers
    from joblib import cpu_count

    return min(workers, int(cpu_count()))


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    node.workerinput["shadowlaw_run"] = str(node.config.stash[RUN_FOLDER] or "")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if claim := getattr(metafunc.function, "law_claim", None):
        from falsifiers.harness.claim_tests import falsifier_parameters

        metafunc.parametrize("check", falsifier_parameters(claim))


@pytest.hookimpl(wrapper=True)
def pytest_pycollect_makeitem() -> Generator[None, Any, Any]:
    # Later hooks never see the tests that a node id or --lf leaves out.
    made = yield
    items = [item for item in made if isinstance(item, pytest.Function)] if isinstance(made, list) else []
    if law_tests := [item for item in items if item.get_closest_marker(MARKER)]:
        from falsifiers.harness.claim_tests import show_to_hypothesis

        show_to_hypothesis(law_tests)
        law_tests[0].config.stash[DEFINED].update((item.path, item.nodeid) for item in law_tests)
    return made


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    """A module or a folder that skips itself defines no test, so only its text can say that it holds law tests."""
    report = yield
    if report.skipped and holds_law_tests(collector.path, collector.config):
        vars(report)["holds_law_tests"] = True
        if isinstance(report.longrepr, tuple):
            # xdist drops a report that reads like an earlier one, as when two modules skip through one helper.
            file, line, reason = report.longrepr
            report.longrepr = file, line, f"{reason} (with the law tests of {report.nodeid or collector.path})"
    return report


def pytest_exception_interact(call: pytest.CallInfo[Any], report: pytest.CollectReport | pytest.TestReport) -> None:
    """A mistake in a decorator's arguments or in the ledger gets its message, and no traceback."""
    errors = sys.modules.get("law_core.errors")
    if errors and report.when == "collect" and call.excinfo and call.excinfo.errisinstance(errors.InvalidInput):
        report.longrepr = str(call.excinfo.value)


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Put the law tests in order of stage, since no scheduler knows durations. Other tests keep their places."""
    marked = [(place, item, mark) for place, item in enumerate(items) if (mark := item.get_closest_marker(MARKER))]
    by_stage = sorted(marked, key=lambda entry: entry[2].kwargs.get("stage", 0))
    for (place, _, _), (_, item, _) in zip(marked, by_stage, strict=True):
        items[place] = item


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if mark := item.get_closest_marker(MARKER):
        from falsifiers.harness.closing import attach

        attach(report, item, mark)
        # A refuted claim may well hold on one substrate. That is a plain pass, and no surprise.
        if report.passed:
            vars(report).pop("wasxfail", None)
    return report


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
            from falsifiers.harness.session import vet_options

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
            for record in getattr(report, "law", {}).get("records", ()):
                if record["outcome"] != "holds":
                    return "passed", ".", f"PASSED ({record['outcome'].replace('_', ' ')})"
        return None
