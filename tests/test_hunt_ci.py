"""The job summary, the workflows, and the commands that docs/hunting.md and docs/ci.md show."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from hunt_helpers import ROOT
from markdown_it import MarkdownIt

from falsifiers.harness.report import markdown
from falsifiers.harness.report.hunt_schema import Exhibit, HuntReport, MechanismReport, UnguidedRate
from falsifiers.harness.report.schema import CheckReport, ClaimReport, Report, SubstrateReport, Verdicts

WORKFLOWS = ROOT / ".github" / "workflows"
# The whole gate takes minutes, and one claim's replays go through all the same files.
SHORT_GATE = "-n0 -k 'lossy-resists and position'"


def summary_of(report, tmp_path, capsys):
    (tmp_path / "report.json").write_text(report.to_json())
    assert markdown.main([str(tmp_path / "report.json")]) == 0
    return MarkdownIt("commonmark").enable("table").render(capsys.readouterr().out)


def shell(command, folder, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "PYTEST_ADDOPTS": "", **variables}
    return subprocess.run(["bash", "-ec", command], cwd=folder, env=environment, capture_output=True, text=True)


def steps_of(name):
    [job] = yaml.safe_load((WORKFLOWS / name).read_text())["jobs"].values()
    return {step["name"]: step["run"] for step in job["steps"] if "run" in step}


def test_the_summary_shows_the_verdicts_and_the_claims(tmp_path, capsys):
    claims = {"a-claim": ClaimReport(standing="stands", examples=300, in_scope=61)}
    report = Report(complete=True, verdicts=Verdicts(synthetic="law_confirmed"), claims=claims)
    page = summary_of(report, tmp_path, capsys)
    assert "nothing new" in page
    assert "<td>law_confirmed</td>" in page
    assert "<td>a-claim</td>\n<td>stands</td>\n<td>300</td>\n<td>61</td>" in page


FAILED = CheckReport(kind="gate", subject="S0", key="resists", outcome="violated", status="failed", evidence="0.5")


@pytest.mark.parametrize(
    "report",
    [
        Report(complete=False),
        Report(complete=True, checks=[FAILED]),
        Report(complete=False, lost={"a test": "it was skipped"}),
        Report(complete=True, claims={"a": ClaimReport(standing="refuted", news="NEW COUNTEREXAMPLE")}),
    ],
)
def test_no_other_run_is_summed_up_as_nothing_new(report, tmp_path, capsys):
    assert "nothing new" not in summary_of(report, tmp_path, capsys)


def hunted(specs=(), crashes=0):
    shown = {"substrate": "", "formula": "", "margin": None}
    found = {**shown, "outcome": "violated", "evidence": "", "mechanism": "", "shrunk": True, "alike": 0}
    return HuntReport(
        seed=0,
        mechanisms=[MechanismReport(spec=spec, **found) for spec in specs],
        closest_calls=[],
        unguided=UnguidedRate(**dict.fromkeys(UnguidedRate.model_fields, 0)),
        held=20,
        unsettled=0,
        failures={"crashed": crashes},
        first_failure=Exhibit(spec=None, outcome="crashed", evidence="oops", **shown) if crashes else None,
    )


def test_old_finds_do_not_crowd_out_a_new_one(tmp_path, capsys):
    old = ClaimReport(standing="refuted", hunt=hunted(["old.json"] * markdown.MOST_LISTED))
    new = ClaimReport(standing="refuted", news="NEW COUNTEREXAMPLE", hunt=hunted(["new.json"]))
    assert "<td>new.json</td>" in summary_of(Report(complete=True, claims={"a": old, "b": new}), tmp_path, capsys)


def test_the_summary_shows_what_a_standing_claim_left_unknown(tmp_path, capsys):
    claim = ClaimReport(standing="stands", examples=999, in_scope=61, undecided=41, hunt=hunted(crashes=900))
    page = summary_of(Report(complete=True, claims={"a": claim}), tmp_path, capsys)
    assert "<td>61</td>\n<td>41</td>" in page
    assert "<td>900</td>\n<td>oops</td>" in page


def test_a_name_stays_text(tmp_path, capsys):
    name = "<b>|`x` [a](b) *影* \\"
    page = summary_of(Report(complete=True, substrates={name: SubstrateReport(lambdas=[0, 1])}), tmp_path, capsys)
    assert "<td>&lt;b&gt;|`x` [a](b) *影* \\</td>" in page


@pytest.mark.parametrize("content", [None, "", '{"schema": 1}', '{"schema": 2, "complete": true}'])
def test_a_missing_or_broken_report_is_said_to_be(content, tmp_path, capsys):
    if content is not None:
        (tmp_path / "report.json").write_text(content)
    assert markdown.main([str(tmp_path / "report.json")]) == 2
    assert "no report" in capsys.readouterr().out


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on the PATH")
def test_actionlint_accepts_the_workflows():
    run = subprocess.run(["actionlint", *WORKFLOWS.iterdir()], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


def test_the_page_shows_the_gates_own_commands():
    [block] = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "ci.md").read_text(), re.S)
    steps = steps_of("gate.yml")
    assert block.splitlines() == [steps["Gate"], steps["Summary"].partition(" >>")[0]]


@pytest.mark.slow
def test_the_gates_steps_run(tmp_path):
    steps = steps_of("gate.yml")
    run = shell(f"{steps['Gate']} {SHORT_GATE}\n{steps['Summary']}", tmp_path, GITHUB_STEP_SUMMARY="summary.md")
    assert run.returncode == 0, run.stdout + run.stderr
    assert 'type="pytest.xfail"' in (tmp_path / "out" / "junit.xml").read_text()
    assert "| lossy\\-resists | refuted |" in (tmp_path / "summary.md").read_text()


@pytest.mark.slow
def test_the_nightly_steps_run(tmp_path):
    steps = steps_of("hunt.yml")
    # So short a hunt tests nothing, which is red; the summary's step runs all the same.
    assert shell(steps["Hunt"], tmp_path, MINUTES="0.002").returncode == 2
    assert shell(steps["Summary"], tmp_path, GITHUB_STEP_SUMMARY="summary.md").returncode == 0
    assert "incomplete" in (tmp_path / "summary.md").read_text()
    assert (tmp_path / "hunt" / "judged.jsonl").stat().st_size


@pytest.mark.slow
def test_the_hunting_page_runs(tmp_path):
    page = (ROOT / "docs" / "hunting.md").read_text(encoding="utf-8")
    for name, code in zip(["mine", "test_mine", "rows"], re.findall(r"```python\n(.*?)```", page, re.S), strict=True):
        (tmp_path / f"{name}.py").write_text(code, encoding="utf-8")
    commands = "".join(re.findall(r"```sh\n(.*?)```", page, re.S)).splitlines()
    runs = {command: shell(command, tmp_path) for command in [*commands, "python rows.py"]}
    for command, run in runs.items():
        assert run.returncode == command.endswith("# exits 1"), command + run.stdout + run.stderr
    assert "2 xfailed" in runs["pytest test_mine.py"].stdout
    assert "shrink" in runs["python rows.py"].stdout
    assert (
        "spread adds to it"
        in shell("python -m falsifiers.harness.report.markdown my-hunt/report.json", tmp_path).stdout
    )
