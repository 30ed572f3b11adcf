"""Related rows, clocks and serial numbers fake no result by default, and honest tables are left alone."""

import numpy as np
import pandas as pd
import pytest
from recorded_tables import designed, items, load, numbered, position, swept, washed
from sklearn.datasets import load_diabetes

from falsifiers.harness.recorded.checking import check_data
from law_core import InvalidInput
from law_core.recorded import sizes
from law_core.recorded.folds import folds_of
from law_core.recorded.ids import without_ids
from law_core.recorded.leaks import leaks


def rng():
    return np.random.default_rng(9)


def groups(frame):
    """At each λ."""
    table = load(frame)
    return [folds_of(table, lam, rows, 0).group_count for lam, rows in table.rows_by_lambda().items()]


def changed(frame, change):
    seen = frame.filter(regex="^f")
    return frame.assign(**pd.DataFrame(change(seen), columns=seen.columns))


@pytest.mark.parametrize(("absent", "variable"), [("x_d", "cont"), ("x_c", "disc")])
def test_items_are_memorised_only_if_their_rows_are_declared_unrelated(absent, variable):
    frame = items().drop(columns=absent)
    data = check_data(frame).substrates["data"]
    last = data.recorded.readouts[variable][-1]
    assert (last.groups, last.best.low, data.verdicts["ideal"]) == (100, 0, "undecided")
    assert any("stay in one fold" in note for note in data.notes)
    declared = check_data(frame.assign(group=np.arange(len(frame)))).substrates["data"]
    assert declared.recorded.readouts[variable][-1].best.low > 0.8


RELATED = {
    "duplicates": (pd.concat([washed(100)] * 12), 100),
    "one x_c and a faint likeness": (items(noise=3, features=300), 100),
    "pairs": (items(600, 2).drop(columns="x_c"), 600),
    "x_c on a coarse grid": (items().assign(x_c=lambda frame: (2 * frame.x_c).round()), 100),
    "x_c rounded": (items(noise=3, features=300).round({"x_c": 4}), 100),
    "x_c measured each time": (items().assign(x_c=lambda frame: frame.x_c + 0.004 * rng().normal(size=2400)), 100),
}


@pytest.mark.parametrize("name", RELATED)
def test_related_rows_count_once(name):
    frame, count = RELATED[name]
    assert 0.95 * count <= groups(frame)[-1] <= count


@pytest.mark.parametrize(("noise", "faded"), [(0.1, 1), (0.1, 30), (0.2, 1)])
@pytest.mark.parametrize("evenly", [True, False])
def test_columns_that_fade_to_noise_hide_no_items(noise, faded, evenly):
    draw = rng()
    patients = draw.permutation(load_diabetes().data)[:60]
    item = np.arange(1200) % 60 if evenly else draw.integers(60, size=1200)
    seen = (patients / patients.std(axis=0))[item] + draw.normal(0, noise, (1200, 10))
    frame = pd.DataFrame(np.hstack([seen, draw.normal(size=(1200, faded))])).add_prefix("f")
    frame = frame.assign(x_c=draw.choice(np.linspace(-1, 1, 9), 60)[item], **{"lambda": np.repeat([0, 2], 600)})
    assert groups(frame)[-1] <= 66


@pytest.mark.parametrize("settings", [np.linspace(-1, 1, 16), np.geomspace(1, 100, 20)], ids=["even", "geometric"])
def test_a_fast_response_on_a_grid_is_refused_until_the_groups_are_named(settings):
    frame = designed(settings, features=12)
    frame = changed(
        frame, lambda seen: np.cos(np.outer(frame.x_c, range(1, 13)) + 1) + rng().normal(0, 0.1, seen.shape)
    )
    with pytest.raises(InvalidInput, match=f"{len(settings)} settings .* --group-column .* row numbers"):
        groups(frame)
    assert groups(frame.assign(group=np.arange(1200))) == [600, 600]
    assert groups(frame.assign(group=frame.x_c)) == [len(settings)] * 2


def test_items_are_found_within_classes_that_are_clusters_too():
    frame = items(features=12).drop(columns="x_c")
    frame["x_d"] += 2 * (frame.groupby("lambda").f5.transform(lambda seen: seen > 0))
    frame = changed(frame, lambda seen: seen + 3 * rng().normal(size=(4, 12))[frame.x_d])
    assert groups(frame)[-1] <= 110


@pytest.mark.parametrize(("absent", "cause"), [("x_d", "share an x_c"), ("x_c", "near-copies")])
def test_a_few_items_are_refused_by_their_cause(absent, cause):
    with pytest.raises(InvalidInput, match=f"10 independent groups .* {cause} .* --group-column"):
        groups(items(10, 60).drop(columns=absent))


def test_too_many_near_copies_to_match_up_are_refused(monkeypatch):
    monkeypatch.setattr(sizes, "MAX_COMPARISONS", 1e6)
    with pytest.raises(InvalidInput, match="too many to match up"):
        groups(items().drop(columns="x_c"))


@pytest.mark.parametrize(("sweeps", "levels"), [(2, None), (30, None), (3, 21), (4, 5)])
def test_a_clock_over_several_sweeps_is_a_leak(sweeps, levels):
    assert leaks(load(swept(sweeps, levels))) == ["feature 'clock' is a time or a counter that gives x_c away"]


@pytest.mark.parametrize(("sweeps", "levels"), [(1, None), (1, 11), (3, None)])
def test_a_clock_that_starts_afresh_at_each_lambda_is_a_leak(sweeps, levels):
    frame = swept(sweeps, levels)
    [found] = leaks(load(frame.assign(clock=frame.clock - frame.groupby("lambda").clock.transform("min"))))
    assert "'clock' is a time" in found


@pytest.mark.parametrize(("subjects", "second_from"), [(5, 6), (30, 101), (400, 401)])
def test_subjects_numbered_class_by_class_are_a_leak(subjects, second_from):
    [found] = leaks(load(numbered(subjects, second_from)))
    assert found == "feature 'subject' is an id or a time that runs through x_d class by class"


def test_a_clock_that_ran_class_by_class_is_a_leak():
    frame = position().sort_values(["lambda", "x_d"]).assign(clock=rng().uniform(1, 2, 1200).cumsum())
    [found] = leaks(load(frame.sample(frac=1, random_state=0)))
    assert "'clock'" in found


def test_rows_numbered_from_a_round_number_in_each_class_are_left_out():
    frame = numbered()
    frame["subject"] = frame.groupby(["lambda", "x_d"]).cumcount() + 100_000 * (frame.x_d == "left")
    assert without_ids(load(frame)).feature_names == ["a", "b", "c"]


def grid(count):
    return np.linspace(-1, 1, count)


HONEST = {
    **{
        f"{count} settings, noise {noise}": designed(grid(count), noise=noise)
        for count in (3, 11, 21, 200)
        for noise in (1e-3, 1)
    },
    "no noise": designed(None).assign(f0=lambda frame: np.tanh(frame.x_c * (1 + frame["lambda"]))),
    "round settings": designed([1, 2, 5, 10, 20, 50]),
    "geometric settings": designed(np.geomspace(1, 100, 7)),
    "drawn settings": designed(rng().random(60)),
    "wide": designed(None, noise=0.1, features=60, classes=5),
    "twenty classes": designed(None, features=30, classes=20).drop(columns="x_c"),
    "small counts": changed(designed(grid(5)), lambda seen: rng().poisson(np.exp(seen))),
    **{
        f"large counts, {name}": changed(designed(levels), lambda seen: rng().poisson(100 * np.exp(seen)))
        for name, levels in {"2 settings": grid(2), "5 settings": grid(5), "any x_c": None}.items()
    },
    "three instruments": changed(
        designed(None, features=20), lambda seen: seen + 3 * rng().normal(size=(3, 20))[np.arange(1200) % 3]
    ),
    "winding number": changed(
        frame := designed(None, features=16),
        lambda seen: (
            np.cos(np.outer((6 * frame.x_c).round() + 7, np.arange(16) / 5)) + rng().normal(0, 0.05, seen.shape)
        ),
    ),
}


@pytest.mark.parametrize("name", HONEST)
def test_independent_rows_stay_independent(name):
    table = load(HONEST[name])
    assert groups(HONEST[name]) == [600, 600]
    assert (leaks(table), without_ids(table).feature_names) == ([], table.feature_names)
