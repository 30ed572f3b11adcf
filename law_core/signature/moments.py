"""A sub-unit's mean signature and floor, by quadrature over the population."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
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
MAX_FLOOR_VALUES = 2**23


@dataclass(frozen=True)
class Signature:
    """Moments on a (class, x_c) grid, in noise widths, with x_c rescaled to [−1, 1]."""

    x: Floats
    means: Floats
    # The covariance of an observed shadow: the sub-unit's covariance / K, plus the noise.
    floors: Floats
    # How far one sub-unit moves the shadow, among the deviations that make up the floor.
    grain: float
    # It takes a second pass over the sub-units, which most questions never need.
    measure_lumpiness: Callable[[], float]

    @cached_property
    def lumpiness(self) -> float:
        """A bound on the shadow's excess kurtosis in any direction.

        Where rare sub-units make the floor, its inverse is how many of them an ensemble holds.
        """
        return self.measure_lumpiness()

    @property
    def class_count(self) -> int:
        return len(self.means)

    def with_level_floor(self) -> "Signature":
        """As if the floor did not vary with x_c."""
        return replace(self, floors=np.broadcast_to(self.floors.mean(axis=1, keepdims=True), self.floors.shape))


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


def _grid(points: int) -> Floats:
    """One point in each equal part of [−1, 1], mirrored about 0 and uneven, so that no carrier beats with it."""
    upper = (np.arange(points // 2) + 0.25 + spawned(0, "grid").random(points // 2) / 2) / max(points // 2, 1)
    return np.concatenate([-upper[::-1], np.zeros(points % 2), upper])


def signature(substrate: Substrate, lam: float, refinement: int, seed: int) -> Signature | None:
    x = _grid(X_POINTS * refinement if substrate.x_c else 1)
    x_c, labels = substrate.states(x)
    dimensions = substrate.coordinates(np.zeros((1, substrate.width))).shape[1]
    if not substrate.noise or len(x_c) * dimensions**2 > MAX_FLOOR_VALUES:
        return None
    xi, weights = _quadrature(substrate, lam, refinement)

    def steps() -> Iterator[tuple[slice, Floats, Floats]]:
        """For some states at a time: their means, and what each node's sub-unit adds to the fluctuation."""
        rng, step = spawned(seed, "signature", refinement, float(lam)), max(1, chunk_capacity(substrate) // len(xi))
        for rows in (slice(start, start + step) for start in range(0, len(x_c), step)):
            units = substrate.units(x_c[rows], labels[rows], np.tile(xi, (len(x_c[rows]), 1)), lam, rng)
            values = substrate.coordinates(substrate.evaluate(units)).T
            shares = np.divide(values, substrate.noise * k, dtype=float).reshape(dimensions, -1, len(xi)).swapaxes(0, 1)
            mean = shares @ weights
            shares -= mean[..., None]
            yield rows, k * mean, shares

    def lumpiness() -> float:
        with single_threaded():
            widths, axes = widths_and_axes(floors)
            whitening = (axes / widths[:, None]).swapaxes(1, 2)
            return max(k * float(np.max(_squares(whitening[rows] @ part) ** 2 @ weights)) for rows, _, part in steps())

    k, grain = substrate.k, 0.0
    means, floors = np.empty((len(x_c), dimensions)), np.empty((len(x_c), dimensions, dimensions))
    with single_threaded():
        for rows, mean, part in steps():
            means[rows], squared = mean, _squares(part)
            # A fluctuation within a millionth of the noise is the noise, whatever its steps.
            grain = max(grain, math.sqrt(np.max(squared**2 @ weights / np.maximum(squared @ weights, 1e-6 / k))))
            part *= np.sqrt(k * weights)
            floors[rows] = part @ part.swapaxes(1, 2) + np.eye(dimensions)
    shape = (substrate.class_count, len(x), dimensions)
    return Signature(x, means.reshape(shape), floors.reshape(*shape, -1), grain, lumpiness)


def _squares(vectors: Floats) -> Floats:
    return np.asarray(np.einsum("sfn,sfn->sn", vectors, vectors))


def pooled(means: Floats, floors: Floats) -> Floats:
    """The covariance of shadows whose states are mixed in equal shares along the last state axis."""
    centred = means - means.mean(axis=-2, keepdims=True)
    covariance: Floats = floors.mean(axis=-3) + centred.swapaxes(-1, -2) @ centred / means.shape[-2]
    return covariance


def widths_and_axes(floors: Floats) -> tuple[Floats, Floats]:
    """The noise keeps every width at 1 or more, and rounding must not undo that."""
    variances, axes = np.linalg.eigh(floors)
    return np.sqrt(np.maximum(variances, 1)), axes
