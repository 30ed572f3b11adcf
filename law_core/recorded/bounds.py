"""A lower confidence bound on the best recovery, from estimates that were made one fold ahead.

To test "recovery is at most t", a gambler bets on each group that the estimator's loss will be under 1 − t times a
blind guess's. The labels are taken as given, so the blind loss of the groups still to come is known. All else is fixed
before a fold is seen: the estimator, from the folds before it, and the stake, which can never lose all the capital. If
recovery is at most t no bet is favourable, and by Ville's inequality the capital reaches 1/α with probability at most
α. The bound is the t up to which every test rejects.

Rows are saved in four ways, none of which touches that argument. The estimator is chosen on earlier folds, so α is not
shared between three. The stake is chosen there too, so the capital is not shared between stakes. Estimates are clipped,
which shrinks the worst loss and allows a larger stake. And the blind loss serves as a control variate.

Waudby-Smith and Ramdas (2024), "Estimating means of bounded random variables by betting", JRSS B 86, call such stakes
predictable plug-ins.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from law_core._support.arrays import Array, Floats
from law_core.recorded.folds import Labels, clipped

# These constants set how tight the bound is. It is valid whatever they are.
# The share of the capital that the worst outcome may take. A wrong class is that outcome, and is not rare.
MOST_AT_RISK = {"cont": 0.99, "disc": 0.8}
CONTROL_WEIGHTS = np.linspace(0, 1, 5)[:, None]
# A bet is planned on the fold before it, or on this many groups if that fold has fewer.
LEAST_PLANNED_ON = 32
# The last folds, half of the groups, in which the estimators have learnt most of what they will.
SETTLED_FOLDS = 2
BISECTIONS = 13
# For the advice on a table's size: room for bad luck, and a small table's worst gain in units of the blind loss.
HEADROOM = 1.5
CLIPPED_RANGE = 5


@dataclass(frozen=True)
class FoldBets:
    """The bets on one fold. Under "recovery is at most t", a gain has a mean of at most t · `blind_loss`."""

    gains: Floats
    blind_loss: float
    worst_gain: float
    stake: float
    most_at_risk: float
    # The fold is passed over for any t above this, since its estimator has yet to learn that much.
    played_up_to: float

    def log_growth(self, t: float) -> float:
        if t > self.played_up_to:
            return 0.0
        price = t * self.blind_loss
        stake = min(self.stake, self.most_at_risk / max(price - self.worst_gain, 1e-12))
        return float(np.log1p(stake * (self.gains - price)).sum())


def bets_on(labels: Labels, estimates: Sequence[Array], alpha: float) -> list[FoldBets]:
    """`estimates` has, for each estimator, every row's estimate from a fit to the folds before its own."""
    ends = labels.folds.ends
    # The growth that each group must bring.
    rate = -math.log(alpha) / labels.folds.group_count
    if labels.variable == "cont":
        # To clip at 1 − d costs about d³ of recovery, and saves about 11·d·rate.
        reach = np.abs(labels.values).max() * max(1 - math.sqrt(3.5 * rate), 0.3)
        estimates = [clipped(own, reach) for own in estimates]
        worst = labels.folds.group_means(np.square(np.abs(labels.values) + reach))
    else:
        worst = np.ones(labels.folds.group_count)
    losses, all_bets = np.array([labels.losses(own) for own in estimates]), []
    for previous, (start, stop) in zip(ends, pairwise(ends[1:]), strict=False):
        blind = labels.losses(labels.blind_guess(start))
        if (blind_loss := float(blind[start:].mean())) < 1e-20:
            break
        past = slice(max(ends[0], min(previous, start - LEAST_PLANNED_ON)), start)
        loss = losses[losses[:, past].mean(axis=1).argmin()]
        # Each row of these has the same mean over the groups to come.
        baselines = blind + CONTROL_WEIGHTS * (blind_loss - blind)
        gains, worst_gains = baselines - loss, (baselines - worst)[:, start:].min(axis=1)
        spreads = gains[:, past].std(axis=1).clip(min=1e-9)
        stakes = math.sqrt(2 * rate) / spreads
        allowed = np.minimum(stakes, 1 / (blind_loss - worst_gains).clip(min=1e-12))
        # By about this much the bound on the mean gain falls short of it.
        best = (rate / allowed + allowed * spreads**2 / 2).argmin()
        seen = 1 - loss[past].mean() / max(blind[past].mean(), blind_loss)
        all_bets.append(
            FoldBets(
                gains=gains[best, start:stop],
                blind_loss=blind_loss,
                worst_gain=float(worst_gains[best]),
                stake=float(stakes[best]),
                most_at_risk=MOST_AT_RISK[labels.variable],
                played_up_to=1.0 if start >= ends[-1 - SETTLED_FOLDS] else float(seen),
            )
        )
    return all_bets


def rejects(all_bets: Sequence[FoldBets], t: float, alpha: float) -> bool:
    """Whether recovery is shown to be above t."""
    return bool((np.cumsum([bets.log_growth(t) for bets in all_bets]) >= -math.log(alpha)).any())


def lower_bound(all_bets: Sequence[FoldBets], alpha: float) -> float:
    # The capital falls as t rises, except where a fold drops out. So those points are tried first, in order.
    low = 0.0
    for high in sorted({0.0, 1.0, *(max(bets.played_up_to, 0.0) for bets in all_bets)}):
        if not rejects(all_bets, high, alpha):
            break
        low = high
    for _ in range(BISECTIONS if low < high else 0):
        middle = (low + high) / 2
        low, high = (middle, high) if rejects(all_bets, middle, alpha) else (low, middle)
    return low


def groups_for_x_c(score: float, threshold: float, alpha: float) -> float:
    """About how many groups show a score of x_c to be above a threshold: Bernstein's form, with normal errors."""
    margin, variance = score - threshold, 4 * score * (1 - score)
    return -HEADROOM * math.log(alpha) * (2 * variance / margin**2 + CLIPPED_RANGE / margin)


def groups_for_classes(score: float, threshold: float, blind_errors: float, alpha: float) -> float:
    """The same for x_d, from the growth of the best allowed bet on a binomial count of errors."""
    errors, allowed = (1 - score) * blind_errors, (1 - threshold) * blind_errors
    at_risk = min(1 - errors / allowed, MOST_AT_RISK["disc"])
    growth = (1 - errors) * math.log1p(at_risk * allowed / (1 - allowed)) + errors * math.log1p(-at_risk)
    # With no errors there is no luck to allow for, only the first folds.
    return -(HEADROOM if errors else 1.1) * math.log(alpha) / max(growth, 1e-12)
