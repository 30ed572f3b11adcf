"""The commands on the portfolio's page run, and its §2 table is the one that they measure."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "portfolio.md").read_text(encoding="utf-8")
GATE, DEEP, CHECK = re.search(r"```sh\n(.*?)```", PAGE, re.S)[1].splitlines()


def report_of(command, json_option, folder, *more):
    program, *arguments = shlex.split(command)
    module = {"pytest": "pytest", "shadowlaw": "falsifiers"}[program]
    words = [sys.executable, "-m", module, *arguments, f"{json_option}={folder / 'report.json'}", *more]
    run = subprocess.run(words, cwd=ROOT, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
    return json.loads((folder / "report.json").read_text(encoding="utf-8"))


@pytest.mark.slow
def test_the_table_is_what_the_gate_measures(tmp_path):
    report = report_of(GATE, "--law-json", tmp_path, "-k", "not corona")
    shown = re.findall(r"^\| `([\w-]+)`[ †]*\| (exact|clean|marginal|null) \| \**([\w ]+?)\** \|", PAGE, re.M)
    assert shown == [(row["name"], row["paper"], row["measured"].split(":")[0]) for row in report["portfolio"]]
    assert not report["intervention"]


@pytest.mark.slow
def test_the_deep_profile_runs_the_intervention(tmp_path):
    rows = report_of(DEEP, "--law-json", tmp_path, "-k", "intervention")["intervention"]
    assert [row["name"] for row in rows] == ["sabra", "navier-stokes", "mesa"]
    assert all("stand-in" in row["caveat"] and row["measured"].startswith("cont falls") for row in rows)


@pytest.mark.slow
def test_an_exact_row_is_not_void(tmp_path):
    row = report_of(CHECK, "--json", tmp_path)["substrates"]["syndrome"]
    assert (row["voids"], row["verdicts"]) == ([], {"ideal": "gates_hold"})
