"""A variable does not survive through a copy of itself, a saved index, or a class that predicts it."""

import numpy as np
import pandas as pd
import pytest

from law_core import InvalidInput
from law_core.recorded.folds import Labels, folds_of
from law_core.recorded.table import copied_labels
from tests.support.recorded_tables import checked, load, position, washed


@pytest.mark.parametrize(
    ("label", "copy"),
    [
        ("x_c", lambda frame: 3 - 2 * frame.x_c),
        ("x_c", lambda frame: frame.x_c.astype("float32")),
        ("x_c", lambda frame: 1e-200 * frame.x_c * (1 + frame["lambda"])),
        ("x_d", lambda frame: 7.0 * (frame.x_d == "left")),
    ],
)
def test_a_copy_of_a_label_is_found(label, copy):
    assert copied_labels(load(washed().assign(extra=copy))) == [f"feature 'extra' is a copy of {label}"]


def test_a_copy_voids_the_run():
    result = checked(washed(60).assign(extra=lambda frame: frame.x_c))
    assert (result.substrate.verdicts["ideal"], result.exit_code) == ("void_label_leak", 2)


def test_a_label_under_noise_at_any_lambda_is_a_signal():
    frame = washed()
    noise = frame["lambda"] * frame.c
    signals = {"precise": frame.x_c + 1e-4 * frame.c, "exact": frame.x_c + noise, "vote": (frame.x_d == "left") + noise}
    assert copied_labels(load(frame.assign(constant=3.0, **signals))) == []


def test_a_saved_index_is_left_out_and_a_count_is_kept(tmp_path):
    rng, path = np.random.default_rng(1), tmp_path / "table.csv"
    frame = washed().sort_values("x_c", ignore_index=True).assign(n=rng.permutation(1200) + 1)
    frame = frame.assign(trial=frame.groupby("lambda").cumcount(), photons=rng.poisson(1e4, 1200))
    frame.set_axis(3 * frame.index).to_csv(path)
    assert load(path).feature_names == ["a", "b", "c", "photons"]
    assert load(path).notes == ["left out 'Unnamed: 0', 'n', 'trial': a saved index"]


def test_an_index_of_sub_units_is_left_out_before_they_are_averaged():
    units = pd.concat([washed().assign(ensemble=np.arange(1200))] * 2).assign(row=np.arange(2400))
    assert load(units).feature_names == ["a", "b", "c"]


def shifted(frame):
    return frame.assign(x_c=frame.x_c + 3 * (frame.x_d == "left"))


@pytest.mark.parametrize(("frame", "survives"), [(washed(), False), (position(noise=0.1), True)])
def test_x_c_is_scored_within_classes_that_predict_it(frame, survives):
    data = checked(shifted(frame)).substrate
    assert data.verdicts["ideal"] == ("law_falsified_continuous_survives" if survives else "undecided")
    assert (data.recorded.readouts["cont"][-1].best.low > 0) == survives
    assert any("scored within each class" in note for note in data.notes)


def last_folds(frame):
    return folds_of(load(frame), 0)[-1]


def test_no_class_predicts_the_quantile_on_a_grid_or_in_uneven_groups():
    frame = shifted(washed()).round({"x_c": 0})
    frame.loc[::100, "x_d"] = "rare"
    folds = last_folds(frame.assign(group=np.where(frame.x_c > 3, -1, np.arange(1200))))
    weights = 1 / np.bincount(folds.groups)[folds.groups]
    assert np.bincount(folds.classes, weights * Labels.of("cont", folds).values) == pytest.approx([0, 0, 0], abs=1e-9)


REPEATS = pd.concat([washed(100).assign(group=np.arange(200))] * 12)


@pytest.mark.parametrize(
    "frame", [washed().assign(x_d=np.arange(1200) % 60), REPEATS], ids=["small classes", "repeats"]
)
def test_an_independent_x_c_is_ranked_among_all_rows(frame):
    assert not last_folds(frame).is_confounded


def test_an_x_c_that_the_class_fixes_is_refused():
    with pytest.raises(InvalidInput, match="constant within each class"):
        checked(shifted(washed().assign(x_c=0.0)))
