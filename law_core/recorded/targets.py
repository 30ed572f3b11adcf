"""Recorded labels as regression targets, and the losses of an estimate of them, one for each group."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from law_core.arrays import Floats, Indices
from law_core.ideal.betting import Losses
from law_core.recorded.confounding import x_c_quantiles
from law_core.recorded.folds import Folds
from law_core.substrate import Variable


@dataclass(frozen=True)
class Target:
    """A label for each row of the folds: the quantile of x_c on [−1, 1], or the code of a class."""

    variable: Variable
    labels: Floats
    folds: Folds

    @classmethod
    def of(cls, variable: Variable, folds: Folds) -> "Target":
        if variable == "disc":
            return cls(variable, folds.classes.astype(float), folds)
        # No interval exists for the R² of an unbounded variable. Quantiles are uniform, as the paper's x_c is.
        return cls(variable, x_c_quantiles(folds), folds)

    @cached_property
    def width(self) -> int:
        return 1 if self.variable == "cont" else int(self.folds.classes.max()) + 1

    def encoded(self, rows: slice) -> Floats:
        labels = self.labels[rows]
        return labels[:, None] if self.variable == "cont" else np.eye(self.width)[labels.astype(int)]

    def losses(self, rows: slice, estimates: Floats) -> Losses:
        labels, guess = self.labels[rows], self._blind_guess
        if self.variable == "cont":
            reader, blind = np.square(labels - estimates[:, 0].clip(-1, 1)), np.square(labels - guess)
            most = 4.0, (1 + abs(guess)) ** 2
        else:
            reader, blind = (labels != estimates.argmax(axis=1)).astype(float), (labels != guess).astype(float)
            most = 1.0, 1.0
        groups = self.folds.groups[rows]
        return Losses(_group_means(reader, groups), _group_means(blind, groups), *most)

    @cached_property
    def _blind_guess(self) -> float:
        """The best constant for the very rows that are scored, so that a witness gains nothing by knowing it."""
        scored = slice(self.folds.ends[0], None)
        labels, groups = self.labels[scored], self.folds.groups[scored]
        weights = 1 / np.bincount(groups)[groups]
        if self.variable == "cont":
            return float(np.average(labels, weights=weights))
        return float(np.bincount(labels.astype(int), weights).argmax())


def _group_means(values: Floats, sorted_groups: Indices) -> Floats:
    # The rows of a group are not independent, so a group is one bet.
    groups = sorted_groups - sorted_groups[0]
    return np.bincount(groups, values) / np.bincount(groups)
