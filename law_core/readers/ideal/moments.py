"""Real readers that work from the moments of the shadow at each state of a grid.

An average of many sub-units is nearly Gaussian, so a Gaussian likelihood with the mean and the covariance of each state
reads most of what is there, in any number of directions. What it misses lies first in the third moments. The first term
of the Edgeworth expansion is a cubic polynomial in the shadow, and its change with the state gives further statistics.

Where sub-units are independent and alike, one of them tells the moments of their average, at a Kth of the cost. States
that are compared use the same random numbers, so whatever does not involve the state cancels.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import legendre
from scipy.special import softmax

from law_core._support.arrays import Array, Floats, Indices
from law_core.model.noise import Form
from law_core.model.priors import Circle
from law_core.readers.ideal.simulator import Simulator

MOST_X_POINTS, LEAST_X_POINTS, MOST_STATES = 32, 8, 128
MOST_DIMENSIONS, MOST_CUBIC_DIMENSIONS = 192, 96
# A direction whose clean variance is this far under the noise's tells nothing.
IDLE_VARIANCE = 1e-3
SAMPLES_PER_BATCH, MOST_SAMPLES_PER_STATE = 4096, 2**15
# In pooled standard deviations. Heavy tails must not overflow single precision.
WIDEST = 1e3
# This many floating-point operations of a matrix product cost as much as one simulated number.
FLOPS_PER_VALUE = 400


@dataclass(frozen=True)
class Whitening:
    """The directions in which clean shadows vary, scaled so that observed ones have a variance of 1."""

    centre: Floats
    axes: Floats
    noise_variances: Floats

    @classmethod
    def of(cls, clean: Floats, noise: Form) -> "Whitening":
        centre, (units, width) = clean.mean(axis=0), (noise, 1.0) if np.ndim(noise) else (1.0, float(noise))
        _, singular, axes = np.linalg.svd((clean - centre) / units, full_matrices=False)
        variances = singular**2 / len(clean)
        # With no noise, rounding takes its place.
        floor = max(width**2, 1e-12 * variances[0], 1e-300)
        kept = np.clip(np.sum(variances > IDLE_VARIANCE * floor), 1, MOST_DIMENSIONS)
        observed = variances[:kept] + floor
        return cls(centre, (axes[:kept] / units).T / np.sqrt(observed), floor / observed)

    @property
    def dimensions(self) -> int:
        return len(self.noise_variances)

    def __call__(self, shadows: Floats) -> Array:
        return np.clip((shadows - self.centre) @ self.axes, -WIDEST, WIDEST).astype(np.float32)


@dataclass(frozen=True)
class StateGrid:
    simulator: Simulator
    whitening: Whitening

    @cached_property
    def states(self) -> tuple[Floats, Indices]:
        substrate = self.simulator.substrate
        points = np.clip(MOST_STATES // substrate.class_count, LEAST_X_POINTS, MOST_X_POINTS) if substrate.x_c else 1
        return substrate.in_every_class((2 * np.arange(points) + 1) / points - 1)

    @cached_property
    def targets(self) -> Floats:
        return self.simulator.targets(*self.states)

    @cached_property
    def sample_size(self) -> int:
        """How many sub-units one sample averages."""
        return 1 if self.simulator.substrate.has_exchangeable_units(self.simulator.lam) else self.simulator.k

    def sample(self, state: int, rows: int, *place: object) -> Array:
        x, classes = (np.full(rows, values[state]) for values in self.states)
        return self.whitening(self.simulator.clean(x, classes, *place, k=self.sample_size))

    def affordable(self, work: float, flops: float) -> int:
        return int(work / (self.sample_size * self.simulator.unit_cost + flops / FLOPS_PER_VALUE))


class GaussianReader:
    def __init__(self, grid: StateGrid, work: float) -> None:
        self._grid, size, count = grid, grid.whitening.dimensions, len(grid.targets)
        samples = np.clip(grid.affordable(work, 4 * size**2) // count, 64, MOST_SAMPLES_PER_STATE)
        batches = [min(SAMPLES_PER_BATCH, samples - start) for start in range(0, samples, SAMPLES_PER_BATCH)]
        means, floors = np.empty((count, size)), np.empty((count, size, size))
        for state in range(count):
            drawn = np.concatenate([grid.sample(state, rows, "moments", place) for place, rows in enumerate(batches)])
            means[state] = drawn.mean(axis=0, dtype=float)
            drawn -= means[state]
            floors[state] = drawn.T @ drawn / (samples * grid.simulator.k / grid.sample_size)
        # Each point stands for the stretch of x_c around it.
        by_class = means.reshape(grid.simulator.substrate.class_count, -1, size)
        strides = np.reshape(np.gradient(by_class, axis=1), means.shape) if by_class.shape[1] > 1 else 0 * means
        floors += strides[:, :, None] * strides[:, None] / 12 + np.diag(grid.whitening.noise_variances)
        variances, axes = np.linalg.eigh(floors)
        variances = np.maximum(variances, grid.whitening.noise_variances.min())
        frames = axes / np.sqrt(variances)[:, None]
        self._frames = frames.astype(np.float32)
        self._centres = np.einsum("sf,sfg->sg", means, frames).astype(np.float32)
        self._log_priors = np.log(grid.simulator.substrate.shares)[grid.states[1]] - np.log(variances).sum(axis=1) / 2
        self.flops = 2 * frames.size

    def __call__(self, whitened: Array) -> Floats:
        """The posterior mean of the targets, then of the first one's square."""
        offsets = (whitened @ frame - centre for frame, centre in zip(self._frames, self._centres, strict=True))
        squares = np.column_stack([np.vecdot(offset, offset) for offset in offsets])
        targets = self._grid.targets
        return np.asarray(softmax(self._log_priors - squares / 2, axis=1) @ np.c_[targets, targets[:, 0] ** 2])


class CubicStatistics:
    """For a few functions f of the state: the third moments' covariance with f, applied to a shadow."""

    def __init__(self, grid: StateGrid, work: float) -> None:
        substrate, size, (x, _) = grid.simulator.substrate, grid.whitening.dimensions, grid.states
        of_x, classes = (grid.targets[:, grid.simulator.columns[variable]] for variable in ("cont", "disc"))
        if not isinstance(substrate.prior, Circle):
            of_x = legendre.legvander(x, 2)[:, 1:].astype(float) if substrate.x_c else of_x[:, :0]
        functions = np.column_stack([of_x, classes[:, 1:4]])
        rng, samples = grid.simulator.stream("cubic"), grid.affordable(work, 2 * size**3)
        pairs = int(np.clip(samples // (2 * SAMPLES_PER_BATCH), len(x), 8 * len(x)))
        rows = int(np.clip(samples // (2 * pairs), 16, SAMPLES_PER_BATCH))
        self._tensors = np.zeros((functions.shape[1], size, size, size), np.float32)
        for place in range(pairs):
            one, other = place % len(x), (place + int(rng.integers(1, len(x)))) % len(x)
            first, second = (_third_moments(grid.sample(state, rows, "cubic", place)) for state in (one, other))
            self._tensors += np.multiply.outer((functions[one] - functions[other]).astype(np.float32), first - second)
        # Each statistic then has a variance near 1.
        self._tensors /= np.sqrt(6 * np.square(self._tensors).sum(axis=(1, 2, 3), keepdims=True)) + 1e-30
        self.flops = 2 * self._tensors.size

    def __call__(self, whitened: Array) -> Floats:
        statistics = np.empty((len(whitened), len(self._tensors)))
        for column, tensor in enumerate(self._tensors):
            quadratic = np.column_stack([np.vecdot(whitened @ part, whitened) for part in tensor])
            # The Hermite polynomial, which is uncorrelated with the shadow itself.
            statistics[:, column] = np.vecdot(quadratic - 3 * np.trace(tensor), whitened)
        return statistics


def _third_moments(sample: Array) -> Array:
    centred = np.ascontiguousarray((sample - sample.mean(axis=0)).T)
    moments = np.empty((len(centred),) * 3, np.float32)
    for first, row in enumerate(centred):
        rest = centred[first:]
        slab = (rest * row) @ rest.T / len(sample)
        moments[first, first:, first:] = moments[first:, first, first:] = moments[first:, first:, first] = slab
    return moments
