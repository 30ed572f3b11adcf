"""The rows at one λ in a random order, cut into folds so that related and repeated rows stay together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from law_core.arrays import Floats, Indices
from law_core.errors import InvalidInput
from law_core.protocol import MIN_N
from law_core.recorded.relatives import SAY_WHICH, Relatives, relatives_among
from law_core.recorded.table import Table
from law_core.streams import spawned

# The share of the groups at which each fold ends. A fold is scored by witnesses that learnt from those before it.
FOLD_ENDS = (1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)
LEAST_GROUPS = 16
LEAST_GROUPS_OF_A_CLASS = len(FOLD_ENDS)
# In typical deviations. It keeps squares finite, and only the wildest outliers meet it.
FARTHEST = 1e9
IF_CONSTANT = "Let it vary, or leave it out with --ignore."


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
    relatives: Relatives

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
            raise InvalidInput(f"x_c is constant at λ = {lam:g}, so there is nothing to recover. {IF_CONSTANT}")
        if len(table.variables) == 2 and _is_fixed_by(table.classes[rows], table.x_c[rows]):
            raise InvalidInput(
                f"x_c is constant within each class at λ = {lam:g}, so to read the class is to read x_c. "
                "Let it vary within a class, or leave one of the two out with --ignore."
            )
    if "disc" in table.variables and len(table.class_names) == 1:
        raise InvalidInput(f"x_d is constant ({table.class_names[0]!r}), so there is nothing to recover. {IF_CONSTANT}")


def folds_of(table: Table, lam: float, rows: Indices, seed: int) -> Folds:
    relatives = relatives_among(table, rows, spawned(seed, "relatives", lam))
    _refuse_too_few(table, lam, table.classes[rows], relatives)
    count = relatives.groups.max() + 1
    groups = spawned(seed, "folds", lam).permutation(count)[relatives.groups]
    order = np.argsort(groups, kind="stable")
    return Folds(
        lam=lam,
        shadows=_standardised(table.features[rows[order]]),
        x_c=table.x_c[rows][order],
        classes=table.classes[rows][order],
        groups=groups[order],
        ends=np.searchsorted(groups[order], np.rint(np.array(FOLD_ENDS) * count)).tolist(),
        relatives=relatives,
    )


def _is_fixed_by(classes: Indices, x_c: Floats) -> bool:
    _, firsts, places = np.unique(classes, return_index=True, return_inverse=True)
    return bool((x_c == x_c[firsts][places]).all())


def _refuse_too_few(table: Table, lam: float, classes: Indices, relatives: Relatives) -> None:
    groups = relatives.groups
    count = groups.max() + 1
    unit = "rows" if count == len(groups) else "independent groups of rows"
    found = f" Here rows {' or '.join(relatives.found)}. {SAY_WHICH}." if relatives.found else ""
    if count < LEAST_GROUPS:
        raise InvalidInput(
            f"λ = {lam:g} has {count} {unit}, too few for the folds: give at least {LEAST_GROUPS}. "
            f"Rows that share a group, or repeat each other, count once.{found}"
        )
    for code, name in enumerate(table.class_names):
        if (seen := len(np.unique(groups[classes == code]))) < LEAST_GROUPS_OF_A_CLASS:
            raise InvalidInput(
                f"class {name!r} is in {seen} {unit} at λ = {lam:g}, too rare for the folds. "
                f"Give at least {LEAST_GROUPS_OF_A_CLASS} at each λ, merge it with another class, or remove it.{found}"
            )


def _standardised(features: Floats) -> Floats:
    """In place. Trees work in single precision, where a tiny scale or a large offset would pass for no signal."""
    features /= np.abs(features).max(axis=0).clip(min=np.finfo(float).tiny)
    features -= np.median(features, axis=0)
    deviations = np.abs(features)
    typical = np.median(deviations, axis=0)
    features /= np.where(typical > 0, typical, deviations.mean(axis=0)).clip(min=1e-200)
    return features.clip(-FARTHEST, FARTHEST, out=features)
