"""Recorded data with known answers, and the mistakes that would fake one."""

import manual
import numpy as np
import pandas as pd
import pytest
from recorded_tables import load, position, quantile_recovery, washed

from falsifiers.harness.check_result import exit_code
from falsifiers.harness.recorded.checking import check_data
from falsifiers.harness.recorded.summary import data_summary
from falsifiers.harness.report.schema import Report
from law_core import InvalidInput
from law_core.recorded.ids import without_ids
from law_core.recorded.leaks import leaks


def checked(frame, **options):
    report = check_data(frame, **options)
    return report, report.substrates["data"]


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


@pytest.mark.parametrize(
    "leak",
    [lambda f: 3 - 2 * f.x_c, lambda f: f.x_c.round(1), lambda f: np.exp(f.x_c), lambda f: 7.0 * (f.x_d == "left")],
)
def test_a_label_among_the_features_is_found(leak):
    [found] = leaks(load(washed().assign(extra=leak)))
    assert "'extra'" in found


@pytest.mark.parametrize("decimals", [0, 1, 3, 4])
@pytest.mark.parametrize("scale", [1, -180 / np.pi])
def test_a_label_is_found_where_x_c_itself_was_rounded(scale, decimals):
    frame = washed()
    [found] = leaks(load(frame.assign(extra=(scale * frame.x_c).round(4), x_c=frame.x_c.round(decimals))))
    assert "'extra'" in found


@pytest.mark.parametrize("noise", [1e-4, 0.01, 0.1])
def test_a_precise_measurement_of_a_gridded_x_c_is_no_leak(noise):
    frame = washed().assign(x_c=np.arange(1200) % 10)
    assert leaks(load(frame.assign(extra=frame.x_c + noise * frame.c))) == []


def test_an_id_under_another_name_is_found_and_a_telling_count_is_not():
    frame, subject = washed(), np.arange(1200) % 60
    reused = frame.assign(subject=subject, x_c=frame.x_c.to_numpy()[subject + 60 * (frame["lambda"] > 0)])
    assert leaks(load(reused)) == ["feature 'subject' is an id that gives x_c away"]
    labelled = frame.assign(subject=subject, x_d=frame.x_d.to_numpy()[subject])
    assert leaks(load(labelled)) == ["feature 'subject' is an id that gives x_d away"]
    photons = np.random.default_rng(3).poisson(np.where(frame.x_d == "left", 10, 100))
    assert leaks(load(frame.assign(photons=photons))) == []


def test_a_misspelt_column_is_pointed_out():
    assert "there is no x_c" in " ".join(checked(washed(60).rename(columns={"x_c": "xc"}))[1].notes)


def sorted_by_x_c():
    return washed().sort_values(["lambda", "x_c"], ignore_index=True)


def test_the_clock_of_a_sweep_is_found_in_shuffled_rows():
    frame = sorted_by_x_c().assign(clock=np.random.default_rng(2).uniform(1, 2, 1200).cumsum())
    [found] = leaks(load(frame.sample(frac=1, random_state=0)))
    assert "'clock' is a time" in found


@pytest.mark.parametrize(
    "frame",
    [sorted_by_x_c().assign(c=1.7e9 + np.arange(1200) // 3), washed().sort_values("c")],
    ids=["clock", "sorted"],
)
def test_a_column_that_may_be_a_clock_or_a_measurement_is_neither_kept_nor_dropped(frame):
    with pytest.raises(InvalidInput, match="'c' rises or falls"):
        check_data(frame)


def test_a_saved_index_is_no_feature(tmp_path):
    path = tmp_path / "table.csv"
    units = sorted_by_x_c().assign(ensemble=np.arange(1200)).loc[np.arange(1200).repeat(2)].reset_index(drop=True)
    units.sample(frac=1, random_state=0).to_csv(path)
    assert without_ids(load(path)).feature_names == ["a", "b", "c"]
    pd.concat([sorted_by_x_c(), washed(seed=5)]).to_csv(path)
    with pytest.raises(InvalidInput, match="an id that several rows share"):
        check_data(path)


def test_a_name_must_be_text():
    with pytest.raises(InvalidInput, match="name=3"):
        check_data(washed(), name=3)


def test_a_leak_voids_the_run():
    report, data = checked(washed(60).assign(extra=lambda frame: frame.x_c))
    assert (data.verdicts["ideal"], exit_code(report)) == ("void_label_leak", 2)


def test_ids_are_left_out_and_counts_are_kept():
    rng = np.random.default_rng(1)
    frame = washed().sort_values("x_c")
    frame = frame.assign(time=np.arange(1200) / 7, n=rng.permutation(1200), photons=rng.poisson(1e4, 1200))
    assert without_ids(load(frame)).feature_names == ["a", "b", "c", "photons"]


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
        ({"subject_id": np.arange(1200) % 30}, "--group-column"),
    ],
)
def test_a_table_that_cannot_be_read_out_is_refused_by_its_cause(changes, message):
    with pytest.raises(InvalidInput, match=message):
        check_data(washed().assign(**changes))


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
