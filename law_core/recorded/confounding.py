"""x_c as a quantile that the class alone cannot predict. The law takes x_c and x_d to be independent."""

import numpy as np
from scipy.stats import chi2

from law_core.arrays import Floats, Indices
from law_core.recorded.folds import Folds

# A dependence too weak to show at this level is also too weak to carry a witness's bound past a gate.
ALPHA = 0.01


def x_c_quantiles(folds: Folds) -> Floats:
    """On [−1, 1]. Within each class only where that is needed, since a small class's own quantiles are noisy."""
    return _centred_quantiles(folds, folds.classes if is_confounded(folds) else np.zeros_like(folds.classes))


def is_confounded(folds: Folds) -> bool:
    """The Kruskal–Wallis test, in which the rows of a group that have the same labels count once."""
    if not folds.classes.any():
        return False
    weights, labels = _weights(folds), _centred_quantiles(folds, np.zeros_like(folds.classes))
    explained = np.square(np.bincount(folds.classes, weights * labels)) / np.bincount(folds.classes, weights)
    units = len(np.unique(np.column_stack([folds.groups, folds.classes, folds.x_c]), axis=0))
    return bool(units * explained.sum() > chi2.isf(ALPHA, len(explained) - 1) * (weights @ np.square(labels)))


def _centred_quantiles(folds: Folds, strata: Indices) -> Floats:
    """Ties take their middle, so the mean is 0 in every stratum, however few its rows or its settings."""
    weights, labels = _weights(folds), np.empty(len(strata))
    for stratum in np.unique(strata):
        rows = strata == stratum
        places = np.unique(folds.x_c[rows], return_inverse=True)[1]
        shares = np.bincount(places, weights[rows])
        labels[rows] = ((2 * shares.cumsum() - shares) / shares.sum() - 1)[places]
    return labels


def _weights(folds: Folds) -> Floats:
    # A group is one bet, whatever its size.
    return np.asarray(1 / np.bincount(folds.groups)[folds.groups])
