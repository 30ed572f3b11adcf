import numpy as np
import pytest

from law_core import Substrate
from law_core.signature import classes, magnitude
from law_core.signature.injectivity import injectivity
from law_core.signature.moments import signature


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
    assert magnitude.linear_share(moments) == pytest.approx(1 / (1 + 3 * floor), rel=0.01)
    assert magnitude.contrast(moments) == pytest.approx(np.log(1 + 1 / 3 / floor), rel=0.01)
    two_classes = signature(line(x_d=(-1, 1)), 2.0, 3, 0)
    assert classes.separation(two_classes) == pytest.approx(2 / np.sqrt(floor), rel=0.01)
    assert classes.closest_pair(two_classes) == pytest.approx(2 / np.sqrt(floor), rel=0.01)


def test_classes_are_separated_only_at_their_worst_x_c():
    assert classes.separation(signature(line(x_c=(-0.5, 0.5), x_d=(-1, 1)), 0.0, 3, 0)) == pytest.approx(10, rel=0.02)


def test_randomness_of_its_own_does_not_pass_for_a_signal():
    static = Substrate("static", lambda u: u.rng.normal(size=(len(u.x_c), 4)), (-1, 1), noise=0.01, k=16)
    assert magnitude.linear_share(signature(static, 2.0, 1, 0)) < 0.02


def test_a_fast_carrier_does_not_alias_into_a_linear_signal():
    tones = np.array([307.0, 419, 547, 653, 769, 877, 997, 1109, 1231, 1361, 1481, 1601])
    chord = Substrate("chord", lambda u: np.cos(np.outer(u.x_c, tones)), (-1, 1))
    assert magnitude.linear_share(signature(chord, 0.0, 3, 0)) < 0.1


@pytest.mark.parametrize(
    ("feature", "truth"),
    [(lambda x: x, True), (np.abs, False), (lambda x: np.round(40 * x) / 40, True), (lambda x: np.sin(300 * x), False)],
)
def test_injectivity(feature, truth):
    substrate = Substrate("curve", lambda u: feature(u.x_c)[:, None], (-1, 1), noise=0.02)
    assert injectivity(substrate, 6).truth is truth
