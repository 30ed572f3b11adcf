"""What a linear reader gets from the moments. These bounds hold for a floor of any shape."""

import math
from itertools import combinations

import numpy as np

from law_core import thresholds
from law_core._support.arrays import Floats
from law_core._support.threads import single_threaded
from law_core.claims.signature.moments import Signature, once, pooled, widths_and_axes

# A reading that changes this much from one point of the grid to the next has met a carrier too fast for it.
MOST_ROUGHNESS = 1.4


def _solve(covariance: Floats, vector: Floats) -> Floats:
    with single_threaded():
        widths, axes = widths_and_axes(covariance)
    return axes @ (vector @ axes / widths**2)


@once
def share(signature: Signature) -> float:
    """The R² of the best linear reader of x_c, which is a lower bound on cont."""
    dimensions = signature.means.shape[-1]
    x = np.tile(signature.x, signature.class_count)
    means = signature.means.reshape(-1, dimensions)
    floors = signature.floors.reshape(-1, dimensions, dimensions)
    half = np.tile(signature.half, signature.class_count)
    readings, variances = np.empty(len(x)), np.empty(len(x))
    for fit, held_out in ((half, ~half), (~half, half)):
        centre = means[fit].mean(axis=0)
        slope = _solve(pooled(means[fit], floors[fit]), x[fit] @ (means[fit] - centre) / len(x[fit]))
        readings[held_out] = (means[held_out] - centre) @ slope
        variances[held_out] = np.maximum(floors[held_out] @ slope @ slope, 0)
    if np.mean(np.diff(readings) ** 2) > MOST_ROUGHNESS * readings.var():
        return 0.0
    return max(0.0, float(1 - np.mean((readings - x) ** 2 + variances) / np.mean(x**2)))


def fisher(signature: Signature, pair: tuple[int, int]) -> Floats:
    """The unit direction from the second class to the first. It sees half of the grid, and cannot thread the rest."""
    means, floors = (part[list(pair)][:, signature.half] for part in (signature.means, signature.floors))
    direction = _solve(pooled(means, floors).mean(axis=0), (means[0] - means[1]).mean(axis=0))
    return direction / (np.linalg.norm(direction) or 1)


@once
def gap(signature: Signature) -> float:
    """The least gap between two classes in floor-widths, along Fisher's direction and at their worst x_c."""
    gaps = []
    for pair in combinations(range(signature.class_count), 2):
        direction, rows = fisher(signature, pair), list(pair)
        along = signature.means[rows] @ direction
        widths = np.sqrt(np.maximum(signature.floors[rows] @ direction @ direction, 1))
        gaps.append(np.min(2 * (along[0][:, None] - along[1]) / (widths[0][:, None] + widths[1])))
    return max(0.0, float(min(gaps)))


def sufficient_gap(signature: Signature, straight: float) -> float:
    """The gap that passes the discrete gate: by Cantelli's inequality or, where `straight` needs it, by Markov's."""
    odds = signature.class_count / (1 - thresholds.DISC_DETERMINED)
    cantelli, least_markov = 2 * math.sqrt(odds - 1), 2 * math.pow(3 * odds, 0.25)
    if straight >= cantelli:
        return cantelli
    if straight < least_markov:
        return least_markov
    return min(cantelli, 2 * math.pow((3 + signature.lumpiness) * odds, 0.25))
