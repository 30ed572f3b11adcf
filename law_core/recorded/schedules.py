"""Clocks and serial numbers, which give a label away through the order in which the work was done."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.stats import rankdata

from law_core.arrays import Array, Floats, Indices
from law_core.recorded.quantiles import quantiles

# In quantiles. Between unrelated rows, 64% of the steps are longer than this.
JUMP = 0.2
# The shares of jumps under which one column follows another, and over which it does not.
FEW_JUMPS, MANY_JUMPS = 0.15, 0.2
# The share of x_c's moves at which it turns back: two thirds in a random order, and few in a sweep.
FEW_TURNS = 0.4
# The longer half of the steps between random values are about five times the shorter half.
OWN_PACE = 2
# A block of one label must have this many rows and values for its shape to show.
LEAST_ROWS, LEAST_VALUES = 30, 4
# A block's outer tenth takes up a third of the range of its outer 30% if filled evenly, and twice that under noise.
ABRUPT = 0.47


def one_lambda_at_a_time(values: Floats, cells: Sequence[Indices]) -> bool:
    spans = sorted((values[rows].min(), values[rows].max()) for rows in cells)
    return all(end <= start for (_, end), (start, _) in pairwise(spans))


def sweeps_repeatedly(x_c: Floats, values: Floats, series: Indices, rng: np.random.Generator) -> bool:
    """Whether x_c follows the values while they do not follow x_c, even within one series.

    A measurement depends on x_c. Here x_c depends on the column, and returns to each setting at distant values of it.
    """
    setting, time = quantiles(x_c, rng), quantiles(values, rng)
    forward = np.mean(np.abs(np.diff(rankdata(x_c)[time.argsort()])) > JUMP * len(x_c))
    if forward >= FEW_JUMPS:
        return False
    # A measurement of a gridded x_c may wander over its own setting's share of the rows.
    widest = max(JUMP, np.unique(x_c, return_counts=True)[1].max() / len(x_c))
    backward = np.mean(np.abs(np.diff(time[np.lexsort((setting, series))])) > widest)
    return bool(backward > MANY_JUMPS + forward)


def keeps_its_own_pace(x_c: Floats, values: Floats) -> bool:
    """Whether the steps of the values owe nothing to those of x_c. A smooth function's are in proportion to them."""
    order = values.argsort()
    steps, moves = np.diff(values[order]), np.abs(np.diff(x_c[order]))
    if np.mean(steps > 0) < 1 / 2:
        return False
    is_long = moves > np.median(moves)
    return bool(is_long.any() and np.median(steps[is_long]) < OWN_PACE * np.median(steps[~is_long]))


def seldom_turns(x_c: Floats, values: Floats) -> bool:
    """Whether x_c keeps its direction from one value to the next, as it would not under the noise of a measurement."""
    moves = np.sign(np.diff(x_c[values.argsort()]))
    return bool(np.count_nonzero(np.diff(moves[moves != 0])) < FEW_TURNS * np.count_nonzero(moves))


def runs_label_by_label(labels: Array, values: Floats, cells: Sequence[Indices]) -> bool:
    """Whether the labels fill blocks of values that end abruptly. A measurement thins out towards another label."""
    tails = []
    for rows in cells:
        order = rows[values[rows].argsort()]
        changes = np.flatnonzero(np.diff(labels[order])) + 1
        if not 0 < len(changes) < len(rows) / LEAST_ROWS:
            return False
        for before, after in pairwise(np.split(values[order], changes)):
            if before[-1] == after[0]:
                return False
            for block in (before[::-1], after):
                if len(block) < LEAST_ROWS or len(np.unique(block)) < LEAST_VALUES:
                    return False
                tenth, more = block[[len(block) // 10, 3 * len(block) // 10]] - block[0]
                tails.append(tenth / more if more else 1 / 3)
    return bool(np.mean(tails) < ABRUPT)


def responds_to(x_c: Floats, values: Floats, classes: Indices, rng: np.random.Generator) -> bool:
    """Whether the values vary smoothly with x_c within each class, which may give a measurement abrupt ends too."""
    order = np.lexsort((quantiles(x_c, rng), classes))
    means = np.bincount(classes, values) / np.bincount(classes).clip(min=1)
    within = (values - means[classes])[order]
    return bool(within[1:] @ within[:-1] > within @ within / 2)
