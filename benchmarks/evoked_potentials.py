"""The study of evoked potentials at full size, beside two closed forms and scikit-learn's LDA.

LDA reads trials that are simulated here one by one, with none of shadowlaw's code and no covariance matrix.
"""

from dataclasses import replace

import numpy as np
from scipy import optimize, signal, stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_predict

from benchmarks.goals import at_most
from benchmarks.measuring import checked
from examples.evoked_potentials import NOISE, NOISE_MEMORY, ODDBALL, STANDARD, TIMES, WAVE_WIDTH, erp
from falsifiers.harness.report import maps
from falsifiers.harness.report.tables import table
from law_core import Protocol, thresholds
from law_core.model.cells import draw_cell

KS, JITTERS = (16, 32, 64, 128, 256), (0, 25, 50, 100, 150)
GOAL_SECONDS, SPECTRUM_TOLERANCE, STANDARD_ERRORS = 300, 0.01, 3
RARE, STEP = erp.x_d["oddball"], TIMES[1] - TIMES[0]


def spectrum_error(jitter):
    """The most by which the clean mean's spectrum, with each latency undone, is off exp(−2π²f²σ²) of one wave's."""
    cell = draw_cell(replace(erp, unit_noise=0), jitter, Protocol())
    frequencies = np.fft.rfftfreq(len(TIMES), STEP)
    aligned = np.fft.rfft(cell.shadows) * np.exp(2j * np.pi * np.outer(cell.x_c - TIMES[0], frequencies))
    area = np.array([STANDARD, ODDBALL])[cell.classes].mean() * np.sqrt(2 * np.pi) * WAVE_WIDTH / STEP
    expected = np.exp(-2 * np.pi**2 * frequencies**2 * (WAVE_WIDTH**2 + jitter**2))
    return np.abs(aligned.mean(axis=0) / area - expected).max()


def matched_filter_disc(jitter, k):
    """For a reader who is told the latency and sees the expected wave. With no jitter, no reader does better."""
    width = np.hypot(WAVE_WIDTH, jitter)
    difference = (ODDBALL - STANDARD) * WAVE_WIDTH / width * np.exp(-0.5 * ((TIMES - 400) / width) ** 2)
    distance = np.sqrt(k * difference @ np.linalg.solve(erp.unit_noise, difference))
    cut = distance / 2 + np.log((1 - RARE) / RARE) / distance
    return 1 - ((1 - RARE) * stats.norm.sf(cut) + RARE * stats.norm.cdf(cut - distance)) / RARE


def matched_filter_trials(jitter):
    return optimize.brentq(lambda k: matched_filter_disc(jitter, k) - thresholds.DISC_DETERMINED, 1, 1e5)


def lda_disc(jitter, ks, subjects=8000):
    """By K, LDA's cross-validated disc and its standard error."""
    rng, memory = np.random.default_rng(jitter), np.exp(-STEP / NOISE_MEMORY)
    latency, is_oddball = rng.normal(400, 40, (subjects, 1)), rng.random(subjects) < RARE
    height, total, scores = np.where(is_oddball, ODDBALL, STANDARD)[:, None], 0, {}
    for k in range(1, max(ks) + 1):
        shocks = rng.normal(0, NOISE, (subjects, len(TIMES)))
        shocks[:, 1:] *= np.sqrt(1 - memory**2)
        wave = height * np.exp(-0.5 * ((TIMES - rng.normal(latency, jitter)) / WAVE_WIDTH) ** 2)
        total += wave + signal.lfilter([1], [1, -memory], shocks)
        if k in ks:
            misses = cross_val_predict(LinearDiscriminantAnalysis(), total / k, is_oddball) != is_oddball
            scores[k] = 1 - misses.mean() / RARE, stats.sem(misses) / RARE
    return scores


def main():
    grid = ["--k", ",".join(map(str, KS)), "--lambdas", ",".join(map(str, JITTERS))]
    study, cost = checked("examples/evoked_potentials.py", *grid)
    print(f"{len(KS)} × {len(JITTERS)} cells  {cost}", at_most(cost.seconds, GOAL_SECONDS, " s"), flush=True)

    lda = [lda_disc(jitter, KS) for jitter in JITTERS]
    by_lda = [next((k for k in KS if own[k][0] >= thresholds.DISC_DETERMINED), "none") for own in lda]
    columns = ["x_d by LDA", *by_lda], ["by the matched filter", *(f"{matched_filter_trials(j):.0f}" for j in JITTERS)]
    print(*table([(*row, *more) for row, *more in zip(maps.smallest_k(study), *columns, strict=True)]), sep="\n")
    print(*maps.answers(study), sep="\n")

    cells = [(bracket, *own[k]) for k in KS for bracket, own in zip(study.by_k[k].ideal.disc, lda, strict=True)]
    beaten = sum(score - STANDARD_ERRORS * error > bracket.high for bracket, score, error in cells)
    print(f"cells where LDA passes the upper end: {beaten}", at_most(beaten, 0))
    print(f"LDA is under the lower end by up to {max(bracket.low - score for bracket, score, _ in cells):.3f}")
    too_high = sum(study.by_k[k].ideal.disc[0].low > matched_filter_disc(0, k) for k in KS)
    print(f"cells with no jitter where the lower end passes the matched filter: {too_high}", at_most(too_high, 0))
    error = max(map(spectrum_error, JITTERS))
    print(f"the spectrum is off its closed form by up to {error:.4f} of its peak", at_most(error, SPECTRUM_TOLERANCE))


if __name__ == "__main__":
    main()
