"""The pytest plugin. It loads in every run, so it imports and changes nothing until a law test is there."""

import os
import shutil
import sys
import tempfile
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from falsifiers.harness.plugin.controller import Controller
from falsifiers.harness.plugin.law_modules import holds_law_tests, run_holds_law_tests
from falsifiers.harness.plugin.state import ACTIVE, DEFINED, MARKER, OUTBOX, PARTS, RUN_FOLDER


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
        from falsifiers.harness.plugin.claim_tests import falsifier_parameters

        metafunc.parametrize("check", falsifier_parameters(claim))


@pytest.hookimpl(wrapper=True)
def pytest_pycollect_makeitem() -> Generator[None, Any, Any]:
    # Later hooks never see the tests that a node id or --lf leaves out.
    made = yield
    items = [item for item in made if isinstance(item, pytest.Function)] if isinstance(made, list) else []
    if law_tests := [item for item in items if item.get_closest_marker(MARKER)]:
        from falsifiers.harness.plugin.claim_tests import show_to_hypothesis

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
    errors = sys.modules.get("law_core._support.errors")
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
        from falsifiers.harness.plugin.closing import attach

        attach(report, item, mark)
        # A refuted claim may well hold on one substrate. That is a plain pass, and no surprise.
        if report.passed:
            vars(report).pop("wasxfail", None)
    return report
