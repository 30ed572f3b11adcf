"""An x_c that is declared to be an angle is scored as the point (cos, sin)."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import i0, i1

from falsifiers.harness.cli import main
from law_core import InvalidInput
from law_core.recorded.folds import Labels, folds_of
from law_core.recorded.table import copied_labels
from tests.support.recorded_tables import checked, load


def directions(rows=600, concentration=10, seed=0):
    """In degrees, read with von Mises errors, which at λ = 2 have this concentration."""
    rng = np.random.default_rng(seed)
    lam, angles = np.repeat([0, 2], rows), rng.uniform(0, 2 * np.pi, 2 * rows)
    seen = rng.vonmises(angles, np.where(lam == 0, 10, concentration))
    return pd.DataFrame({"lambda": lam, "x_c": np.degrees(angles), "east": np.cos(seen), "north": np.sin(seen)})


def test_the_bracket_holds_the_closed_form():
    found = checked(directions(concentration=2), circular=360).substrate
    assert (found.verdicts["ideal"], found.recorded.period) == ("law_falsified_continuous_survives", 360)
    for readout, concentration in zip(found.recorded.readouts["cont"], [10, 2], strict=True):
        truth = (i1(concentration) / i0(concentration)) ** 2
        assert truth - 0.15 < readout.best.low < truth
        assert readout.best.score == pytest.approx(truth, abs=0.06)
        assert readout.null.low == 0


def test_the_command_takes_a_period(tmp_path, capsys):
    directions(300).to_csv(tmp_path / "t.csv", index=False)
    assert main(["check", str(tmp_path / "t.csv"), "--independent-rows", "--circular", "360", "--jobs", "1"]) == 1
    assert "x_c is an angle of period 360" in capsys.readouterr().out


def targets(frame, period=360):
    return Labels.of("cont", folds_of(load(frame, circular=period), 0)[-1]).values


def test_the_unit_the_origin_and_whole_turns_change_nothing():
    frame = directions(100)
    turned = frame.assign(x_c=(frame.x_c + 90) / 15 + 24 * (frame.index % 3 - 1))
    np.testing.assert_allclose(targets(turned, 24), 1j * targets(frame), atol=1e-9)


@pytest.mark.parametrize("centres", [(0, 180), (90, 270)], ids=["cosine", "sine"])
def test_a_class_that_predicts_the_angle_does_not_make_it_survive(centres):
    rng = np.random.default_rng(1)
    x_d = rng.integers(2, size=800)
    x_c = rng.normal(np.array(centres)[x_d], 30)
    frame = pd.DataFrame({"lambda": [0, 2] * 400, "x_c": x_c, "x_d": x_d, "a": rng.normal(x_d, 0.05)})
    found = checked(frame, circular=360).substrate.recorded
    assert [readout.best.low for readout in found.readouts["cont"]] == [0, 0]
    assert found.detection["cont"].weakest_caught is not None


def test_an_independent_class_is_seldom_taken_to_predict_the_angle():
    frames = (directions(60, seed=seed).assign(x_d=np.arange(120) % 3) for seed in range(100))
    assert sum(folds.is_confounded for frame in frames for folds in folds_of(load(frame, circular=360), 0)) <= 6


@pytest.mark.parametrize("copy", [lambda x: x, lambda x: x % 360, lambda x: np.sin(np.radians(x))])
def test_a_copy_of_the_angle_is_found(copy):
    frame = directions(50).assign(x_c=lambda own: own.x_c - 180)
    assert copied_labels(load(frame.assign(extra=copy(frame.x_c)), circular=360)) == [
        "feature 'extra' is a copy of x_c"
    ]


@pytest.mark.parametrize(
    ("period", "message"),
    [(0, "period"), (-360, "period"), (np.inf, "finite"), (True, "finite"), ("360", "finite"), (0.1, "one angle")],
)
def test_a_wrong_period_is_refused(period, message):
    with pytest.raises(InvalidInput, match=message):
        checked(directions(50).round({"x_c": 0}), circular=period)


def test_a_period_needs_an_x_c():
    with pytest.raises(InvalidInput, match="--circular gives the period of x_c"):
        load(directions(50).rename(columns={"x_c": "angle"}).assign(x_d=1), circular=360)
