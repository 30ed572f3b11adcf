from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from law_core import InvalidInput, Protocol, Substrate
from law_core.model.cells import draw_cell
from law_core.model.inspection import vet

COVARIANCE = np.array([[4, 1.8, 0], [1.8, 1, 0.1], [0, 0.1, 0.25]])
RATES = np.array([0, 0.5, 30])


def substrate(subunit=lambda u: np.outer(np.ones(len(u.x_c)), RATES), **fields):
    return Substrate("mine", subunit, **{"x_c": (-1, 1), "k": 4, "ignores_spread": True, **fields})


def shadows(own):
    return draw_cell(own, 1.0, Protocol(n=20_000)).shadows


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, 0.01 * np.eye(3)),
        ({"noise": [1, 0, 3]}, np.diag([1, 0, 9])),
        ({"noise": COVARIANCE}, COVARIANCE),
        ({"noise": np.ones((3, 3))}, np.ones((3, 3))),
        ({"unit_noise": 2}, np.eye(3)),
        ({"unit_noise": COVARIANCE, "k": 16}, COVARIANCE / 16),
        ({"noise": [1, 2, 3], "unit_noise": COVARIANCE}, np.diag([1, 4, 9]) + COVARIANCE / 4),
        ({"noise": COVARIANCE, "unit_noise": 2}, COVARIANCE + np.eye(3)),
        ({"noise": COVARIANCE, "unit_noise": COVARIANCE}, 1.25 * COVARIANCE),
        ({"unit_noise": "poisson"}, np.diag(RATES) / 4),
        ({"noise": COVARIANCE, "unit_noise": "Poisson"}, COVARIANCE + np.diag(RATES) / 4),
    ],
)
def test_a_cell_has_the_noise_after_the_average_and_a_kth_of_each_sub_units(fields, expected):
    own, widths = substrate(**fields), np.sqrt(np.diag(expected))
    drawn = shadows(own)
    assert np.all(np.abs(drawn.mean(axis=0) - RATES) <= 0.03 * widths)
    assert np.all(np.abs(np.cov(drawn.T) - expected) <= 0.04 * np.outer(widths, widths))
    assert own.noise_width == pytest.approx(np.sqrt(np.mean(widths**2)), rel=0.005)


def test_a_counted_shadow_is_a_mean_of_whole_numbers():
    counts = 4 * shadows(substrate(unit_noise="poisson"))
    np.testing.assert_array_equal(counts, counts.round())
    assert np.mean(counts[:, 1] == 0) == pytest.approx(np.exp(-2), abs=0.01)


@pytest.mark.parametrize(
    "fields", [{"noise": [1, 2, 3], "unit_noise": COVARIANCE}, {"noise": COVARIANCE, "unit_noise": "poisson"}]
)
def test_an_audit_scales_all_the_noise_against_the_signal(fields):
    own = substrate(**fields)
    loud, quiet = (shadows(each) for each in (own, own.with_noise(own.noise_width / 4, 1.0)))
    ratios = [drawn.std(axis=0) / drawn[:, 2].mean() for drawn in (loud, quiet)]
    np.testing.assert_allclose(ratios[0] / ratios[1], 4, rtol=0.04)


def test_an_audit_adds_noise_where_some_direction_has_none():
    np.testing.assert_allclose(substrate(noise=np.ones((3, 3))).with_noise(0.5, 1.0).noise, 1 + 0.25 * np.eye(3))


def test_whitening_keeps_the_digits_of_features_in_very_different_units():
    units = np.array([1e-15, 1, 1e12])
    noise = substrate(noise=COVARIANCE * np.outer(units, units)).noise_at(4)
    whitened = noise.whitened(units[:, None].T * np.linalg.cholesky(COVARIANCE).T)
    assert noise.has_likelihood
    np.testing.assert_allclose(whitened.T @ whitened, np.eye(3), atol=1e-10)


def test_a_covariance_of_low_rank_in_single_precision_is_taken_as_singular():
    factors = np.random.default_rng(0).normal(size=(40, 5)).astype(np.float32)
    own = substrate(lambda u: np.outer(u.x_c, np.ones(40)), noise=factors @ factors.T)
    assert not own.noise_at(4).has_likelihood
    assert replace(own, unit_noise=0.1).noise_at(4).has_likelihood


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"noise": [1, 2]}, r"noise has shape \(2,\), but the shadow has 3 features"),
        ({"unit_noise": np.eye(3), "basis": np.ones((3, 5))}, "unit_noise has shape .* has 5 features"),
        ({"noise": np.ones((2, 3))}, "a flat list"),
        ({"noise": []}, "a flat list"),
        ({"noise": [1, -1, 1]}, "below 0"),
        ({"noise": [1, np.nan, 1]}, "NaN"),
        ({"noise": np.linalg.cholesky(COVARIANCE)}, "not symmetric"),
        ({"noise": [[1, 2], [2, 1]]}, "negative variance"),
        ({"noise": [[0, 1e-9], [1e-9, 1]]}, "negative variance"),
        ({"noise": range(10**12)}, "the limit is 16,384"),
        ({"noise": np.broadcast_to(1.0, (5000, 5000))}, "the limit is 4,096"),
        ({"noise": "poisson"}, 'give unit_noise="poisson"'),
        ({"noise": "loud"}, "finite number"),
        ({"unit_noise": sparse.eye(3)}, "give its toarray"),
        ({"unit_noise": "shot"}, 'give "poisson"'),
        ({"unit_noise": -1}, "at least 0"),
        ({"unit_noise": "poisson", "subunit": lambda u: u.x_c}, "must return expected counts"),
        ({"unit_noise": "poisson", "basis": -np.eye(3)}, "the basis gives -30"),
        ({"unit_noise": "poisson", "basis": 1e12 * np.eye(3)}, "give unit_noise their width"),
    ],
)
def test_wrong_noise_is_refused_with_the_cause(fields, message):
    def run():
        vet(own := substrate(**fields), 1.0)
        shadows(own)

    with pytest.raises(InvalidInput, match=message):
        run()
