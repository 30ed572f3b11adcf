"""Sequential tests and intervals for a recovery score, by betting on bounded losses.

Recovery is 1 − E[loss] / E[blind loss], so (1 − t)·blind − loss has a mean with the sign of recovery − t.
A gambler who stakes on that sign cannot expect to gain when it is wrong, and by Ville's inequality
multiplies the stake by 1/α with probability at most α, however long the game and whatever the tails.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy

from law_core._support.arrays import Floats

# The best stake depends on the unknown margin, so the capital is split between several, the bold ones first.
STAKES = 0.95 * 0.5 ** np.arange(9)
LOG_STAKE_SHARES = -np.log(np.arange(1, 10) * np.arange(2, 11))


@dataclass(frozen=True)
class Losses:
    """One block of shadows: a reader's losses and a blind guess's, with the most that each can be."""

    reader: Floats
    blind: Floats
    most_reader: float
    most_blind: float

    def gains(self, threshold: float, *, above: bool) -> Floats:
        """The returns, never under −1, of a bet that recovery is above (or below) the threshold."""
        if above:
            return ((1 - threshold) * self.blind - self.reader) / self.most_reader
        return (self.reader / (1 - threshold) - self.blind) / self.most_blind

    def growth(self, threshold: float, *, above: bool) -> Floats:
        """By stake, the log of what this block multiplies the capital by."""
        return np.asarray(np.log1p(np.outer(STAKES, self.gains(threshold, above=above))).sum(axis=1))


def recovery(blocks: Sequence[Losses]) -> float:
    return 1 - sum(float(block.reader.sum()) for block in blocks) / sum(float(block.blind.sum()) for block in blocks)


class Bet:
    """The capital of a gambler who bets that recovery is above (or below) a threshold."""

    def __init__(self, threshold: float, *, above: bool) -> None:
        self._threshold, self._above = threshold, above
        self._rounds = 0
        self._log_capital = np.full(len(STAKES), -np.inf)

    def play(self, block: Losses) -> float:
        """Bet on one more block, and return the log of the capital."""
        self._rounds += 1
        # Each block brings fresh capital, since the sparse banks of early blocks may have lost theirs.
        fresh = LOG_STAKE_SHARES - math.log(self._rounds * (self._rounds + 1))
        growth = block.growth(self._threshold, above=self._above)
        self._log_capital = np.logaddexp(self._log_capital, fresh) + growth
        return float(np.logaddexp.reduce(self._log_capital))

    def is_hopeless(self, blocks: Sequence[Losses], rows_left: int, goal: float) -> bool:
        """Whether even a generous guess at the drift falls short of the goal. It can only cost a decision."""
        gains = np.concatenate([block.gains(self._threshold, above=self._above) for block in blocks])
        drift = float(gains.mean() + 1.5 * gains.std() / math.sqrt(len(gains)))
        projected = self._log_capital.clip(min=LOG_STAKE_SHARES) + rows_left * (
            STAKES * drift - 0.4 * STAKES**2 * float(gains.var())
        )
        return bool(projected.max() < goal)


def bound(blocks: Sequence[Losses], alpha: float, *, lower: bool) -> float:
    """A confidence bound in [0, 1]: the last threshold that the bet rejects at level α."""

    @cache
    def surplus(threshold: float) -> float:
        bet = Bet(threshold, above=lower)
        return max(bet.play(block) for block in blocks) + math.log(alpha)

    # Thresholds are tried from the estimate outwards, until one is rejected.
    estimate, end = min(max(recovery(blocks), 0.0), 1 - 1e-4), 0.0 if lower else 1 - 1e-5
    hardest = 1.0 if lower else 0.0
    for easiest in (end + (estimate - end) * share for share in (1, 0.93, 0.7, 0.3, 0.05, 0)):
        if surplus(easiest) > 0:
            break
        hardest = easiest
    else:
        return float(not lower)
    if surplus(hardest) >= 0:
        return hardest
    # Step outwards by the solver's tolerance, so that rounding never narrows the interval.
    tolerance = 2e-4
    root = scipy.optimize.brentq(surplus, easiest, hardest, xtol=tolerance)
    return max(0.0, root - tolerance) if lower else min(1.0, root + tolerance)
