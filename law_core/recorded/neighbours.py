"""The one test of the user's word that rows, or blocks of rows, are independent.

Take a row, the next row of its class in the file, and a control: a third row with the same labels as that neighbour.
If rows are independent, the neighbour and the control can be swapped, however the features depend on the labels. So
the difference of their distances from the first row is as likely to have either sign. No row is in two such triples,
so the signs are independent, and Hoeffding's inequality bounds the p-value of the sign-flip permutation test.

Where no other row has the neighbour's x_c, the control's lies between the pair's, which favours the control. In a
table that is sorted by x_c there is no such row, and nothing is tested. A response that repeats with the step of a
sweep would still favour the neighbour. So the neighbour must also resemble the first row more than it does the control,
whose labels are nearer. To ask for both can only make an alarm rarer.

With blocks, the three rows come from three blocks that no other triple uses, and the pair lie half a block apart across
a boundary. So a series passes if it forgets within half a block.
"""

import math
from collections.abc import Iterator

import numpy as np

from law_core._support.arrays import Floats, Indices
from law_core._support.errors import InvalidInput
from law_core._support.ranks import quantiles
from law_core._support.streams import spawned
from law_core.recorded.table import Table

FALSE_ALARMS = 0.001
# A control is sought so many places from the neighbour, in the order of x_c.
REACH = 32


def refuse_dependent_neighbours(table: Table) -> None:
    if table.block_length is None:
        return
    differences = [_differences(table, rows, table.block_length) for rows in table.rows_by_lambda().values()]
    # The largest λ decides whether x_c survives, so it must not be lost among the others.
    p_value = 2 * min(_p_value(np.hstack(differences)), _p_value(differences[-1]))
    if p_value > FALSE_ALARMS:
        return
    if table.block_length == 1:
        units, remedy = "rows", "If they are a time series, give --group-rows N"
    else:
        units, remedy = (
            f"blocks of {table.block_length:,} rows",
            "Give --group-rows a block that far outlasts any drift",
        )
    raise InvalidInput(
        f"the {units} are not independent: neighbours in the file resemble each other more than their labels explain "
        f"(p < {FALSE_ALARMS:g}). {remedy}, or name the subjects or sessions with --group-column. Leave out a time "
        "stamp with --ignore. If the rows were only sorted by a measurement, sort them by their labels."
    )


def _p_value(both: Floats) -> float:
    return max(map(_sign_flip_bound, both))


def _sign_flip_bound(differences: Floats) -> float:
    total = differences.sum()
    return math.exp(-(total**2) / (2 * differences @ differences)) if total > 0 else 1.0


def _differences(table: Table, rows: Indices, length: int) -> Floats:
    """For each triple at one λ, the control's distance from each of the pair, less their own, in ranks."""
    triples = np.array(list(_triples(table.wrapped_x_c[rows], table.classes[rows], table.groups[rows], length)), int)
    differences = np.zeros((2, len(triples)))
    for column in table.features.T if len(triples) else ():
        first, neighbour, control = quantiles(column[rows])[triples].T
        differences += np.abs([first - control, neighbour - control]) - np.abs(first - neighbour)
    # Rounding errors have no sign to speak of, and must not be given one.
    return differences.round(9)


def _triples(x_c: Floats, classes: Indices, blocks: Indices, length: int) -> Iterator[list[int]]:
    """Chosen from the labels and their order alone, which is what keeps the test valid."""
    order = np.lexsort((spawned(0, "neighbours").random(len(x_c)), x_c, classes))
    places, is_free = order.argsort(), np.ones(blocks[-1] + 1, bool)
    rows_of = {code: np.flatnonzero(classes == code) for code in np.unique(classes)}
    for first in range(length - 1 - length // 4, len(x_c), length):
        own = rows_of[classes[first]]
        later = own[own.searchsorted(first + math.ceil(length / 2)) :]
        if not len(later) or not is_free[pair := blocks[[first, later[0]]]].all() or pair[0] == pair[1]:
            continue
        neighbour = later[0]
        low, high = sorted(x_c[[first, neighbour]])
        near = order[max(places[neighbour] - REACH, 0) : places[neighbour] + REACH + 1]
        near = near[(classes[near] == classes[first]) & (low <= x_c[near]) & (x_c[near] <= high)]
        near = near[is_free[blocks[near]] & (blocks[near] != pair[0]) & (blocks[near] != pair[1])]
        if len(near):
            triple = [first, neighbour, near[np.abs(x_c[near] - x_c[neighbour]).argmin()]]
            is_free[blocks[triple]] = False
            yield triple
