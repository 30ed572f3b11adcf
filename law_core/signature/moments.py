"""A sub-unit's mean signature and floor, by quadrature over the population."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import ndtr

from law_core import arguments
from law_core.arrays import Floats
from law_core.cells import chunk_capacity
from law_core.populations import sampler_for
from law_core.streams import spawned
from law_core.substrate import Substrate
from law_core.threads import single_threaded

# Quantiles come from one large sorted sample, so that any population works, however it is given.
POOL_SIZE = 2**20
# Nodes are even in the normal score, out to the rarest draw of the pool: the tails decide rare events.
LAST_SCORE = 4.75
NODES = 256
X_POINTS = 32
# A sub-unit with randomness of its own is sampled, and the error of its mean must stay well under the floor.
RANDOM_UNITS_PER_K = 64
MAX_FLOOR_VALUES = 2**24


@dataclass(frozen=True)
class Signature:
    """Moments on a (class, x_c) grid, in noise widths, with x_c rescaled to [−1, 1].

    `floors` is the covariance of an observed shadow: the sub-unit's covariance / K, plus the noise.
    `grain` is how far one sub-unit moves the shadow, among the deviations that make up the variance.
    """

    x: Floats
    means: Floats
    floors: Floats
    grain: float

    @property
    def class_count(self) -> int:
        return len(self.means)


@lru_cache(maxsize=16)
def _pool(population: Any) -> Floats:
    return np.sort(arguments.population_draw("ξ", sampler_for(population), spawned(0, "pool"), (POOL_SIZE, 1)).ravel())


def _quadrature(substrate: Substrate, lam: float, refinement: int) -> tuple[Floats, Floats]:
    is_random = substrate.is_random(lam)
    if lam == 0 and not is_random:
        return np.zeros(1), np.ones(1)
    # The floor narrows as 1/√K, and the error of the mean has to narrow with it.
    count = round(NODES * refinement * max(1.0, math.sqrt(substrate.k / 64)))
    if is_random:
        count = max(count, RANDOM_UNITS_PER_K * substrate.k * refinement)
    scores = np.linspace(-LAST_SCORE, LAST_SCORE, count)
    weights = np.exp(-0.5 * scores**2)
    return _pool(substrate.population)[(ndtr(scores) * POOL_SIZE).astype(int)], weights / weights.sum()


def signature(substrate: Substrate, lam: float, refinement: int, seed: int) -> Signature | None:
    points = X_POINTS * refinement if substrate.x_c else 1
    states = substrate.class_count * points
    dimensions = substrate.coordinates(np.zeros((1, substrate.width))).shape[1]
    if not substrate.noise or states * dimensions**2 > MAX_FLOOR_VALUES:
        return None
    x = (2 * np.arange(points) + 1) / points - 1
    x_c, labels = substrate.states(x)
    xi, weights = _quadrature(substrate, lam, refinement)
    rng = spawned(seed, "signature", refinement, float(lam))

    means, floors = np.empty((states, dimensions)), np.empty((states, dimensions, dimensions))
    grains = np.empty(states)
    step = max(1, chunk_capacity(substrate) // len(xi))
    with single_threaded():
        for start in range(0, states, step):
            rows = slice(start, start + step)
            count = len(x_c[rows])
            units = substrate.units(x_c[rows], labels[rows], np.tile(xi, (count, 1)), lam, rng)
            values = np.divide(substrate.coordinates(substrate.evaluate(units)).T, substrate.noise, dtype=float)
            by_state = values.reshape(dimensions, count, len(xi)).transpose(1, 0, 2)
            means[rows], covariances, grains[rows] = _moments(by_state, weights)
            floors[rows] = covariances / substrate.k + np.eye(dimensions)
    shape = (substrate.class_count, points, dimensions)
    return Signature(x, means.reshape(shape), floors.reshape(*shape, dimensions), float(grains.max()) / substrate.k)


def _moments(values: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    means = values @ weights
    deviations = values - means[..., None]
    squared = np.einsum("sfn,sfn->sn", deviations, deviations)
    deviations *= np.sqrt(weights)
    grains = np.sqrt(squared**2 @ weights / np.maximum(squared @ weights, np.finfo(float).tiny))
    return means, deviations @ deviations.transpose(0, 2, 1), grains


def pooled(means: Floats, floors: Floats) -> Floats:
    """The covariance of shadows whose states are mixed in equal shares along the last state axis."""
    centred = means - means.mean(axis=-2, keepdims=True)
    covariance: Floats = floors.mean(axis=-3) + centred.swapaxes(-1, -2) @ centred / means.shape[-2]
    return covariance


def whitened_solve(covariance: Floats, vector: Floats) -> Floats:
    """covariance⁻¹ · vector. The noise keeps every eigenvalue at 1 or more; rounding must not undo that."""
    values, vectors = np.linalg.eigh(covariance)
    solved: Floats = vectors @ (vector @ vectors / np.maximum(values, 1))
    return solved
