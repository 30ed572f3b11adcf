"""Estimators scored on one fold after another, each by a fit that has seen only the folds before it.

Ordinary cross-validation scores each fold with a fit that saw all the others, which leaves its errors dependent. In
this order they are a fair sequence of bets, and the fits trace a learning curve as they go. The same is done on two
controls: the labels shuffled, and the labels dealt out along a signal of known strength.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from itertools import pairwise
from typing import Any

import numpy as np
from joblib import Parallel, cpu_count, delayed
from scipy.special import ndtr, ndtri

from law_core._support.arrays import Array, Floats
from law_core._support.progress import Progress
from law_core._support.ranks import normal_scores
from law_core._support.streams import spawned
from law_core._support.threads import single_threaded
from law_core.model.substrate import Variable
from law_core.readers.ideal import betting
from law_core.readers.ideal.regressions import kernel, ridge, trees
from law_core.recorded.bounds import SETTLED_FOLDS, bets_on, lower_bound, rejects
from law_core.recorded.folds import Folds, Labels
from law_core.recorded.result import BestScore, Detection, LearningPoint, Readout

ESTIMATORS = {"ridge": ridge, "kernel": kernel, "trees": trees}
# These fit each target apart at almost no extra cost. A tree's splits serve all its targets at once.
FIT_TARGETS_APART = ("ridge", "kernel")
# Both ends of an interval hold together with probability 1 − ALPHA, and each has half of it.
ALPHA = 0.01
CURVE_POINTS = 4
# Each fit holds a few copies of its rows, so memory grows with the threads.
MOST_THREADS = 4

TRIALS = 5
# The share of a planted label's latent variance that the features explain, from the weakest up.
STRENGTHS = (0.002, 0.005, 0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.45, 0.6, 0.8, 0.95, 0.995)
# As many planted labels share a fit as stay within this many values.
BATCH_VALUES = 2**21
QUADRATURE_NODES = 400


@dataclass(frozen=True)
class Estimates:
    """One estimator's, of one set of labels."""

    # For each row, from the fit to the folds before its own. The first fold has none, and holds zeros.
    ahead: Array
    learning_curve: Sequence[LearningPoint]


def read_out(
    cells: Sequence[Folds], variables: Sequence[Variable], seed: int, jobs: int | None, progress: Progress
) -> tuple[dict[Variable, list[Readout]], dict[Variable, Detection]]:
    """Every estimator at every λ, and the detection limit at the largest."""
    real = {folds.lam: [Labels.of(variable, folds) for variable in variables] for folds in cells}
    null = {lam: [_shuffled(labels, seed) for labels in own] for lam, own in real.items()}
    tasks: dict[Hashable, Callable[[], Any]] = {
        labels.variable: partial(_detection_limit, labels, seed) for labels in real[cells[-1].lam]
    }
    for lam in real:
        for name in ESTIMATORS:
            fits = [real[lam] + null[lam]] if name in FIT_TARGETS_APART else [real[lam], null[lam]]
            tasks |= {(lam, name, fit): partial(predict, name, targets) for fit, targets in enumerate(fits)}
    answers = _run(tasks, jobs, progress)

    def readout(folds: Folds, place: int) -> Readout:
        lam = folds.lam
        made = {name: [*answers[lam, name, 0], *answers.get((lam, name, 1), ())] for name in ESTIMATORS}
        best = best_score(real[lam][place], {name: own[place] for name, own in made.items()})
        return Readout(
            lam=lam,
            rows=len(folds.groups),
            groups=folds.group_count,
            best=best,
            null=best_score(null[lam][place], {name: own[len(variables) + place] for name, own in made.items()}),
            learning_curve=made[best.estimator][place].learning_curve,
        )

    readouts = {variable: [readout(folds, place) for folds in cells] for place, variable in enumerate(variables)}
    return readouts, {variable: answers[variable] for variable in variables}


def predict(estimator: str, targets: Sequence[Labels]) -> list[Estimates]:
    """The targets share their folds, and one fit serves them all."""
    folds = targets[0].folds
    shadows, ends = folds.shadows, folds.row_ends
    cuts = np.cumsum([labels.width for labels in targets])[:-1]
    ahead, on_last = np.zeros((2, len(targets), len(shadows)), np.result_type(*{one.values.dtype for one in targets}))
    curves: list[list[LearningPoint]] = [[] for _ in targets]

    def decoded(outputs: Floats) -> list[Array]:
        return list(map(Labels.decoded, targets, np.hsplit(outputs, cuts)))

    for start, stop in pairwise(ends):
        fit = ESTIMATORS[estimator](shadows[:start], np.hstack([labels.encoded(slice(start)) for labels in targets]))
        ahead[:, start:stop] = decoded(fit(shadows[start:stop]))
        if start >= ends[-1 - CURVE_POINTS]:
            # Every point of a curve is scored on the same rows, so that its shape is not the folds' luck.
            on_last[:, ends[-2] :] = ahead[:, start:] if stop == ends[-1] else decoded(fit(shadows[ends[-2] :]))
            for curve, labels, estimates in zip(curves, targets, on_last, strict=True):
                curve.append(LearningPoint(rows=start, score=_recovery(_losses(labels, estimates, folds.ends[-2]))))
    return [
        Estimates(own if np.iscomplexobj(labels.values) else own.real, curve)
        for labels, own, curve in zip(targets, ahead, curves, strict=True)
    ]


def best_score(labels: Labels, predictions: Mapping[str, Estimates], alpha: float = ALPHA) -> BestScore:
    first = labels.folds.ends[-1 - SETTLED_FOLDS]
    settled = {name: _losses(labels, own.ahead, first) for name, own in predictions.items()}
    name = max(settled, key=lambda name: _recovery(settled[name]))
    score = _recovery(settled[name])
    low = lower_bound(bets_on(labels, [own.ahead for own in predictions.values()], alpha / 2), alpha / 2)
    # This estimator was picked on the rows that bound it, so its end is shared with the others'.
    high = betting.bound([settled[name]], alpha / 2 / len(predictions), lower=False)
    return BestScore(witness=name, score=score, low=min(low, max(score, 0)), high=max(high, score))


def _losses(labels: Labels, estimates: Array, first_group: int) -> betting.Losses:
    guess = labels.blind_guess(labels.folds.ends[0])
    most = (4.0, (1 + abs(guess)) ** 2) if labels.variable == "cont" else (1.0, 1.0)
    return betting.Losses(labels.losses(estimates)[first_group:], labels.losses(guess)[first_group:], *most)


def _recovery(losses: betting.Losses) -> float:
    # Where a blind guess is never wrong, there is nothing to recover.
    return betting.recovery([losses]) if losses.blind.max() > 1e-20 else 0.0


def _shuffled(labels: Labels, seed: int) -> Labels:
    """Whole groups trade places, so labels that a group shares stay shared."""
    folds = labels.folds
    places = spawned(seed, "null", folds.lam).permutation(folds.group_count)[folds.groups]
    return replace(labels, values=labels.values[np.argsort(places, kind="stable")])


def _detection_limit(labels: Labels, seed: int) -> Detection:
    """The signals are linear, so ridge regression alone looks for them."""
    folds = labels.folds
    rng = spawned(seed, "planted", folds.lam)
    directions = rng.normal(size=(folds.shadows.shape[1], TRIALS)) / folds.shadows.std(axis=0).clip(min=1e-12)[:, None]
    signals = np.array([normal_scores(signal) for signal in (folds.shadows @ directions).T])
    # A group shares its noise, which is the harder case.
    noises = rng.normal(size=(TRIALS, folds.group_count))[:, folds.groups]
    # Points on a circle are ranked along the axis on which they vary most, and that is what a signal tells of them.
    axis = np.exp(0.5j * np.angle(np.square(labels.values).sum()))
    ranked = labels.values[np.argsort((labels.values / axis).real)]
    step = max(1, BATCH_VALUES // (len(ranked) * labels.width * TRIALS))
    for first in range(0, len(STRENGTHS), step):
        strengths = STRENGTHS[first : first + step]
        planted = [
            replace(labels, values=own) for share in strengths for own in _planted(ranked, share, signals, noises)
        ]
        detected = [
            rejects(bets_on(own, [made.ahead], ALPHA / 2), 0, ALPHA / 2)
            for own, made in zip(planted, predict("ridge", planted), strict=True)
        ]
        if (caught := np.reshape(detected, (-1, TRIALS)).all(axis=1)).any():
            weakest = _planted_recovery(labels, ranked, strengths[caught.argmax()])
            return Detection(lam=folds.lam, trials=TRIALS, weakest_caught=weakest)
    return Detection(lam=folds.lam, trials=TRIALS, weakest_caught=None)


def _planted(ranked: Floats, share: float, signal: Floats, noise: Floats) -> Floats:
    """Labels with the recorded ones' distribution, in the order of a noisy signal."""
    quantiles = ndtr(np.sqrt(share) * signal + np.sqrt(1 - share) * noise)
    return np.asarray(ranked[(quantiles * len(ranked)).astype(int).clip(max=len(ranked) - 1)])


def _planted_recovery(labels: Labels, ranked: Floats, share: float) -> float:
    """What a reader who knew the planted signal exactly would recover."""
    nodes = ndtri((np.arange(QUADRATURE_NODES) + 0.5) / QUADRATURE_NODES)
    values = _planted(ranked, share, nodes[:, None], nodes[None, :])
    if labels.variable == "cont":
        return float(1 - values.var(axis=1).mean() / values.var())
    shares = np.array([(values == code).mean(axis=1) for code in range(labels.width)])
    return float(1 - (1 - shares.max(axis=0).mean()) / (1 - shares.mean(axis=1).max()))


def _run(tasks: Mapping[Hashable, Callable[[], Any]], jobs: int | None, progress: Progress) -> dict[Hashable, Any]:
    # Threads that import one package at the same time can deadlock, and a pool must be loaded to be limited.
    for module in ("ensemble", "kernel_approximation", "linear_model", "pipeline"):
        import_module(f"sklearn.{module}")
    # The fits release the interpreter's lock, so threads do as well as processes and need no copy of the table.
    pool = Parallel(jobs or min(cpu_count(), MOST_THREADS), backend="threading", return_as="generator", batch_size=1)
    answers = {}
    with single_threaded():
        for key, answer in zip(tasks, pool(delayed(task)() for task in tasks.values()), strict=True):
            answers[key] = answer
            progress(len(answers), len(tasks))
    return answers
