"""Rows with a missing value: how many may be left out, and how much that could flatter a score.

Values seldom go missing at random. If the trials that were rejected are those that an estimator would have misread, the
rest show a recovery that the whole does not have, and no table can say whether they are. So the scores are those of
the complete rows, but the curves and the gates take a lower bound that holds whatever the others held.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from law_core._support.arrays import Array, Floats, Indices
from law_core._support.errors import InvalidInput
from law_core.model.substrate import Variable
from law_core.recorded.columns import Column, or_ignore
from law_core.recorded.layout import listed

# Of the rows at each λ. A row that lacks its λ counts at every one.
MOST_LEFT_OUT = 0.1


def incomplete_rows(gaps: Mapping[str, Array], columns: Mapping[str, Column], lam: Floats) -> Array:
    """`gaps` marks the rows in which each column has a missing value. Too many of them are refused."""
    incomplete = np.logical_or.reduce(list(gaps.values()))
    for value in np.unique(lam[~np.isnan(lam)]).tolist() or [np.nan]:
        rows = (lam == value) | np.isnan(lam)
        if incomplete[rows].mean() > MOST_LEFT_OUT:
            worst = columns[max(gaps, key=lambda name: gaps[name][rows].sum())]
            missing = worst.rows[gaps[worst.name] & rows]
            where = "" if np.isnan(value) else f" at λ = {value:g}"
            raise InvalidInput(
                f"{incomplete[rows].sum():,} of {rows.sum():,} rows{where} have a missing value, and at most "
                f"{MOST_LEFT_OUT:.0%} may be left out. Column {worst.name!r} has a missing value in {len(missing):,}, "
                f"first in row {missing[0]:,}. Fill them in, or remove those rows."
                f"{or_ignore(is_feature=worst.is_feature)}"
            )
    return np.asarray(incomplete)


def note_on(gaps: Mapping[str, Array], incomplete: Array, rows: Indices) -> str:
    names = listed([name for name, own in gaps.items() if own.any()])
    return (
        f"left out {incomplete.sum():,} of {len(rows):,} rows for a missing value in {names}, first row "
        f"{rows[incomplete][0]:,}; the scores are those of the complete rows, and the gates allow for the rest"
    )


def shares_touched(
    incomplete: Array, lam: Floats, ensembles: Indices | None, groups: Indices | None
) -> dict[float, float]:
    """At each λ, the share of the shadows that were lost or that lost a sub-unit. Each group counts once."""
    # A row with no ensemble or no group is one of its own.
    own = -1 - np.arange(len(lam))
    shadows = own if ensembles is None else np.where(ensembles < 0, own, ensembles)
    groups = shadows if groups is None else np.where(groups < 0, own, groups)
    rows = pd.DataFrame({"incomplete": incomplete, "shadow": shadows, "group": groups})
    shares = {}
    for value in np.unique(lam[~incomplete]):
        touched = rows[(lam == value) | np.isnan(lam)].groupby("shadow").max()
        shares[float(value)] = float(touched.groupby("group")["incomplete"].mean().mean())
    return shares


def at_worst(variable: Variable, recovery: float, blind_loss: float, share: float, *, scored: bool = False) -> float:
    """The least recovery of a whole table, given that of its complete part, if `share` of it is as hard as can be.

    For classes, each such row is misread, and the blind guess gets it right. The targets of x_c have mean 0 and lie
    within 1 of it. There each such row has the target farthest from its estimate, the estimates are shrunk by the best
    factor, and the mean moves by at most `share`. Shadows that were `scored` without some of their sub-units first give
    back all that they could have gained.
    """
    if not share or recovery <= 0:
        return recovery
    blind = (1 - share) * blind_loss
    if variable == "disc":
        return max(recovery - share / blind, 0) if blind else 0
    explained = max(recovery * blind - share * scored, 0)
    return max(max(explained - share, 0) ** 2 / (explained + share) - share**2, 0) / (blind + share)
