"""Both ends of the bracket from a bank of clean shadows, weighted by the likelihood of the noise.

A row that is weighed against the clean shadows drawn before it is read by an estimator that anyone could run, and that
was fixed before the row was drawn: a lower bound. Weighed against its whole block, its own clean shadow included, it
gets the exact posterior of a reader who has been told that the truth is in the block: an upper bound. The two meet as
the bank grows, but only while few directions fluctuate by more than the noise.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from law_core._support.arrays import Array, Floats
from law_core._support.errors import InvalidInput
from law_core.model.substrate import Variable
from law_core.readers.ideal import informed
from law_core.readers.ideal.betting import Losses
from law_core.readers.ideal.readouts import Kernel
from law_core.readers.ideal.simulator import Shadows, Simulator

# Weights this small change nothing, and smaller ones turn denormal and slow.
LOG_WEIGHT_FLOOR = -40.0
# Rows are weighed in chunks. A wide bank is slow to pass through the cache, so its chunks are longer.
LEAST_ROWS_PER_CHUNK, MOST_ROWS_PER_CHUNK, PAIRS_PER_CHUNK = 32, 256, 2**17


def _weighed(log_weights: Array, values: Array) -> Floats:
    """By row, the weighted sums of the values in units of exp(peak), and then the peak."""
    peak = log_weights.max(axis=1, keepdims=True)
    # Single precision is several times faster, and `informed.ROUNDING` allows for it.
    weights = (log_weights - peak).astype(np.float32, copy=False)
    np.clip(weights, LOG_WEIGHT_FLOOR, 0, out=weights)
    return np.hstack([np.exp(weights, out=weights) @ values, peak])


def _means(parts: Floats) -> Floats:
    """From `_weighed` parts of a bank, whose last value is 1."""
    peaks = parts[..., -1:]
    sums = (parts[..., :-1] * np.exp(peaks - peaks.max(axis=0))).sum(axis=0)
    return np.asarray(sums[:, :-1] / sums[:, -1:])


def posterior_means(
    clean: Floats, values: Floats, observed: Floats, kernel_of: Callable[[Floats, Floats], Kernel]
) -> tuple[Floats, Floats]:
    """Each row's mean `values`: over the bank's earlier rows, and over all the observed ones.

    The observed shadows are those of the bank's last rows. The rows before them only top up the earlier ones, so that
    the start of a block has something to go on. With no top-up, the first result leaves out the first chunk of rows.
    """
    (count, features), older = observed.shape, len(clean) - len(observed)
    step = min(max(LEAST_ROWS_PER_CHUNK, features, PAIRS_PER_CHUNK // count), MOST_ROWS_PER_CHUNK, count // 8)
    summed = np.column_stack([values, np.ones(len(clean))]).astype(np.float32)
    # The top-up, the block's earlier rows, and the rest of the block.
    parts = np.zeros((3, count, summed.shape[1] + 1))
    parts[..., -1] = -np.inf
    with np.errstate(all="ignore"):
        kernel = kernel_of(clean, observed)
        for start in range(0, count, step):
            rows, first = slice(start, start + step), min(start, older)
            log_weights = kernel(rows, first)
            for part, (left, right) in zip(parts, pairwise((first, older, older + start, len(clean))), strict=True):
                if left < right:
                    part[rows] = _weighed(log_weights[:, left - first : right - first], summed[left:right])
        results = _means(parts[:2, 0 if older else step :]), _means(parts[1:])
    if not all(np.isfinite(result).all() for result in results):
        raise InvalidInput("the shadows are too many noise widths apart to compare. Rescale them or the noise.")
    return results


@dataclass(frozen=True)
class Ends:
    """A block's losses for a real reader, and for the one who knows more (None with no noise model)."""

    real: Losses
    informed: Losses | None


def read_block(simulator: Simulator, block: Shadows, before: Shadows | None, index: int) -> dict[Variable, Ends]:
    readout, top_up = simulator.readout, np.s_[-(len(block.clean) // 2) :]
    clean = np.concatenate([before.clean[top_up], block.clean]) if before else block.clean
    targets = np.concatenate([before.targets[top_up], block.targets]) if before else block.targets
    summaries = informed.summaries(simulator, targets)
    real, posterior = posterior_means(clean, summaries, block.observed, readout.kernel)
    if (told := readout.told) is not readout:
        shown = told.observe(block.clean, simulator.stream("told", index))
        _, posterior = posterior_means(block.clean, summaries[-len(shown) :], shown, told.kernel)
    upper = informed.informed_losses(simulator, block.targets, posterior) if simulator.has_upper_bound else {}
    estimates = informed.estimates(simulator, real)
    return {
        variable: Ends(simulator.losses(variable, block.targets[-len(real) :], estimates), upper.get(variable))
        for variable in simulator.substrate.variables
    }
