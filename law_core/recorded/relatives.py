"""Which of the rows at one λ are related. A witness that had met a row's relative could score by memory alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from law_core.arrays import Floats, Indices
from law_core.errors import InvalidInput
from law_core.protocol import MIN_N
from law_core.recorded import near_copies, sizes
from law_core.recorded.agreement import clearest_clusters
from law_core.recorded.layout import flag
from law_core.recorded.quantiles import quantiles
from law_core.recorded.shared_x_c import is_designed, marks_items
from law_core.recorded.table import Table

# Equal rows are taken for copies where a row has less than this chance of meeting its equal by accident.
COINCIDENCE = 0.01
SHARED_X_C = "share an x_c and resemble each other"
NEAR_COPIES = "are near-copies of each other"
SAY_WHICH = f"{flag('group')} says which rows are related; if none are, give it a column of row numbers"


class Relatives(NamedTuple):
    # Numbered in order of appearance.
    groups: Indices
    duplicates: int
    # The kinds of related rows that were found, in a table that has no group column.
    found: Sequence[str]


def relatives_among(table: Table, rows: Indices, rng: np.random.Generator) -> Relatives:
    features, x_c, classes = table.features[rows], table.x_c[rows], table.classes[rows]
    originals = _originals(np.column_stack([features, x_c if "cont" in table.variables else classes]))
    distinct = np.unique(originals, return_index=True)[1]
    duplicates, links, found = len(rows) - len(distinct), [distinct[originals]], []
    if table.groups is not None:
        links.append(_first_alike(table.groups[rows]))
    elif len(distinct) >= MIN_N // 2:
        ranked = np.stack([quantiles(column[distinct], rng) for column in features.T], axis=1)
        if marks_items(x_c[distinct], ranked):
            if is_designed(levels := np.unique(x_c)):
                raise InvalidInput(
                    f"at λ = {table.lam[rows[0]]:g} the features jump about between the {len(levels):,} settings of "
                    "x_c. Each setting may be one item, measured many times, or the response may be faster than the "
                    f"grid, and the data cannot say which. Give {flag('group')} the column of x_c or of the items' "
                    "ids for the first, or a column of row numbers if every row is an independent run."
                )
            links.append(_first_alike(x_c))
            found.append(SHARED_X_C)
        ranked, sample = clearest_clusters(ranked, x_c[distinct], classes[distinct], rng)
        if sample:
            if len(ranked) * ranked.size > sizes.MAX_COMPARISONS:
                raise InvalidInput(
                    f"rows at λ = {table.lam[rows[0]]:g} {NEAR_COPIES}, and are too many to match up. {SAY_WHICH}."
                )
            links += [distinct[link][originals] for link in near_copies.links(ranked, classes[distinct], sample)]
            found.append(NEAR_COPIES)
    return Relatives(_connected(links), duplicates, found)


def _originals(rows: Floats) -> Indices:
    """A number for each row, which it shares with its copies. Rows of a few coarse values are equal by chance."""
    numbers, distinct = pd.factorize(np.array([row.tobytes() for row in rows + 0.0], dtype=object))
    if len(distinct) < len(rows):
        tallies = [np.unique(column, return_counts=True)[1] for column in rows.T]
        chance_of_a_match = np.prod([np.square(tally / len(rows)).sum() for tally in tallies])
        one_column_tells = max(map(len, tallies)) == len(distinct) >= MIN_N
        if chance_of_a_match * len(distinct) > COINCIDENCE and not one_column_tells:
            return np.arange(len(rows))
    return numbers.astype(np.int64)


def _first_alike(values: Floats | Indices) -> Indices:
    _, firsts, places = np.unique(values, return_index=True, return_inverse=True)
    return firsts[places]


def _connected(links: Sequence[Indices]) -> Indices:
    """The smallest groups that keep each row with every row that it is linked to."""
    count = len(links[0])
    ends = np.tile(np.arange(count), len(links)), np.concatenate(links)
    graph = coo_array((np.ones(len(ends[0])), ends), shape=(count, count))
    return pd.factorize(connected_components(graph, directed=False)[1])[0].astype(np.int64)
