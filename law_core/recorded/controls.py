"""The recorded labels dealt out anew: with no signal (the null), and with signals of known strength."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr, ndtri
from scipy.stats import rankdata

from law_core.arrays import Floats
from law_core.ideal.witnesses import ridge
from law_core.recorded.result import Detection
from law_core.recorded.scoring import testify
from law_core.recorded.targets import Target
from law_core.streams import spawned

TRIALS = 5
# The share of a planted label's latent variance that the features explain, from the weakest up.
STRENGTHS = (0.002, 0.005, 0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.45, 0.6, 0.8, 0.95, 0.995)
# As many planted targets share a fit as stay within this many values.
BATCH_VALUES = 2**21
QUADRATURE_NODES = 400


def shuffled(target: Target, seed: int) -> Target:
    """Whole groups trade places, so labels that a group shares stay shared."""
    folds = target.folds
    places = spawned(seed, "null", folds.lam).permutation(folds.group_count)[folds.groups]
    return replace(target, labels=target.labels[np.argsort(places, kind="stable")])


def detection_limit(target: Target, seed: int) -> Detection:
    """The signals are linear, so the ridge witness alone hunts them. The others could only catch more."""
    folds = target.folds
    rng = spawned(seed, "planted", folds.lam)
    scaled = folds.shadows / folds.shadows.std(axis=0).clip(min=1e-12)
    signals = _normal_scores(scaled @ rng.normal(size=(scaled.shape[1], TRIALS))).T
    del scaled
    # A group shares its noise, which is the harder case.
    noises = rng.normal(size=(TRIALS, folds.group_count))[:, folds.groups]
    ranked = np.sort(target.labels)
    step = max(1, BATCH_VALUES // (len(ranked) * target.width * TRIALS))
    for first in range(0, len(STRENGTHS), step):
        strengths = STRENGTHS[first : first + step]
        planted = [
            replace(target, labels=labels) for share in strengths for labels in _planted(ranked, share, signals, noises)
        ]
        caught = np.reshape([testimony.low > 0 for testimony in testify(ridge, planted)], (-1, TRIALS)).all(axis=1)
        if caught.any():
            weakest = _recovery_of(target, ranked, strengths[caught.argmax()])
            return Detection(lam=folds.lam, trials=TRIALS, weakest_caught=weakest)
    return Detection(lam=folds.lam, trials=TRIALS, weakest_caught=None)


def _normal_scores(columns: Floats) -> Floats:
    return np.asarray(ndtri((rankdata(columns, axis=0) - 0.5) / len(columns)))


def _planted(ranked: Floats, share: float, signal: Floats, noise: Floats) -> Floats:
    """Labels with the recorded ones' distribution, in the order of a noisy signal."""
    quantiles = ndtr(np.sqrt(share) * signal + np.sqrt(1 - share) * noise)
    return np.asarray(ranked[(quantiles * len(ranked)).astype(int).clip(max=len(ranked) - 1)])


def _recovery_of(target: Target, ranked: Floats, share: float) -> float:
    """What a reader who knew the planted signal exactly would recover."""
    nodes = ndtri((np.arange(QUADRATURE_NODES) + 0.5) / QUADRATURE_NODES)
    labels = _planted(ranked, share, nodes[:, None], nodes[None, :])
    if target.variable == "cont":
        return float(1 - labels.var(axis=1).mean() / labels.var())
    shares = np.array([(labels == code).mean(axis=1) for code in range(target.width)])
    return float(1 - (1 - shares.max(axis=0).mean()) / (1 - shares.mean(axis=1).max()))
