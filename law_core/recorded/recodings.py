"""Features that are a function of x_c alone, with no noise, and the same function at every λ.

In the order of x_c, such a feature seldom turns. Noise, or a change with the spread, makes it turn and turn back.
"""

from collections.abc import Iterator

import numpy as np

from law_core.arrays import Array, Floats, Indices
from law_core.recorded.shared_x_c import is_designed
from law_core.recorded.table import Table

# Relative. An average of equal values is equal to them up to rounding.
SAME = 1e-12
# A feature must differ from its median in so many rows at each λ. A rare flag may follow x_c by chance.
LEAST_ROWS = 8
# A function keeps its direction over at least so many values of x_c.
SHORTEST_RUN = 4
# The exception is a jump, as where an angle wraps: so many times the steps on either side.
JUMP = 10
# The share of the values at each end of x_c that may lie too far apart to show a shape.
TAIL = 0.025
# The share of the rows that may straddle a step of the function, where x_c was rounded afterwards.
STRADDLING = 0.02


def recodings_of_x_c(table: Table) -> Iterator[int]:
    order = table.x_c.argsort()
    levels, firsts, counts = np.unique(table.x_c[order], return_index=True, return_counts=True)
    if len(levels) < 2:
        return
    cells = table.rows_by_lambda().values()
    # Where each setting is run again, equal results prove a function of any shape. An item's own traits do not.
    is_rerun = is_designed(levels) and _is_mixed(table.lam[order], firsts).mean() > 1 / 2
    if table.groups is not None:
        is_rerun = is_rerun and _is_mixed(table.groups[order], firsts).mean() > 1 / 2
    tail = int(TAIL * len(levels))
    for place, column in enumerate(table.features.T):
        values = column[order]
        unequal = counts[_is_mixed(values, firsts)].sum() / len(values)
        if unequal > STRADDLING and len(levels) < len(values) / 2:
            continue
        if ((is_rerun and not unequal) or _seldom_turns(values[firsts[tail : len(levels) - tail]])) and all(
            np.count_nonzero(_differ(column[rows], np.median(column[rows]))) >= LEAST_ROWS for rows in cells
        ):
            yield place


def _differ(one: Floats, other: Floats | np.floating) -> Array:
    return np.asarray(np.abs(one - other) > SAME * np.abs(one))


def _is_mixed(values: Floats | Indices, firsts: Indices) -> Array:
    """For each value of x_c, whether its rows differ."""
    return _differ(np.maximum.reduceat(values, firsts), np.minimum.reduceat(values, firsts))


def _seldom_turns(values: Floats) -> bool:
    moves = np.flatnonzero(_differ(values[1:], values[:-1]))
    steps = np.diff(values)[moves]
    turns = np.flatnonzero(np.diff(np.sign(steps))) + 1
    brief = turns[:-1][np.diff(moves[turns]) < SHORTEST_RUN]
    sizes = np.abs(steps)
    is_jump = sizes[brief] > JUMP * np.maximum(sizes[brief - 1], sizes[brief + 1])
    return bool(len(moves) and is_jump.all())
