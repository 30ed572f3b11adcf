"""Columns as quantiles, in which neither units nor tails nor coarse values make rows look alike."""

import numpy as np

from law_core.arrays import Array, Floats


def quantiles(values: Array, rng: np.random.Generator) -> Floats:
    """Uniform on (0, 1). Ties are broken at random, so counts and flags leave no lattice and no trace of row order."""
    _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(ties)[places] - ties[places] * rng.random(len(values))) / len(values))
