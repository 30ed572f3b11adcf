"""How much the shadows of two states must overlap, from a way of pairing off their sub-units.

Tilt each state's population, at a cost in entropy that grows as K, until the two have nearly the same mean. Then pair
the sub-units of one with those of the other. What is left between partners averages out as 1/√K, and the noise hides
it. Every tilt and every pairing gives a valid bound, so a poor choice only loosens it. docs/law.md has the proof.

Steps are what single sub-units add to the shadow, in noise widths, indexed by state, node and feature.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy

from law_core._support.arrays import Array, Floats

NEWTON_STEPS = 8
# The population is cut into slabs of equal chance, which are paired off whole.
SLABS = 128
# Midpoints of equal parts of a half-normal distribution's range, and their weights.
SCORES = (np.arange(64) + 0.5) / 12
SCORE_WEIGHTS = np.exp(-(SCORES**2) / 2) / np.exp(-(SCORES**2) / 2).sum()


class Overlap(NamedTuple):
    """Lower bounds on ∫√(pq) and on ∫min(p, q), for the densities of two states' shadows."""

    affinity: float
    common: float


def overlap_from(entropy: float, swing: float, distance: float) -> Overlap:
    """From the tilts' entropy, the mean square of their log-likelihood ratio, and that of the partners' distance."""
    affinity = float(np.exp(-entropy / 2 - distance / 8))
    common = affinity * float(SCORE_WEIGHTS @ np.exp(-np.sqrt(swing + distance * SCORES**2) / 2))
    return Overlap(affinity, max(common, 1 - np.sqrt(max(0.0, 1 - affinity**2))))


def alike(steps: Floats, weights: Floats, k: int) -> Overlap:
    """Each node is its own partner, and both states are tilted away from those that lie far from themselves."""
    apart = steps[0] - steps[1]
    squares = np.vecdot(apart, apart)
    tilted, logs = _tilted(weights, -squares / 8)
    mean = tilted @ apart
    return overlap_from(2 * k * float(tilted @ logs), 0, k * (tilted @ squares) + k * (k - 1) * (mean @ mean))


def in_place(steps: Floats, weights: Floats, k: int) -> Overlap:
    """The states are tilted towards each other, and each node keeps to itself as far as it can."""
    return _tilted_together(steps, weights, k, _kept_distance)


def rearranged(steps: Floats, weights: Floats, k: int) -> Overlap:
    """They are tilted likewise, and each sub-unit goes to one that looks like it, whichever ξ gave that."""
    return _tilted_together(steps, weights, k, _slab_distance)


def _tilted_together(steps: Floats, weights: Floats, k: int, distance: Callable[[Floats, Floats], float]) -> Overlap:
    tilted, logs = _tilted(weights, _exponents(steps, _best_tilt(steps, weights, k)))
    entropies, means = np.vecdot(tilted, logs), tilted[:, None] @ steps
    # The two logarithms may move together in any way, so their widths add.
    width = np.sqrt(np.vecdot(tilted, (logs - entropies[:, None]) ** 2)).sum()
    swing = k * width**2 + (k * (entropies[0] - entropies[1])) ** 2
    offset = k**2 * np.sum((means[0] - means[1]) ** 2)
    return overlap_from(k * entropies.sum(), swing, offset + k * distance(steps - means, tilted))


def _exponents(steps: Floats, tilt: Floats) -> Floats:
    return np.asarray(steps @ tilt * [[-1], [1]])


def _tilted(weights: Floats, exponents: Floats) -> tuple[Floats, Floats]:
    """The new weights, and the logarithms of their ratios to the old."""
    logs = exponents - exponents.max(axis=-1, keepdims=True)
    tilted = weights * np.exp(logs)
    total = tilted.sum(axis=-1, keepdims=True)
    return tilted / total, logs - np.log(total)


def _best_tilt(steps: Floats, weights: Floats, k: int) -> Floats:
    """Newton's method on the convex dual of the entropy plus a quarter of the squared distance between the means."""

    def dual(tilt: Floats) -> tuple[float, Floats]:
        exponents = _exponents(steps, tilt)
        tilted, logs = _tilted(weights, exponents)
        return float(k * np.vecdot(tilted, exponents - logs).sum() + tilt @ tilt), tilted

    tilt = np.zeros(steps.shape[-1])
    value, tilted = dual(tilt)
    for _ in range(NEWTON_STEPS):
        means = (tilted[:, None] @ steps)[:, 0]
        scaled = np.concatenate((steps - means[:, None]) * np.sqrt(k * tilted)[..., None])
        slope = 2 * tilt - k * (means[0] - means[1])
        rates, axes = np.linalg.eigh(scaled.T @ scaled)
        move = -axes @ (slope @ axes / (2 + np.maximum(rates, 0)))
        while (gain := -slope @ move) > 1e-4 and (tried := dual(tilt + move))[0] > value - gain / 4:
            move /= 2
        if gain <= 1e-4:
            break
        tilt, (value, tilted) = tilt + move, tried
    return tilt


def _kept_distance(steps: Floats, tilted: Floats) -> float:
    """The mean square distance when each node keeps to itself as far as its weights allow and the rest pair blindly."""
    kept, apart = tilted.min(axis=0), steps[0] - steps[1]
    rest = tilted - kept
    first, second = (rest[:, None] @ steps)[:, 0]
    blind = np.sum(rest * np.vecdot(steps, steps)) - 2 * first @ second / (rest[0].sum() or 1)
    return float(kept @ np.vecdot(apart, apart) + max(blind, 0))


def _slab_distance(steps: Floats, tilted: Floats) -> float:
    """The mean square distance when each slab goes to a like one. Every node counts, however rare and loud."""
    ends = SLABS * np.cumsum(tilted, axis=1)[:, :-1]
    first, second = (own[np.searchsorted(end, np.arange(SLABS) + 0.5)] for own, end in zip(steps, ends, strict=True))
    costs = scipy.spatial.distance.cdist(first, second, "sqeuclidean")
    # Among equals a slab stays where it is, and so do the rare nodes that its middle does not show.
    costs += 1e-6 * costs.mean() * ~np.eye(SLABS, dtype=bool)
    partners = scipy.optimize.linear_sum_assignment(costs)[1]

    def moved(places: Array, slabs: Array) -> Floats:
        own = np.minimum(places.astype(int), SLABS - 1)
        return np.asarray(places + slabs[own] - own)

    edges = np.sort(np.concatenate([ends[0], moved(ends[1], np.argsort(partners)), np.arange(SLABS + 1)]))
    places = (edges[1:] + edges[:-1]) / 2
    apart = steps[0][np.searchsorted(ends[0], places)] - steps[1][np.searchsorted(ends[1], moved(places, partners))]
    return float(np.diff(edges) @ np.vecdot(apart, apart)) / SLABS
