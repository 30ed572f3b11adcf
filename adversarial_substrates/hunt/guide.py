"""Bayesian optimisation of a claim's margins: which substrate is most worth judging next?

The premise and the conclusion get a Gaussian process each. Their combined margin would be a poor guide, since
it falls to zero all along the premise's edge, however firmly the conclusion holds there.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri
from scipy.stats import rankdata
from sklearn import config_context
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct

from adversarial_substrates.hunt.rows import Row
from adversarial_substrates.hunt.space import CHOICES, GENES, Space
from adversarial_substrates.spec import Spec
from law_core.arrays import Floats

CANDIDATES = 300
ELITES = 6
# Changing one choice counts as far as moving a number by about this share of its range.
CHOICE_DISTANCE = 0.35
LENGTH_SCALE = 0.8
NOISE = 0.01
# Scores saturate, so most of a claim's scope is a plateau. A claim is weakest near its premise's edge.
EDGE_PULL = 0.05


def distance(row: Row) -> float:
    """How far a substrate is from a counterexample, as one number. Any that is in scope comes first."""
    if row.premise_margin is None:
        return 3.0
    if row.conclusion_margin is None:
        return 2.0 - float(np.tanh(row.premise_margin)) / 2
    return float(np.tanh(row.conclusion_margin) + EDGE_PULL * np.tanh(row.premise_margin))


def suggest(space: Space, history: Sequence[Row], points: Floats, rng: np.random.Generator, count: int) -> list[Spec]:
    """Up to `count` new specs, best first. `points` are those of the history."""
    distances = np.array([distance(row) for row in history])
    candidates = _candidates(space, points[np.argsort(distances, kind="stable")[:ELITES]], rng)
    known, unknown = _features(space, points), _features(space, candidates)
    in_scope = np.array([row.in_scope for row in history])

    depths = np.array([-np.inf if row.premise_margin is None else row.premise_margin for row in history])
    # The last score is that of the premise's edge.
    scores = _normal_scores(np.append(np.where(in_scope, np.maximum(depths, 1e-9), np.minimum(depths, -1e-9)), 0))
    mean, spread = _predict(known, scores[:-1], unknown)
    promise = log_ndtr((mean - scores[-1]) / spread)
    if in_scope.sum() >= 2:
        scores = _normal_scores(distances[in_scope])
        mean, spread = _predict(known[in_scope], scores, unknown)
        gain = (scores.min() - mean) / spread
        expected_improvement = spread * (gain * ndtr(gain) + np.exp(-0.5 * gain**2) / np.sqrt(2 * np.pi))
        promise += np.log(np.maximum(expected_improvement, 1e-300))

    seen, chosen = {row.spec for row in history}, []
    for index in np.argsort(-promise, kind="stable"):
        if (spec := space.spec(candidates[index])) and spec not in seen:
            seen.add(spec)
            chosen.append(spec)
            if len(chosen) == count:
                break
    return chosen


def _candidates(space: Space, elites: Floats, rng: np.random.Generator) -> Floats:
    """Neighbours of the best substrates so far, near and far, and some of the strategy's own draws."""
    shape, split = (CANDIDATES, len(GENES)), len(CHOICES)
    points = elites[np.minimum(rng.geometric(0.4, CANDIDATES), len(elites)) - 1]
    donors = space.survey[rng.integers(len(space.survey), size=shape), np.arange(len(GENES))]
    swapped = rng.random(shape) < rng.choice([0.0, 0.1, 0.3], (CANDIDATES, 1))
    points = np.where(swapped & (donors >= 0) & (points >= 0), donors, points)
    steps = rng.normal(size=shape) * np.exp(rng.uniform(np.log(0.01), np.log(0.5), (CANDIDATES, 1)))
    steps *= rng.random(shape) < rng.choice([0.2, 0.6], (CANDIDATES, 1))
    points[:, split:] = np.clip(points + steps, 0, 1)[:, split:]
    return np.vstack([points, space.survey[rng.integers(len(space.survey), size=CANDIDATES // 5)]])


def _features(space: Space, points: Floats) -> Floats:
    choices, numbers = space.features(points)
    return np.hstack([choices * CHOICE_DISTANCE / np.sqrt(2), numbers])


def _normal_scores(values: Floats) -> Floats:
    """Ranks on a normal scale, so that no claim's units matter."""
    return np.asarray(ndtri((rankdata(values) - 0.5) / len(values)))


def _predict(known: Floats, scores: Floats, unknown: Floats) -> tuple[Floats, Floats]:
    # The linear part carries over what holds for every structure, such as that more noise hides more.
    kernel = 0.5 * RBF(LENGTH_SCALE) + 0.5 * DotProduct(1.0)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        model = GaussianProcessRegressor(kernel, alpha=NOISE, optimizer=None, copy_X_train=False).fit(known, scores)
        mean, spread = model.predict(unknown, return_std=True)
    return mean, np.maximum(spread, 1e-6)
