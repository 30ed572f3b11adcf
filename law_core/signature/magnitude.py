"""How much of x_c stands above the floor."""

import numpy as np

from law_core.signature.moments import Signature, pooled, whitened_solve


def linear_share(signature: Signature) -> float:
    """The R² of the best linear reader: a lower bound on cont, whatever the shape of the floor."""
    dimensions = signature.means.shape[-1]
    x = np.tile(signature.x, signature.class_count)
    means = signature.means.reshape(-1, dimensions)
    floors = signature.floors.reshape(-1, dimensions, dimensions)
    # Fitting on one half of the grid and scoring on the other keeps aliasing from passing for signal.
    errors = np.empty(len(x))
    # The halves alternate as ABBA, so that each is centred on the range.
    half = (np.arange(len(x)) + 1) % 4 < 2
    for fit, held_out in ((half, ~half), (~half, half)):
        centre = means[fit].mean(axis=0)
        slope = whitened_solve(pooled(means[fit], floors[fit]), x[fit] @ (means[fit] - centre) / len(x[fit]))
        bias = (means[held_out] - centre) @ slope - x[held_out]
        errors[held_out] = bias**2 + np.maximum(floors[held_out] @ slope @ slope, 0)
    return max(0.0, float(1 - errors.mean() / np.mean(x**2)))


def contrast(signature: Signature) -> float:
    """Twice a bound on the information about x_c in a Gaussian shadow, and so an upper bound on cont."""
    return _log_volume_gain(signature, float(np.linalg.slogdet(signature.floors)[1].mean()))


def mean_contrast(signature: Signature) -> float:
    """The part of the contrast that the mean signature gives, as if the floor did not vary with x_c."""
    return _log_volume_gain(signature, float(np.linalg.slogdet(signature.floors.mean(axis=1))[1].mean()))


def _log_volume_gain(signature: Signature, log_volume: float) -> float:
    return max(0.0, float(np.linalg.slogdet(pooled(signature.means, signature.floors))[1].mean()) - log_volume)
