import numpy as np
import pytest

from law_core import Substrate
from law_core.claims.signature import linear, resolution
from law_core.claims.signature.injectivity import injectivity
from law_core.claims.signature.moments import signature
from tests.support.known_answers import cont_through_gaussian, gaussian_disc


def line(**fields):
    return Substrate("line", lambda u: (u.x_c + u.x_d + u.spread)[:, None], **{"noise": 0.1, "k": 64, **fields})


@pytest.mark.parametrize(
    ("population", "damping"),
    [("gaussian", np.exp(-0.5)), ("cauchy", np.exp(-1)), ("laplace", 1 / 1.5), ("two_point", np.cos(1))],
)
def test_the_mean_signature_is_damped_by_the_characteristic_function(population, damping):
    wave = Substrate("wave", lambda u: np.cos(u.x_c + u.spread)[:, None], (-1, 1), noise=0.5, population=population)
    moments = signature(wave, 1.0, 3, 0)
    np.testing.assert_allclose(0.5 * moments.means[0, :, 0], damping * np.cos(moments.x), atol=0.01)


def test_a_linear_gaussian_channel_has_its_textbook_figures():
    floor = 2**2 / 64 + 0.1**2
    moments = signature(line(x_c=(-1, 1)), 2.0, 3, 0)
    np.testing.assert_allclose(moments.floors * 0.1**2, floor, rtol=0.01)
    assert moments.grain == pytest.approx(np.sqrt(3) * 2 / 64 / 0.1, rel=0.02)
    assert linear.share(moments) == pytest.approx(1 / (1 + 3 * floor), rel=0.01)
    assert moments.lumpiness == pytest.approx(3 / 64 * (1 - 0.1**2 / floor) ** 2, rel=0.03)
    for bound in (resolution.at_most, resolution.at_least):
        assert bound(moments).cont == pytest.approx(cont_through_gaussian(np.sqrt(floor)), abs=0.015)
    two_classes = signature(line(x_d=(-1, 1)), 2.0, 3, 0)
    assert linear.gap(two_classes) == pytest.approx(2 / np.sqrt(floor), rel=0.01)
    for bound in (resolution.at_most, resolution.at_least):
        assert bound(signature(gaussian_disc(0.9).substrate, 2.0, 1, 0)).disc == pytest.approx(0.9, abs=0.015)


@pytest.mark.parametrize("wild", [10, 1e3, 1e6])
def test_a_floor_that_is_wide_in_one_direction_hides_nothing_in_another(wild):
    # x_c lies in a direction where the floor is the bare noise.
    apart = Substrate("apart", lambda u: np.column_stack([u.x_c, wild * u.spread]), (-1, 1), noise=0.5, k=1)
    moments = signature(apart, 1.0, 3, 0)
    for bound in (resolution.at_most, resolution.at_least):
        assert bound(moments).cont == pytest.approx(cont_through_gaussian(0.5), abs=0.02)


def test_a_heavy_tailed_floor_does_not_cancel_into_a_signal():
    wild = Substrate(
        "wild", lambda u: np.column_stack([u.x_c + 1e6 * u.spread, u.x_d]), (-1, 1), (-1, 1), 1e-3, 1, "cauchy"
    )
    assert resolution.at_most(signature(wild, 2.0, 1, 0)) == pytest.approx((0, 1), abs=0.01)


@pytest.mark.parametrize("side", [-1, 1])
def test_grain_is_that_of_the_coarsest_state_wherever_it_lies(side):
    lopsided = Substrate("lopsided", lambda u: (u.spread * np.where(side * u.x_c > 0.9, 10, 1))[:, None], (-1, 1))
    assert signature(lopsided, 2.0, 3, 0).grain == pytest.approx(np.sqrt(3) * 20 / 64 / 0.1, rel=0.02)


def test_a_rare_sub_unit_makes_a_lumpy_floor():
    rare = Substrate("rare", lambda u: (u.spread > 2.326)[:, None], x_d=(-1, 1), noise=1e-3, k=10)
    assert signature(rare, 1.0, 3, 0).lumpiness == pytest.approx(1 / (0.01 * 10), rel=0.1)


def test_the_gaps_of_the_grid_do_not_pass_for_a_gap_between_classes():
    overlapping = signature(line(x_c=(-4, 4), x_d=(-1, 1), noise=1e-3), 0.0, 1, 0)
    assert resolution.at_least(overlapping).disc < 0.35 < resolution.at_most(overlapping).disc


@pytest.mark.parametrize("rate", [49.3, 100.5, 301.6])
def test_a_carrier_that_beats_with_an_even_grid_shows_no_signal(rate):
    wave = Substrate("wave", lambda u: np.column_stack([np.cos(rate * u.x_c), np.sin(rate * u.x_c)]), (-1, 1))
    moments = signature(wave, 0.0, 3, 0)
    assert max(linear.share(moments), resolution.at_least(moments).cont) < 0.05


def test_classes_are_separated_only_at_their_worst_x_c():
    assert linear.gap(signature(line(x_c=(-0.5, 0.5), x_d=(-1, 1)), 0.0, 3, 0)) == pytest.approx(10, rel=0.02)


def test_randomness_of_its_own_does_not_pass_for_a_signal():
    static = Substrate("static", lambda u: u.rng.normal(size=(len(u.x_c), 4)), (-1, 1), noise=0.01, k=16)
    assert linear.share(signature(static, 2.0, 1, 0)) < 0.02


def test_a_fast_carrier_does_not_alias_into_a_linear_signal():
    tones = np.array([307.0, 419, 547, 653, 769, 877, 997, 1109, 1231, 1361, 1481, 1601])
    chord = Substrate("chord", lambda u: np.cos(np.outer(u.x_c, tones)), (-1, 1))
    assert linear.share(signature(chord, 0.0, 3, 0)) < 0.1


@pytest.mark.parametrize(
    ("feature", "truth"),
    [(lambda x: x, True), (np.abs, False), (lambda x: np.round(40 * x) / 40, True), (lambda x: np.sin(300 * x), False)],
)
def test_injectivity(feature, truth):
    substrate = Substrate("curve", lambda u: feature(u.x_c)[:, None], (-1, 1), noise=0.02)
    assert injectivity(substrate, 6).truth is truth
