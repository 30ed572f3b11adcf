"""The commands on the portfolio's page run, and its §2 table is the one that they measure."""

import json
import re

import pytest

from tests.support import manual

GATE, DEEP, CHECK = manual.block("docs/portfolio.md", "-m portfolio").splitlines()


def report_of(command, json_option, folder, more=""):
    manual.run(f"{command} {json_option}='{folder / 'report.json'}' {more}", manual.ROOT)
    return json.loads((folder / "report.json").read_text(encoding="utf-8"))


@pytest.mark.slow
def test_the_table_is_what_the_gate_measures(tmp_path):
    report = report_of(GATE, "--law-json", tmp_path)
    page = manual.text("docs/portfolio.md")
    shown = re.findall(r"^\| `([\w-]+)`[ †]*\| (exact|clean|marginal|null|no regime) \| \**([\w ]+?)\** \|", page, re.M)
    assert shown == [(row["name"], row["paper"], row["measured"].split(":")[0]) for row in report["portfolio"]]
    assert [row["name"] for row in report["portfolio"] if row["control"]] == ["bare-map"]
    assert not report["intervention"]
    corona = report["substrates"]["corona"]
    assert corona["ideal"]["cont"][-1] == pytest.approx([0.20, 0.26], abs=0.01)
    assert set(corona["verdicts"].values()) == {"law_falsified_continuous_survives"}


@pytest.mark.slow
def test_the_deep_profile_runs_the_intervention(tmp_path):
    # Each flow takes a minute or two.
    rows = report_of(DEEP, "--law-json", tmp_path, "-k 'intervention and (mesa or bare)'")["intervention"]
    assert [(row["name"], row["control"]) for row in rows] == [("mesa", False), ("bare-map", True)]
    assert "stand-in" in rows[0]["caveat"]
    assert [row["measured"].startswith("cont falls beyond") for row in rows] == [True, False]


@pytest.mark.slow
def test_an_exact_row_is_not_void(tmp_path):
    row = report_of(CHECK, "--json", tmp_path)["substrates"]["syndrome"]
    assert (row["voids"], row["verdicts"]) == ([], {"ideal": "gates_hold"})
