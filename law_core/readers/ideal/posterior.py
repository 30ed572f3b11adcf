"""Leave-one-out posteriors over a bank of clean shadows."""

import numpy as np
import scipy

from law_core._support.arrays import Floats
from law_core._support.errors import InvalidInput

# Beyond this many noise widths the expanded product cancels, and distances are taken directly.
FAR_WIDTHS = 1e5
# Weights this small change nothing, and smaller ones turn denormal and slow.
LOG_WEIGHT_FLOOR = -60.0
PAIRS_PER_CHUNK = 2**16
# A wide bank is slow to pass through the cache, so each pass serves up to this many rows.
MOST_ROWS_PER_CHUNK = 512


def posterior_means(clean: Floats, observed: Floats, targets: Floats, noise: float = 1.0) -> tuple[Floats, Floats]:
    """Each row's expected targets, without and with its own clean shadow in the bank.

    The first estimate is one that a real reader could make; the second is exact for a reader who has been
    told that the truth is in the bank.
    """
    (count, features), centre = clean.shape, np.median(clean, axis=0)
    # −½‖σ − m‖² is σ·m − ½‖m‖², up to a term that is the same along a row.
    queries, bank = np.ones((count, features + 1)), np.empty((features + 1, count))
    with np.errstate(all="ignore"):
        # Centred and in noise widths. Wide shadows are most of a run's memory, so these are the only copies.
        observed = np.subtract(observed, centre, out=queries[:, :-1])
        clean = np.subtract(clean, centre, out=bank[:-1].T)
        observed /= noise
        clean /= noise
        bank[-1] = -0.5 * np.einsum("ij,ij->i", clean, clean)
        far = np.einsum("ij,ij->i", observed, observed) > FAR_WIDTHS**2
        summed = np.column_stack([targets, np.ones(count)])
        sums, own_log_weight = np.empty_like(summed), np.empty(count)
        step = max(16, min(features, MOST_ROWS_PER_CHUNK), PAIRS_PER_CHUNK // count)
        for start in range(0, count, step):
            rows = np.arange(start, min(start + step, count))
            log_weights = queries[rows] @ bank
            if (direct := far[rows]).any():
                log_weights[direct] = -0.5 * scipy.spatial.distance.cdist(observed[rows[direct]], clean, "sqeuclidean")
            diagonal = (rows - start, rows)
            own = log_weights[diagonal]
            log_weights[diagonal] = -np.inf
            peak = log_weights.max(axis=1)
            own_log_weight[rows] = own - peak
            log_weights -= peak[:, None]
            np.maximum(log_weights, LOG_WEIGHT_FLOOR, out=log_weights)
            weights = np.exp(log_weights, out=log_weights)
            weights[diagonal] = 0
            sums[rows] = weights @ summed
        others = sums[:, :-1] / sums[:, -1:]
        own_share = 1 / (1 + sums[:, -1:] * np.exp(-own_log_weight[:, None]))
        informed = others + own_share * (targets - others)
    if not np.isfinite(informed).all():
        raise InvalidInput("the shadows are too many noise widths apart to compare. Rescale them or the noise.")
    return others, informed
