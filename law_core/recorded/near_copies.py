"""Rows that lie close together and apart from all others, as repeated measurements of one item do.

Among independent rows in any number of dimensions, k·log(r(k+1) / r(k)) has one exponential law at every k, where r(k)
is the distance to the k-th nearest row. A value far above the others is a gap, with k near-copies inside it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from law_core.arrays import Floats, Indices

# So few rows are examined first, which keeps the cost linear in a table that has no near-copies.
PROBES = 160
# The chance of a gap by accident: while it is open whether there are near-copies, and once there are.
STRICT, LENIENT = 1e-3, 3e-2
# Fewer clustered rows than this among the probes prove nothing, and could not carry a score past a gate.
LEAST_CLUSTERED = 6
# A cluster with more of the rows than this is taken for a state of the system.
LARGEST_SHARE = 1 / 8
# The typical gap is taken from at least so many.
LEAST_NEIGHBOURS = 32
BATCH_DISTANCES = 2**22
# Where the labels make the clusters, a smaller share of their rows than this may seem to say otherwise.
STRAYS = 0.25
# Twice the rows span twice the range of an x_c that varies freely. Far less than a half means that it comes in clumps.
CLUMPED = 0.4
# What a row's copies must add to the recovery that the rows just outside give, to count as an aid to memory.
MEMORY_GAIN = 0.3
# The ratio of the distances across a gap that leaves no doubt.
WIDE = 3


class Surroundings(NamedTuple):
    """A row's neighbours, the nearest first. The first `size` of them are its near-copies."""

    row: int
    neighbours: Indices
    distances: Floats
    size: int

    @property
    def copies(self) -> Indices:
        return self.neighbours[: self.size]


def sampled_clusters(
    features: Floats, x_c: Floats, classes: Indices, rng: np.random.Generator, count: int = PROBES
) -> list[Surroundings]:
    """A sample of the rows that have near-copies. It is empty if the clusters are the labels' own signal."""
    probes = rng.permutation(len(features))[:count]
    largest = int(LARGEST_SHARE * len(features))
    most = 2 * largest
    while most:
        found = [one for one in _surroundings(features, probes, most, STRICT) if one.size]
        if len(found) < LEAST_CLUSTERED:
            break
        odd = [one for one in found if one.size < largest and not _labels_explain(one, x_c, classes, rng)]
        if len(odd) >= max(LEAST_CLUSTERED, STRAYS * len(found)):
            wide = sum(one.distances[one.size] > WIDE * one.distances[one.size - 1] for one in odd)
            if wide > len(probes) / 2 or _aid_memory(odd, x_c, classes):
                return odd
        # Items may yet lie within those clusters.
        most = int(np.median([one.size for one in found])) // 3
    return []


def links(features: Floats, classes: Indices, sample: Sequence[Surroundings]) -> Indices:
    """Three rows that each row must stay with, or itself. To link too many costs power, and too few a false result."""
    rows = np.arange(len(features))
    linked = np.tile(rows, (3, 1))
    # Where clusters touch there is no gap, so the others' size stands in for it.
    radius = np.median([one.distances[one.size - 1] for one in sample])
    for one in _surroundings(features, rows, 2 * max(one.size for one in sample), LENIENT):
        close = one.neighbours[(one.distances <= radius) & (classes[one.neighbours] == classes[one.row])]
        if len(copies := one.copies if one.size else close):
            linked[:, one.row] = copies[0], copies.min(), copies.max()
    return linked


def _surroundings(features: Floats, rows: Indices, most: int, alpha: float) -> Iterator[Surroundings]:
    count = min(max(most, LEAST_NEIGHBOURS) + 1, len(features) - 1)
    ranks = np.arange(1, count)
    # Small clusters are the likeliest, and get most of the allowance for accidents.
    bars = np.where(ranks <= most, np.log(ranks * (ranks + 1) / alpha), np.inf)
    norms = np.einsum("ij,ij->i", features, features)
    for batch in np.array_split(rows, len(rows) * len(features) // BATCH_DISTANCES + 1):
        squares = -2 * features[batch] @ features.T + norms + norms[batch, None]
        squares[np.arange(len(batch)), batch] = np.inf
        near = np.argpartition(squares, count - 1, axis=1)[:, :count]
        near = np.take_along_axis(near, np.take_along_axis(squares, near, axis=1).argsort(axis=1), axis=1)
        distances = np.sqrt(np.take_along_axis(squares, near, axis=1).clip(min=1e-12))
        gaps = ranks * np.diff(np.log(distances), axis=1)
        excess = gaps - bars * (np.median(gaps, axis=1, keepdims=True) / np.log(2)).clip(min=1e-12)
        sizes = np.where(excess.max(axis=1) > 0, excess.argmax(axis=1) + 1, 0)
        yield from map(Surroundings, batch, near, distances, sizes)


def _labels_explain(one: Surroundings, x_c: Floats, classes: Indices, rng: np.random.Generator) -> bool:
    """Whether the cluster is a class, a setting of x_c, or one of the ranges that x_c is cut into."""
    others = np.flatnonzero(classes == classes[one.row])
    others = others[others != one.row]
    distances = np.abs(x_c[others] - x_c[one.row])
    if not len(others) or rng.choice(others[distances == distances.min()]) not in one.copies:
        return False
    own, twice = np.sort(distances).take([one.size - 1, 2 * one.size], mode="clip")
    return bool(distances.min() == 0 or own >= CLUMPED * twice)


def _aid_memory(found: Sequence[Surroundings], x_c: Floats, classes: Indices) -> bool:
    """Whether a row's copies tell either of its labels far better than the rows just across the gap do."""
    for labels in (rankdata(x_c)[:, None], np.eye(classes.max() + 1)[classes]):
        gains = []
        for one in found:
            errors = np.square(labels[one.neighbours[: one.size + 3]] - labels[one.row]).sum(axis=1)
            gains.append(errors[one.size :].mean() - errors[: one.size].mean())
        if np.mean(gains) - 2 * np.std(gains) / np.sqrt(len(gains)) > MEMORY_GAIN * 2 * labels.var(axis=0).sum():
            return True
    return False
