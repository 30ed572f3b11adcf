"""A gate that cannot be decided is no answer, under pytest and for the command alike."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from adversarial_substrates.ledger import PACKAGED, Ledger, LedgerFile, bank
from adversarial_substrates.spec import Channel, Spec
from falsifiers import check
from falsifiers.harness.expectations import expectation, result_of
from falsifiers.harness.report import markdown
from falsifiers.harness.report.assemble import assemble
from law_core.catalogue import BUILT_IN
from law_core.checks.checklist import Answer, Check
from law_core.checks.study import Study
from law_core.claims import Claim, words
from law_core.model.protocol import FROZEN, Protocol
from tests.support.own_substrates import (
    GATE,
    PHASE,
    POSITION,
    QUICK,
    checked,
    phase,
    report_in,
    source,
    statuses,
    write,
)

# With no noise the ideal reader has no upper bound, so it can never certify "resists".
UNDECIDED, HOLDS, VIOLATED = (PHASE, "x_c=(-1, 1), k=16, noise=0"), (PHASE,), (POSITION,)
IDEAL = ["--lambdas", "0,2", "--reader", "ideal", "--effort", "0.001", "--claim", "encoded-continuous-resists"]
OPTIONS = "lambdas=(0, 2), reader='ideal', effort=0.001, claims=['encoded-continuous-resists']"


@pytest.fixture
def gate(pytester, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    # pytester forgets the modules that a run imports, and compiled ones cannot be imported twice.
    import sklearn.neural_network  # noqa: F401

    def run(substrate, options=OPTIONS):
        pytester.makepyfile(test_gate=source(*substrate) + GATE.format(options))
        return pytester.runpytest_inprocess("-p", "falsifiers.harness.plugin", "--law-json=report.json")

    return run


def test_the_command_gives_no_answer_and_says_how_to_declare_it(own_folder, capsys):
    code, report = checked(write(*UNDECIDED), *IDEAL, "--html", "page.html")
    assert (code, report["complete"], statuses(report)["ideal-resists"]) == (2, False, "failed")
    printed = " ".join(capsys.readouterr().out.split())
    assert printed.endswith("No answer: ideal-resists could not be decided.")
    markdown.main(["report.json"])
    summary, page = capsys.readouterr().out.replace("\\", ""), Path("page.html").read_text("utf-8")
    assert "## shadowlaw: part of this run gave no answer" in summary
    assert "<strong>No answer.</strong> 1 gate could not be decided." in page
    for shown in (printed, summary, page):
        assert "ideal-resists is undecided, so it was not tested: cont(λ=2)" in shown
        assert "known_undecided" in shown
        assert "the noise of its readout would settle it" in shown
        assert not [word for word in ("Finding", "Nothing new", "as expected", "differs") if word in shown]


def test_pytest_is_red_and_says_how_to_declare_it(gate):
    result = gate(UNDECIDED)
    assert (result.ret, result.parseoutcomes()["failed"]) == (1, 1)
    result.stdout.fnmatch_lines(['NO ANSWER from mine: *expected={"ideal-resists": *', "Red: *gave no answer."])


@pytest.mark.parametrize(
    ("substrate", "field", "code", "status"),
    [
        (UNDECIDED, None, 2, "failed"),
        (UNDECIDED, "known_failures", 0, "xfailed"),
        (UNDECIDED, "known_undecided", 0, "xfailed"),
        (HOLDS, "known_failures", 1, "failed"),
        (HOLDS, "known_undecided", 1, "failed"),
        (VIOLATED, "known_undecided", 1, "failed"),
    ],
)
def test_both_interfaces_read_the_ledger_alike(gate, substrate, field, code, status):
    if field:
        Path("law-ledger.json").write_text(json.dumps({"version": 1, field: {"mine": {"ideal-resists": "why"}}}))
    assert gate(substrate).ret == min(code, 1)
    by_pytest = report_in(".")
    assert checked(write(*substrate), *IDEAL) == (code, by_pytest)
    assert (statuses(by_pytest)["ideal-resists"], by_pytest["complete"]) == (status, code != 2)


def test_expected_says_why(gate):
    assert gate(UNDECIDED, f"{OPTIONS}, expected={{'resists': 'no noise'}}").parseoutcomes()["xfailed"] == 1
    assert report_in(".")["complete"]
    assert check(phase(noise=0), **QUICK, effort=0.001, expected={"resists": "no noise"}).exit_code == 0


def test_a_finding_outranks_an_undecided_gate(own_folder):
    broken = Claim("unreadable", "", words.readable, ~words.readable)
    result = check(phase(noise=0), **{**QUICK, "claims": [broken], "effort": 0.001})
    assert (result.exit_code, result.report.complete) == (1, False)
    assert str(result).endswith("Finding: unreadable is violated.")


def undecided(check, ledger, declared=None):
    check = replace(check, answer=lambda: Answer("undecided", ""))
    return result_of(check.run(), expectation(check, ledger, declared))


@pytest.mark.parametrize(
    ("kind", "name", "complete"),
    [
        ("gate", "determined", False),
        ("void", "void_underpowered", False),
        ("regime", "regime", False),
        ("claim", "floor-crossover", True),
    ],
)
def test_only_a_claim_may_be_undecided(kind, name, complete):
    ledger = Ledger.open(PACKAGED)
    result = undecided(Check(kind, "mine", name, None), ledger)
    assert (result.status, assemble([result], ledger).complete) == ("passed" if complete else "failed", complete)


@pytest.mark.parametrize("declared", [None, {"resists": "why"}])
@pytest.mark.parametrize(("protocol", "status"), [(FROZEN, "failed"), (Protocol(n=200), "xfailed")])
def test_a_published_violation_cannot_pass_by_turning_undecided(tmp_path, protocol, status, declared):
    gate = Check("gate", "S1", "resists", None, "ideal", study=Study(BUILT_IN["S1"], protocol))
    for ledger in (Ledger.open(PACKAGED), Ledger(tmp_path, LedgerFile.load(PACKAGED))):
        assert undecided(gate, ledger, declared).status == status


def test_a_banked_spec_owes_no_gate(tmp_path):
    spec = Spec(continuous=Channel(carrier="amplitude"))
    bank(path := tmp_path / "law-ledger.json", "lossy-resists", spec)
    gate = Check("gate", spec.name, "resists", None, "ideal", study=Study(phase(spec.name)))
    assert undecided(gate, Ledger.open(path)).status == "xfailed"
