"""Recorded data with known answers, and the mistakes that would fake one."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from recorded_tables import position, quantile_recovery, washed

from falsifiers.harness.checking import exit_code
from falsifiers.harness.cli import main
from falsifiers.harness.recorded import check_data, data_summary
from falsifiers.harness.report.schema import Report
from law_core import InvalidInput
from law_core.recorded import screening
from law_core.recorded.layout import Layout
from law_core.recorded.sources import read
from law_core.recorded.table import table_of

ROOT = Path(__file__).parents[1]


def checked(frame, **options):
    report = check_data(frame, **options)
    return report, report.substrates["data"]


def table(frame):
    return table_of(read(frame, Layout(), None, None), Layout())


@pytest.mark.filterwarnings("error")
def test_the_interval_holds_the_true_recovery_at_any_scale():
    frame = position(1000, noise=0.5).drop(columns="x_d")
    report, data = checked(frame.assign(x_c=np.exp(5 * frame.x_c), a=1e-12 * frame.a))
    best = data.recorded.readouts["cont"][-1].best
    assert 0.25 < best.low < quantile_recovery(1 / (1 + 1.02**2)) < best.high
    assert (data.verdicts["ideal"], exit_code(report)) == ("law_falsified_continuous_survives", 1)
    assert Report.model_validate_json(report.to_json()).to_json() == report.to_json()


def test_a_lost_variable_is_not_detected_and_never_said_to_resist():
    report, data = checked(washed())
    assert data.gates["ideal"] == {"resists": "undecided", "determined": "holds"}
    assert (data.ideal.cont[-1], data.verdicts["ideal"], exit_code(report)) == ((0, None), "undecided", 0)
    assert 0.05 < data.recorded.detection["cont"].weakest_caught < 0.5
    assert all(one.null.low == 0 for own in data.recorded.readouts.values() for one in own)
    text = "\n".join(data_summary(report))
    assert "x_c is not detected above" in text
    assert "resist" not in text


def test_a_lost_class_is_never_proven_lost():
    frame = position().drop(columns="x_c")
    _, data = checked(frame.assign(b=frame.b.where(frame["lambda"] == 0, 0.5)))
    assert (data.gates["ideal"], data.verdicts["ideal"]) == ({"determined": "undecided"}, "undecided")


def test_guessing_the_commonest_class_recovers_nothing_and_voids_the_run():
    report, data = checked(position(300).drop(columns="x_c").assign(x_d=np.arange(600) % 20 == 0))
    assert (data.ideal.disc[0].low, data.voids, exit_code(report)) == (0, ["void_underpowered"], 2)


def test_related_and_duplicated_rows_cannot_be_memorised():
    copies = pd.concat([washed(100)] * 12, ignore_index=True).drop(columns="x_d")
    near = copies.assign(c=copies.c + 1e-6 * np.random.default_rng(5).normal(size=len(copies)))
    assert checked(near)[1].ideal.cont[-1].low > 0.1
    for frame in (copies, near.assign(group=np.arange(len(near)) % 100)):
        last = checked(frame)[1].recorded.readouts["cont"][-1]
        assert (last.groups, last.best.low) == (100, 0)


@pytest.mark.parametrize(
    "leak",
    [lambda f: 3 - 2 * f.x_c, lambda f: f.x_c.round(1), lambda f: np.exp(f.x_c), lambda f: 7.0 * (f.x_d == "left")],
)
def test_a_label_among_the_features_is_found(leak):
    [found] = screening.leaks(table(washed().assign(extra=leak)))
    assert "'extra'" in found


def test_a_leak_voids_the_run():
    report, data = checked(washed(60).assign(extra=lambda frame: frame.x_c))
    assert (data.verdicts["ideal"], exit_code(report)) == ("void_label_leak", 2)


def test_ids_are_left_out_and_counts_are_kept():
    rng = np.random.default_rng(1)
    frame = washed().sort_values("x_c")
    frame = frame.assign(time=np.arange(1200) / 7, n=rng.permutation(1200), photons=rng.poisson(1e4, 1200))
    assert screening.without_ids(table(frame)).feature_names == ["a", "b", "c", "photons"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"lambda": 1.0}, "single λ"),
        ({"lambda": np.arange(1200.0)}, "Round λ"),
        ({"x_c": 3.0}, "x_c is constant"),
        ({"x_d": "a"}, "x_d is constant"),
        ({"x_d": ["rare", *["a"] * 1199]}, "class 'rare' .* too rare"),
        ({"a": np.nan}, "missing"),
        ({"a": 1j}, "real numbers"),
        ({"note": "text"}, "--ignore"),
        ({"group": np.arange(1200) % 3}, "3 independent groups"),
        ({"subject_id": np.arange(1200) % 30}, "--group-column"),
    ],
)
def test_a_table_that_cannot_be_read_out_is_refused_by_its_cause(changes, message):
    with pytest.raises(InvalidInput, match=message):
        check_data(washed().assign(**changes))


@pytest.mark.slow
def test_the_commands_of_the_manual(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    washed().rename(columns={"lambda": "jitter", "x_c": "angle"}).assign(file="a.png").to_csv("runs.csv", index=False)
    page = (ROOT / "docs/data.md").read_text(encoding="utf-8")
    for program, *words in map(shlex.split, re.findall(r"^(?:python|shadowlaw) .*", page, re.MULTILINE)):
        if program == "python":
            subprocess.run([sys.executable, ROOT / words[0], *words[1:]], check=True)
        else:
            main(words)
            assert "Weakest planted signal" in capsys.readouterr().out
    digits = Report.model_validate_json(Path("digits.json").read_bytes()).substrates["digits"]
    assert digits.ideal.cont[0].low > 0.5
    assert digits.recorded.readouts["disc"][0].groups < digits.n
