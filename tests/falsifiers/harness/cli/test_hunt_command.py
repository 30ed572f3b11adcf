"""`shadowlaw hunt` as a user runs it."""

import json
import os
import pickle
from contextlib import redirect_stdout
from io import FileIO, TextIOWrapper

import pandas as pd
import pytest

from adversarial_substrates.ledger import bank
from adversarial_substrates.spec import Channel, Spec
from falsifiers.harness.api.hunt_problems import portable_strategy
from tests.support.hunt_helpers import BOTH, SUBJECTS, finds, hunt, logged, own, report_of

pytestmark = pytest.mark.usefixtures("own_folder")


def test_the_report_has_finds_for_one_claim_and_a_bound_for_the_other(finished):
    report = report_of(finished)
    broken, standing = report["claims"]["two-ways"], report["claims"]["true"]
    assert report["complete"]
    assert (broken["standing"], broken["news"], broken["examples"]) == ("refuted", "NEW COUNTEREXAMPLE", 48)
    assert len(broken["counterexamples"]) == len(broken["hunt"]["mechanisms"]) >= 2
    assert {*broken["counterexamples"]} <= {str(finished / name) for name in finds(finished)}
    assert (standing["standing"], standing["in_scope"], standing["counterexamples"]) == ("stands", 48, [])
    assert standing["hunt"]["unguided"]["at_most"] == pytest.approx(1 - 0.05 ** (1 / 16))
    assert standing["hunt"]["closest_calls"][0]["margin"] == pytest.approx(1 - 0.8)


def test_pandas_opens_the_log(finished):
    rows = pd.read_json(finished / "judged.jsonl", lines=True)
    assert rows[rows.stage.str.endswith("guided")].groupby("claim").size().to_dict() == {"true": 48, "two-ways": 48}


def test_a_finished_hunt_reports_again_and_quotes_its_commands(folder, finished, capsys):
    assert hunt(*BOTH, "--out", folder, "--json", "report.json") == 1
    assert logged(folder) == logged(finished)
    assert report_of(folder.parent) == report_of(folder)
    assert "shadowlaw bank '" in capsys.readouterr().out


def test_a_closed_pipe_does_not_cost_the_reports(folder, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with TextIOWrapper(FileIO(writer, "w"), "utf-8", write_through=True) as pipe, redirect_stdout(pipe):
        hunt(*BOTH, "--out", folder, "--json", "report.json")
    assert report_of(tmp_path) == report_of(folder)


def test_one_claim_under_two_names_is_refused(tmp_path, capsys):
    (tmp_path / "alias.py").write_text("from falsifiers.catalogue import CLAIMS\nsame = CLAIMS['crossover']")
    assert hunt("crossover", "alias.py:same", "lossy-resists", "--examples", 1, "--jobs", 1) == 2
    assert "the same claim" in capsys.readouterr().err


def test_a_find_against_a_refuted_claim_is_no_news(folder, tmp_path):
    bank(tmp_path / "law-ledger.json", "two-ways", Spec.load(folder / next(iter(finds(folder)))))
    assert hunt(*BOTH, "--out", folder) == 0


def test_a_refuted_claim_stays_refuted_when_a_hunt_finds_nothing(folder, tmp_path):
    banked = bank(tmp_path / "law-ledger.json", "true", Spec.load(folder / next(iter(finds(folder)))))
    hunt(*BOTH, "--out", folder)
    claim = report_of(folder)["claims"]["true"]
    assert (claim["standing"], claim["counterexamples"], claim["hunt"]["mechanisms"]) == ("refuted", [str(banked)], [])


@pytest.mark.parametrize(
    ("claim_id", "options", "held"),
    [("undecidable", [], 0), ("murky", [], 0), ("true", ["--strategy", own("one_spec")], 1)],
)
def test_a_claim_stands_only_on_distinct_substrates_that_were_decided(tmp_path, capsys, claim_id, options, held):
    assert hunt(own(claim_id), *options, "--examples", 20, "--seed", 3, "--jobs", 1, "--out", "h") == 2
    claim = report_of(tmp_path / "h")["claims"][claim_id]
    assert (claim["standing"], claim["in_scope"], claim["hunt"]["held"]) == ("incomplete", 20, held)
    assert "not tested" in capsys.readouterr().out


def test_a_folder_that_holds_a_max_k_resumes_under_a_strategy_of_ones_own(tmp_path):
    (tmp_path / "h").mkdir()
    (tmp_path / "h" / "hunt.json").write_text('{"version": 1, "seed": 3, "max_k": 1024}')
    hunt(own("true"), "--strategy", own("one_spec"), "--examples", 4, "--jobs", 1, "--out", "h")
    assert report_of(tmp_path / "h")["claims"]["true"]["examples"] == 4


def test_a_folder_keeps_its_max_k_when_none_is_given(tmp_path):
    (tmp_path / "h").mkdir()
    (tmp_path / "h" / "hunt.json").write_text('{"version": 1, "seed": 3, "max_k": 2}')
    assert hunt(own("true"), "--examples", 30, "--jobs", 1, "--out", "h") == 0
    assert {row["spec"]["k"] for row in logged(tmp_path / "h")} == {1, 2}


def test_a_tested_claim_does_not_cover_for_one_that_was_never_decided():
    assert hunt(own("true"), own("undecidable"), "--examples", 20, "--seed", 3, "--jobs", 1, "--out", "h") == 2


def test_the_ledger_does_not_make_an_empty_hunt_complete(tmp_path):
    bank(tmp_path / "law-ledger.json", "vacuous", Spec(continuous=Channel(carrier="phase")))
    assert hunt(own("vacuous"), "--examples", 4, "--jobs", 1, "--out", "h") == 2
    report = report_of(tmp_path / "h")
    assert (report["complete"], report["claims"]["vacuous"]["standing"]) == (False, "refuted")


def test_two_hunts_without_a_seed_differ_under_ci(tmp_path, monkeypatch):
    monkeypatch.setenv("CI", "true")
    monkeypatch.setenv("SHADOWLAW_HOME", str(tmp_path))
    for _ in range(2):
        hunt(own("true"), "--examples", 4, "--jobs", 1)
    first, second = (tmp_path / "hunts").iterdir()
    assert logged(first) != logged(second)


def test_a_strategy_reaches_a_worker_that_lacks_its_file(tmp_path):
    (tmp_path / "mine.py").write_text("from hypothesis import strategies as st\nnoises = st.floats(1, 2)")
    sent = pickle.dumps(portable_strategy("mine.py:noises"))
    (tmp_path / "mine.py").unlink()
    assert repr(pickle.loads(sent)()) == "floats(min_value=1, max_value=2)"


def test_a_claim_about_nothing_is_not_green(tmp_path):
    assert hunt(own("vacuous"), "--examples", 16, "--jobs", 1, "--out", "h") == 2
    report = report_of(tmp_path / "h")
    assert (report["complete"], report["claims"]["vacuous"]["standing"]) == (False, "incomplete")


def test_a_budget_in_minutes_ends(tmp_path):
    hunt(own("true"), "--minutes", 0.002, "--jobs", 1, "--out", "h")
    assert json.loads((tmp_path / "h" / "judged.jsonl").read_text().splitlines()[-1])["elapsed"] >= 0.12
    assert report_of(tmp_path / "h")["claims"]["true"]["examples"] == len(logged(tmp_path / "h")) > 0


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["no-such-claim"], "unknown claim"),
        (["--examples", 0], "--examples=0"),
        (["--minutes", "nan"], "--minutes=nan"),
        (["--jobs", 0], "--jobs=0"),
        (["--jobs", 100_000], "--jobs=100000"),
        (["--seed", -1], "--seed=-1"),
        (["--max-k", 10**6], "--max-k=1000000"),
        (["--max-k", 4], "at least 16"),
        (["--timeout", 0], "--timeout=0"),
        (["--out", SUBJECTS], "cannot write"),
        (["--out", "latin-\udce9"], "is not UTF-8"),
        (["--json", SUBJECTS / "report.json"], "cannot write"),
        ([own("true"), "--json", SUBJECTS], "already uses that file"),
        (["--out", "h", "--json", "h"], "it is a folder"),
        (["--strategy", ""], "--strategy is empty"),
        (["--strategy", own("one_spec"), "--max-k", 64], "limits the default strategy only"),
        (["--ledger", "missing.json"], "cannot read the ledger"),
        (["--strategy", own("true")], "is not a Family or SearchStrategy"),
        (["--strategy", own("not_specs"), "--jobs", 1], "Give a strategy of Spec objects"),
        (["--strategy", own("nothing"), "--jobs", 1], "Loosen its filters"),
    ],
)
def test_mistakes_are_named(arguments, complaint, capsys):
    assert hunt(*arguments) == 2
    error = capsys.readouterr().err
    assert complaint in error
    assert "Traceback" not in error
