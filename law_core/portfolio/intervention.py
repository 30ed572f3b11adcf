"""§4's registered prediction: raise a marginal body's spread, and cont falls while disc holds.

Spread blurs x_c even in the bare map, which has no body, so a fall counts only by its excess over the bare map's.
The bare map's fall is an integral. The body's lies between the differences of the ends of two of the ideal reader's
intervals, and so needs an upper bound on cont at the raised spread: a reader who merely does badly there shows nothing.
"""

import numpy as np
from scipy.special import softmax

from law_core import gates, thresholds
from law_core.checks.checklist import Answer
from law_core.checks.study import Study
from law_core.findings import Finding, all_of, fact
from law_core.portfolio.system import OWN_SPREAD, System
from law_core.readers import Interval

PREDICTION = "cont falls, disc holds"
QUADRATURE_POINTS = 1000
# The chance that either interval of cont misses, and so that the interval of the excess does.
ALPHA = 0.01
# A difference of differences needs narrower intervals than a curve does.
WIDTH = 0.01
MOST_BLOCKS = 16


def bare_cont(lam: float, k: int, noise: float) -> float:
    """The best cont from the mean of k values of x_c + λξ, plus noise, for Gaussian ξ and x_c on [−1, 1]."""
    error = np.sqrt(lam**2 / k + noise**2)
    x = (2 * np.arange(QUADRATURE_POINTS) + 1) / QUADRATURE_POINTS - 1
    shadows = np.linspace(-1 - 8 * error, 1 + 8 * error, QUADRATURE_POINTS)
    joint = softmax(-0.5 * np.square((shadows[:, None] - x) / error))
    return float(np.sum(np.square(joint @ x) / joint.sum(axis=1)) / x.var())


def excess_fall(before: Interval, after: Interval, control_fall: float) -> tuple[float, float]:
    """The least and the most by which cont fell further than the control's."""
    most_before, most_after = (1.0 if high is None else high for _, high in (before, after))
    return before.low - most_after - control_fall, most_before - after.low - control_fall


def _cont(study: Study, lam: float) -> Interval:
    return study.ideal.reading(lam).interval("cont", ALPHA / 2, WIDTH, thorough=True, blocks=MOST_BLOCKS)


def intervene(system: System, study: Study) -> Answer:
    """From the body's own spread to the end of the grid. A control must agree with the integral: an excess of 0."""
    substrate, spreads = study.substrate, (OWN_SPREAD, study.protocol.lambdas[-1])
    before, after = (_cont(study, lam) for lam in spreads)
    bare_before, bare_after = (bare_cont(lam, substrate.k, substrate.noise) for lam in spreads)
    least, most = excess_fall(before, after, bare_before - bare_after)
    evidence = (
        f"from λ={spreads[0]:g} to λ={spreads[1]:g}, cont goes from {before} to {after} and the control's from "
        f"{bare_before:.3f} to {bare_after:.3f}, so the fall beyond the control's is {least:+.3f} to {most:+.3f}"
    )
    fall = Finding(True if least > 0 else False if most < 0 else None, (least + most) / 2, evidence, most - least)
    hold = gates.determined(study.ideal)
    of_cont = {
        True: "cont falls beyond the control",
        False: "cont falls less than the control",
        None: "no fall shown beyond the control",
    }[fall.truth]
    if fall.truth and after.low > thresholds.CONT_RESISTS:
        of_cont += " but survives"
    of_disc = {True: "disc holds", False: "disc decays", None: "disc undecided"}[hold.truth]
    answer = Answer.of(
        all_of([fall if system.paper else fact(fall.truth is None, evidence), hold]),
        paper=PREDICTION if system.paper else "no prediction",
        measured=f"{of_cont}, {of_disc}",
        caveat=system.caveat,
        control=system.paper is None,
        excess=[least, most],
    )
    return answer._replace(evidence=f"{evidence}; {hold.evidence}")
