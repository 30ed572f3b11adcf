"""The study of a mean-pooled encoder at full size, beside a reader that is made of scikit-learn's estimators.

That reader names the digit by LDA and then has a ridge regression for each. Its bags are simulated here, with none of
shadowlaw's code.
"""

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score

from benchmarks.goals import at_least, at_most
from benchmarks.measuring import checked
from examples.pooled_encoder import COPIES, DIGITS, GAIN_SPREAD, PIXEL_NOISE, STEPS, biases, encoder, shown, weights
from falsifiers.harness.report import maps
from falsifiers.harness.report.tables import table
from falsifiers.harness.report.text import curve_lines
from law_core import thresholds

SPREADS, EFFORT = (0, 1, 1.5), 0.1
GOAL_SECONDS = 300
# R² has a standard error of about 0.004 on the default rows.
SAMPLING_ALLOWANCE = 0.012


def bags(spread, count, rng):
    angle, digit = rng.uniform(*encoder.x_c, count), rng.choice(DIGITS, count)
    gain, pooled = rng.lognormal(0, GAIN_SPREAD, (count, 1)), 0
    for _ in range(encoder.k):
        step = np.rint(rng.normal(angle, spread) / (2 * np.pi) * STEPS).astype(int) % STEPS
        pixels = rng.normal(gain * shown[step, digit, rng.integers(COPIES, size=count)], PIXEL_NOISE)
        pooled += np.maximum(pixels @ weights + biases, 0) / encoder.k
    return pooled, angle, digit


def outside_cont(spread, noises, count=60_000):
    """By the noise of the readout, the R² of the angle on bags that the reader has not seen."""
    rng = np.random.default_rng(0)
    (taught, angle, digit), (fresh, truth, _) = bags(spread, count, rng), bags(spread, count // 2, rng)
    scores = {}
    for noise in noises:
        seen, unseen = rng.normal(taught, noise), rng.normal(fresh, noise)
        chances = LinearDiscriminantAnalysis().fit(seen, digit).predict_proba(unseen)
        guesses = [RidgeCV().fit(seen[digit == own], angle[digit == own]).predict(unseen) for own in DIGITS]
        scores[noise] = r2_score(truth, np.sum(chances * np.transpose(guesses), axis=1))
    return scores


def main():
    grid = ["--lambdas", ",".join(map(str, SPREADS))]
    study, cost = checked("examples/pooled_encoder.py:encoder", *grid, "--effort", str(EFFORT), codes=(0, 1, 2))
    print(f"exact readout   {cost}", *curve_lines(study), study.verdicts, *study.notes, sep="\n", flush=True)
    noisy, more = checked("examples/pooled_encoder.py:coarse", *grid, "--k", f"4,{encoder.k}")
    print(f"coarse readout  {more}", *curve_lines(noisy), *maps.answers(noisy), sep="\n")
    seconds = cost.seconds + more.seconds
    print(f"both took {seconds:.0f} s", at_most(seconds, GOAL_SECONDS, " s"), flush=True)

    sweep = {noisy.noise: noisy.ideal.cont[-1], **study.recovery_against_noise}
    outside = outside_cont(SPREADS[-1], sweep)
    rows = [(f"{noise:g}", bracket, f"{outside[noise]:.3f}") for noise, bracket in sweep.items()]
    print(*table([("noise of the readout", "cont", "by scikit-learn"), *rows]), sep="\n")
    beaten = sum(high is not None and outside[noise] - SAMPLING_ALLOWANCE > high for noise, (_, high) in sweep.items())
    print(f"precisions at which it passes the upper end: {beaten}", at_most(beaten, 0))
    least = outside[0] - SAMPLING_ALLOWANCE
    print(f"it confirms that x_c survives, with cont over {least:.3f}", at_least(least, thresholds.CONT_RESISTS))


if __name__ == "__main__":
    main()
