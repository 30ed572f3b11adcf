"""The lower bound on a table: tight, and wrong no more often than it says."""

import numpy as np
import pytest
from scipy.special import i0, i1, ndtr

from law_core.recorded.bounds import bets_on, lower_bound
from law_core.recorded.folds import Folds, Labels
from law_core.recorded.scoring import ESTIMATORS, best_score, predict
from tests.support.recorded_tables import quantile_recovery


def labels_of(variable, values, feature, repeats=1):
    groups, absent = np.arange(len(values)).repeat(repeats), np.zeros(len(values), int)
    x_c, classes = (values, absent) if variable == "cont" else (absent, values)
    return Labels.of(variable, Folds(0, feature[groups, None], x_c[groups], classes[groups], groups))


@pytest.mark.parametrize(("rows", "noise", "score", "least"), [(600, 0.195, 0.90, 0.80), (100, 0.105, 0.97, 0.49)])
def test_few_rows_are_wasted(rows, noise, score, least):
    rng, found = np.random.default_rng(0), []
    for x_c in rng.uniform(-1, 1, (5, rows)):
        labels = labels_of("cont", x_c, rng.normal(x_c, noise))
        found.append(best_score(labels, {name: predict(name, [labels])[0] for name in ESTIMATORS}))
    assert np.median([one.score for one in found]) == pytest.approx(score, abs=0.01)
    assert np.median([one.low for one in found]) >= least


def normal(rng, rows, explained):
    signal, noise = rng.normal(size=(2, rows))
    x_c, best = (
        np.sqrt(explained) * signal + np.sqrt(1 - explained) * noise,
        signal * np.sqrt(explained / (2 - explained)),
    )
    return "cont", x_c, 2 * ndtr(best) - 1, quantile_recovery(explained)


def rare_reversals(rng, rows, rate):
    """The worst case for the bound: a perfect reading that now and then has the wrong sign."""
    x_c = rng.uniform(-1, 1, rows)
    return "cont", x_c, (1 - 2 * rate) * np.where(rng.random(rows) < rate, -x_c, x_c), (1 - 2 * rate) ** 2


def flipped_classes(rng, rows, rate):
    classes = rng.permutation(rows) % 2
    return "disc", classes, 1.0 * (classes ^ (rng.random(rows) < rate)), 1 - 2 * rate


@pytest.mark.parametrize("repeats", [1, 4])
@pytest.mark.parametrize(
    ("draw", "rows", "level"),
    [
        (normal, 60, 0),
        (normal, 400, 0.3),
        (normal, 100, 0.95),
        (rare_reversals, 200, 0.01),
        (flipped_classes, 200, 0.03),
    ],
)
def test_the_best_possible_reader_passes_the_truth_no_more_often_than_alpha(draw, rows, level, repeats):
    rng, alpha, misses = np.random.default_rng(1), 0.25, []
    for _ in range(120):
        variable, values, best, truth = draw(rng, rows, level)
        # Two useless rivals, which must not be chosen with hindsight.
        rivals = [best, rng.permutation(values.clip(-1, 1) / 1), rng.permutation(best)]
        all_bets = bets_on(labels_of(variable, values, best, repeats), [own.repeat(repeats) for own in rivals], alpha)
        misses.append(lower_bound(all_bets, alpha) > truth)
    assert np.mean(misses) <= alpha


def von_mises_errors(rng, angles, concentration):
    length = i1(concentration) / i0(concentration)
    return length * np.exp(1j * rng.vonmises(angles, concentration)), length**2


def rare_half_turns(rng, angles, rate):
    return (1 - 2 * rate) * np.exp(1j * (angles + np.pi * (rng.random(len(angles)) < rate))), (1 - 2 * rate) ** 2


@pytest.mark.parametrize("repeats", [1, 4])
@pytest.mark.parametrize(
    ("read", "rows", "level"),
    [(von_mises_errors, 60, 0), (von_mises_errors, 400, 1), (von_mises_errors, 100, 30), (rare_half_turns, 200, 0.01)],
)
def test_the_bound_keeps_its_error_rate_on_a_circle(read, rows, level, repeats):
    rng, alpha, lows, groups = np.random.default_rng(2), 0.25, [], np.arange(rows).repeat(repeats)
    for angles in rng.uniform(0, 2 * np.pi, (120, rows)):
        best, truth = read(rng, angles, level)
        labels = Labels.of("cont", Folds(0, angles[groups, None], angles[groups], 0 * groups, groups, 2 * np.pi))
        # The targets are centred and scaled, and the reader's estimates must follow.
        centre = np.exp(1j * angles).mean()
        best = (best - centre) / np.abs(np.exp(1j * angles) - centre).max()
        lows.append(lower_bound(bets_on(labels, [best[groups], rng.permutation(best)[groups]], alpha), alpha))
    assert np.mean(np.array(lows) > truth) <= alpha
    assert np.median(lows) >= 0.6 * truth
