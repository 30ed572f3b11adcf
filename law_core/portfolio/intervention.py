"""§4's registered prediction: raise a marginal body's spread, and cont falls while disc holds."""

import numpy as np
from scipy.special import softmax

from law_core import gates, thresholds
from law_core.checks import Answer
from law_core.findings import Finding, all_of
from law_core.portfolio.row import OWN_SPREAD, Row
from law_core.readers import Interval
from law_core.study import Study
from law_core.substrate import Substrate

PREDICTION = "cont falls, disc holds"
QUADRATURE_POINTS = 1000


def ceiling(substrate: Substrate, lam: float) -> float:
    """The cont of a reader who is told every sub-unit's x_c + λξ, which is all that a row's shadow knows of x_c.

    It bounds cont where a bank of many-featured shadows is too sparse to. For Gaussian ξ the mean is sufficient.
    """
    low, high = substrate.x_c or (0, 0)
    error = lam / np.sqrt(substrate.k)
    x = low + (np.arange(QUADRATURE_POINTS) + 0.5) / QUADRATURE_POINTS * (high - low)
    told = np.linspace(low - 8 * error, high + 8 * error, QUADRATURE_POINTS)
    joint = softmax(-0.5 * np.square((told[:, None] - x) / error))
    chance = joint.sum(axis=1)
    return float(np.sum(np.square(joint @ (x - x.mean())) / chance) / x.var())


def _cont(study: Study, lam: float) -> Interval:
    low, high = study.ideal.bracket("cont", lam)
    return Interval(low, max(low, min(1.0 if high is None else high, ceiling(study.substrate, lam))))


def falls(before: Interval, after: Interval) -> Finding:
    gap = before.low - (1.0 if after.high is None else after.high)
    rises = before.high is not None and after.low >= before.high
    return Finding(True if gap > 0 else False if rises else None, gap, f"cont goes from {before} to {after}")


def intervene(row: Row, study: Study) -> Answer:
    """From the body's own spread to the end of the grid. Intervals are at 99%."""
    raised = study.protocol.lambdas[-1]
    cont = [_cont(study, lam) for lam in (OWN_SPREAD, raised)]
    disc = [study.ideal.bracket("disc", lam) for lam in (OWN_SPREAD, raised)]
    fall, hold = falls(*cont), gates.determined(study.ideal)
    of_cont = {True: "cont falls", False: "cont stays", None: "cont undecided"}[fall.truth]
    if fall.truth and cont[1].low > thresholds.CONT_RESISTS:
        of_cont += " but survives"
    of_disc = {True: "disc holds", False: "disc decays", None: "disc undecided"}[hold.truth]
    answer = Answer.of(
        all_of([fall, hold]),
        paper=PREDICTION,
        measured=f"{of_cont}, {of_disc}",
        caveat=row.caveat,
        cont=[list(interval) for interval in cont],
        disc=[list(interval) for interval in disc],
    )
    moves = f"from λ={OWN_SPREAD:g} to λ={raised:g}, {fall.evidence} and disc from {disc[0]} to {disc[1]}"
    return answer._replace(evidence=f"{moves}; {hold.evidence}")
