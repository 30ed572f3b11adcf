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
from law_core.claims import Trial
from law_core.claims.signature import coupling, cuts, fourier, linear, overlap
from law_core.claims.signature.moments import signature
from law_core.model.protocol import Protocol
from law_core.readers.ideal.effort import CONFIRM, SCREEN
from tests.support.known_answers import cont_through_gaussian

ENDS = Protocol((0, 2))


def written(*formulas, **fields):
    return build(Spec(formulas=formulas, **fields))


def ceiling(variable, substrate, lam=2.0, refinement=1):
    ceilings = overlap.Ceilings(substrate, lam, refinement, 0)
    return ceilings.cont() if variable == "cont" else ceilings.disc(signature(substrate, lam, 1, 0))


def cut(substrate, lam=2.0):
    return cuts.at_least(signature(substrate, lam, 3, 0))


@pytest.mark.parametrize("k", [1, 16, 1024])
def test_the_cuts_of_a_gaussian_channel_are_crossed_as_the_textbook_says(k):
    width = np.sqrt(0.1**2 + 0.2**2 / k)
    assert cut(written("0.2*x_d + 0.1*spread", k=k)) == pytest.approx(2 * stats.norm.cdf(0.2 / width) - 1, abs=0.002)


@pytest.mark.parametrize("k", [1, 64, 4096])
def test_the_cuts_are_exact_where_the_floor_has_no_variance(k):
    # The mean of Cauchy variables is Cauchy, and the reader folds the far tails back at some cost.
    disc = cut(written("x_d + 0.02*spread", population="cauchy", k=k, noise=0.01))
    assert 2 / np.pi * np.arctan(1 / 0.04) == pytest.approx(disc, abs=0.006)


def test_the_cuts_of_a_majority_vote_are_crossed_as_the_binomial_says():
    wrong = stats.binom.sf(4, 9, stats.norm.sf(0.5))
    assert cut(written("x_d - 2*x_d*(spread > 1)", k=9, noise=0.01)) == pytest.approx(1 - 2 * wrong, abs=0.005)


def test_classes_between_the_teeth_of_a_comb_are_sorted():
    comb = written("0.5*x_d + 4*sign(spread)", k=4, noise=0.05)
    assert linear.gap(signature(comb, 2.0, 3, 0)) < 1
    assert cut(comb) > 0.99


def test_classes_that_x_c_carries_around_each_other_are_sorted():
    rings = written("(2 + x_d)*cos(3.1*x_c)", "(2 + x_d)*sin(3.1*x_c)", k=1)
    assert linear.gap(signature(rings, 2.0, 3, 0)) == 0
    assert cut(rings) > 0.99


def test_each_pair_of_classes_adds_its_errors():
    # Four classes in a row have three gaps between them, as many as disc is scaled by.
    disc = cut(written("0.6*x_d", classes=4, k=1))
    assert disc == pytest.approx(2 * stats.norm.cdf(2) - 1, abs=0.001)


@pytest.mark.parametrize("k", [1, 16, 1024])
def test_the_ceilings_of_a_gaussian_channel_are_the_textbooks(k):
    # Two Gaussians that lie g widths apart have an affinity of exp(−g²/8), and 2Φ(−g/2) in common.
    width = np.sqrt(0.1**2 + 0.2**2 / k)
    disc = 2 * stats.norm.cdf(0.1 / width) - 1
    assert disc - 0.01 < ceiling("disc", written("0.1*x_d + 0.1*spread", k=k)) < disc + 0.05
    faint = ceiling("cont", written("0.02*x_c + 0.1*spread", k=k), refinement=2)
    assert faint == pytest.approx(1 - np.exp(-3 / 5 * (0.02 / width) ** 2), rel=0.1)
    assert faint > cont_through_gaussian(width / 0.02)


@pytest.mark.parametrize("gap", [0.5, 2, 4])
def test_with_no_tilt_the_overlap_is_that_of_two_gaussians(gap):
    expected = np.exp(-(gap**2) / 8), 2 * stats.norm.sf(gap / 2)
    assert coupling.overlap_from(0, 0, gap**2) == pytest.approx(expected, rel=0.003)


@settings(max_examples=25, derandomize=True, database=None, deadline=None)
@given(st.integers(0, 2**32), st.sampled_from([1, 2, 5]), st.sampled_from([0.3, 1, 4]))
def test_no_pairing_claims_more_overlap_than_the_shadows_have(seed, k, size):
    # Three nodes give the shadow few enough values to sum over.
    rng = np.random.default_rng(seed)
    steps, weights = size * rng.standard_normal((2, 3, 1)), rng.dirichlet(np.ones(3))
    counts = np.array([(a, b, k - a - b) for a in range(k + 1) for b in range(k + 1 - a)])
    y, spacing = np.linspace(-100, 100, 4001, retstep=True)
    p, q = stats.multinomial.pmf(counts, k, weights) @ stats.norm.pdf(y - counts @ steps)
    truth = spacing * np.array([np.sqrt(p * q).sum(), np.minimum(p, q).sum()])
    for pairing in (coupling.alike, coupling.in_place, coupling.rearranged):
        assert np.all(pairing(steps, weights, k) <= truth + 1e-3)


def test_classes_that_coincide_need_not_be_neighbours():
    assert ceiling("disc", written("5*abs(x_d)", classes=5)) == pytest.approx(0.5, abs=0.01)


def test_three_classes_that_coincide_count_as_two_pairs():
    assert ceiling("disc", written("5*(x_d > 0.9)", classes=4)) == pytest.approx(1 / 3, abs=0.01)


def test_a_loud_clue_to_the_spread_does_not_help_a_large_ensemble():
    # Singly, each sub-unit would give its class for certain. In the average the clue is under the noise.
    clued = written("0.02*x_d + 0.5*spread", "spread", k=4096, noise=0.05)
    assert ceiling("disc", clued) < 0.5


def test_a_phase_that_is_washed_out_is_mirrored_though_no_sub_unit_stays_the_same():
    ring = written("cos(x_c + 2*spread)", "sin(x_c + 2*spread)")
    assert ceiling("cont", ring) < 0.01
    assert ceiling("cont", ring, lam=0.0) > 0.95


def test_an_x_c_that_one_shadow_in_twenty_gives_away_has_that_ceiling():
    assert ceiling("cont", written("100*x_c*(spread > 3.29)", k=1)) == pytest.approx(0.05, abs=0.003)


def test_sizes_that_each_say_little_are_read_together():
    one, six = (signature(written("(1 + 0.3*x_c)*draw_j", points=points, k=1), 2.0, 3, 0) for points in (1, 6))
    assert fourier.share(one) < 0.08 < 0.2 < fourier.share(six)


def test_a_ceiling_that_would_take_minutes_is_refused():
    vast = Substrate("vast", lambda u: np.tile(0 * u.x_c[:, None], 40), (-1, 1), k=65_536)
    assert Trial(vast, ENDS, CONFIRM, Store()).ceiling("cont", 2.0) is None


def test_the_waves_moments_are_those_of_simulated_shadows():
    k, t = 8, np.geomspace(0.1, 1.5, 8)
    moments = signature(written("0.2*x_c + square(spread)", k=k), 1.0, 3, 0)
    waves, rng = fourier._of_waves(moments, t[:, None]), np.random.default_rng(0)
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


@pytest.mark.parametrize(
    ("fallen", "proved"),
    [
        ("separated-classes-survive", "sortable-classes-survive"),
        ("merged-classes-are-lost", "blended-classes-are-lost"),
        ("buried-continuous-resists", "mirrored-continuous-resists"),
        ("visible-continuous-survives", "legible-continuous-survives"),
        ("distant-classes-survive", "sortable-classes-survive"),
        ("faint-resists", "mirrored-continuous-resists"),
        ("floor-crossover", "mirrored-and-sortable-cross-over"),
    ],
)
def test_what_broke_a_conjecture_is_outside_the_theorem(fallen, proved):
    premises = [
        CLAIMS[proved].premise(Trial(build(Spec.load(path)), ENDS, SCREEN, Store())).truth
        for path in Ledger.open(PACKAGED).banked(fallen)
    ]
    assert set(premises) == {False}


MEASURES = {
    "linear": lambda substrate: linear.share(signature(substrate, 2.0, 2, 0)),
    "fourier": lambda substrate: fourier.share(signature(substrate, 2.0, 2, 0)),
    "cuts": cut,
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
    # Clutter tells the nodes apart, which loosens a ceiling, and so can only take a substrate out of scope.
    if name in ("cont", "disc"):
        assert after > 0.9 * before
    else:
        assert after == pytest.approx(before, rel=0.12, abs=0.01)


@pytest.mark.parametrize("variable", ["cont", "disc"])
@pytest.mark.parametrize("clutter", ["K*sign(draw1)", "1000*K*(draw1 > 3)", "100*square(draw1)"])
def test_where_the_noise_hides_a_variable_no_clutter_moves_its_ceiling(variable, clutter):
    faint = "0.02*x_c + 0.1*x_d"
    plain, cluttered = (ceiling(variable, written(*formulas)) for formulas in ([faint], [faint, clutter]))
    assert cluttered == pytest.approx(plain, rel=0.05)
