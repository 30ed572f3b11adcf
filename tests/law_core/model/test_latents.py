"""A sub-unit's explicit randomness, and its place in its ensemble."""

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
