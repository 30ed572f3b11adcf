"""What each pytest outcome means, and that no run which learnt nothing comes out green."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from adversarial_substrates.spec import Channel, Spec
from falsifiers.harness.plugin import closing
from tests.support.manual import ROOT
from tests.support.own_substrates import SLICE

PLUGIN = ("-p", "falsifiers.harness.plugin")

HEADER = """
import os, pytest
from falsifiers.harness.plugin.law_tests import parameters
from law_core.checks.checklist import Answer, Check

def checks(*outcomes, expected=None, kind="control"):
    made = [Check(kind, "made", f"c{i}", lambda o=o: Answer(o, "because")) for i, o in enumerate(outcomes)]
    return pytest.mark.parametrize("check", parameters(made, declared=expected))
"""


@pytest.fixture
def run(pytester, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))

    def run(marks, body="check()", *options):
        pytester.makepyfile(test_made=f"{HEADER}\n{marks}\ndef test_law(check):\n    {body}\n")
        how = pytester.runpytest_subprocess if "-n2" in options else pytester.runpytest_inprocess
        result = how(*PLUGIN, "-v", "--law-json=report.json", *options)
        return result, json.loads((pytester.path / "report.json").read_text("utf-8"))

    return run


@pytest.mark.parametrize(
    ("marks", "body", "code", "complete", "shown"),
    [
        ("@checks('holds')", "check()", 0, True, "PASSED"),
        ("@checks('undecided')", "check()", 0, True, "PASSED (undecided)"),
        ("@checks('out_of_scope')", "check()", 0, True, "PASSED (out of scope)"),
        ("@checks('holds')\n@pytest.mark.xfail", "check()", 0, True, "PASSED"),
        ("@checks('violated')", "check()", 1, True, "FAILED made, c0: because"),
        ("@checks('violated', expected={'c0': 'known'})", "check()", 0, True, "XFAIL (known)"),
        ("@checks('holds', expected={'c0': 'known'})", "check()", 1, True, "XPASS(strict)"),
        ("@checks('undecided', expected={'c0': 'known'})", "check()", 1, True, "XPASS(strict)"),
        ("@checks('violated', expected={'c0': 'known'})", "1 / 0", 1, False, "failed before it had an answer"),
        ("@checks('holds')", "pytest.skip()", 1, False, "it was skipped"),
        ("@checks('holds')\n@pytest.mark.skip", "check()", 1, False, "it was skipped"),
        ("@checks('holds')", "pytest.xfail()", 1, False, "it was skipped"),
        ("@checks('holds')\n@pytest.mark.xfail", "1 / 0", 1, False, "it was skipped"),
        ("@checks('holds')\n@pytest.mark.usefixtures('absent')", "check()", 1, False, "its setup failed"),
        ("@checks('holds')", "pass", 1, False, "never called its check"),
        ("@checks('violated')", "pytest.raises(AssertionError, check)", 1, False, "swallowed a violation"),
        ("@checks('undecided', kind='gate')", "check()", 1, False, "NO ANSWER from made: c0 is undecided"),
        ("@checks('undecided', kind='gate', expected={'c0': 'known'})", "check()", 0, True, "XFAIL (known)"),
        ("@checks('undecided', kind='gate')", "pytest.raises(AssertionError, check)", 1, False, "swallowed an"),
    ],
)
def test_outcomes(run, marks, body, code, complete, shown):
    result, report = run(marks, body)
    assert (result.ret, report["complete"]) == (code, complete)
    assert shown in result.stdout.str()


@pytest.mark.parametrize(
    ("marks", "options", "code", "complete"),
    [
        ("@checks('holds', 'violated')", ["-k", "c0"], 0, False),
        ("@checks('holds', 'violated')", ["-k", "nothing"], 5, False),
        ("@checks('holds', 'violated')", ["--deselect", "test_made.py::test_law[made-c1]"], 0, False),
        ("@checks('holds', 'violated')", ["test_made.py::test_law[made-c0]"], 0, False),
        ("@checks('violated', 'holds')", ["-x"], 1, False),
        ("@checks('violated', 'violated', 'holds')", ["--maxfail=2"], 1, False),
        ("@checks('holds', 'violated')", ["-x"], 1, True),
        ("@checks('violated', expected={'c0': 'known'})", ["--runxfail"], 1, True),
        ("@checks('holds')", ["-p", "no:xdist", "-p", "no:cacheprovider"], 0, True),
    ],
)
def test_options(run, marks, options, code, complete):
    result, report = run(marks, "check()", *options)
    assert (result.ret, report["complete"]) == (code, complete)


def test_a_crashed_worker_is_red_and_incomplete(run):
    result, report = run("@checks('violated', expected={'c0': 'known'})", "os._exit(1)", "-n2")
    assert (result.ret, report["complete"], list(report["lost"].values())) == (1, False, ["its worker crashed"])


FLAKY = """
ATTEMPTS = iter({!r})
made = Check("gate", "made", "c0", lambda: Answer(next(ATTEMPTS) or 1 / 0, "because"))
@pytest.mark.parametrize("check", parameters([made]))"""


@pytest.mark.parametrize("workers", ["-n0", pytest.param("-n2", marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("attempts", "code", "statuses", "lost"),
    [
        ([None, "holds"], 0, ["passed"], []),
        (["violated", "violated"], 1, ["failed"], []),
        (["violated", "holds"], 1, [], ["its outcome changed when it was run again"]),
        (["undecided", "holds"], 1, [], ["its outcome changed when it was run again"]),
        (["violated", None], 1, [], ["it failed before it had an answer"]),
    ],
)
def test_a_rerun_mends_a_crash_and_never_a_verdict(run, attempts, code, statuses, lost, workers):
    result, report = run(FLAKY.format(attempts), "check()", "--reruns=1", workers)
    assert (result.ret, result.parseoutcomes()["rerun"], report["complete"]) == (code, 1, not lost)
    assert ([check["status"] for check in report["checks"]], list(report["lost"].values())) == (statuses, lost)


def test_a_search_that_is_run_again_spends_its_whole_budget(pytester):
    pytester.makepyfile("""
        from itertools import count
        from falsifiers import claim_checks
        from law_core.claims import Claim
        from law_core.findings import fact

        calls, in_scope = count(), iter([False] * 45)

        def premise(trial):
            return fact(1 / (next(calls) - 75) and next(in_scope, True), "")

        @claim_checks(Claim("shaky", "", premise, lambda trial: fact(True, "")))
        def test_it(check):
            check()
    """)
    result = pytester.runpytest_inprocess(*PLUGIN, "--reruns=1", "--law-json=report.json")
    claim = json.loads((pytester.path / "report.json").read_text("utf-8"))["claims"]["shaky"]
    assert (result.ret, result.parseoutcomes()["rerun"], claim["in_scope"]) == (0, 1, 40)


def test_a_lost_test_leaves_its_own_claim_incomplete_and_no_other(pytester):
    pytester.makepyfile("""
        import pytest
        from falsifiers import claim_checks
        from law_core.claims import Claim
        from law_core.findings import fact

        short, long = (Claim(name, "", lambda t: fact(True, ""), lambda t: fact(True, "")) for name in ("a", "a-b"))

        @claim_checks(short, long)
        def test_searched(check):
            check()

        @claim_checks(long)
        def test_skipped(check):
            pytest.skip()
    """)
    pytester.runpytest_inprocess(*PLUGIN, "--law-json=report.json")
    claims = json.loads((pytester.path / "report.json").read_text("utf-8"))["claims"]
    assert {name: claim["standing"] for name, claim in claims.items()} == {"a": "stands", "a-b": "incomplete"}


@pytest.mark.parametrize("option", ["--lf", "--sw"])
def test_going_on_from_the_last_failure_is_never_complete(run, option):
    assert run("@checks('holds', 'violated')", "check()", option)[0].ret != 0
    result, report = run("@checks('violated', 'holds')", "check()", option)
    assert (result.ret, len(report["checks"]), report["complete"]) == (0, 1, False)


def test_a_module_of_the_suite_that_was_left_out_is_owed(run, pytester, monkeypatch):
    owed, assemble = [], closing.assemble
    monkeypatch.setattr(closing, "SUITE", pytester.path.resolve())
    monkeypatch.setattr(closing, "assemble", lambda *a, **k: owed.append(k["partial"]) or assemble(*a, **k))
    pytester.makepyfile(test_other=f"{HEADER}\n@checks('holds')\ndef test_law(check):\n    check()\n")
    for options in ([], ["--ignore=test_other.py"]):
        run("@checks('holds')", "check()", *options)
    assert owed == [False, True]


def test_namesakes_outside_the_root_are_both_reported(pytester):
    test = "\n@checks('{}')\ndef test_law(check):\n    check()\n"
    files = {"test_first": HEADER + test.format("violated"), "test_second": HEADER + test.format("holds")}
    pytester.makepyfile(**files)
    pytester.runpytest_inprocess(
        *PLUGIN, f"--rootdir={pytester.mkdir('root')}", "--law-json=report.json", *(f"{name}.py" for name in files)
    )
    report = json.loads((pytester.path / "report.json").read_text("utf-8"))
    assert (sorted(check["status"] for check in report["checks"]), report["complete"]) == (["failed", "passed"], True)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--law-json=law-ledger.json/report.json", "cannot write"),
        ("--law-json=law-ledger.json", "is not a report"),
        ("--law-html=test_mine.py", "is not a report"),
        ("--law-html=.", "it is a folder"),
        ("--law-ledger=absent.json", "cannot read the ledger"),
        ("--law-seed=-1", "give a whole number"),
    ],
)
def test_a_bad_option_is_refused_before_any_test_runs(pytester, option, message):
    pytester.makepyfile(test_mine=f"{HEADER}\n@checks('holds')\ndef test_law(check):\n    check()\n")
    (ledger := pytester.path / "law-ledger.json").write_text('{"version": 1}')
    result = pytester.runpytest_inprocess(*PLUGIN, option)
    assert (result.ret, result.stdout.str(), ledger.read_text()) == (4, "", '{"version": 1}')
    assert message in result.stderr.str()


def test_a_report_replaces_an_earlier_one(run):
    for outcome, code in (("holds", 0), ("violated", 1)):
        result, report = run(f"@checks({outcome!r})", "check()", "--law-html=report.html")
        assert (result.ret, report["checks"][0]["outcome"]) == (code, outcome)


@pytest.mark.parametrize("options", [(), pytest.param(("-n2",), marks=pytest.mark.slow)])
@pytest.mark.parametrize(("decorator", "code"), [("law_checks('S0')", 1), ("pytest.mark.filterwarnings('error')", 0)])
def test_a_module_that_skips_itself_is_red_if_it_holds_law_tests(pytester, monkeypatch, decorator, code, options):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    skipping = f"import pytest\npytest.importorskip('absent')\n@{decorator}\ndef test_it(check): ..."
    pytester.makepyfile(test_skipping=skipping, test_other="def test_other(): assert 1 + 1 == 2")
    result = (pytester.runpytest_subprocess if options else pytester.runpytest_inprocess)(*PLUGIN, *options)
    assert (result.ret, "NO ANSWER from test_skipping.py: it was skipped" in result.stdout.str()) == (code, code)


@pytest.mark.slow
@pytest.mark.parametrize("law", ["test_a", "test_z"])
def test_modules_that_skip_through_one_helper_are_each_heard_of(pytester, monkeypatch, law):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    skipping = "import helper\nhelper.need()\n@{}\ndef test_it(check): ..."
    pytester.makepyfile(
        helper="import pytest\ndef need():\n    pytest.importorskip('absent')",
        test_m=skipping.format("staticmethod"),
        test_other="def test_other(): assert 1 + 1 == 2",
        **{law: skipping.format("law_checks('S0')")},
    )
    for workers in ("-n0", "-n2"):
        result = pytester.runpytest_subprocess(*PLUGIN, workers)
        assert (result.ret, f"NO ANSWER from {law}.py: it was skipped" in result.stdout.str()) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize(("folder", "expected"), [("tests", "1 1 1"), ("build", "2 3 None")])
def test_workers_are_fitted_to_law_tests_and_to_no_others(pytester, monkeypatch, folder, expected):
    """Within the CPU quota, dealt one test at a time, and on one thread. pytest does not look into `build`."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setattr("joblib.cpu_count", lambda: 1)
    for name in ("PYTEST_XDIST_AUTO_NUM_WORKERS", "VECLIB_MAXIMUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    pytester.makeconftest("""
        import os

        def pytest_xdist_auto_num_workers():
            return 2

        def pytest_terminal_summary(config):
            chunk = config.pluginmanager.getplugin("dsession").sched.maxschedchunk
            print("got", config.option.numprocesses, chunk, os.environ.get("VECLIB_MAXIMUM_THREADS"))
    """)
    pytester.makepyfile("import pytest\n@pytest.mark.parametrize('n', '123')\ndef test_it(n): assert n")
    (pytester.mkdir(folder) / "test_law.py").write_text("# @law_checks(mine)")
    assert f"got {expected}" in pytester.runpytest_inprocess(*PLUGIN, "-nauto").stdout.str()


def test_an_unrelated_project_loads_nothing_heavy_and_sees_nothing(pytester, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    pytester.makepyfile(
        "import sys\ndef test_it():\n    assert not {'numpy', 'pydantic', 'law_core'} & set(sys.modules)"
    )
    result = pytester.runpytest_subprocess(*PLUGIN)
    result.assert_outcomes(passed=1)
    assert "= shadowlaw =" not in result.stdout.str()


def falsifiers(tmp_path, *options):
    command = [sys.executable, "-m", "pytest", "-q", "falsifiers", f"--law-json={tmp_path / 'report.json'}", *options]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", check=False)
    return done, json.loads((tmp_path / "report.json").read_text("utf-8"))


def ledger_with(tmp_path, claim, entry):
    content = {"version": 1, "standalone": True, "claims": {claim: entry}}
    (tmp_path / "ledger.json").write_text(json.dumps(content))
    return f"--law-ledger={tmp_path / 'ledger.json'}"


@pytest.mark.slow
def test_a_new_counterexample_fails_with_its_words_numbers_and_spec(tmp_path):
    ledger = ledger_with(tmp_path, "lossy-resists", {"standing": "stands"})
    done, report = falsifiers(tmp_path, ledger, "-k", "search-lossy-resists")
    claim = report["claims"]["lossy-resists"]
    assert (done.returncode, claim["standing"], claim["news"]) == (1, "refuted", "NEW COUNTEREXAMPLE")
    assert "cont" in Spec.load(Path(claim["counterexamples"][0])).variables
    for part in ("substrate: x_c is", "but not resistant (cont(λ=2) ≈", "> 0.1", claim["counterexamples"][0]):
        assert part in done.stdout


@pytest.mark.slow
def test_a_banked_spec_that_no_longer_breaks_its_claim_is_red(tmp_path):
    Spec(continuous=Channel(carrier="amplitude")).save(tmp_path / "harmless.json")
    ledger = ledger_with(tmp_path, "lossy-resists", {"standing": "refuted", "specs": ["harmless.json"]})
    done, report = falsifiers(tmp_path, ledger, "-k", "harmless")
    assert (done.returncode, report["claims"]["lossy-resists"]["standing"]) == (1, "incomplete")


@pytest.mark.slow
def test_the_report_is_the_same_with_and_without_workers_and_says_what_was_left_out(tmp_path):
    selection = ("-k", "search-blended-classes or search-injective-determines or (slate and S2h)", "-m", "not frozen")
    (alone, first), (shared, second) = (falsifiers(tmp_path, workers, *selection) for workers in ("-n0", "-n2"))
    assert (alone.returncode, shared.returncode, first["complete"]) == (0, 0, False)
    assert first == second
    assert set(first["verdicts"].values()) == {"incomplete"}
    searched = [first["claims"][claim] for claim in ("blended-classes-are-lost", "injective-determines")]
    assert [(claim["standing"], claim["proved"]) for claim in searched] == [("stands", True), ("stands", False)]
    assert "NOT Phase-5-complete, NOT public-eligible" in alone.stdout


@pytest.mark.slow
def test_a_slice_of_every_module_passes_with_warnings_as_errors_with_and_without_plugins(tmp_path):
    reports = []
    for plugins in (["-n2", f"--law-html={tmp_path / 'report.html'}"], ["-p", "no:xdist", "-p", "no:cacheprovider"]):
        done, report = falsifiers(tmp_path, "-W", "error", "-k", SLICE, *plugins)
        assert (done.returncode, done.stderr, report["lost"]) == (0, "", {}), done.stdout
        reports.append({**report, "cached_fits": 0})
    assert reports[0] == reports[1]


@pytest.mark.slow
@pytest.mark.parametrize(("profile", "searched"), [("gate", False), ("deep", True)])
def test_a_refuted_repair_is_replayed_and_searched_only_in_depth(profile, searched):
    options = ["--collect-only", "-q", f"--law-profile={profile}", "falsifiers/test_no_crossover.py"]
    tests = subprocess.check_output([sys.executable, "-m", "pytest", *options], cwd=ROOT, encoding="utf-8")
    assert "floor-crossover-formula" in tests
    assert "search-crossover" in tests
    assert ("search-floor-crossover" in tests) is searched


def test_a_module_that_cannot_be_collected_leaves_the_run_incomplete(run, pytester):
    pytester.makepyfile(test_broken="raise ValueError")
    result, report = run("@checks('holds')", "check()", "--continue-on-collection-errors")
    assert (result.ret, report["complete"], list(report["lost"])) == (1, False, ["test_broken.py"])


def test_a_search_that_decides_nothing_is_red(pytester):
    pytester.makepyfile("""
        from falsifiers import claim_checks
        from law_core.claims import Claim
        from law_core.findings import Finding

        @claim_checks(Claim("vague", "", lambda trial: Finding(True, 1, ""), lambda trial: Finding(None, 0, "")))
        def test_it(check):
            check()
    """)
    result = pytester.runpytest_inprocess(*PLUGIN)
    assert result.ret == 1
    assert "4 of 4 independent draws in scope stayed undecided" in result.stdout.str()
