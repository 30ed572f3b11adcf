import itertools
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from law_core import InvalidInput, Protocol, Substrate
from law_core._support.streams import spawned
from law_core.model import cells
from law_core.model.cells import draw_cell
from law_core.model.inspection import vet
from law_core.model.populations import POPULATIONS

SMALL = Protocol((0, 2), n=200)


def ring(units):
    phase = units.x_c + units.spread
    return np.column_stack([np.cos(phase), np.sin(phase), units.x_d])


def substrate(subunit=ring, **fields):
    return Substrate(**{"name": "mine", "subunit": subunit, "x_c": (-1, 1), "x_d": (-1, 1), **fields})


class NeedsGradient:
    """Refuses to become an array, as a PyTorch tensor does that requires its gradient."""

    def __array__(self, *args, **options):
        raise RuntimeError("detach it first")


def test_a_cell_follows_the_frozen_draw_order():
    rng = np.random.default_rng(SMALL.seed + 2000 + 7)
    x_c, x_d = rng.uniform(-1, 1, 200), rng.choice([-1, 1], 200)
    phase = x_c[:, None] + 2 * rng.standard_normal((200, 64))
    expected = np.column_stack([np.cos(phase).mean(1), np.sin(phase).mean(1), x_d]) + rng.normal(0, 0.1, (200, 3))
    np.testing.assert_allclose(draw_cell(substrate(), 2.0, SMALL).shadows, expected, atol=1e-12)


def test_chunks_change_nothing(monkeypatch):
    whole = draw_cell(substrate(), 2.0, SMALL).shadows
    monkeypatch.setattr(cells, "CHUNK_UNITS", 25)
    np.testing.assert_allclose(draw_cell(substrate(), 2.0, SMALL).shadows, whole, atol=1e-12)


@pytest.mark.parametrize("name", POPULATIONS)
def test_named_populations_are_standardised(name):
    xi = np.asarray(POPULATIONS[name](spawned(0), (200_000,)))
    if name == "cauchy":
        assert np.quantile(xi, [0.25, 0.75]) == pytest.approx([-1, 1], abs=0.02)
    else:
        assert (xi.mean(), xi.std()) == pytest.approx((0, 1), abs=0.05)


@pytest.mark.parametrize("population", ["Uniform", stats.uniform(-1, 2), lambda rng, shape: rng.uniform(-1, 1, shape)])
def test_a_population_is_a_name_a_distribution_or_a_function(population):
    xi = substrate(population=population).draw_population(spawned(0), (50, 4))
    assert xi.shape == (50, 4)
    assert 0.9 < np.abs(xi).max() < 1.74


def test_spawned_streams_differ_from_the_cells_and_from_each_other():
    firsts = {rng.random() for rng in (np.random.default_rng(7), spawned(7), spawned(7, "a"), spawned(7, "a", 0))}
    assert len(firsts) == 4


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"name": ""}, "name="),
        ({"subunit": 3}, "give a function"),
        ({"x_c": (1, 1)}, "low < high"),
        ({"x_c": (0, np.inf)}, "finite"),
        ({"x_d": (1,)}, "different classes"),
        ({"x_d": (1, 1)}, "different classes"),
        ({"x_d": "ab"}, "different classes"),
        ({"x_c": None, "x_d": None}, "hides nothing"),
        ({"x_c": itertools.count()}, "low < high"),
        ({"x_d": itertools.count()}, "more than 64 values"),
        ({"basis": np.broadcast_to(1.0, (10**6, 2))}, "the limit is 16,384"),
        ({"basis": np.broadcast_to(1.0, (10**4, 10**4))}, "the limit is 50,000,000"),
        ({"x_c": (0, 1e308)}, "at most 1e\\+60"),
        ({"x_c": {0: 0.8, 1: 0.2}}, "low < high"),
        ({"noise": 1e300}, "at most 1e\\+60"),
        ({"basis": [[1, np.nan]]}, "NaN or infinite values in column 1"),
        ({"x_d": {0: 80, 1: 20}}, "sum to 1"),
        ({"x_d": {0: 1, 1: 0}}, "share above"),
        ({"x_d": {0: "rare", 1: "common"}}, "finite number"),
        ({"blind": "no"}, "True or False"),
        ({"x_c": None, "blind": True}, "blind would have no effect"),
        ({"x_c": None, "raw_x_c": True}, "raw_x_c would have no effect"),
        ({"x_c": None, "twin": substrate()}, "twin would have no effect"),
        ({"x_d": np.array(1)}, "different classes"),
        ({"sizes": 3}, "give a function"),
        ({"noise": float("nan")}, "finite"),
        ({"noise": -1}, "at least 0"),
        ({"k": 0}, "k=0"),
        ({"k": 10**9}, "from 1 to 65,536"),
        ({"population": "normal-ish"}, "give one of gaussian"),
        ({"basis": [1, 2]}, "matrix"),
        ({"constants": {"a": "x"}}, r"constants\['a'\]='x'"),
        ({"description": None}, "give text"),
        ({"twin": ring}, "give a Substrate"),
    ],
)
def test_bad_arguments_are_refused_by_name(fields, message):
    with pytest.raises(InvalidInput, match=message):
        substrate(**fields)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"subunit": lambda u: u.spread[1:]}, r"returned shape \(\d+,\)"),
        ({"subunit": lambda u: ring(u).T}, "one row per sub-unit"),
        ({"subunit": lambda u: None}, "array of numbers"),
        ({"subunit": lambda u: np.log(u.spread + 3)[:, None]}, "NaN or infinite"),
        ({"subunit": lambda u: np.exp(1j * u.spread)[:, None]}, "complex"),
        ({"subunit": lambda u: u.x_c[:, None]}, "ignores the spread"),
        ({"subunit": lambda u: ring(u) + np.random.default_rng().random()}, "unseeded"),
        ({"subunit": lambda u: ring(u) - ring(u).mean(axis=0)}, "depend on the other rows"),
        ({"subunit": lambda u: ring(u) - ring(u).mean() + 1e-3 * u.rng.random((len(u.x_c), 1))}, "the other rows"),
        ({"subunit": lambda u: ring(u) @ u.rng.normal(size=(3, 8))}, "once for a whole batch"),
        ({"subunit": lambda u: ring(u) + u.rng.normal() + u.rng.normal(size=(len(u.x_c), 3))}, "for a whole batch"),
        ({"subunit": lambda u: sys.exit(0)}, "raised SystemExit"),
        ({"subunit": lambda u: ring(u) + np.random.default_rng(0).normal(size=(len(u.x_c), 3))}, "seeded inside"),
        ({"subunit": lambda u: ring(u) * u.rng.choice([-1, 1])}, "once for a whole batch"),
        ({"subunit": lambda u: np.roll(ring(u), 1, axis=0) + u.rng.normal(size=(len(u.x_c), 3))}, "the other rows"),
        ({"subunit": lambda u: np.ma.masked_less(ring(u), 0)}, "masked values"),
        ({"population": lambda rng, shape: np.tile(np.linspace(-1, 1, shape[1]), (shape[0], 1))}, "whatever shape"),
        ({"subunit": lambda u: u.nothing}, "raised AttributeError"),
        ({"population": lambda rng, shape: np.random.default_rng().random(shape)}, "population uses unseeded"),
        ({"population": lambda rng, shape: np.random.default_rng(0).random(shape)}, "a seed of its own"),
        ({"population": lambda rng, shape: rng.random(3)}, "population returned shape"),
        ({"population": lambda rng, shape: rng.normal(rng.normal(0, 0.5), 1, shape)}, "ensembles of one call"),
        ({"population": lambda rng, shape: rng.normal(rng.normal(0, 0.02), 1, shape)}, "ensembles of one call"),
        ({"population": lambda rng, shape: rng.normal(0, rng.uniform(1, 1.1), shape)}, "ensembles of one call"),
        ({"population": lambda rng, shape: rng.normal(size=shape) + rng.normal(size=shape[1])}, "of one call"),
        ({"subunit": lambda u: 1e200 * ring(u)}, "Rescale it"),
        ({"subunit": lambda u: NeedsGradient()}, "raised RuntimeError: detach it first"),
        ({"basis": np.ones((2, 5))}, "one row per coefficient"),
    ],
)
def test_a_wrong_function_gets_a_message_that_says_so(fields, message):
    with pytest.raises(InvalidInput, match=message):
        vet(substrate(**fields), 2.0)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"lambdas": (1, 2)}, "add 0"),
        ({"lambdas": (0,)}, "give 2 to"),
        ({"lambdas": (0, -1)}, "at least 0"),
        ({"lambdas": (0, 1, 1.0001)}, "share a random stream"),
        ({"lambdas": itertools.count()}, "more than 200 values"),
        ({"lambdas": (0, 10**400)}, "finite"),
        ({"lambdas": np.array(1)}, "give a sequence"),
        ({"n": 10**9}, "n=1000000000"),
        ({"seed": -1}, "seed=-1"),
    ],
)
def test_bad_protocols_are_refused(fields, message):
    with pytest.raises(InvalidInput, match=message):
        Protocol(**fields)


@pytest.mark.parametrize(("coefficients", "features"), [(3, 10_000), (10_000, 3)])
def test_a_cell_past_the_limit_is_refused_before_it_is_drawn(coefficients, features):
    wide = substrate(lambda u: np.outer(u.spread, np.ones(coefficients)), basis=np.ones((coefficients, features)))
    with pytest.raises(InvalidInput, match="Lower n"):
        draw_cell(wide, 0.0, Protocol(n=200_000))


@pytest.mark.parametrize("draw", ["standard_normal", "standard_cauchy", "standard_exponential"])
def test_draws_for_each_row_are_not_taken_for_shared_ones(draw):
    noisy = substrate(lambda u: ring(u)[:, :1] + getattr(u.rng, draw)((len(u.x_c), 500)))
    assert vet(noisy, 2.0) is None


def counts(units, rng):
    return np.column_stack([rng.poisson(1 + units.spread**2), rng.normal(units.x_c)])


def noise_by_class(units):
    features = ring(units)
    for own in (units.x_d < 0, units.x_d > 0):
        features[own] += units.rng.normal(size=(own.sum(), 3))
    return features


@pytest.mark.parametrize("subunit", [lambda u: counts(u, u.rng), lambda u: counts(u, *u.rng.spawn(1)), noise_by_class])
def test_draws_that_shift_with_the_other_rows_are_not_taken_for_mixing(subunit):
    assert vet(substrate(subunit), 2.0) is None


@pytest.mark.parametrize("k", [1, 64, 4096])
def test_a_draw_that_one_ensemble_shares_is_not_taken_for_one_that_a_call_shares(k):
    shared = substrate(population=lambda rng, shape: rng.normal(size=(shape[0], 1)) + rng.normal(size=shape), k=k)
    assert vet(shared, 2.0) is None


def test_classes_are_drawn_in_their_shares_at_any_k():
    oddball = replace(substrate(lambda u: (u.x_d == "odd")[:, None], x_d={"usual": 0.8, "odd": 0.2}, noise=0), k=2)
    assert draw_cell(oddball, 0.0, Protocol(n=20_000)).shadows.mean() == pytest.approx(0.2, abs=0.01)


def test_a_series_of_shares_is_not_taken_for_equally_likely_classes():
    shares = pd.Series(["usual"] * 4 + ["odd"]).value_counts(normalize=True)
    with pytest.raises(InvalidInput, match=r"Give dict\(x_d\)"):
        substrate(x_d=shares)
    assert substrate(x_d=dict(shares)).x_d == {"usual": 0.8, "odd": 0.2}
    assert substrate(x_d=pd.Series([0, 1])).x_d == (0, 1)


def test_a_share_that_rounding_would_swallow_is_refused():
    with pytest.raises(InvalidInput, match="a share above 1e-12"):
        substrate(x_d={"usual": 1, "odd": 1e-17})


def test_equal_shares_are_plain_classes():
    assert substrate(x_d={1: 0.33, 2: 0.33, 3: 0.33}).x_d == (1, 2, 3)


def test_a_fixed_pattern_is_a_population():
    assert vet(substrate(population=lambda rng, shape: np.resize([-1, 1], shape)), 2.0) is None


@pytest.mark.parametrize(
    ("draw", "is_random"),
    [(lambda rng: 0, False), (lambda rng: rng.random(), True), (lambda rng: rng.spawn(1)[0].random(), True)],
)
def test_a_sub_unit_is_random_however_it_uses_its_stream(draw, is_random):
    assert substrate(lambda u: ring(u) + draw(u.rng)).is_random(0.0) is is_random


class Tensor:
    """Is no array, and converts to one."""

    def __init__(self, values):
        self._values = values

    def __array__(self, dtype=None, copy=None):
        return self._values


@pytest.mark.parametrize(
    ("shaped", "flat"),
    [
        (lambda u: ring(u)[:, 0], lambda u: ring(u)[:, :1]),
        (lambda u: np.stack([ring(u), -ring(u)], axis=1), lambda u: np.hstack([ring(u), -ring(u)])),
        (lambda u: Tensor(ring(u)[:, None, :, None]), ring),
    ],
    ids=["one feature", "channels and samples", "tensor"],
)
def test_each_row_of_any_shape_is_flattened_in_order(shaped, flat):
    vet(substrate(shaped), 2.0)
    np.testing.assert_array_equal(*(draw_cell(substrate(own), 2.0, SMALL).shadows for own in (shaped, flat)))
