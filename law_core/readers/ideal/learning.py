"""The best real reader that some effort can train, for shadows that leave a bank too sparse.

Any estimator gives a lower bound, so several are fitted and the one that does best on rows of its own is kept: plain
regressions, the Gaussian likelihood, a network on that likelihood's output and the cubic statistics, and a network that
learns what those leave over from the whole shadow. The rows on which the choice is scored are drawn afterwards.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from law_core._support.arrays import Array, Floats
from law_core._support.streams import seed_from
from law_core.model.substrate import Variable
from law_core.readers.ideal.betting import recovery
from law_core.readers.ideal.moments import (
    FLOPS_PER_VALUE,
    MOST_CUBIC_DIMENSIONS,
    CubicStatistics,
    GaussianReader,
    StateGrid,
    Whitening,
)
from law_core.readers.ideal.regressions import Estimator, Regression
from law_core.readers.ideal.simulator import Shadows, Simulator

# Shares of the effort. The rest goes on scoring.
GAUSSIAN_SHARE, CUBIC_SHARE, NETWORK_SHARE = 0.12, 0.18, 0.5
BLOCK = 4096
LEAST_LESSONS, MOST_LESSONS = 2 * BLOCK, 64 * BLOCK
HIDDEN_UNITS, BATCH = 64, 256
# What one row costs a network in one epoch, in simulated numbers.
LESSON_COST = 300
LEAST_EPOCHS, MOST_EPOCHS = 4, 24
# In numbers. The exam that picks the best estimate has fewer rows where shadows are wide.
MOST_KEPT_VALUES = 2**24


@dataclass(frozen=True)
class Learnt:
    estimators: Mapping[Variable, Estimator]
    # On the rows that chose them.
    scores: Mapping[Variable, float]
    squared_errors: Mapping[Variable, float]
    # Of simulating and reading one shadow.
    row_cost: float
    whitening: Whitening | None


def learn(
    simulator: Simulator,
    draw: Callable[[], Shadows],
    regressions: Sequence[Regression],
    work: float,
    before: Learnt | None,
) -> Learnt:
    """`draw` gives the same shadows at each call. What was learnt `before`, with less effort, competes too."""

    @cache
    def split() -> tuple[Shadows, ...]:
        shadows = draw()
        cut = 3 * len(shadows.clean) // 4
        return tuple(Shadows(*(part[rows] for part in shadows)) for rows in (np.s_[:cut], np.s_[cut:]))

    candidates = [*before.estimators.values()] if before else [fit(*split()[0][1:]) for fit in regressions]
    row_cost, whitening, exam = float(simulator.cost), before.whitening if before else None, None
    if work:
        whitening = whitening or Whitening.of(clean := split()[0].clean, simulator.readout.widths(clean))
        grid = StateGrid(simulator, whitening)
        gaussian = GaussianReader(grid, GAUSSIAN_SHARE * work)
        candidates.append(lambda observed: gaussian(grid.whitening(observed))[:, :-1])
        row_cost += gaussian.flops / FLOPS_PER_VALUE
        training = 2 * LEAST_EPOCHS * LESSON_COST
        if NETWORK_SHARE * work >= LEAST_LESSONS * (row_cost + training):
            is_narrow = whitening.dimensions <= MOST_CUBIC_DIMENSIONS
            cubic = [CubicStatistics(grid, CUBIC_SHARE * work)] if is_narrow else []
            statistics: list[GaussianReader | CubicStatistics] = [gaussian, *cubic]
            row_cost = simulator.cost + sum(own.flops for own in statistics) / FLOPS_PER_VALUE
            blocks = int(np.clip(NETWORK_SHARE * work / (row_cost + training), LEAST_LESSONS, MOST_LESSONS)) // BLOCK
            candidates += _networks(simulator, whitening, statistics, blocks, work)
            exam = simulator.shadows(min(BLOCK * (1 + blocks // 8), MOST_KEPT_VALUES // len(whitening.centre)), "exam")
    exam = exam or split()[1]
    guesses = [estimate(exam.observed) for estimate in candidates]
    scores = {
        variable: [recovery([simulator.losses(variable, exam.targets, guess)]) for guess in guesses]
        for variable in simulator.substrate.variables
    }
    best = {variable: int(np.nanargmax(own)) for variable, own in scores.items()}
    squares = {v: np.square(guesses[best[v]] - exam.targets)[:, simulator.columns[v]] for v in best}
    errors = {v: float(own.mean(axis=0).sum()) for v, own in squares.items()}
    estimators = {v: candidates[best[v]] for v in best}
    return Learnt(estimators, {v: scores[v][best[v]] for v in best}, errors, row_cost, whitening)


def _networks(
    simulator: Simulator,
    whitening: Whitening,
    statistics: Sequence[Callable[[Array], Floats]],
    blocks: int,
    work: float,
) -> Iterator[Estimator]:
    def inputs(observed: Floats) -> Array:
        whitened = whitening(observed)
        size = (np.vecdot(whitened, whitened) - whitening.dimensions) / np.sqrt(2 * whitening.dimensions)
        columns = np.column_stack([*(own(whitened) for own in statistics), size, whitened])
        # Gentle on tails, which would otherwise take over the gradient.
        return np.asarray(2 * np.arcsinh(columns / 2), np.float32)

    drawn = (simulator.shadows(BLOCK, "lessons", block) for block in range(blocks))
    parts = [(inputs(shadows.observed), shadows.targets.astype(np.float32)) for shadows in drawn]
    known, targets = (np.concatenate(part) for part in zip(*parts, strict=True))
    epochs = int(np.clip(NETWORK_SHARE * work / (4 * LESSON_COST * len(known)), LEAST_EPOCHS, MOST_EPOCHS))
    summary, rng = np.s_[:, : -whitening.dimensions], simulator.stream("networks")
    first = _trained(known[summary], targets, epochs, seed_from(rng))
    second = _trained(known, targets - first(known[summary]), epochs, seed_from(rng))
    yield lambda observed: first(inputs(observed)[summary])
    yield lambda observed: first((own := inputs(observed))[summary]) + second(own)


def _trained(inputs: Array, targets: Array, epochs: int, seed: int) -> Estimator:
    """The mean of a network's weights over its last epochs, in which the noise of single steps cancels."""
    from sklearn.neural_network import MLPRegressor

    from law_core.readers.frozen.probes import fitting

    model = MLPRegressor(
        hidden_layer_sizes=(HIDDEN_UNITS, HIDDEN_UNITS),
        batch_size=BATCH,
        learning_rate_init=2e-3,
        alpha=0.02,
        random_state=np.random.RandomState(seed % 2**32),
    )
    kept = []
    for epoch in range(epochs):
        for rows in np.array_split(np.arange(len(inputs)), len(inputs) // BLOCK):
            with fitting():
                model.partial_fit(inputs[rows], targets[rows])
            if epoch >= epochs // 2:
                kept.append([layer.copy() for layer in (*model.coefs_, *model.intercepts_)])
    for layer, *history in zip((*model.coefs_, *model.intercepts_), *kept, strict=True):
        layer[...] = np.mean(history, axis=0)
    return lambda fresh: np.asarray(model.predict(fresh), float)
