"""The bounds behind the proved claims: closed forms, the sides on which they lie, and what must not move them."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from adversarial_substrates.build import build
from adversarial_substrates.ledger import PACKAGED, Ledger
from adversarial_substrates.spec import Spec
from falsifiers.catalogue import CLAIMS
from law_core import Substrate
from law_core._support.store import Store
from law_core.claims import Trial, floor_words
from law_core.claims.signature import fourier, linear, overlap
from law_core.claims.signature.moments import signature
from law_core.model.protocol import Protocol
from law_core.readers.ideal.effort import CONFIRM, SCREEN
from tests.support.known_answers import cont_through_gaussian

ENDS = Protocol((0, 2))


def written(*formulas, **fields):
    return build(Spec(formulas=formulas, **fields))


@pytest.mark.parametrize("k", [1, 16, 1024])
def test_the_ceilings_of_a_gaussian_channel_are_the_textbooks(k):
    # Two Gaussians that lie g widths apart have an affinity of exp(−g²/8).
    width = np.sqrt(0.1**2 + 0.2**2 / k)
    classes = overlap.at_most(written("0.1*x_d + 0.1*spread", k=k), "disc", 2.0, 1, 0)
    assert classes == pytest.approx(np.sqrt(1 - np.exp(-((0.2 / width) ** 2) / 4)), rel=0.04)
    faint = overlap.at_most(written("0.02*x_c + 0.1*spread", k=k), "cont", 2.0, 2, 0)
    assert faint == pytest.approx(1 - np.exp(-3 / 5 * (0.02 / width) ** 2), rel=0.08)
    assert faint > cont_through_gaussian(width / 0.02)


def test_a_phase_that_is_washed_out_is_erased_though_no_sub_unit_stays_the_same():
    ring = written("cos(x_c + 2*spread)", "sin(x_c + 2*spread)")
    assert overlap.at_most(ring, "cont", 2.0, 1, 0) < 0.002
    assert overlap.at_most(ring, "cont", 0.0, 1, 0) > 0.99


@pytest.mark.parametrize("event", ["(spread > 6.5)", "(abs(spread - 1) < 0.002)", "(draw1 > 3.2)"])
def test_one_sub_unit_in_a_thousand_that_gives_x_c_away_is_seen(event):
    assert overlap.at_most(written(f"K*x_c*{event}", k=256), "cont", 2.0, CONFIRM.refinement, 0) > 0.1


def test_a_ceiling_that_would_take_minutes_is_refused():
    vast = Substrate("vast", lambda u: u.x_c[:, None], (-1, 1), k=65_536)
    assert floor_words.erased(Trial(vast, ENDS, CONFIRM, Store())).truth is None


def test_the_waves_moments_are_those_of_simulated_shadows():
    k, t = 8, np.geomspace(0.5 / 4, fourier.FASTEST, fourier.WAVES)
    moments = signature(written("0.2*x_c + square(spread)", k=k), 1.0, 3, 0)
    waves, rng = fourier._of_waves(moments, np.ones(1), 4.0), np.random.default_rng(0)
    shadows = (0.2 * moments.x[5] + rng.chisquare(k, 100_000) / k) / 0.1 + rng.normal(size=100_000)
    values = np.hstack([np.cos(np.outer(shadows, t)), np.sin(np.outer(shadows, t))])
    np.testing.assert_allclose(waves.means[0, 5] / fourier.AMPLITUDE, values.mean(axis=0), atol=0.01)
    np.testing.assert_allclose(waves.floors[0, 5] / fourier.AMPLITUDE**2, np.cov(values.T), atol=0.01)


def test_waves_read_a_gaussian_channel_as_well_as_it_can_be_read():
    moments = signature(written("x_c + spread"), 2.0, 3, 0)
    assert fourier.share(moments) == pytest.approx(cont_through_gaussian(np.sqrt(4 / 64 + 0.01)), abs=0.01)


@pytest.mark.parametrize("formula", ["(1.1 + x_c)*spread", "0.2*x_c + 100*K*(spread > 6)"])
def test_waves_read_what_a_linear_reader_cannot_and_no_more_than_is_there(formula):
    trial = Trial(written(formula), ENDS, SCREEN, Store())
    assert linear.share(trial.signature(2.0)) < 0.01
    assert 0.2 < fourier.share(trial.signature(2.0)) < trial.ideal.bracket("cont", 2.0)[1]


def test_lumpiness_across_a_cut_is_that_of_its_own_feature():
    moments = signature(written("x_d + (spread > 2.326)", "K*(draw1 > 3)", k=10, noise=1e-3), 1.0, 3, 0)
    assert linear.lumpiness_across_cuts(moments) == pytest.approx(1 / (0.01 * 10), rel=0.3)
    assert moments.lumpiness > 50


@pytest.mark.parametrize(
    ("fallen", "proved"),
    [
        ("separated-classes-survive", "parted-classes-survive"),
        ("merged-classes-are-lost", "confused-classes-are-lost"),
        ("buried-continuous-resists", "erased-continuous-resists"),
        ("faint-resists", "erased-continuous-resists"),
        ("floor-crossover", "erased-and-parted-cross-over"),
    ],
)
def test_what_broke_a_conjecture_is_outside_the_theorem(fallen, proved):
    premises = [
        CLAIMS[proved].premise(Trial(build(Spec.load(path)), ENDS, SCREEN, Store())).truth
        for path in Ledger.open(PACKAGED).banked(fallen)
    ]
    assert set(premises) == {False}


def ceiling(variable, substrate):
    return overlap.at_most(substrate, variable, 2.0, 1, 0)


MEASURES = {
    "linear": lambda substrate: linear.share(signature(substrate, 2.0, 2, 0)),
    "fourier": lambda substrate: fourier.share(signature(substrate, 2.0, 2, 0)),
    "gap": lambda substrate: linear.gap(signature(substrate, 2.0, 2, 0)),
    "cont": partial(ceiling, "cont"),
    "disc": partial(ceiling, "disc"),
}
SIZES = st.sampled_from([0.05, 0.1, 0.3])
SUBSTRATES = st.builds(
    lambda c, d, wave, k: written(f"{c}*x_c + 0.2*{wave}(spread)", f"{d}*x_d + 0.1*cos(x_c + spread)", k=k),
    SIZES,
    SIZES,
    st.sampled_from(["sin", "tanh", "abs"]),
    st.sampled_from([2, 8]),
)
QUICK = settings(max_examples=6, derandomize=True, database=None, deadline=None)


@pytest.mark.parametrize("name", MEASURES)
@QUICK
@given(SUBSTRATES, st.integers(0, 99), st.floats(1e-3, 1e3))
def test_turning_the_features_and_rescaling_them_with_the_noise_changes_no_premise(name, plain, seed, scale):
    turn = scale * stats.ortho_group.rvs(2, random_state=seed)
    turned = replace(plain, subunit=lambda units: plain.subunit(units) @ turn, noise=scale * plain.noise)
    # A ceiling's noisy points do not turn with the features.
    assert MEASURES[name](turned) == pytest.approx(MEASURES[name](plain), rel=0.1 if name in ("cont", "disc") else 1e-6)


@pytest.mark.parametrize("name", MEASURES)
@QUICK
@given(SUBSTRATES, st.sampled_from([np.sign, np.sin, np.square]), st.sampled_from([0.1, 1, 100]))
def test_an_independent_feature_dilutes_no_premise(name, plain, shape, loudness):
    def subunit(units):
        return np.column_stack([plain.subunit(units), loudness * shape(units.draws[:, 0])])

    before, after = (MEASURES[name](own) for own in (plain, replace(plain, subunit=subunit, draws=1)))
    # Loud clutter tells the nodes apart, which loosens a ceiling, and so can only take a substrate out of scope.
    if name in ("cont", "disc") and loudness > 0.1:
        assert after > 0.9 * before
    else:
        assert after == pytest.approx(before, rel=0.12, abs=0.01)
