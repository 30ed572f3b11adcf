"""A second look for near-copies, in a metric in which columns of pure noise do not hide them."""

import numpy as np

from law_core.arrays import Floats, Indices
from law_core.recorded.near_copies import BATCH_DISTANCES, LEAST_CLUSTERED, PROBES, Surroundings, sampled_clusters

# The columns are held out in so many parts.
PARTS = 8
# Better weights find better neighbours, which give better weights.
ROUNDS = 3
# As correlations between neighbours. Chance gives less than the first, and the second keeps any column from ruling.
LEAST, MOST = 0.3, 0.95
# The second look is for faint gaps, which few rows show.
MORE_PROBES = 3 * PROBES
# It also brings out rare states of the system. So it counts only if this share of the rows have near-copies,
COMMON = 1 / 4
# or if most clusters are of one size, as where each item is measured equally often, and under this share of the rows.
SMALL = 1 / 32


def clearest_clusters(
    ranked: Floats, x_c: Floats, classes: Indices, rng: np.random.Generator
) -> tuple[Floats, list[Surroundings]]:
    """The rows in the metric that shows more near-copies, and a sample of those."""
    rows, plain = len(ranked), sampled_clusters(ranked, x_c, classes, rng)
    if (weighted := _weighted(ranked, rng)) is not None:
        found = sampled_clusters(weighted, x_c, classes, rng, MORE_PROBES)
        share = len(found) / min(rows, MORE_PROBES)
        if share > len(plain) / min(rows, PROBES) and (share > COMMON or _are_of_one_small_size(found, rows)):
            return weighted, found
    return ranked, plain


def _are_of_one_small_size(found: list[Surroundings], rows: int) -> bool:
    tally = np.bincount([one.size for one in found])
    return bool(tally.max() >= max(LEAST_CLUSTERED, len(found) / 2) and tally.argmax() < SMALL * rows)


def _weighted(ranked: Floats, rng: np.random.Generator) -> Floats | None:
    """The columns in which neighbours agree, each stretched by its signal to noise. None if there are none."""
    probes = rng.permutation(len(ranked))[:PROBES]
    weights = np.ones(ranked.shape[1])
    for _ in range(ROUNDS):
        agreement = _agreement(ranked, weights, probes).clip(0, MOST)
        if np.count_nonzero(agreement > LEAST) < 2:
            return None
        weights = agreement**2 / (1 - agreement)
    return np.asarray(ranked * np.sqrt(weights))


def _agreement(ranked: Floats, weights: Floats, probes: Indices) -> Floats:
    """Each column's correlation between a row and its nearest neighbour, which is found without that column."""
    parts = [slice(first, None, PARTS) for first in range(min(PARTS, len(weights)))]
    blocks = [(ranked[:, part] * np.sqrt(weights[part])).astype(np.float32) for part in parts]
    norms = [np.einsum("ij,ij->i", block, block) for block in blocks]
    errors = np.zeros(len(weights))
    for batch in np.array_split(probes, min(len(probes), len(probes) * len(ranked) * PARTS // BATCH_DISTANCES + 1)):
        squares = [-2 * block[batch] @ block.T + own for block, own in zip(blocks, norms, strict=True)]
        total = np.sum(squares, axis=0)
        total[np.arange(len(batch)), batch] = np.inf
        for part, own in zip(parts, squares, strict=True):
            errors[part] += np.square(ranked[batch, part] - ranked[(total - own).argmin(axis=1), part]).sum(axis=0)
    # Unrelated quantiles differ by 1/6 in the mean square.
    return 1 - 6 * errors / len(probes)
