"""Witnesses scored on one fold after another, each by a fit that has seen only the folds before it.

Ordinary cross-validation scores each fold with a fit that saw all the others, which leaves its errors
dependent. In this order they are a fair sequence of bets, and the fits trace a learning curve as they go.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from law_core.ideal import betting
from law_core.ideal.betting import Losses
from law_core.ideal.witnesses import Witness, kernel, ridge, trees
from law_core.recorded.result import LearningPoint, Score
from law_core.recorded.targets import Target

WITNESSES: Mapping[str, Witness] = {"ridge": ridge, "kernel": kernel, "trees": trees}
# Both ends of an interval hold together with probability 1 − ALPHA, whichever witness turns out best.
ALPHA = 0.01
ALPHA_OF_ONE_END = ALPHA / 2 / len(WITNESSES)
# The score is taken on these last folds, which are half of the rows.
SETTLED_FOLDS = 2


@dataclass(frozen=True)
class Testimony:
    """One witness on one target."""

    folds: Sequence[Losses]
    learning_curve: Sequence[LearningPoint]

    @property
    def low(self) -> float:
        return betting.bound(self.folds, ALPHA_OF_ONE_END, lower=True)

    def score(self, witness: str) -> Score:
        settled, low = self.folds[-SETTLED_FOLDS:], self.low
        score = _recovery(settled)
        high = betting.bound(settled, ALPHA_OF_ONE_END, lower=False)
        return Score(witness=witness, score=score, low=min(low, max(score, 0)), high=max(high, score))


def testify(witness: Witness, targets: Sequence[Target]) -> list[Testimony]:
    """The targets share their folds, and one fit serves them all."""
    shadows, ends = targets[0].folds.shadows, targets[0].folds.ends
    cuts = np.cumsum([target.width for target in targets])[:-1]
    last = slice(ends[-2], ends[-1])
    by_fold, on_last = [], []
    for start, stop in pairwise(ends):
        estimate = witness(shadows[:start], np.hstack([target.encoded(slice(start)) for target in targets]))
        scored = [
            [target.losses(rows, part) for target, part in zip(targets, np.hsplit(estimates, cuts), strict=True)]
            for rows in ([last] if stop == last.stop else [slice(start, stop), last])
            for estimates in [estimate(shadows[rows])]
        ]
        by_fold.append(scored[0])
        # Every point of a curve is scored on the same rows, so that its shape is not the folds' luck.
        on_last.append([LearningPoint(rows=start, score=_recovery([losses])) for losses in scored[-1]])
    return list(map(Testimony, zip(*by_fold, strict=True), zip(*on_last, strict=True)))


def best_of(testimonies: Mapping[str, Testimony]) -> Score:
    scores = [testimony.score(witness) for witness, testimony in testimonies.items()]
    return max(scores, key=lambda score: (score.low, score.score))


def _recovery(folds: Sequence[Losses]) -> float:
    # Where a blind guess is never wrong, there is nothing to recover.
    return betting.recovery(folds) if any(fold.blind.max() > 1e-20 for fold in folds) else 0.0
