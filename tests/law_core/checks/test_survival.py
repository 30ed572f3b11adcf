import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from law_core.checks.survival import Survival, fate_of, is_settled, smallest_k
from law_core.readers import Interval


@pytest.mark.parametrize(
    ("variable", "low", "high", "fate"),
    [
        ("cont", 0.70, 0.72, "kept"),
        ("cont", 0.69, 0.70, "undecided"),
        ("cont", 0.09, 0.11, "not kept"),
        ("cont", 0.05, 0.10, "lost"),
        ("cont", 0.0, None, "undecided"),
        ("disc", 0.95, None, "kept"),
        ("disc", 0.90, 0.95, "undecided"),
        ("disc", 0.90, 0.94, "lost"),
    ],
)
def test_a_cell_is_judged_by_the_whole_of_its_bracket(variable, low, high, fate):
    assert fate_of(variable, Interval(low, high)) == fate


@settings(derandomize=True, database=None)
@given(st.sampled_from(["cont", "disc"]), st.lists(st.floats(0, 1), min_size=3, max_size=3).map(sorted))
def test_a_settled_bracket_has_the_fate_of_any_value_in_it(variable, ends):
    low, value, high = ends
    if is_settled(variable, Interval(low, high)):
        assert fate_of(variable, Interval(value, value)) == fate_of(variable, Interval(low, high))
    else:
        assert fate_of(variable, Interval(low, low)) != fate_of(variable, Interval(high, high))


@pytest.mark.parametrize(
    ("fates", "kept_to", "lost_from"),
    [
        (["kept", "kept", "lost", "lost"], 1, 2),
        (["kept", "undecided", "kept", "undecided"], 0, None),
        (["kept", "lost", "kept", "lost"], 0, 3),
        (["lost", "lost", "kept", "kept"], None, None),
        (["not kept", "lost", "undecided", "lost"], None, 3),
        (["lost"] * 4, None, 0),
    ],
)
def test_no_run_crosses_a_cell_that_says_otherwise_or_nothing(fates, kept_to, lost_from):
    assert Survival.of([0, 1, 2, 3], fates) == Survival(kept_to=kept_to, lost_from=lost_from)


def test_the_smallest_k_is_one_that_is_shown_to_keep():
    assert smallest_k({1: "undecided", 4: "kept", 16: "lost", 64: "kept"}) == 4
    assert smallest_k({1: "undecided", 4: "not kept"}) is None
