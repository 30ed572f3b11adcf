"""x_c does not survive through a recoding of itself, or through a class that predicts it."""

import numpy as np
import pandas as pd
import pytest
from recorded_tables import items, load, position, washed

from falsifiers.harness.recorded.checking import check_data
from law_core import InvalidInput
from law_core.recorded.confounding import is_confounded, x_c_quantiles
from law_core.recorded.folds import folds_of
from law_core.recorded.leaks import leaks

RECODINGS = {
    "rounded": lambda x_c: x_c.round(0),
    "quartile": lambda x_c: pd.qcut(x_c, 4, labels=False),
    "sign": lambda x_c: x_c > 0,
    "wrapped": lambda x_c: np.degrees(x_c) % 360,
    "cosine": lambda x_c: np.cos(3 * x_c),
    "sine as saved": lambda x_c: np.sin(3 * x_c).round(3),
}
X_C = {
    "uniform": np.random.default_rng(4).uniform(-1, 1, 1200),
    "normal": np.random.default_rng(4).normal(size=1200),
    "grid": np.random.default_rng(4).choice(np.linspace(-1, 1, 9), 1200),
}


@pytest.mark.parametrize("x_c", X_C)
@pytest.mark.parametrize("recoding", RECODINGS)
def test_a_function_of_x_c_is_a_leak(x_c, recoding):
    frame = washed().assign(x_c=X_C[x_c], extra=lambda frame: RECODINGS[recoding](frame.x_c))
    for saved in (frame, frame.round({"x_c": 3})):
        [found] = leaks(load(saved))
        assert "'extra'" in found


@pytest.mark.parametrize("x_c", X_C)
def test_noise_or_a_change_with_the_spread_makes_it_a_signal(x_c):
    frame = washed().assign(x_c=X_C[x_c])
    wave, lam = np.cos(3 * frame.x_c), frame["lambda"]
    signals = {
        "precise": wave + 1e-3 * frame.c,
        "noisy_sign": frame.x_c + 0.1 * frame.c > 0,
        "fading": wave * np.exp(-lam),
        "gone": wave * (lam == 0),
        "moving_step": frame.x_c > lam / 4,
        "rare_flag": frame.x_c == frame.x_c[lam == 0].max(),
    }
    if x_c == "grid":
        del signals["rare_flag"]
    assert leaks(load(frame.assign(**signals))) == []


def test_a_trait_of_items_that_are_measured_at_every_lambda_is_no_leak():
    frame, item = washed(), np.arange(1200) % 40
    frame = frame.assign(mass=frame.c.to_numpy()[item])
    assert leaks(load(frame.assign(x_c=frame.x_c.to_numpy()[item]))) == []
    assert leaks(load(frame.assign(x_c=item / 40, group=item))) == []


def shifted(frame):
    return frame.assign(x_c=frame.x_c + 3 * (frame.x_d == "left"))


@pytest.mark.parametrize(("frame", "survives"), [(washed(), False), (position(noise=0.1), True)])
def test_x_c_is_scored_within_classes_that_predict_it(frame, survives):
    data = check_data(shifted(frame)).substrates["data"]
    assert data.verdicts["ideal"] == ("law_falsified_continuous_survives" if survives else "undecided")
    assert (data.recorded.readouts["cont"][-1].best.low > 0) == survives
    assert any("scored within each class" in note for note in data.notes)


def last_folds(frame):
    table = load(frame)
    return folds_of(table, 2.0, table.rows_by_lambda()[2.0], 0)


def test_no_class_predicts_the_quantile_on_a_grid_or_in_uneven_groups():
    frame = shifted(washed()).round({"x_c": 0})
    frame.loc[::100, "x_d"] = "rare"
    folds = last_folds(frame.assign(group=np.where(frame.x_c > 3, -1, np.arange(1200))))
    weights = 1 / np.bincount(folds.groups)[folds.groups]
    assert np.bincount(folds.classes, weights * x_c_quantiles(folds)) == pytest.approx([0, 0, 0], abs=1e-9)


@pytest.mark.parametrize("frame", [washed().assign(x_d=np.arange(1200) % 60), items()], ids=["small classes", "items"])
def test_an_independent_x_c_is_ranked_among_all_rows(frame):
    assert not is_confounded(last_folds(frame))


def test_an_x_c_that_the_class_fixes_is_refused():
    with pytest.raises(InvalidInput, match="constant within each class"):
        check_data(shifted(washed().assign(x_c=0.0)))
