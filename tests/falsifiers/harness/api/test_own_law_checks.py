import json
import re
import sys

import pytest
from hypothesis import strategies as st

from falsifiers import claim_checks, law_checks
from falsifiers.harness.cli import main
from falsifiers.harness.plugin import state
from law_core import InvalidInput
from law_core.claims import Claim, words
from tests.support import manual
from tests.support.own_substrates import GATE, PHASE, POSITION, checked, phase, position, source, statuses

QUICK = "lambdas=(0, 2), reader='ideal', claims=['lossy-resists']"


@pytest.fixture
def gate(pytester, monkeypatch):
    """Runs a user's test module in this process, and gives the outcome of each test by its id."""
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run(options, body=PHASE):
        pytester.makepyfile(test_gate=source(body) + GATE.format(options))
        recorder = pytester.inline_run("-p", "falsifiers.harness.plugin", "--law-json", "gate.json")
        calls = [report for report in recorder.getreports("pytest_runtest_logreport") if report.when == "call"]
        return {re.search(r"\[(.*)\]", r.nodeid)[1]: "xfailed" if r.skipped else r.outcome for r in calls}

    # pytester forgets the modules that a run imports, and compiled ones cannot be imported twice.
    import sklearn.neural_network  # noqa: F401

    return run


def test_there_is_one_test_per_check_and_they_fail_as_the_command_does(gate):
    outcomes = gate(QUICK, POSITION)
    assert (outcomes["mine-ideal-resists"], outcomes["mine-lossy-resists"]) == ("failed", "xfailed")
    with open("gate.json") as stream:  # noqa: PTH123
        by_pytest = json.load(stream)
    _, report = checked("test_gate.py:mine", "--lambdas", "0,2", "--reader", "ideal", "--claim", "lossy-resists")
    assert outcomes == {f"mine-{key}": status for key, status in statuses(report).items()}
    assert by_pytest == report


@pytest.mark.parametrize("name", ["resists", "ideal-resists", "mine-ideal-resists"])
def test_an_expected_violation_is_an_xfail(gate, name):
    assert gate(f"{QUICK}, expected={{'{name}': 'why'}}", POSITION)["mine-ideal-resists"] == "xfailed"


def test_several_k_give_each_its_own_tests(gate):
    outcomes = gate(f"{QUICK}, k=(64, 1), expected={{'mine-k64-resists': 'why'}}", "(u.x_c + 3 * u.spread)[:, None]")
    assert (outcomes["mine-k1-ideal-resists"], outcomes["mine-k64-ideal-resists"]) == ("passed", "xfailed")
    assert "failed" not in outcomes.values()
    with pytest.raises(InvalidInput, match="a receipt freezes one K"):
        law_checks(phase(), k=(1, 64), receipt="law-receipt.json")


def test_an_expected_violation_that_is_gone_fails(gate):
    outcomes = gate(f"{QUICK}, expected={{'resists': 'why'}}")
    assert [test for test, outcome in outcomes.items() if outcome != "passed"] == ["mine-ideal-resists"]


def test_a_receipt_holds_the_gate_to_what_was_frozen(gate, pytester):
    pytester.makepyfile(mine=source())
    assert main(["freeze", "mine.py", "--lambdas", "0,2", "--n", "60", "--jobs", "1"]) == 0
    options = "reader='ideal', claims=(), receipt='law-receipt.json'"
    assert set(gate(options).values()) == {"passed"}
    assert gate(options, f"1.01 * {PHASE}")["mine-void_not_frozen"] == "failed"


def test_an_expectation_can_name_one_substrate_of_several():
    decorator = law_checks(phase("first"), position("second"), expected={"second-resists": "why"}, claims=())
    marked = [test.id for test in decorator.args[1] if any(mark.name == "xfail" for mark in test.marks)]
    assert marked == ["second-frozen-resists", "second-ideal-resists"]


@pytest.mark.parametrize("under_pytest", [True, False])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"expected": {"resist": "why"}}, "no check of this run. Choose from .*ideal-resists"),
        ({"expected": {"determined": "there is no x_d"}}, "no check of this run"),
        ({"expected": {"frozen-resists": "why"}, "reader": "ideal"}, "no check of this run"),
        ({"expected": {"resists": " "}}, "give the reason"),
        ({"expected": ["resists"]}, "give a dict"),
        ({"claims": ["nope"]}, "unknown claim"),
        ({"claims": 3}, "3 is not a claim"),
        ({"receipt": True}, "give the path of a file"),
        ({"n": 3}, "n=3"),
    ],
)
def test_bad_arguments_are_refused_at_import(options, message, under_pytest, monkeypatch, request):
    if not under_pytest:
        monkeypatch.setattr(state, "ACTIVE", [])
    with pytest.raises(InvalidInput, match=message):
        law_checks(phase(request.node.name[-100:]), **options)


def test_a_mistake_in_a_test_module_is_red_and_has_no_traceback(pytester):
    pytester.makepyfile(test_gate=source() + GATE.format("n=3"))
    result = pytester.runpytest_inprocess("-p", "falsifiers.harness.plugin")
    assert result.ret == pytest.ExitCode.INTERRUPTED
    result.stdout.fnmatch_lines(["*ERROR collecting test_gate.py*", "n=3: give a whole number*"], consecutive=True)


@pytest.mark.parametrize("substrates", [[], [phase(), phase()]])
def test_each_substrate_needs_its_own_name(substrates):
    with pytest.raises(InvalidInput, match="a name of its own"):
        law_checks(*substrates)


def test_outside_pytest_the_module_loads_before_its_receipt_exists_and_its_test_cannot_pass(monkeypatch):
    monkeypatch.setattr(state, "ACTIVE", [])
    [only_check] = law_checks(phase(), receipt="not-yet.json").args[1]
    with pytest.raises(InvalidInput, match="need pytest with the shadowlaw plugin"):
        only_check()


def test_outside_pytest_a_module_with_a_claims_test_loads_too(monkeypatch):
    monkeypatch.setattr(state, "ACTIVE", [])
    [only_check] = claim_checks("crossover").args[1]
    with pytest.raises(InvalidInput, match="need pytest with the shadowlaw plugin"):
        only_check()


def test_a_claim_with_no_search_and_nothing_banked_is_not_skipped_in_silence():
    with pytest.raises(InvalidInput, match="leaves nothing to test"):
        claim_checks(Claim("new", "", words.readable, words.resists), search=False)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"search": False, "specs": st.nothing()}, "search=False leaves out"), ({"search": "no"}, "give True or False")],
)
def test_claim_checks_ignores_no_argument(options, message):
    with pytest.raises(InvalidInput, match=message):
        claim_checks("crossover", **options)


SEARCH = """
from hypothesis import strategies as st
from adversarial_substrates.spec import Channel, Spec
from falsifiers import claim_checks
from law_core.claims import Claim
from law_core.findings import fact

specs = st.sampled_from([Spec(continuous=Channel(carrier="phase"), k=k) for k in (128, 256)])
claim = Claim("mine", "", lambda trial: fact(True, ""), lambda trial: fact({}, ""))

@claim_checks(claim, specs={})
def test_claim(check):
    check()
"""


@pytest.mark.parametrize(
    ("conclusion", "specs", "message"),
    [
        ("1 / 0", "specs", "mine: the conclusion raised ZeroDivisionError"),
        ("True", "specs.filter(lambda spec: False)", "the strategy rejected every draw"),
        ("True", "st.integers()", "the strategy drew a int"),
    ],
)
def test_a_mistake_met_in_a_search_is_red_and_has_no_traceback(pytester, conclusion, specs, message):
    pytester.makepyfile(SEARCH.format(conclusion, specs))
    result = pytester.runpytest_inprocess("-p", "falsifiers.harness.plugin")
    assert result.ret == 1
    result.stdout.fnmatch_lines([f"{message}*"])
    result.stdout.no_re_match_line(r"E  |.*Traceback")


def test_a_claim_that_raises_on_simpler_specs_keeps_its_find(pytester):
    pytester.makepyfile(SEARCH.format("{128: False}[trial.substrate.k]", "specs"))
    result = pytester.runpytest_inprocess("-p", "falsifiers.harness.plugin")
    result.stdout.fnmatch_lines(["*a confirmed counterexample*", "*K = 128*", "mine*NEW COUNTEREXAMPLE"])


@pytest.mark.slow
def test_workers_that_import_different_generators_are_caught(tmp_path):
    unseeded = source(f"GAIN * {PHASE}", preamble="GAIN = 1 + np.random.default_rng().random()")
    (tmp_path / "test_gate.py").write_text(unseeded + GATE.format(QUICK))
    run = manual.shell("pytest -n 2", tmp_path)
    assert run.returncode == 1
    assert "unseeded randomness when it is imported" in run.stdout


FILES = {
    "ring.py": manual.block("docs/substrates.md", "def subunit"),
    "test_own_gate.py": manual.block("docs/substrates.md", "@law_checks"),
}


def test_the_page_shows_the_examples_as_they_are():
    assert {name: manual.text(f"examples/{name}") for name in FILES} == FILES
    assert len(FILES["ring.py"].splitlines()) <= 10


@pytest.mark.slow
def test_the_page_and_its_examples_run(tmp_path):
    for name, text in {**FILES, "notebook.py": manual.block("docs/substrates.md", "result.curves")}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    commands = [
        manual.block("docs/substrates.md", "--html ring.html"),
        manual.block("docs/substrates.md", "test_own_gate.py\n"),
        manual.block("docs/substrates.md", "shadowlaw calibrate"),
        "python notebook.py",
    ]
    shown = "".join(manual.run("".join(commands), tmp_path))
    assert re.search(r"\d+ passed, \d+ xfailed", shown)
    assert "held to its receipt" in shown
    assert "<html" in (tmp_path / "ring.html").read_text(encoding="utf-8")
    verdicts = json.loads((tmp_path / "ring.json").read_text())["substrates"]["ring"]["verdicts"]
    assert verdicts == {"frozen": "gates_hold", "ideal": "gates_hold"}
