"""The user says which rows are independent, and one test holds them to it."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from falsifiers import check
from falsifiers.harness.cli import main
from law_core import InvalidInput
from law_core.recorded import neighbours
from law_core.recorded.neighbours import refuse_dependent_neighbours
from tests.support.recorded_tables import checked, load, washed


def read_only_at_rest(label, features, variable="x_c", **columns):
    """The same rows at two λ. Only the first has a feature that follows the label."""
    noise = np.random.default_rng(0).normal(0, 0.05, (2, len(label)))
    cell = pd.DataFrame(features).add_prefix("f").assign(**{variable: label}, **columns)
    return pd.concat([cell.assign(**{"lambda": lam}, meter=noise[lam] + label * (1 - lam)) for lam in (0, 1)])


def time_series(rows, memory, channels=20):
    keep = np.exp(-1 / memory)
    series = lfilter([np.sqrt(1 - keep**2)], [1, -keep], np.random.default_rng(1).normal(size=(1 + channels, rows)))
    return read_only_at_rest(series[0], series[1:].T)


def test_a_table_that_says_nothing_is_asked(tmp_path, capsys):
    washed(50).assign(ensemble=np.arange(100)).to_csv(tmp_path / "t.csv", index=False)
    assert main(["check", str(tmp_path / "t.csv")]) == 2
    asked = " ".join(capsys.readouterr().err.split())
    for words in ("--group-column", "--group-rows", "--independent-rows", "Time series", "subjects", "resampled"):
        assert words in asked


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"independent_rows": True, "group_rows": 5}, "only one of"),
        ({"independent_rows": True, "group_column": "group"}, "only one of"),
        ({"group_rows": 5, "group_column": "group"}, "only one of"),
        ({"independent_rows": True}, "column 'group' .* --independent-rows"),
        ({"group_rows": 5}, "column 'group' .* --group-rows"),
        ({"independent_rows": False, "ignore": "group"}, "say which rows"),
        ({"independent_rows": "no"}, "True or False"),
        ({"independent_rows": np.ones(100, bool)}, "True or False"),
        ({"independent_rows": True, "group_rows": None, "ignore": None}, "column 'group' .* --independent-rows"),
        ({"group_rows": 0}, "group_rows=0"),
        ({"group_rows": 2.5}, "whole number"),
    ],
)
def test_it_must_be_said_once_and_clearly(options, message):
    with pytest.raises(InvalidInput, match=message):
        check(washed(50).assign(group=np.arange(100)), quiet=True, **options)


@pytest.mark.parametrize("option", [["--independent-rows"], ["--group-rows", "3"], ["--group-column", "a"]])
def test_a_substrate_takes_none_of_these_options(option, capsys):
    assert main(["check", "S0", *option]) == 2
    assert "do not apply" in capsys.readouterr().err


def test_blocks_are_counted_in_ensembles_within_each_lambda():
    frame = washed(50).assign(ensemble=np.arange(100)).iloc[np.arange(100).reshape(2, 50).T.ravel().repeat(3)]
    table = load(frame, group_rows=12)
    assert [np.bincount(table.groups[rows]).tolist() for rows in table.rows_by_lambda().values()] == [
        [12, 12, 12, 14]
    ] * 2


@pytest.mark.parametrize("classes", [1, 8])
@pytest.mark.parametrize("declared", [{"independent_rows": True}, {"group_rows": 8}])
def test_a_series_that_drifts_past_its_blocks_is_refused(declared, classes):
    frame = time_series(700, memory=40)
    if classes > 1:
        frame["x_d"] = np.random.default_rng(2).integers(classes, size=len(frame))
    with pytest.raises(InvalidInput, match=r"not independent: .* --group-rows"):
        checked(frame, **declared)


def test_a_series_in_long_blocks_shows_no_survival():
    data = checked(time_series(2400, memory=4), group_rows=60).substrate
    last = data.recorded.readouts["cont"][-1]
    assert (last.groups, last.best.low, data.gates["ideal"]) == (40, 0, {"resists": "undecided"})


@pytest.mark.parametrize("variable", ["x_c", "x_d"])
@pytest.mark.parametrize("kind", ["repeats", "resampled averages"])
def test_subjects_are_memorised_only_if_their_rows_are_called_independent(kind, variable):
    rng = np.random.default_rng(3)
    who, trials = rng.permutation(np.arange(600) % 50), rng.normal(size=(50, 10, 12))
    drawn = rng.integers(10, size=(600, 30)) if kind == "resampled averages" else np.zeros((600, 1), int)
    features = trials[who[:, None], drawn].mean(axis=1) + rng.normal(0, 0.05, (600, 12))
    label = rng.normal(size=50)[who] if variable == "x_c" else who % 2
    frame = read_only_at_rest(label, features, variable, subject=who)
    [[*_, grouped]] = checked(frame, group_column="subject").substrate.recorded.readouts.values()
    [[*_, ungrouped]] = checked(frame, ignore="subject").substrate.recorded.readouts.values()
    assert (grouped.groups, grouped.best.low) == (50, 0)
    assert ungrouped.best.low > 0.2


ORDERS = {
    "random": lambda rng: rng.random(240),
    "sorted": lambda rng: np.sort(rng.random(240)),
    "nearly sorted": lambda rng: np.linspace(0, 1, 240) + rng.normal(0, 0.01, 240),
    "sweeps": lambda rng: np.arange(240) / rng.uniform(15, 60) % 1,
    "grid in runs": lambda rng: np.arange(240) // 20 / 12,
    "grid in cycles": lambda rng: np.arange(240) % 12 / 12,
}


@pytest.mark.parametrize("length", [1, 3])
@pytest.mark.parametrize("order", ORDERS)
def test_false_alarms_keep_to_their_rate_whatever_the_order_and_the_response(order, length, monkeypatch):
    monkeypatch.setattr(neighbours, "FALSE_ALARMS", 0.2)
    rng, alarms = np.random.default_rng(4), 0
    for noise in np.geomspace(1e-6, 1, 15):
        x_c = np.concatenate([ORDERS[order](rng), ORDERS[order](rng)])
        waves = np.sin(np.outer(x_c, rng.choice([2, 11, 60, 300], 3))) + rng.normal(0, noise, (480, 3))
        frame = pd.DataFrame(waves).assign(x_c=x_c, **{"lambda": np.repeat([0, 1], 240)})
        try:
            refuse_dependent_neighbours(load(frame, group_rows=length))
        except InvalidInput:
            alarms += 1
    assert alarms <= 3
