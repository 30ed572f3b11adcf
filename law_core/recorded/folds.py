"""The rows at one λ in a random order, cut into folds so that related and repeated rows stay together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from law_core.arrays import Floats, Indices
from law_core.errors import InvalidInput
from law_core.protocol import MIN_N
from law_core.recorded.table import Table
from law_core.streams import spawned

# The share of the groups at which each fold ends. A fold is scored by witnesses that learnt from those before it.
FOLD_ENDS = (1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)
LEAST_GROUPS = 16
LEAST_GROUPS_OF_A_CLASS = len(FOLD_ENDS)
# Equal rows are taken for copies where a row has less than this chance of meeting its equal by accident.
COINCIDENCE = 0.01
# In typical deviations. It keeps squares finite, and only the wildest outliers meet it.
FARTHEST = 1e9


@dataclass(frozen=True)
class Folds:
    """Rows are sorted by group, and groups are numbered from 0 in a random order."""

    lam: float
    shadows: Floats
    x_c: Floats
    classes: Indices
    groups: Indices
    # The row after each fold's last.
    ends: Sequence[int]
    repeated_rows: int

    @property
    def group_count(self) -> int:
        return int(self.groups[-1]) + 1


def refuse_unreadable(table: Table) -> None:
    for lam, rows in table.rows_by_lambda().items():
        if len(rows) < MIN_N:
            raise InvalidInput(
                f"λ = {lam:g} has {len(rows)} shadows, too few for the folds. Give at least {MIN_N} at each λ, "
                "or round λ to a coarser grid."
            )
        if "cont" in table.variables and len(np.unique(table.x_c[rows])) == 1:
            raise InvalidInput(f"x_c is constant at λ = {lam:g}, so there is nothing to recover. {_DROP}")
    if "disc" in table.variables and len(table.class_names) == 1:
        raise InvalidInput(f"x_d is constant ({table.class_names[0]!r}), so there is nothing to recover. {_DROP}")


_DROP = "Let it vary, or leave it out with --ignore."


def folds_of(table: Table, lam: float, rows: Indices, seed: int) -> Folds:
    features = table.features[rows]
    label = table.x_c[rows] if "cont" in table.variables else table.classes[rows]
    originals = _originals(np.column_stack([features, label]))
    groups = _joined(originals, originals if table.groups is None else table.groups[rows])
    _refuse_too_few(table, lam, table.classes[rows], groups)
    count = groups.max() + 1
    groups = spawned(seed, "folds", lam).permutation(count)[groups]
    order = np.argsort(groups, kind="stable")
    return Folds(
        lam=lam,
        shadows=_standardised(features[order]),
        x_c=table.x_c[rows][order],
        classes=table.classes[rows][order],
        groups=groups[order],
        ends=np.searchsorted(groups[order], np.rint(np.array(FOLD_ENDS) * count)).tolist(),
        repeated_rows=len(rows) - len(np.unique(originals)),
    )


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


def _joined(first: Indices, second: Indices) -> Indices:
    """The smallest groups that split neither grouping, numbered in order of appearance."""
    others = len(first) + pd.factorize(second)[0]
    links = coo_array((np.ones(len(first)), (first, others)), shape=(2 * len(first), 2 * len(first)))
    return pd.factorize(connected_components(links, directed=False)[1][first])[0].astype(np.int64)


def _refuse_too_few(table: Table, lam: float, classes: Indices, groups: Indices) -> None:
    count = groups.max() + 1
    unit = "rows" if count == len(groups) else "independent groups of rows"
    if count < LEAST_GROUPS:
        raise InvalidInput(
            f"λ = {lam:g} has {count} {unit}, too few for the folds: give at least {LEAST_GROUPS}. "
            "Rows that share a group, or repeat each other, count once."
        )
    for code, name in enumerate(table.class_names):
        if (seen := len(np.unique(groups[classes == code]))) < LEAST_GROUPS_OF_A_CLASS:
            raise InvalidInput(
                f"class {name!r} is in {seen} {unit} at λ = {lam:g}, too rare for the folds. "
                f"Give at least {LEAST_GROUPS_OF_A_CLASS} at each λ, merge it with another class, or remove it."
            )


def _standardised(features: Floats) -> Floats:
    """In place. Trees work in single precision, where a tiny scale or a large offset would pass for no signal."""
    features /= np.abs(features).max(axis=0).clip(min=np.finfo(float).tiny)
    features -= np.median(features, axis=0)
    deviations = np.abs(features)
    typical = np.median(deviations, axis=0)
    features /= np.where(typical > 0, typical, deviations.mean(axis=0)).clip(min=1e-200)
    return features.clip(-FARTHEST, FARTHEST, out=features)
