"""Recorded data with known answers, and the mistakes that would fake one."""

import numpy as np
import pandas as pd
import pytest

from falsifiers.harness.report.html import render
from falsifiers.harness.report.schema import Report
from law_core import InvalidInput
from tests.support import manual
from tests.support.recorded_tables import checked, position, quantile_recovery, washed

SURVIVES = "law_falsified_continuous_survives"


@pytest.mark.filterwarnings("error")
def test_the_interval_holds_the_true_recovery_at_any_scale():
    frame = position(1000, noise=0.5).drop(columns="x_d")
    result = checked(frame.assign(x_c=np.exp(5 * frame.x_c), a=1e-12 * frame.a))
    report, data = result.report, result.substrate
    best = data.recorded.readouts["cont"][-1].best
    assert 0.25 < best.low < quantile_recovery(1 / (1 + 1.02**2)) < best.high
    assert (data.verdicts["ideal"], result.exit_code) == (SURVIVES, 1)
    assert Report.model_validate_json(report.to_json()).to_json() == report.to_json()


def test_a_lost_variable_is_not_detected_and_never_said_to_resist():
    result = checked(washed())
    data = result.substrate
    assert data.gates["ideal"] == {"resists": "undecided", "determined": "holds"}
    assert (data.ideal.cont[-1], data.verdicts["ideal"], result.exit_code) == ((0, None), "undecided", 0)
    assert 0.05 < data.recorded.detection["cont"].weakest_caught < 0.5
    assert all(one.null.low == 0 for own in data.recorded.readouts.values() for one in own)
    text = str(result)
    assert "x_c is not detected above" in text
    assert "resist" not in text


def test_a_lost_class_is_never_proven_lost():
    frame = position().drop(columns="x_c")
    result = checked(frame.assign(b=frame.b.where(frame["lambda"] == 0, 0.5)))
    data = result.substrate
    assert result.exit_code == 0
    assert (data.gates["ideal"], data.verdicts["ideal"]) == ({"determined": "undecided"}, "undecided")


def test_guessing_the_commonest_class_recovers_nothing_and_voids_the_run():
    result = checked(position(300).drop(columns="x_c").assign(x_d=np.arange(600) % 20 == 0))
    data = result.substrate
    assert (data.ideal.disc[0].low, data.voids, result.exit_code) == (0, ["void_underpowered"], 2)


LAM = np.repeat([0.0, 2.0], 500)
SETTINGS, RAMP = np.resize(np.arange(5.0, 45, 5), 1000), np.resize(np.linspace(-3, 3, 500), 1000)
SIDE, PLACE = np.random.default_rng(5).integers(2, size=1000), np.random.default_rng(6).random(1000)
HONEST = {
    "rounded instrument": lambda rng: {"x_c": SETTINGS, "f": rng.normal(SETTINGS, 0.08).round(1)},
    "precise sweep": lambda rng: {"x_c": RAMP, "f": rng.normal(5 * RAMP, 0.003)},
    "exact at rest": lambda rng: {"x_c": PLACE, "f": rng.normal(PLACE, LAM / 25)},
    "share of votes": lambda rng: {"x_d": SIDE, "f": rng.binomial(80, np.abs(SIDE - LAM / 10)) / 80},
    "whole grams": lambda rng: {"x_d": SIDE, "f": 200 + 60 * SIDE + rng.integers(-20, 21, 1000)},
}


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_measurement_survives(name):
    frame = pd.DataFrame({"lambda": LAM, **HONEST[name](np.random.default_rng(0))})
    assert checked(frame).substrate.verdicts["ideal"] == (SURVIVES if "x_c" in frame else "gates_hold")


def test_a_hundred_rows_show_a_strong_survival():
    result = checked(position(100, noise=0.08).drop(columns=["x_d", "b", "c"]))
    assert (result.substrate.gates["ideal"], result.exit_code) == ({"resists": "violated"}, 1)


SMALL = {
    "a score that is not shown": ("cont", 100, lambda rows: position(rows, noise=0.7).drop(columns="x_d")),
    "pure noise": ("cont", 60, lambda rows: washed(rows).drop(columns="x_d")),
    "faultless classes": ("disc", 100, lambda rows: position(rows).drop(columns="x_c")),
}


@pytest.mark.parametrize("name", SMALL)
def test_a_table_that_is_too_small_is_no_answer_and_says_what_would_do(name):
    variable, rows, table = SMALL[name]
    result = checked(table(rows))
    needed = result.substrate.recorded.groups_needed[variable]
    assert (result.exit_code, result.substrate.verdicts["ideal"]) == (2, "undecided")
    for text in (" ".join(str(result).split()), render(result.report)):
        assert f"needs about {needed:,} independent rows" in text
        assert "not detected" not in text.split("What the estimators found")[0]
    assert "resist" not in str(result)
    assert rows < needed < 2500
    assert checked(table(needed)).exit_code == (1 if name == "a score that is not shown" else 0)


def test_a_small_table_of_lost_classes_is_no_answer_either():
    frame = position(100).drop(columns="x_c")
    result = checked(frame.assign(b=frame.b.where(frame["lambda"] == 0, frame.c)))
    assert (result.exit_code, list(result.substrate.recorded.groups_needed)) == (2, ["disc"])


def test_the_order_of_the_columns_changes_no_figure():
    frame = position(300).assign(twin=lambda frame: frame.a**3, d=lambda frame: frame.b.round())
    backwards = frame[frame.columns[::-1]].rename(columns={"a": "z"})
    assert checked(frame).substrate.recorded == checked(backwards).substrate.recorded


def test_a_misspelt_column_is_pointed_out():
    assert "there is no x_c" in " ".join(checked(washed(60).rename(columns={"x_c": "xc"})).substrate.notes)


def test_a_name_must_be_text():
    with pytest.raises(InvalidInput, match="name=3"):
        checked(washed(), name=3)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"lambda": 1.0}, "single λ"),
        ({"lambda": np.arange(1200.0)}, "Round λ"),
        ({"x_c": 3.0}, "x_c is constant"),
        ({"x_d": "a"}, "x_d is constant"),
        ({"x_d": ["rare", *["a"] * 1199]}, "class 'rare' .* too rare"),
        ({"x_d": ["left", "Left", "right"] * 400}, "differ only in case: 'Left', 'left'"),
        ({"group": ["a", "A", "b"] * 400}, "2 independent groups"),
        ({"a": np.nan}, "missing"),
        ({"a": 1j}, "real numbers"),
        ({"note": "text"}, "--ignore"),
        ({"group": np.arange(1200) % 3}, "3 independent groups"),
    ],
)
def test_a_table_that_cannot_be_read_out_is_refused_by_its_cause(changes, message):
    with pytest.raises(InvalidInput, match=message):
        checked(washed().assign(**changes))


@pytest.mark.slow
def test_the_first_command_of_the_manual(tmp_path):
    frame = washed().rename(columns={"lambda": "jitter", "x_c": "angle"}).assign(file="a.png")
    frame.to_csv(tmp_path / "runs.csv", index=False)
    [printed] = manual.run(manual.block("docs/data.md", "runs.csv"), tmp_path)
    assert "x_c is not detected above" in printed


@pytest.mark.slow
def test_the_digits_are_as_the_manual_says(tmp_path):
    (tmp_path / "examples").symlink_to(manual.ROOT / "examples")
    manual.run(manual.block("docs/data.md", "digits.npz"), tmp_path)
    digits = Report.model_validate_json((tmp_path / "digits.json").read_bytes()).substrates["digits"]
    cont, disc = (digits.recorded.readouts[variable] for variable in ("cont", "disc"))
    assert [one.best.score for one in (cont[0], disc[0], disc[-1])] == pytest.approx([0.93, 0.96, 0.84], abs=0.03)
    assert (cont[-1].best.low, disc[0].groups) == (0, digits.n // 3)
    assert digits.verdicts["ideal"] == "undecided"
