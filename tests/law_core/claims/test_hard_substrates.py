"""Substrates that would refute a standing claim through a fault of our numerics, and not of the claim."""

import numpy as np
import pytest
from scipy import stats

from adversarial_substrates.build import build
from adversarial_substrates.spec import Channel, Spec
from falsifiers.catalogue import CLAIMS
from law_core import Protocol, Substrate
from law_core._support.store import Store
from law_core.claims import Trial
from law_core.readers.ideal.effort import CONFIRM, SCREEN


def premise(claim, substrate):
    return CLAIMS[claim].premise(Trial(substrate, Protocol((0, 2)), CONFIRM, Store())).truth


def waves(phase):
    return np.column_stack([np.cos(phase), np.sin(phase)])


def position(population):
    return Substrate("position", lambda u: (u.x_c + u.spread)[:, None], (-1, 1), population=population)


@pytest.mark.parametrize("rate", [253.6, 254, 507.9])
def test_a_spread_too_fast_for_the_quadrature_shows_no_signature(rate):
    assert not premise("legible-continuous-survives", Substrate("c", lambda u: waves(u.x_c + rate * u.spread), (-1, 1)))
    classes = Substrate("d", lambda u: waves(u.x_d + rate * u.spread), x_d=(-1, 1))
    assert not premise("separated-classes-survive", classes)


@pytest.mark.parametrize(("population", "k"), [("cauchy", 64), ("uniform", 64), ("gaussian", 4096)])
def test_errors_in_many_features_do_not_add_up_to_a_signature(population, k):
    channel = Channel(carrier="phase", points=16, spread="disperses", strength=64)
    assert not premise("legible-continuous-survives", build(Spec(population=population, continuous=channel, k=k)))


@pytest.mark.parametrize(
    "population",
    [
        lambda rng, shape: 0.95 * rng.normal(size=(shape[0], 1)) + 0.3 * rng.normal(size=shape),
        lambda rng, shape: rng.exponential(size=(shape[0], 1)) * rng.normal(size=shape),
        # A correlation of 1/2000, which no sample shows and which triples the floor of an ensemble of 4,096.
        lambda rng, shape: 0.0224 * rng.normal(size=(shape[0], 1)) + rng.normal(size=shape),
    ],
)
def test_an_ensemble_whose_members_may_be_correlated_has_no_floor(population):
    assert premise("legible-continuous-survives", position(population)) is None


def test_unequal_shares_are_outside_the_claims_that_assume_equal_ones():
    oddball = Substrate("oddball", lambda u: (u.x_d + 0.1 * u.spread)[:, None], x_d={0: 0.99, 1: 0.01})
    assert premise("separated-classes-survive", oddball) is None
    assert premise("injective-determines", oddball) is False


def test_a_population_that_changes_is_sampled_again():
    substrate = position(stats.norm(scale=1))
    assert premise("legible-continuous-survives", substrate)
    substrate.population.kwds["scale"] = 30
    assert premise("legible-continuous-survives", substrate) is False


def test_a_comb_in_which_a_class_can_hide_is_not_merged():
    comb = Substrate(
        "comb",
        lambda u: np.column_stack([4.784 * np.sign(u.spread) + 0.1495 * u.x_d, 0.178 * u.x_d]),
        x_d=(-1, 1),
        k=16,
    )
    assert premise("merged-classes-are-lost", comb) is False


@pytest.mark.parametrize(("gap", "injective"), [(6.1, False), (8, True)])
def test_a_shadow_with_very_many_neighbours_needs_more_than_six_widths(gap, injective):
    def one_hot(units):
        return gap / 10 / np.sqrt(2) * np.eye(160)[20 * units.x_d + np.minimum(20 * units.x_c, 19).astype(int)]

    crowd = Substrate("crowd", one_hot, (0, 1), range(8), k=1)
    assert premise("six-widths-determine", crowd)
    assert premise("injective-determines", crowd) is injective


def window(rate, k):
    """At λ = 2 it holds `rate` of a Gaussian ensemble's k sub-units, far from the tails."""
    return f"({rate / k / stats.norm.pdf(0.5):.4g} > abs(spread - 1))"


def tail(rate, k, name="spread", width=2):
    return f"({name} > {width * stats.norm.isf(rate / k):.4g})"


# Each is just on the wrong side of its gate, by construction.
NARROW_ESCAPES = {
    "sortable-classes-survive": [
        (1, "x_d*sign(cos(300*x_c) + 0.995)"),
        (1, "x_d*sign(abs(x_c - 0.3) - 0.03)"),
        (64, f"x_d - 2*K*x_d*{window(0.033, 64)}"),
        (1024, f"x_d - 2*K*x_d*{window(0.033, 1024)}"),
        (4096, f"x_d - 2*K*x_d*{tail(0.033, 4096)}"),
        (256, f"x_d - 2*K*x_d*{tail(0.033, 256, 'draw1', 1)}"),
    ],
    "blended-classes-are-lost": [
        (1024, f"K*x_d*{window(3.3, 1024)}", "x_d*(1 > lam)"),
        (2, "0.3*x_d + 1000000*sin(9*spread)", "0.3*x_d - 1000000*sin(9*spread)"),
        (64, "0.25*x_d + K*round(spread)"),
    ],
    "mirrored-continuous-resists": [
        (1, "9*x_c*(cos(300*x_c) > 0.93)"),
        (1024, f"K*x_c*{window(0.125, 1024)}"),
        (4096, f"K*x_c*{tail(0.125, 4096)}"),
        (256, f"K*x_c*{tail(0.125, 256, 'draw1', 1)}"),
    ],
    "injective-determines": [
        (1, "10*x_c", "x_d*cos(502.6548*x_c)"),
        (1, "10*x_c", "x_d*sign(cos(502.6548*x_c) + 0.98)"),
    ],
}


@pytest.mark.parametrize(("claim", "case"), [(claim, case) for claim, own in NARROW_ESCAPES.items() for case in own])
def test_what_lies_between_the_points_and_the_nodes_is_met(claim, case):
    assert premise(claim, build(Spec(k=case[0], formulas=case[1:]))) is False


def test_classes_beside_very_loud_clutter_are_not_rounded_together():
    spec = Spec(formulas=("0.003*x_d", "1000000*sin(9*spread)"), k=2, noise=0.001, rotated=True)
    assert Trial(build(spec), Protocol((0, 2)), SCREEN, Store()).ceiling("disc", 2.0) > 0.99
