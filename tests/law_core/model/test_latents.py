"""A sub-unit's explicit randomness, and its place in its ensemble."""

from functools import cache

import numpy as np
import pytest

from law_core import InvalidInput, Protocol, Substrate
from law_core.claims.signature.moments import exclusion
from law_core.model import cells
from law_core.model.inspection import vet

K = 24


def latents(units):
    return np.column_stack([units.draws, units.shared, units.index, units.index**2, units.spread])


@pytest.mark.parametrize("chunk", [cells.CHUNK_UNITS, 7], ids=["whole", "cut"])
def test_draws_average_out_and_shared_ones_do_not(monkeypatch, chunk):
    monkeypatch.setattr(cells, "CHUNK_UNITS", chunk)
    substrate = Substrate("latents", latents, x_c=(0, 1), noise=0, k=K, draws=2, shared=2)
    shadows = cells.draw_cell(substrate, 1.0, Protocol(n=1500)).shadows
    np.testing.assert_allclose(np.corrcoef(shadows[:, :4].T), np.eye(4), atol=0.1)
    np.testing.assert_allclose(shadows[:, :4].var(axis=0), [1 / K, 1 / K, 1, 1], rtol=0.15)
    np.testing.assert_allclose(shadows[:, 4], (K - 1) / 2)
    np.testing.assert_allclose(shadows[:, 5], (K - 1) * (2 * K - 1) / 6)


def test_explicit_latents_are_not_taken_for_a_mistake():
    assert vet(Substrate("latents", latents, x_c=(0, 1), k=K, draws=2, shared=1), 2.0) is None


@pytest.mark.parametrize(
    ("feature", "shared", "is_judged"),
    [(lambda u: u.draws, 0, True), (lambda u: u.shared, 1, False), (lambda u: (u.index == 40)[:, None], 0, False)],
)
def test_the_floor_is_known_only_for_independent_and_like_sub_units(feature, shared, is_judged):
    substrate = Substrate("latents", feature, x_c=(0, 1), draws=1, shared=shared)
    assert (exclusion(substrate, 2.0) is None) == is_judged


@pytest.mark.parametrize("given", [{"draws": -1}, {"draws": 1.5}, {"shared": 10**6}])
def test_a_wrong_count_is_refused(given):
    with pytest.raises(InvalidInput, match=next(iter(given))):
        Substrate("latents", latents, x_c=(0, 1), **given)


@pytest.mark.parametrize("place", range(8))
def test_a_place_that_matters_in_a_few_states_is_seen(place):
    substrate = Substrate("marked", lambda u: ((u.index == place) & (u.x_c > 0.9))[:, None], x_c=(0, 1))
    assert substrate.uses_index(0.0)


def test_a_stream_that_only_a_rare_class_draws_from_is_seen():
    def subunit(units):
        values, is_rare = units.spread.copy(), units.x_d == "rare"
        values[is_rare] += units.rng.standard_normal(is_rare.sum())
        return values[:, None]

    assert Substrate("rare", subunit, x_d={"usual": 0.999, "rare": 0.001}).uses_rng(0.0)


def test_a_population_may_reuse_its_buffer():
    buffer_for = cache(np.empty)

    def population(rng, shape):
        return rng.standard_normal(out=buffer_for(shape))

    assert vet(Substrate("buffered", latents, x_c=(0, 1), population=population), 2.0) is None
