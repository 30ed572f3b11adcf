"""Values as ranks, in which neither units nor tails matter."""

import numpy as np
import scipy
from numpy.typing import ArrayLike
from scipy.special import ndtri

from law_core._support.arrays import Floats


def quantiles(values: ArrayLike) -> Floats:
    """Each value's place in its column, on (0, 1). Ties share the middle of their places."""
    ranks = scipy.stats.rankdata(np.asarray(values), axis=0)
    return np.asarray((ranks - 0.5) / len(ranks))


def normal_scores(values: ArrayLike) -> Floats:
    """Each value's place in its column, as a standard normal deviate."""
    return np.asarray(ndtri(quantiles(values)))
