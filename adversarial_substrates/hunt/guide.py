"""Bayesian optimisation of a claim's margins: which substrate is most worth judging next?

Specs of channels are points in the box that some draws of the strategy span, and specs with formulas have coordinates
for their terms. An episode follows one of the two kinds. The premise and the conclusion get a Gaussian process each,
fitted to the normal scores of their margins, so that no claim's units matter. Their combined margin
would be a poor guide, since it falls to zero all along the premise's edge, however firmly the conclusion holds there.
Candidates are mutations of the best points so far, ranked by the probability that the premise holds times the
conclusion's expected improvement on a target that lies towards a violation.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import log_ndtr, ndtr

from adversarial_substrates.grammar.carriers import CARRIERS
from adversarial_substrates.hunt.mutation import Mutator, embedded, length
from adversarial_substrates.hunt.results import LogRow
from adversarial_substrates.spec import Channel, Spec
from law_core._support.arrays import Array, Floats
from law_core._support.ranks import normal_scores

SIDES = ("continuous", "discrete")
# A gene is a field of the spec (side "") or of one of its channels.
CHOICES = [("", "population"), ("", "channels"), *((side, name) for side in SIDES for name in ("carrier", "spread"))]
NUMBERS = [
    *(("", name) for name in ("k", "noise", "nuisance", "classes")),
    *((side, name) for side in SIDES for name in ("gain", "strength", "rate", "points", "offset")),
]
GENES = [*CHOICES, *NUMBERS]
WHOLE = {"k", "nuisance", "classes", "points"}
# These may be zero; the other numbers are searched on a log scale.
LINEAR = {"nuisance", "offset"}

CANDIDATES, MUTANTS = 600, 24
# Up to about this K, a screen's time goes mostly on other things than the sub-units.
CHEAP_K = 128
ELITES = 6
# Changing one choice counts as far as moving a number by about this share of its range.
CHOICE_DISTANCE = 0.35
LENGTH_SCALE = 0.8
NOISE = 0.01
# The scores of this share of the best points are extended to a distance of zero, by at most so much.
NEAR_SHARE, MOST_LEAP = 0.3, 1.0
# Scores saturate, so most of a claim's scope is a plateau. A claim is weakest near its premise's edge.
EDGE_PULL = 0.05
# For each character of the formulas. Idle terms would otherwise pile up, and take the mutations from those that matter.
LENGTH_PULL = 1e-4


def _genes(spec: Spec) -> dict[tuple[str, str], Any]:
    """The fields that make a difference to this spec."""
    genes = {("", name): getattr(spec, name) for name in ("population", "k", "noise", "nuisance")}
    if spec.discrete:
        genes["", "classes"] = spec.classes
        if spec.continuous:
            genes["", "channels"] = spec.channels
    for side in SIDES:
        if channel := getattr(spec, side):
            genes |= {(side, name): getattr(channel, name) for name in _fields(channel.carrier, channel.spread)}
    return genes


def _fields(carrier: str, spread: str) -> tuple[str, ...]:
    return ("carrier", "spread", "gain", *CARRIERS[carrier].tuned_by, *(() if spread == "none" else ("strength",)))


class SearchSpace:
    """The box that some draws of a strategy span: the choices among them, and the range of each number.

    A point holds the index of each choice (−1 where it has no part), then each number's place in its range.
    """

    def __init__(self, survey: Sequence[Spec]) -> None:
        self.mutate = Mutator([spec for spec in survey if spec.formulas] or survey)
        survey = [spec for spec in survey if not spec.formulas] or survey
        drawn = [_genes(spec) for spec in survey]
        seen = {gene: sorted({genes[gene] for genes in drawn if gene in genes}) for gene in GENES}
        self.options: list[list[str]] = [seen[gene] for gene in CHOICES]
        self._ranges = {gene: (seen[gene][0], seen[gene][-1]) for gene in NUMBERS if seen[gene]}
        self.point = lru_cache(1024)(self._point)
        self.survey = np.array([self.point(spec) for spec in survey])
        # By side and carrier, whether each of that side's numbers tunes it.
        self._tunes = {
            (side, name): np.array(
                [name in _fields(carrier, "any") for carrier in self._options(side, "carrier")] + [0]
            )
            for side, name in NUMBERS
            if side
        }

    def _options(self, side: str, name: str) -> list[str]:
        return self.options[CHOICES.index((side, name))]

    def _point(self, spec: Spec) -> Floats:
        genes = _genes(spec)
        choices = [
            options.index(genes[gene]) if genes.get(gene) in options else -1
            for gene, options in zip(CHOICES, self.options, strict=True)
        ]
        return np.array([*choices, *(self._place(gene, genes.get(gene)) for gene in NUMBERS)], float)

    def _place(self, gene: tuple[str, str], value: float | None) -> float:
        low, high = self._ranges.get(gene, (0, 0))
        if value is None or low == high:
            return 0.5
        return float((value - low) / (high - low) if gene[1] in LINEAR else np.log(value / low) / np.log(high / low))

    def spec(self, point: Floats) -> Spec | None:
        """None where the point has no carrier at all."""
        fields: dict[str, dict[str, Any]] = {side: {} for side in ("", *SIDES)}
        for (side, name), options, index in zip(CHOICES, self.options, point, strict=False):
            if options and (index >= 0 or name != "carrier"):
                fields[side][name] = options[max(int(index), 0)]
        for (side, name), place in zip(NUMBERS, point[len(CHOICES) :], strict=True):
            if (side, name) in self._ranges:
                low, high = self._ranges[side, name]
                value = low + place * (high - low) if name in LINEAR else low * (high / low) ** place
                fields[side][name] = min(max(round(value) if name in WHOLE else float(f"{value:.3g}"), low), high)
        channels = {side: _channel(fields[side]) for side in SIDES if "carrier" in fields[side]}
        if len(channels) < 2:
            fields[""].pop("channels", None)
        if "discrete" not in channels:
            fields[""].pop("classes", None)
        return Spec(**fields[""], **channels) if channels else None

    def sizes(self, points: Floats) -> Floats:
        low, high = self._ranges["", "k"]
        return np.asarray(low * (high / low) ** points[:, GENES.index(("", "k"))])

    def active(self, points: Floats) -> Array:
        """Which genes make a difference to each point."""
        column = {gene: points[:, index].astype(int) for index, gene in enumerate(CHOICES)}
        has = {side: column[side, "carrier"] >= 0 for side in SIDES}
        active = np.ones(points.shape, bool)
        for index, (side, name) in enumerate(GENES):
            if name == "channels":
                active[:, index] = has["continuous"] & has["discrete"]
            elif name == "classes":
                active[:, index] = has["discrete"]
            elif (side, name) in self._tunes:
                active[:, index] = self._tunes[side, name][column[side, "carrier"]]
            elif side:
                active[:, index] = has[side]
            if name == "strength" and "none" in (spreads := self._options(side, "spread")):
                active[:, index] &= column[side, "spread"] != spreads.index("none")
        return active

    def features(self, points: Floats) -> tuple[Floats, Floats]:
        """The choices as indicators, and the numbers centred on 0; a gene with no part is all zeros."""
        active, split = self.active(points), len(CHOICES)
        indicators = [
            (points[:, [index]] == np.arange(len(options))) & active[:, [index]]
            for index, options in enumerate(self.options)
        ]
        return np.hstack(indicators, dtype=float), (points[:, split:] - 0.5) * active[:, split:]


def _channel(fields: dict[str, Any]) -> Channel:
    kept = {name: fields[name] for name in _fields(fields["carrier"], fields["spread"]) if name in fields}
    return Channel(**kept | {"points": max(kept.get("points", 1), CARRIERS[fields["carrier"]].least_points)})


def distance(row: LogRow) -> float:
    """How far a substrate is from a counterexample, as one number. Any that is in scope comes first."""
    if row.premise_margin is None:
        return 3.0
    if row.conclusion_margin is None:
        return 2.0 - float(np.tanh(row.premise_margin)) / 2
    pulls = EDGE_PULL * np.tanh(row.premise_margin) + LENGTH_PULL * length(row.spec)
    return float(np.tanh(row.conclusion_margin) + pulls)


def suggest(
    space: SearchSpace, history: Sequence[LogRow], rng: np.random.Generator, count: int, *, formulas: bool
) -> list[Spec]:
    """Up to `count` new specs, best first. `formulas` says which kind to go on from, if the history has both."""
    seen = {row.spec for row in history}
    history = [row for row in history if bool(row.spec.formulas) == formulas] or history
    distances = np.array([distance(row) for row in history])
    order = np.argsort(distances, kind="stable")
    best = order[:ELITES]
    candidates: Iterable[Spec | None]
    if history[0].spec.formulas:
        parents = (history[best[rank]].spec for rank in _ranks(len(best), MUTANTS, rng))
        mutants = [mutant for parent in parents if (mutant := space.mutate(parent, history[best[-1]].spec, rng))]
        known, unknown = np.split(embedded([*(row.spec for row in history), *mutants]), [len(history)])
        ranked = ranked_by_promise(history, distances, known, unknown, np.array([_cost(mutant) for mutant in mutants]))
        candidates = (mutants[index] for index in ranked)
    else:
        points = np.array([space.point(row.spec) for row in history])
        # The best of each set of choices, or else near-copies of one substrate would be the only parents.
        firsts = np.unique(points[order, : len(CHOICES)], axis=0, return_index=True)[1]
        moved = _candidates(space, points[order[np.sort(firsts)[:ELITES]]], rng)
        costs = 1 + space.sizes(moved) / CHEAP_K
        ranked = ranked_by_promise(history, distances, _features(space, points), _features(space, moved), costs)
        candidates = (space.spec(moved[index]) for index in ranked)
    chosen: list[Spec] = []
    for spec in candidates:
        if spec and spec not in seen and spec not in chosen:
            chosen.append(spec)
            if len(chosen) == count:
                break
    return chosen


def _cost(spec: Spec) -> float:
    return (1 + spec.k * spec.points / CHEAP_K) * (1 + length(spec))


def _ranks(elites: int, count: int, rng: np.random.Generator) -> Array:
    return np.minimum(rng.geometric(0.4, count), elites) - 1


def ranked_by_promise(
    history: Sequence[LogRow], distances: Floats, known: Floats, unknown: Floats, costs: Array
) -> Array:
    """The candidates in order of their promise for the time that they would take."""
    if not len(unknown):
        return np.arange(0)
    in_scope = np.array([row.in_scope for row in history])
    depths = np.array([-np.inf if row.premise_margin is None else row.premise_margin for row in history])
    # The last score is that of the premise's edge.
    scores = normal_scores(np.append(np.where(in_scope, np.maximum(depths, 1e-9), np.minimum(depths, -1e-9)), 0))
    mean, spread = _predict(known, scores[:-1], unknown)
    promise = log_ndtr((mean - scores[-1]) / spread)
    if in_scope.sum() >= 2:
        scores = normal_scores(distances[in_scope])
        mean, spread = _predict(known[in_scope], scores, unknown)
        gain = (_target(distances[in_scope], scores) - mean) / spread
        expected_improvement = spread * (gain * ndtr(gain) + np.exp(-0.5 * gain**2) / np.sqrt(2 * np.pi))
        promise += np.log(np.maximum(expected_improvement, 1e-300))
    return np.argsort(np.log(costs) - promise, kind="stable")


def _target(distances: Floats, scores: Floats) -> float:
    """Where a violation would lie among the scores. Aiming only at the best so far would polish it for ever."""
    slope = (np.quantile(scores, NEAR_SHARE) - scores.min()) / max(
        np.quantile(distances, NEAR_SHARE) - distances.min(), 1e-6
    )
    return float(scores.min() - np.clip(slope * distances.min(), 0, MOST_LEAP))


def _candidates(space: SearchSpace, elites: Floats, rng: np.random.Generator) -> Floats:
    """Neighbours of the best substrates so far, near and far, and some of the strategy's own draws."""
    shape, split = (CANDIDATES, len(GENES)), len(CHOICES)
    points = elites[_ranks(len(elites), CANDIDATES, rng)]
    donors = space.survey[rng.integers(len(space.survey), size=shape), np.arange(len(GENES))]
    swapped = rng.random(shape) < rng.choice([0.0, 0.1, 0.3], (CANDIDATES, 1))
    points = np.where(swapped & (donors >= 0) & (points >= 0), donors, points)
    steps = rng.normal(size=shape) * np.exp(rng.uniform(np.log(0.01), np.log(0.5), (CANDIDATES, 1)))
    steps *= rng.random(shape) < rng.choice([0.2, 0.6], (CANDIDATES, 1))
    points[:, split:] = np.clip(points + steps, 0, 1)[:, split:]
    return np.vstack([points, space.survey[rng.integers(len(space.survey), size=CANDIDATES // 5)]])


def _features(space: SearchSpace, points: Floats) -> Floats:
    choices, numbers = space.features(points)
    return np.hstack([choices * CHOICE_DISTANCE / np.sqrt(2), numbers])


def _predict(known: Floats, scores: Floats, unknown: Floats) -> tuple[Floats, Floats]:
    # scikit-learn takes a second to import, which only a worker that gets this far should pay.
    from sklearn import config_context
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import RBF, DotProduct

    # The linear part carries over what holds for every structure, such as that more noise hides more.
    kernel = 0.5 * RBF(LENGTH_SCALE) + 0.5 * DotProduct(1.0)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        model = GaussianProcessRegressor(kernel, alpha=NOISE, optimizer=None, copy_X_train=False).fit(known, scores)
        mean, spread = model.predict(unknown, return_std=True)
    return mean, np.maximum(spread, 1e-6)
