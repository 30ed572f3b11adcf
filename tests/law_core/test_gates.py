import math

import numpy as np
import pytest

from law_core import InvalidInput, gates
from law_core.findings import Finding, all_of, any_of, compare, fact
from tests.support.stubs import GRID, Curves


@pytest.mark.parametrize(
    ("cont", "disc", "truth"),
    [(0.70, 0.95, True), (0.699, 1, False), (1, 0.949, False), ((0.6, 0.8), 1, None), ((0.6, 0.8), 0.5, False)],
)
def test_preflight(cont, disc, truth):
    assert gates.readable(Curves((cont, 0, 0), (disc, 0, 0))).truth is truth


def test_preflight_asks_only_for_the_variables_carried():
    assert gates.readable(Curves(cont=(0.8, 0, 0))).evidence == "readable (cont(0) = 0.800 > 0.7)"
    assert gates.readable(Curves(disc=(0.5, 1, 1))).evidence == "not readable (disc(0) = 0.500 < 0.95)"


@pytest.mark.parametrize(
    ("cont", "resists", "survives"),
    [
        ((1, 0.9, 0.10), True, False),
        ((1, 0.0, 0.101), False, True),
        ((0.15, 0.12, 0.09), False, False),
        ((0.15, 0.05, 0.09), True, False),
        ((1, 0.9, (0.05, 0.15)), None, None),
    ],
)
def test_resisting_needs_a_washout_and_a_half_life(cont, resists, survives):
    assert gates.resists(Curves(cont)).truth is resists
    assert gates.continuous_survives(Curves(cont)).truth is survives


@pytest.mark.parametrize(
    ("disc", "determined", "decays"),
    [
        ((1, 0.95, 1), True, False),
        ((0.94, 1, 1), False, False),
        ((1, 0.94, 1), False, False),
        ((1, 1, 0.51), False, False),
        ((1, 1, 0.5), False, True),
        ((1, 0.5, 1), False, True),
        ((1, 1, (0.9, 1)), None, False),
        ((1, 1, (0.4, 0.6)), False, None),
        ((1, 1, (0.4, 1)), None, None),
    ],
)
def test_the_discrete_gate_spans_the_grid_and_decay_needs_a_half_life(disc, determined, decays):
    assert gates.determined(Curves(disc=disc)).truth is determined
    assert gates.discrete_decays(Curves(disc=disc)).truth is decays


def test_a_gate_quotes_its_weakest_cell():
    assert gates.determined(Curves(disc=(1, 0.96, 0.99))).evidence == "disc(1) = 0.960 > 0.95"
    assert gates.decays(Curves((1, 0.9, 0.6)), "cont").evidence == "cont(2) = 0.600 > 0.5"


def test_comparisons_of_which_any_could_fail_share_the_error_rate():
    curves = Curves((1, 0.9, 0.45), (1, 1, 1))
    gates.determined(curves)
    assert curves.shares == [3, 3, 3]
    curves.shares.clear()
    gates.decays(curves, "cont")
    assert curves.shares == [2, 2]
    curves.shares.clear()
    gates.halved(curves, curves, "cont", 2.0)
    assert curves.shares == [1, 1]


@pytest.mark.parametrize(
    ("start", "later", "truth"),
    [
        ((0.8, 0.9), 0.4, True),
        ((0.8, 0.9), 0.42, None),
        ((0.8, 0.9), 0.46, False),
        ((0.8, None), 0.49, None),
        ((0.8, None), 0.51, False),
    ],
)
def test_halving_allows_for_doubt_about_the_start(start, later, truth):
    assert gates.halved(Curves((start, 0, 0)), Curves((0, 0, later)), "cont", 2.0).truth is truth


def test_halving_keeps_its_margin_and_evidence():
    curves = Curves((1, 1, 0.25))
    assert gates.halved(curves, curves, "cont", 2.0) == Finding(True, 0.25, "cont(2) = 0.250 < 0.5")


def test_half_lives_and_the_crossover_statistic():
    assert gates.half_life(GRID, (0.8, 0.4, 0.1)) == 1
    assert gates.half_life(GRID, (0.8, 0.41, 0.41)) is None
    with pytest.raises(ValueError, match="zip"):
        gates.half_life(GRID, (0.8, 0.8))
    grid = (0, 0.75, 2)
    assert gates.crossover_statistic(grid, (1, 0.3, 0), (1, 1, 1)) == "> 2.67"
    assert gates.crossover_statistic(grid, (1, 0.3, 0), (1, 1, 0)) == "2.67"
    assert gates.crossover_statistic(grid, (1, 1, 1), (1, 1, 0)) is None
    assert gates.crossover_statistic(grid, (0, 0, 0), (1, 1, 0)) is None


YES, NO, MAYBE = Finding(True, 0.3, "yes"), Finding(False, -0.2, "no"), Finding(None, 0.1, "maybe")


def test_three_valued_logic():
    assert all_of([YES, MAYBE, NO]) == NO
    assert all_of([YES, MAYBE]) == MAYBE
    assert all_of([YES, Finding(True, 0.2, "also")]) == Finding(True, 0.2, "yes; also")
    assert any_of([NO, MAYBE, YES]) == YES
    assert any_of([NO, MAYBE]) == MAYBE
    assert any_of([NO, Finding(False, -0.1, "nor")]) == Finding(False, -0.1, "no; nor")
    assert Finding(None, -0.1, "maybe") == ~MAYBE
    assert MAYBE.named("so").evidence == "undecided whether so (maybe)"


def test_exact_findings():
    assert compare("x", 3, 1, at_least=True, scale=4) == Finding(True, 0.5, "x = 3.000 > 1")
    assert compare("x", 1, 1, at_least=False) == Finding(True, 0, "x = 1.000 = 1")
    assert (fact(True, "so"), fact(False, "not")) == (Finding(True, math.inf, "so"), Finding(False, -1, "not"))


def test_nan_is_an_error_and_never_a_side():
    with pytest.raises(ValueError, match="gave NaN"):
        compare("x", math.nan, 1, at_least=True)


def test_a_numpy_false_is_false():
    assert all_of([YES, fact(np.False_, "no")]).truth is False


def test_a_bracket_width_travels_with_its_margin():
    wide = Finding(True, 0.1, "wide", 0.5)
    assert (~all_of([YES, wide]).named("so")).width == 0.5


@pytest.mark.parametrize(
    ("first", "second", "both", "either"),
    [(True, True, True, True), (True, False, False, True), (None, True, None, True), (None, False, False, None)],
)
def test_findings_combine_by_three_valued_logic(first, second, both, either):
    a, b = Finding(first, 0.1, "a"), Finding(second, 0.1, "b")
    assert [(a & b).truth, (b & a).truth, (a | b).truth, (b | a).truth] == [both, both, either, either]


def test_pythons_own_logic_is_refused_on_a_finding():
    with pytest.raises(InvalidInput, match="Write a & b"):
        _ = Finding(False, -1, "a") and Finding(True, 1, "b")


def test_evidence_that_is_no_text_becomes_text():
    assert all_of([fact(True, 64), fact(True, "two classes")]).evidence == "64; two classes"
