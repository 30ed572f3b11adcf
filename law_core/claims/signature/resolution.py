"""How well the signatures are resolved against their floors, were those floors exactly Gaussian.

This is an integral over the moments and nothing else. The repaired claims say when a real average obeys it.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy
from scipy.special import softmax

from law_core._support.arrays import Array, Floats
from law_core._support.streams import spawned
from law_core._support.threads import single_threaded
from law_core.claims.signature.moments import Signature, once, pooled, widths_and_axes

# Integration points for each point of the x_c grid: the gate of 0.95 turns on one error in forty.
POINTS_PER_X = 48
POINTS_WITHOUT_X = 1024
# A direction whose signal and fluctuation are this far under the noise tells nothing.
IDLE_VARIANCE = 1e-4
WIDEST_SUBTRACTED = 1e4
VALUES_PER_CHUNK = 2**17


class Resolution(NamedTuple):
    cont: float
    disc: float


class Posteriors(NamedTuple):
    """At each integration point: the truth, and the posterior's mean of x and chance of each class."""

    x: Floats
    classes: Array
    estimates: Floats
    chances: Floats


@once
def at_most(signature: Signature) -> Resolution:
    """For a reader who knows that x_c lies on the grid, and so does at least as well as a real one."""
    means, floors = _active(signature)
    shapes = _shapes(floors)
    read = _read(signature, _points(signature, means, *shapes), signature.x, means, *shapes)
    # In its own model a posterior is calibrated, so it gives its expected score with far less noise than hits do.
    return _scores(signature, float(np.mean(read.estimates**2)), float(read.chances.max(axis=1).mean()))


@once
def at_least(signature: Signature) -> Resolution:
    """For a reader who knows half of the grid, and so cannot gain from the gaps between its points."""
    means, floors = _active(signature)
    steps, known = np.diff(means, axis=1, prepend=means[:, :1], append=means[:, -1:]), signature.half
    # Each known point stands for the stretch of signature on either side of it.
    sides = np.stack([steps[:, :-1], steps[:, 1:]], axis=-1)[:, known]
    assumed = _shapes(floors[:, known] + sides @ sides.swapaxes(-1, -2) / 2)
    read = _read(signature, _points(signature, means, *_shapes(floors)), signature.x[known], means[:, known], *assumed)
    explained = np.mean(read.x**2 - (read.estimates - read.x) ** 2)
    return _scores(signature, float(explained), float(np.mean(read.chances.argmax(axis=1) == read.classes)))


def _scores(signature: Signature, explained: float, accuracy: float) -> Resolution:
    count, variance = signature.class_count, float(np.mean(signature.x**2))
    return Resolution(max(0.0, explained / (variance or 1)), max(0.0, (count * accuracy - 1) / max(count - 1, 1)))


def _active(signature: Signature) -> tuple[Floats, Floats]:
    means = signature.means - signature.means.mean(axis=(0, 1))
    widths, axes = _shapes(pooled(np.concatenate(means), np.concatenate(signature.floors)))
    axes = axes[:, _idle(widths) :]
    return means @ axes, axes.T @ signature.floors @ axes


def _shapes(floors: Floats) -> tuple[Floats, Floats]:
    with single_threaded():
        return widths_and_axes(floors)


@lru_cache(4)
def _normal(shape: tuple[int, ...]) -> Floats:
    return spawned(0, "resolution").standard_normal(shape)


def _points(signature: Signature, means: Floats, widths: Floats, axes: Floats) -> Floats:
    """Integration points around every state, indexed by class, x_c, repeat and dimension."""
    count, points, dimensions = means.shape
    repeats = math.ceil((POINTS_PER_X if signature.x.any() else POINTS_WITHOUT_X) / count)
    normal = _normal((count, points, repeats, dimensions))
    drawn: Floats = means[:, :, None] + (normal * widths[:, :, None]) @ axes.swapaxes(-1, -2)
    return drawn


def _read(signature: Signature, drawn: Floats, x: Floats, means: Floats, widths: Floats, axes: Floats) -> Posteriors:
    """Read the points as one who knows the states at `x`, with these means and these shapes of floor."""
    count, points, repeats, dimensions = drawn.shape
    drawn = drawn.reshape(-1, dimensions)
    log_densities = _log_densities(
        drawn, means.reshape(-1, dimensions), widths.reshape(-1, dimensions), axes.reshape(-1, dimensions, dimensions)
    )
    estimates, chances = [], []
    with single_threaded():
        for chunk in log_densities:
            posterior = softmax(chunk, axis=1).reshape(len(chunk), count, -1)
            estimates.append(posterior.sum(axis=1) @ x)
            chances.append(posterior.sum(axis=2))
    truth, classes = np.tile(signature.x, count).repeat(repeats), np.arange(count).repeat(points * repeats)
    return Posteriors(truth, classes, np.concatenate(estimates), np.concatenate(chances))


def _log_densities(points: Floats, means: Floats, widths: Floats, axes: Floats) -> Iterator[Floats]:
    """For some points at a time, the Gaussian log-density under every state."""
    # A floor is often the bare noise in most directions. It is then far cheaper to take the plain distance and
    # shorten it along the others, unless they are so wide that the subtraction would cancel.
    idle = _idle(widths.max(axis=0)) if widths.max() < WIDEST_SUBTRACTED else 0
    widths = widths[:, idle:]
    scaled = axes[..., idle:] * (np.sqrt(1 - widths**-2) if idle else 1 / widths)[:, None]
    centres, log_volumes = np.einsum("sf,sfg->gs", means, scaled), np.log(widths).sum(axis=1)
    # One product takes a chunk of points into the frames of all the states.
    frames = scaled.transpose(1, 2, 0).reshape(points.shape[1], -1)
    step = max(len(frames), VALUES_PER_CHUNK // centres.size)
    for chunk in np.split(points, range(step, len(points), step)):
        offsets = (chunk @ frames).reshape(len(chunk), *centres.shape)
        offsets -= centres
        squares = np.einsum("pgs,pgs->ps", offsets, offsets)
        if idle:
            squares = scipy.spatial.distance.cdist(chunk, means, "sqeuclidean") - squares
        yield -0.5 * squares - log_volumes


def _idle(widths: Floats) -> int:
    """How many of these ascending widths are the bare noise. One is always kept."""
    return min(int(np.sum(widths**2 < 1 + IDLE_VARIANCE)), len(widths) - 1)
