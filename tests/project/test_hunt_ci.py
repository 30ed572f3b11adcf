"""The workflows, and the commands that docs/ci.md shows."""

import shutil
import subprocess

import pytest
import yaml

from tests.support import manual
from tests.support.manual import ROOT, shell

WORKFLOWS = ROOT / ".github" / "workflows"
# The whole gate takes minutes, and one claim's replays go through all the same files.
SHORT_GATE = "-n0 -k 'lossy-resists and position'"


def steps_of(name):
    [job] = yaml.safe_load((WORKFLOWS / name).read_text())["jobs"].values()
    return {step["name"]: step["run"] for step in job["steps"] if "run" in step}


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on the PATH")
def test_actionlint_accepts_the_workflows():
    run = subprocess.run(["actionlint", *WORKFLOWS.iterdir()], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


@pytest.mark.slow
def test_the_gates_steps_are_the_pages_commands_and_run(tmp_path):
    commands, steps = manual.block("docs/ci.md", "--junitxml"), steps_of("gate.yml")
    assert f'{commands.strip()} >> "$GITHUB_STEP_SUMMARY"' == f"{steps['Gate']}\n{steps['Summary']}"
    _, summary = manual.run(commands, tmp_path, {"pytest": SHORT_GATE})
    assert 'type="pytest.xfail"' in (tmp_path / "out" / "junit.xml").read_text()
    assert "| lossy\\-resists | refuted |" in summary


@pytest.mark.slow
def test_the_nightly_steps_run(tmp_path):
    steps = steps_of("hunt.yml")
    assert steps["Hunt"].startswith("exec ")
    # So short a hunt tests nothing, which is red; the summary's step runs all the same.
    assert shell(steps["Hunt"], tmp_path, MINUTES="0.002").returncode == 2
    assert shell(steps["Summary"], tmp_path, GITHUB_STEP_SUMMARY="summary.md").returncode == 0
    assert "incomplete" in (tmp_path / "summary.md").read_text()
    assert (tmp_path / "hunt" / "judged.jsonl").stat().st_size
