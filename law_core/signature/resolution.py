"""How well the signatures are resolved against their floors, were those floors exactly Gaussian.

This is an integral over the moments and nothing else. The repaired claims say when a real average obeys it.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from law_core.arrays import Array, Floats
from law_core.signature.moments import Signature, pooled, widths_and_axes
from law_core.streams import spawned
from law_core.threads import single_threaded

# Integration points for each point of the x_c grid: the gate of 0.95 turns on one error in forty.
POINTS_PER_X = 48
POINTS_WITHOUT_X = 1024
# A direction whose signal and fluctuation are this far under the noise tells nothing.
IDLE_VARIANCE = 1e-4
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


def at_most(signature: Signature) -> Resolution:
    """For a reader who knows that x_c lies on the grid, and so does at least as well as a real one."""
    means, floors = _active(signature)
    read = _read(signature, means, floors, floors, np.ones(len(signature.x), bool))
    # In its own model a posterior is calibrated, so it gives its expected score with far less noise than hits do.
    return _scores(signature, float(np.mean(read.estimates**2)), float(read.chances.max(axis=1).mean()))


def at_least(signature: Signature) -> Resolution:
    """For a reader who knows half of the grid, and so cannot gain from the gaps between its points."""
    means, floors = _active(signature)
    steps = np.diff(means, axis=1, prepend=means[:, :1], append=means[:, -1:])
    squares = steps[..., :, None] * steps[..., None, :]
    # Each known point stands for the stretch of signature on either side of it.
    read = _read(signature, means, floors, floors + (squares[:, :-1] + squares[:, 1:]) / 2, signature.half)
    explained = np.mean(read.x**2 - (read.estimates - read.x) ** 2)
    return _scores(signature, float(explained), float(np.mean(read.chances.argmax(axis=1) == read.classes)))


def _scores(signature: Signature, explained: float, accuracy: float) -> Resolution:
    count, variance = signature.class_count, float(np.mean(signature.x**2))
    return Resolution(max(0.0, explained / (variance or 1)), max(0.0, (count * accuracy - 1) / max(count - 1, 1)))


def _active(signature: Signature) -> tuple[Floats, Floats]:
    means = signature.means - signature.means.mean(axis=(0, 1))
    with single_threaded():
        widths, axes = widths_and_axes(pooled(np.concatenate(means), np.concatenate(signature.floors)))
    axes = axes[:, min(int(np.sum(widths**2 < 1 + IDLE_VARIANCE)), len(widths) - 1) :]
    return means @ axes, axes.T @ signature.floors @ axes


def _read(signature: Signature, means: Floats, floors: Floats, assumed: Floats, known: Array) -> Posteriors:
    """Draw points around every state, and read them with the `known` states and their `assumed` floors."""
    count, points, dimensions = means.shape
    repeats = math.ceil((POINTS_PER_X if signature.x.any() else POINTS_WITHOUT_X) / count)
    with single_threaded():
        widths, axes = widths_and_axes(floors)
        normal = spawned(0, "resolution").standard_normal((count, points, repeats, dimensions))
        drawn = (means[:, :, None] + (normal * widths[:, :, None]) @ axes.swapaxes(-1, -2)).reshape(-1, dimensions)

        widths, axes = widths_and_axes(assumed[:, known].reshape(-1, dimensions, dimensions))
        whitening = axes / widths[:, None]
        centres = np.einsum("sf,sfg->gs", means[:, known].reshape(-1, dimensions), whitening)
        # One product takes a chunk of points into the whitened frames of all the states.
        frames = whitening.transpose(1, 2, 0).reshape(dimensions, -1)
        log_volumes, estimates, chances = np.log(widths).sum(axis=1), [], []
        for chunk in np.array_split(drawn, min(len(drawn), 1 + len(drawn) * centres.size // VALUES_PER_CHUNK)):
            offsets = (chunk @ frames).reshape(len(chunk), *centres.shape)
            offsets -= centres
            log_weights = -0.5 * np.einsum("pgs,pgs->ps", offsets, offsets) - log_volumes
            posterior = softmax(log_weights, axis=1).reshape(len(chunk), count, -1)
            estimates.append(posterior.sum(axis=1) @ signature.x[known])
            chances.append(posterior.sum(axis=2))
    x, classes = np.tile(signature.x, count).repeat(repeats), np.arange(count).repeat(points * repeats)
    return Posteriors(x, classes, np.concatenate(estimates), np.concatenate(chances))
