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
from law_core.readers.ideal.effort import CONFIRM


def premise(claim, substrate):
    return CLAIMS[claim].premise(Trial(substrate, Protocol((0, 2)), CONFIRM, Store())).truth


def waves(phase):
    return np.column_stack([np.cos(phase), np.sin(phase)])


def position(population):
    return Substrate("position", lambda u: (u.x_c + u.spread)[:, None], (-1, 1), population=population)


@pytest.mark.parametrize("rate", [253.6, 254, 507.9])
def test_a_spread_too_fast_for_the_quadrature_shows_no_signature(rate):
    assert not premise("visible-continuous-survives", Substrate("c", lambda u: waves(u.x_c + rate * u.spread), (-1, 1)))
    classes = Substrate("d", lambda u: waves(u.x_d + rate * u.spread), x_d=(-1, 1))
    assert not premise("separated-classes-survive", classes)


@pytest.mark.parametrize(("population", "k"), [("cauchy", 64), ("uniform", 64), ("gaussian", 4096)])
def test_errors_in_many_features_do_not_add_up_to_a_signature(population, k):
    channel = Channel(carrier="phase", points=16, spread="disperses", strength=64)
    assert not premise("visible-continuous-survives", build(Spec(population=population, continuous=channel, k=k)))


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
    assert premise("visible-continuous-survives", position(population)) is None


def test_unequal_shares_are_outside_the_claims_that_assume_equal_ones():
    oddball = Substrate("oddball", lambda u: (u.x_d + 0.1 * u.spread)[:, None], x_d={0: 0.99, 1: 0.01})
    assert premise("separated-classes-survive", oddball) is None
    assert premise("injective-determines", oddball) is False


def test_a_population_that_changes_is_sampled_again():
    substrate = position(stats.norm(scale=1))
    assert premise("visible-continuous-survives", substrate)
    substrate.population.kwds["scale"] = 30
    assert premise("visible-continuous-survives", substrate) is False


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
