"""A disk that is full or cannot be written costs time or a file, and never a result or what was there before.

Permissions do not bind root, so a folder is blocked by a plain file in its path, and a disk is filled by a limit on
the size of files.
"""

import json
import tempfile
from pathlib import Path

import pytest

from adversarial_substrates.spec import Spec
from falsifiers import check
from falsifiers.harness.cli import main
from tests.support import manual
from tests.support.own_substrates import (
    CLASSES,
    GATE,
    PYTEST,
    QUICK,
    SHADOWLAW,
    SIGN,
    SMALL,
    finished,
    phase,
    report_in,
    source,
    write,
)

pytestmark = pytest.mark.usefixtures("own_folder")
needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that is always full")

IDEAL = ["--lambdas", "0,2", "--reader", "ideal", "--claim", "lossy-resists"]
# pytest's own capture and cache need files.
WITHOUT_FILES = ["--capture=sys", "-p", "no:cacheprovider"]

FALLS = """
from hypothesis import strategies as st
from adversarial_substrates.spec import Channel, Spec
from falsifiers import claim_checks
from law_core.claims import Claim
from law_core.findings import fact

claim = Claim("falls", "nothing", lambda trial: fact(True, "anything"), lambda trial: fact(False, "never"))

@claim_checks(claim, specs=st.just(Spec(continuous=Channel(carrier="phase"))))
def test_claim(check):
    check()
"""


@pytest.fixture
def blocked(own_folder, monkeypatch):
    """Neither the state folder nor a temporary one can be made."""
    (file := own_folder / "blocked").touch()
    monkeypatch.setattr(tempfile, "tempdir", str(file))
    monkeypatch.setenv("SHADOWLAW_HOME", str(file / "state"))


def test_without_a_cache_or_a_temporary_folder_the_verdict_is_the_same(blocked):
    result = check(phase(), **{**QUICK, "reader": "both"}, n=60, jobs=1)
    assert result.substrate.verdicts == {"frozen": "gates_hold", "ideal": "gates_hold"}


def test_a_find_that_cannot_be_saved_is_in_the_failure_and_in_the_report(pytester, monkeypatch):
    monkeypatch.setenv("SHADOWLAW_HOME", str(pytester.makepyfile(FALLS) / "state"))
    result = pytester.runpytest_inprocess("-p", "falsifiers.harness.plugin", "--law-json=report.json")
    [search] = report_in(pytester.path)["checks"]
    spec, _ = json.JSONDecoder().raw_decode(search["evidence"].partition("spec:")[2].lstrip())
    assert (result.ret, Spec.parse(spec, "find").continuous.carrier) == (1, "phase")
    assert '"carrier":"phase"' in result.stdout.str()


@needs_full_device
@pytest.mark.parametrize(
    ("argv", "printed"), [(["check", *IDEAL], "gates_hold"), (["calibrate", *SMALL, "--jobs", "1"], "power")]
)
def test_a_command_prints_the_result_that_it_cannot_save(argv, printed, capsys):
    assert main([*argv, write(SIGN, CLASSES), "--json", "/dev/full"]) == 2
    shown = capsys.readouterr()
    assert printed in shown.out
    assert "cannot write /dev/full" in shown.err


@needs_full_device
@pytest.mark.slow
@pytest.mark.parametrize(
    ("redirection", "code", "shown"),
    [(">/dev/full", 2, "No space left on device"), ("2>/dev/full", 0, "gates_hold"), (">/dev/full 2>&1", 2, "")],
)
def test_a_log_on_a_full_disk_costs_neither_the_report_nor_a_true_exit_code(redirection, code, shown):
    done = manual.shell(f"shadowlaw check {write()} {' '.join(IDEAL)} --json report.json {redirection}", ".")
    assert (done.returncode, report_in(".")["complete"], "Traceback" in done.stderr) == (code, True, False)
    assert shown in done.stdout + done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("room", [0, 200])
def test_on_a_full_disk_check_gives_its_verdict_and_keeps_the_old_report(room):
    Path("report.json").write_text(old := '{"schema": 1}')
    command = [
        *SHADOWLAW,
        "check",
        write(SIGN, CLASSES),
        *SMALL,
        "--reader",
        "frozen",
        "--jobs",
        "2",
        "--json",
        "report.json",
    ]
    code, shown = finished(command, ".", RLIMIT_FSIZE=room)
    assert (code, Path("report.json").read_text(), "Traceback" in shown) == (2, old, False)
    assert "gates_hold" in shown
    assert "cannot write report.json" in shown


@pytest.mark.slow
@pytest.mark.parametrize("workers", ["-n0", "-n1"])
def test_on_a_full_disk_pytest_gives_its_verdict_and_is_not_green(workers):
    Path("test_gate.py").write_text(source() + GATE.format("lambdas=(0, 2), reader='ideal', claims=()"))
    code, shown = finished([*PYTEST, *WITHOUT_FILES, workers], ".", RLIMIT_FSIZE=200)
    assert (code, Path("report.json").exists(), "Traceback" in shown) == (4, False, False)
    assert "gates_hold by the ideal reader" in shown
    assert "error: cannot write" in shown


@pytest.mark.slow
def test_with_no_temporary_folder_at_all_pytest_still_runs():
    Path("test_gate.py").write_text(source() + GATE.format("lambdas=(0, 2), reader='ideal', claims=()"))
    code, shown = finished([*PYTEST[:-1], *WITHOUT_FILES], ".", RLIMIT_FSIZE=0)
    assert code == 0, shown
    assert "gates_hold by the ideal reader" in shown


@pytest.mark.slow
def test_on_a_full_disk_the_receipt_stays_as_it_was():
    options = [write(SIGN, CLASSES), *SMALL, "--jobs", "1", "--overwrite"]
    assert main(["freeze", *options]) == 0
    before = Path("law-receipt.json").read_text()
    code, shown = finished([*SHADOWLAW, "freeze", *options, "--seed", "5"], ".", RLIMIT_FSIZE=200)
    assert (code, Path("law-receipt.json").read_text(), list(Path().glob(".partial-*"))) == (2, before, [])
    assert shown.splitlines()[-1].startswith("shadowlaw: error: cannot write law-receipt.json")
