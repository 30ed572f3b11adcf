"""Whether rows that share an x_c are measurements of one item, or independent runs at one setting."""

import numpy as np
from scipy.stats import f as fisher

from law_core.arrays import Floats
from law_core.recorded.table import means_by

# Fewer settings than this are too far apart to show that a response is smooth.
COARSE_GRID = 16
# Of a false alarm at one λ, over all the features.
ALPHA = 1e-4
# The share of the variance between settings that must be erratic. The curvature of a smooth response leaves less.
ERRATIC = 0.2
# In steps of the grid. It allows for rounding.
OFF_GRID = 0.02
GLANCE = 512


def marks_items(x_c: Floats, features: Floats) -> bool:
    """Whether rows that share an x_c have something in common that the neighbouring values of x_c do not predict."""
    levels, places, counts = np.unique(x_c, return_inverse=True, return_counts=True)
    spare = len(x_c) - len(levels)
    if spare < 3 or len(levels) < 3 or (len(levels) < COARSE_GRID and is_designed(levels)):
        return False
    means = means_by(places, features)
    residuals = features - means[places]
    noise = np.einsum("ij,ij->j", residuals, residuals) / spare
    # Each mean against those on either side, scaled so that independent rows would leave `noise`.
    sampling = (1 / counts[:-2] + 4 / counts[1:-1] + 1 / counts[2:])[:, None]
    bends = (np.square(np.diff(means, 2, axis=0)) / sampling).mean(axis=0)
    between = means.var(axis=0) - noise * np.mean(1 / counts)
    # Items may show plainly in one feature or faintly in many, so the sum of all is tested beside each.
    noise, bends, between = (np.append(each, each.sum()) for each in (noise, bends, between))
    dimensions = np.append(np.ones(features.shape[1]), _dimensions(residuals[counts[places] > 1][:GLANCE]))
    # Neighbouring bends overlap, and count as half.
    by_chance = fisher.isf(ALPHA / len(noise), dimensions * (len(levels) - 2) / 2, dimensions * spare)
    erratic = (bends - noise) / np.mean(6 / sampling)
    return bool(((bends > by_chance * noise) & (erratic > ERRATIC * between)).any())


def is_designed(levels: Floats) -> bool:
    """Round numbers, or points of an even or a geometric grid."""
    if np.allclose(levels, [float(f"{level:.2g}") for level in levels], rtol=1e-6, atol=0):
        return True
    grids = [np.diff(levels), *([np.diff(np.log(levels))] if levels[0] > 0 else [])]
    steps = [gaps / gaps.min() for gaps in grids]
    # Many drawn values lie on a grid too once they are rounded, but leave most of it empty.
    filled = [own for own in steps if len(levels) < COARSE_GRID or np.median(own) < 1 + OFF_GRID]
    return any(np.allclose(own, np.rint(own), rtol=0, atol=OFF_GRID) for own in filled)


def _dimensions(residuals: Floats) -> float:
    """How many independent features these are worth, by Satterthwaite's rule."""
    products = residuals @ residuals.T
    return float(np.trace(products) ** 2 / np.square(products).sum())
