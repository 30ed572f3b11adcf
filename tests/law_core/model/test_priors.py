import pickle

import numpy as np
import pytest
from scipy import stats

from law_core import Circle, InvalidInput, Protocol, Substrate
from law_core._support.pickling import pickled_for_worker
from law_core._support.streams import spawned
from law_core.model.cells import draw_cell
from tests.support import known_answers as known


def substrate(x_c, **fields):
    return Substrate("mine", lambda u: u.x_c + u.spread, x_c, **fields)


class TwoIslands(stats.rv_continuous):
    """Has no quantile function, and a gap at which a table of one would stop."""

    def _pdf(self, x):
        return ((x < 1) + 2.0 * (x > 2)) / 3

    def _cdf(self, x):
        return (np.minimum(x, 1) + 2 * np.maximum(x - 2, 0)) / 3


DISTRIBUTIONS = {
    "frozen": stats.norm(400, 40),
    "heavy": stats.cauchy(),
    "no quantile function": stats.exponnorm(1.5, 400, 30),
    "failing tails": stats.norminvgauss(1, 0.5),
    "a gap": TwoIslands(a=0, b=3)(),
    "histogram": stats.rv_histogram(([1, 0, 3], [0, 1, 2, 3]), density=False),
    "newer kind": stats.Normal(mu=1, sigma=2),
    "truncated": stats.truncate(stats.Normal(mu=400, sigma=40), 380, 500),
    "transformed": stats.exp(stats.Normal(mu=1, sigma=0.2)),
    "scaled": 40 * stats.Normal() + 400,
    "mixture": stats.Mixture([stats.Normal(), stats.Normal(mu=5)]),
}


@pytest.mark.parametrize("law", DISTRIBUTIONS.values(), ids=DISTRIBUTIONS)
def test_x_c_follows_its_distribution_and_is_scored_by_its_quantile(law):
    own = substrate(law)
    x_c = draw_cell(own, 0.0, Protocol(n=300)).x_c
    assert stats.kstest(x_c, law.cdf).pvalue > 1e-3
    x = np.array([-1, -0.5, 0.25, 0.25, 0.999, 1])
    np.testing.assert_allclose(own.prior.rescaled(own.unscaled(x)), x, atol=1e-7)
    assert np.isfinite(own.unscaled(x)).all()


@pytest.mark.parametrize("law", DISTRIBUTIONS.values(), ids=DISTRIBUTIONS)
def test_a_prior_crosses_to_another_process_as_it_is(law):
    own, x = substrate(law), np.linspace(-1, 1, 9)
    np.testing.assert_array_equal(pickle.loads(pickled_for_worker(own)).unscaled(x), own.unscaled(x))


def test_a_uniform_distribution_gives_the_cell_of_its_range():
    cells = [draw_cell(substrate(x_c), 1.0, Protocol(n=100)) for x_c in ((3, 7), stats.uniform(3, 4))]
    np.testing.assert_allclose(cells[0].shadows, cells[1].shadows, atol=1e-12)


def test_an_angle_is_uniform_over_one_period_from_zero():
    x_c, _ = substrate(Circle(24)).draw_labels(spawned(0), 2000)
    assert stats.kstest(x_c, stats.uniform(0, 24).cdf).pvalue > 1e-3


@pytest.mark.parametrize("x_c", [(3, 7), stats.gamma(2), Circle(5)], ids=["range", "distribution", "circle"])
def test_the_way_back_is_the_negative_of_the_way_there(x_c):
    prior, (x, step) = substrate(x_c).prior, spawned(0).uniform(-1, 1, (2, 200))
    np.testing.assert_allclose(prior.distance((x + step + 1) % 2 - 1, -step), -prior.distance(x, step), atol=1e-9)


def test_the_typical_error_of_a_normal_prior_is_its_posterior_width():
    own = known.normal_prior_cont(0.6).substrate
    width = np.sqrt(2) * own.noise
    assert own.prior.typical_error(0.6) == pytest.approx((40**-2 + width**-2) ** -0.5)


@pytest.mark.parametrize(
    ("x_c", "blind"),
    [((0, 12), 12**0.5), (stats.norm(400, 40), 40), (Circle(12), 12**0.5)],
    ids=["range", "distribution", "circle"],
)
def test_the_typical_error_falls_from_a_blind_guess_to_nothing(x_c, blind):
    errors = [substrate(x_c).prior.typical_error(cont) for cont in (-0.1, 0, 0.3, 0.9, 1)]
    assert errors == sorted(errors, reverse=True)
    assert (errors[0], errors[-1]) == pytest.approx((blind, 0), abs=1e-5)


def test_the_typical_error_on_a_circle_is_the_width_of_a_wrapped_normal():
    shrinkage = np.cos(np.radians(spawned(0).normal(0, 30, 100_000))).mean()
    assert Circle(360).typical_error(shrinkage**2) == pytest.approx(30, rel=0.01)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: substrate(stats.poisson(3)), "discrete distribution"),
        (lambda: substrate(stats.randint(0, 1000)), "discrete distribution"),
        (lambda: substrate(stats.bernoulli(0.1)), "discrete distribution"),
        (lambda: substrate(stats.norm(0, -1)), "Check the distribution's parameters"),
        (lambda: substrate(stats.norm(0, 0)), "must have a spread"),
        (lambda: substrate(stats.lognorm(40)), "lie within"),
        (lambda: substrate(stats.norm([0, 1])), "arrays for parameters"),
        (lambda: substrate(stats.gamma), "missing 1 required"),
        (lambda: substrate(stats.multivariate_normal([0, 0])), "a continuous scipy.stats distribution"),
        (lambda: substrate(Circle), r"Circle\(period\)"),
        (lambda: substrate(Circle(), raw_x_c=True), "an angle on a line"),
        (lambda: Circle(0), "one full turn"),
        (lambda: Circle("360"), "finite number"),
    ],
)
def test_a_wrong_prior_is_refused_with_the_cause(make, message):
    with pytest.raises(InvalidInput, match=message):
        make()
