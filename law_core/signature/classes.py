"""How far apart the classes stand, in floor-widths."""

import math
from itertools import combinations

import numpy as np
from scipy.special import logsumexp, ndtr, ndtri

from law_core import thresholds
from law_core.signature.moments import Signature, pooled, whitened_solve

# Two Gaussian classes need 3.92 widths; the rest is room for a floor that is only nearly Gaussian.
TWO_CLASS_WIDTHS = 4.5
ALLOWED_LOSS = 1 - thresholds.DISC_DETERMINED


def separation(signature: Signature) -> float:
    """The least gap between two classes along Fisher's direction, at their worst values of x_c."""
    gaps = []
    for pair in combinations(range(signature.class_count), 2):
        means, floors = signature.means[list(pair)], signature.floors[list(pair)]
        # The direction sees every other point only, so that it cannot thread between the points of the grid.
        seen = means[:, ::2]
        direction = whitened_solve(pooled(seen, floors[:, ::2]).mean(axis=0), (seen[0] - seen[1]).mean(axis=0))
        if not direction.any():
            return 0.0
        direction /= np.abs(direction).max()
        along = means @ direction
        widths = np.sqrt(np.maximum(floors @ direction @ direction, direction @ direction))
        gaps.append(np.min(2 * (along[0][:, None] - along[1]) / (widths[0][:, None] + widths[1])))
    return float(min(gaps))


def widths_to_separate(class_count: int, *, gaussian: bool) -> float:
    """The gap at which each pair errs rarely enough: by the normal tail, or else by Cantelli's inequality."""
    if gaussian:
        return -2 * float(ndtri(2 * ndtr(-TWO_CLASS_WIDTHS / 2) / class_count))
    return 2 * math.sqrt(class_count / ALLOWED_LOSS - 1)


def closest_pair(signature: Signature) -> float:
    """The Bhattacharyya distance of the closest classes, given x_c, scaled to be their gap if floors are equal."""
    log_volumes = np.linalg.slogdet(signature.floors)[1]
    distances = []
    for a, b in combinations(range(signature.class_count), 2):
        floor = (signature.floors[a] + signature.floors[b]) / 2
        gap = (signature.means[a] - signature.means[b])[..., None]
        by_means = (gap * np.linalg.solve(floor, gap)).sum(axis=(1, 2))
        by_floors = 4 * np.linalg.slogdet(floor)[1] - 2 * (log_volumes[a] + log_volumes[b])
        distances.append(-4 * logsumexp(-(by_means + by_floors) / 4, b=1 / len(floor)))
    return math.sqrt(max(0.0, min(distances)))


def widths_to_merge(class_count: int) -> float:
    """The distance under which one pair's confusion alone fails the gate."""
    pair_error = min(0.5, ALLOWED_LOSS * (class_count - 1) / 2)
    return max(1e-9, math.sqrt(abs(4 * math.log(4 * pair_error * (1 - pair_error)))))
