"""Rows with a missing value are left out and counted, and to leave them out passes no gate."""

import numpy as np
import pandas as pd
import pytest

from law_core import InvalidInput
from law_core.recorded.gaps import at_worst
from tests.support.recorded_tables import FRAME, assert_is_the_frame, checked, load, position

CSV = FRAME.to_csv(index=False)


@pytest.mark.parametrize("given", [lambda path: path, lambda path: pd.read_csv(path, keep_default_na=False)])
@pytest.mark.parametrize(
    "row",
    [
        *(f"2,0.1,left,{gap},1,1" for gap in ("", "NA", "NaN", "#N/A", "null", " NA", " ")),
        ",0.1,left,1,1,1",
        "2,NA,left,1,1,1",
        "2,0.1,,1,1,1",
        "2,0.1,Left,,1,1",
    ],
)
def test_a_row_with_a_gap_is_left_out_and_counted(tmp_path, row, given):
    (tmp_path / "t.csv").write_text(CSV.replace("\n", f"\n{row}\n", 1))
    assert_is_the_frame(table := load(given(tmp_path / "t.csv")))
    assert (table.rows_given, table.rows_left_out) == (101, 1)
    assert table.notes[0].startswith("left out 1 of 101 rows for a missing value in")


@pytest.mark.parametrize("gap", [None, [], "[]", [1, np.nan, 1], [1, None, 1], "[1, null, 1]"], ids=str)
def test_a_list_may_be_missing_or_have_a_gap(gap):
    frame = pd.concat([FRAME[:1], FRAME])[["lambda", "x_c", "x_d"]]
    assert_is_the_frame(load(frame.assign(v=[gap, *FRAME[["a", "b", "c"]].to_numpy().tolist()])))


def test_na_among_named_classes_is_a_class_with_a_note(tmp_path):
    (tmp_path / "t.csv").write_text(CSV.replace("left", "NA"))
    found = checked(tmp_path / "t.csv").substrate
    assert (list(found.recorded.classes), found.recorded.rows_left_out) == (["NA", "right"], 0)
    assert any("has the class 'NA'" in note for note in found.notes)


def test_the_share_is_held_to_its_limit_at_each_lambda():
    assert load(FRAME.assign(a=FRAME.a.mask(FRAME.index >= 95))).shares_touched == {0: 0, 2: 0.1}
    with pytest.raises(InvalidInput, match=r"6 of 50 rows at λ = 2 .* at most 10% .* 'a' .* row 95.* --ignore"):
        load(FRAME.assign(a=FRAME.a.mask(FRAME.index >= 94)))


def test_a_counter_is_still_an_index_where_rows_were_left_out():
    frame = FRAME.assign(row=np.arange(100), trial=np.arange(100) % 50, a=FRAME.a.mask(FRAME.index % 30 == 7))
    assert load(frame).feature_names == ["a", "b", "c"]


def test_an_ensemble_that_lost_a_sub_unit_counts_as_touched():
    units = pd.concat([FRAME.assign(ensemble=np.arange(100))] * 4, ignore_index=True)
    assert_is_the_frame(table := load(units.assign(a=units.a.mask((units.index >= 100) & (units.index < 110)))))
    assert table.shares_touched == pytest.approx({0: 0.2, 2: 0})


def test_the_scores_are_those_of_the_complete_rows():
    frame = position(400, noise=0.1)
    frame = frame.assign(c=frame.c.mask(frame.index % 100 == 0))
    with_gaps, without = checked(frame).substrate, checked(frame.dropna()).substrate
    assert with_gaps.recorded.readouts == without.recorded.readouts
    assert 0 < with_gaps.ideal.cont[-1][0] < without.ideal.cont[-1][0]
    assert with_gaps.verdicts == without.verdicts == {"ideal": "law_falsified_continuous_survives"}


def test_rejecting_the_misread_trials_does_not_determine_a_class():
    rng = np.random.default_rng(0)
    x_d, misread = rng.integers(2, size=1600), rng.random(1600) < 0.06
    reading = (x_d ^ misread) + rng.normal(0, 0.05, 1600)
    frame = pd.DataFrame({"lambda": [0, 2] * 800, "x_d": x_d, "a": np.where(misread, np.nan, reading)})
    assert checked(frame.dropna()).substrate.gates["ideal"] == {"determined": "holds"}
    found = checked(frame).substrate
    assert (found.gates["ideal"], found.verdicts["ideal"]) == ({"determined": "undecided"}, "undecided")
    assert "left out could account for it" in found.recorded.statements["disc"]


def test_rejecting_the_worst_trials_does_not_make_x_c_survive():
    rng = np.random.default_rng(0)
    lam, x_c = np.tile([0, 2], 3000), rng.uniform(-1, 1, 6000)
    # At λ = 2 the true recovery is 0.08, under the gate.
    reading = np.where(
        lam == 0, x_c + rng.normal(0, 0.05, 6000), np.where(rng.random(6000) < 0.08**0.5, x_c, rng.permutation(x_c))
    )
    frame = pd.DataFrame({"lambda": lam, "x_c": x_c, "a": np.where(x_c * reading < -0.44, np.nan, reading)})
    assert checked(frame.dropna()).substrate.gates["ideal"] == {"resists": "violated"}
    result = checked(frame)
    assert (result.substrate.gates["ideal"], result.exit_code) == ({"resists": "undecided"}, 2)


def test_rejecting_the_angles_across_the_circle_does_not_make_a_small_arc_survive():
    rng = np.random.default_rng(0)
    arc, across = rng.uniform(-5, 5, 1200), np.arange(1200) % 50 < 2
    frame = pd.DataFrame({"lambda": [0, 2] * 600, "x_c": arc + 180 * across, "a": arc + rng.normal(0, 0.3, 1200)})
    # The reading tells nothing of the side, which holds 98% of the variance of (cos, sin).
    assert checked(frame, circular=360).substrate.ideal.cont[-1][0] < 0.02
    assert checked(frame.assign(a=frame.a.mask(across)), circular=360).substrate.ideal.cont[-1][0] < 0.02


def test_an_ensemble_that_lost_a_sub_unit_gives_back_what_it_gained():
    """Labels are ±1. With its lost sub-unit, an ensemble looks like those that are read and have the other label."""
    read, share = 0.6, 0.1
    assert at_worst("cont", read, 1, share, scored=True) <= (read - 2 * share) ** 2 / read
    assert at_worst("cont", read, 1, share) > (read - 2 * share) ** 2 / read
    units = pd.concat([FRAME.assign(ensemble=np.arange(100))] * 2, ignore_index=True)
    assert (load(units).is_averaged, load(FRAME).is_averaged) == (True, False)


@pytest.mark.parametrize("share", [0.01, 0.1])
@pytest.mark.parametrize("informed", [0.1, 0.5, 1])
def test_the_worst_case_is_reached_and_not_passed(informed, share):
    """Labels are ±1. Of the complete rows, some are read without error and the rest not at all."""
    right = (1 - share) * informed
    # The other rows look like those that are read, and have the opposite label.
    edge = max(right - share, 0)
    assert edge**2 / (right + share) - share**2 <= at_worst("cont", informed, 1, share) + 1e-12
    assert at_worst("cont", informed, 1, share) <= edge**2 / (right + share)
    errors = (1 - share) * (1 - informed) / 2 + share
    assert at_worst("disc", informed, 0.5, share) == pytest.approx(max(1 - errors / ((1 - share) / 2), 0))
