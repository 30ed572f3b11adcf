"""The study of multi-reference alignment at full size, beside the closed forms for an averaged bispectrum.

`python -m benchmarks.alignment [moments] [exponent]`. The K that a noise needs is found by doubling K until the paper's
probes pass a level, with no help from those forms.
"""

import sys
import time
from typing import NamedTuple

import numpy as np
from scipy import integrate, special, stats

from benchmarks.goals import at_least, at_most
from benchmarks.measuring import checked
from examples.alignment import averaged, bispectrum, third
from law_core import Protocol, thresholds
from law_core._support.store import Store
from law_core.model.cells import draw_cell
from law_core.readers.frozen.reader import score_cell

KS = (128, 1024, 8192)
NOISES = 2 ** np.arange(0, 3, 0.5)
LIGHT, HEAVY = slice(3), slice(3, None)
# The level is low enough for the heaviest noise to reach it within the limit on K.
LEVEL, ROWS = 0.25, 4000
GOAL_SECONDS, STANDARD_ERRORS = 300, 3


def variance(noise):
    """Of one copy's bispectrum: E|a|⁴ · E|b|² − 1, with a and b complex normal about points of length 1."""
    return 5 * noise**2 + 6 * noise**4 + 2 * noise**6


def shadow_variance(noise, k):
    return variance(noise) / k + 2 * third.noise**2


def k_for_a_linear_reader(noise):
    """Its R² is 1 / (1 + the shadow's variance), at any K."""
    return variance(noise) / (1 / LEVEL - 1 - 2 * third.noise**2)


def best_cont(noise, k):
    """If the average is normal, the posterior of the phase is von Mises, and the average's length has Rice's law."""
    width = np.sqrt(shadow_variance(noise, k) / 2)

    def explained(length):
        kappa = length / width**2
        return (special.i1e(kappa) / special.i0e(kappa)) ** 2 * stats.rice.pdf(length, 1 / width, scale=width)

    return integrate.quad(explained, 0, 1 + 10 * width)[0]


def brackets(name, ks):
    """By K, cont at λ = 0 and at λ = 1."""
    grid = ["--k", ",".join(map(str, ks)), "--lambdas", "0,1", "--effort", "0.1"]
    study, cost = checked(f"examples/alignment.py:{name}", *grid, codes=(0, 2))
    found = {k: study.by_k[k].ideal.cont for k in ks}
    for k, (aligned, shifted) in found.items():
        print(f"{name:13} K = {k:<5} aligned {aligned}  shifted {shifted}")
    print(f"{name:13} {cost}", flush=True)
    return found


def moments():
    lost = brackets("second", KS)[KS[-1]][-1].high
    print(f"two moments at K = {KS[-1]} keep at most {lost:.3f}", at_most(lost, thresholds.CONT_RESISTS))
    found = brackets("third", KS)
    print("the closed form:", *(f"{best_cont(2, k):.3f}" for k in KS))
    missed = sum(not found[k][-1].low <= best_cont(2, k) <= found[k][-1].high for k in KS)
    print(f"brackets of the bispectrum that miss it: {missed}", at_most(missed, 0))
    kept = min(shifted.low for _, shifted in brackets("nearly_clean", (64, 256)).values())
    print(f"two moments with little noise keep at least {kept:.3f}", at_least(kept, thresholds.CONT_READABLE))


class Rung(NamedTuple):
    k: int
    cont: float
    # The shadows' variance about e^(i·x_c) is off its closed form by this many standard errors.
    variance_error: float


def rung(noise, k, rows):
    substrate = averaged(bispectrum, noise, k)
    # Each cell has a seed of its own, so that their errors are independent.
    cell = draw_cell(substrate, 1.0, Protocol(n=rows, seed=round(1000 * noise) * 10**6 + 10 * k))
    squares = np.abs(cell.shadows @ [1, 1j] - np.exp(1j * cell.x_c)) ** 2
    error = (squares.mean() - shadow_variance(noise, k)) / stats.sem(squares)
    return Rung(k, score_cell(substrate, cell, Store(None)).best("cont"), error)


def ladder(noise, k, rows):
    """From a K that falls short of the level, up to the first that passes it."""
    rungs = [rung(noise, k, rows)]
    while rungs[-1].cont < LEVEL:
        rungs.append(rung(noise, 2 * rungs[-1].k, rows))
    return rungs


def log_k_needed(below, above, rows):
    """With its standard error. The log odds of an R² of two targets have a variance of about 2 / (rows · R²)."""
    scores = np.array([below.cont, above.cont])
    low, high = special.logit(scores)
    share = (special.logit(LEVEL) - low) / (high - low)
    error = np.sqrt(np.square([1 - share, share]) @ (2 / (rows * scores)))
    return np.log(below.k) + share * np.log(2), error * np.log(2) / (high - low)


def measured(noises, rows=ROWS):
    """For each noise, log K and its error; and every rung on the way."""
    needs, every, k = [], [], 1
    for noise in noises:
        *_, below, above = rungs = ladder(noise, k, rows)
        needs.append(log_k_needed(below, above, rows))
        every, k = every + rungs, above.k
    return *np.transpose(needs), every


def slope(noises, log_k, errors):
    (found, _), covariance = np.polyfit(np.log(noises), log_k, 1, w=1 / errors, cov="unscaled")
    return found, np.sqrt(covariance[0, 0])


def exponent():
    log_k, errors, rungs = measured(NOISES)
    closed = np.log(k_for_a_linear_reader(NOISES))
    for noise, own, error, expected in zip(NOISES, np.exp(log_k), errors, np.exp(closed), strict=True):
        print(f"noise {noise:4.2f} needs K = {own:7.0f} ± {error:.0%}; a linear reader, {expected:7.0f}")
    for part in (LIGHT, HEAVY):
        noises = NOISES[part]
        (found, error), (expected, _) = (slope(noises, own[part], errors[part]) for own in (log_k, closed))
        # An average of few copies is far from normal, and there the probes' network beats any linear reader.
        goal = at_most(abs(found - expected) / error, STANDARD_ERRORS, " errors") if part is HEAVY else ""
        print(
            f"noise {noises[0]:.2f} to {noises[-1]:.2f}: exponent {found:.2f} ± {error:.2f}, expected {expected:.2f}",
            goal,
        )
    worst = max(abs(one.variance_error) for one in rungs)
    print(f"the variances of {len(rungs)} cells are off the closed form by up to {worst:.1f} errors", at_most(worst, 4))


def main(names=()):
    start, parts = time.perf_counter(), {part.__name__: part for part in (moments, exponent)}
    for name in names or parts:
        parts[name]()
    seconds = time.perf_counter() - start
    print(f"the study took {seconds:.0f} s", at_most(seconds, GOAL_SECONDS, " s"))


if __name__ == "__main__":
    main(sys.argv[1:])
