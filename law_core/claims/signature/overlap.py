"""Upper bounds on recovery at any K, from how much the shadows of two states must overlap.

The reader is told all but a choice between two states: x_c or its mirror image, or one of two classes. The overlap of
their shadows is bounded from one sub-unit's distribution in each, in two ways. `coupling` pairs off the sub-units, and
is the better for large ensembles. For small ones, a reader who sees the sub-units singly, each under noise √K times as
wide, does at least as well as any reader of the shadow. docs/law.md has the proofs.

Each pair of states has its own nodes of the population. Both bounds are convex in the population, so on average too few
nodes can only loosen them.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from operator import attrgetter

import numpy as np
import scipy
from scipy.special import ndtr

from law_core._support.arrays import Floats, Indices
from law_core._support.streams import seed_from, spawned
from law_core._support.threads import single_threaded
from law_core.claims.signature import coupling
from law_core.claims.signature.coupling import Overlap
from law_core.claims.signature.moments import Signature, widths_and_axes
from law_core.claims.signature.quadrature import NODES, POOL_SIZE, even_rule, mean_and_error
from law_core.model.substrate import Substrate

# Pairs of states for a quick look, and for a thorough one as many as the sub-units' numbers allow.
STATES, MOST_STATES, THOROUGH_VALUES = 16, 256, 2**23
PILOT_STATES = 3
# Where nothing but the nodes differs between them, a quarter will do.
STATES_PER_REPEAT = 4
# Nodes times numbers for all the states, past which the integral would take minutes.
MOST_VALUES = 2**26
LEAST_NODES = 4 * NODES
# Seen singly, every so many sub-units need a block of nodes.
UNITS_PER_BLOCK = 16
MOST_SEEN_SINGLY = UNITS_PER_BLOCK * LEAST_NODES // NODES
# Distances come faster from products, but beside louder atoms they would be lost to rounding.
LOUDEST_MULTIPLIED = 1e5
# Classes are tried only if a Gaussian floor would give this share of the overlap that is needed.
PROMISE = 0.3

Method = Callable[[Floats, Floats, int], Overlap]
# From places in [0, 1] to the x and the classes of a pair of states for each.
Pairs = Callable[[Floats], tuple[Floats, Indices]]


@dataclass(frozen=True)
class Ceilings:
    """One substrate at one λ. Its sub-units must be independent and alike, and its classes equally likely.

    Each ceiling is raised by `refinement` standard errors of its integral over x_c. It is tightened only until it is
    `enough`, and one that cannot get there is rough.
    """

    substrate: Substrate
    lam: float
    refinement: int
    seed: int

    @property
    def is_affordable(self) -> bool:
        return self._states * self._values_per_state <= MOST_VALUES

    def cont(self, enough: float = 0.0) -> float:
        rng, classes = self._stream("cont"), self.substrate.class_count

        def mirror_images(places: Floats) -> tuple[Floats, Indices]:
            # x and −x are drawn in proportion to x², and any class is as likely at any place.
            labels = (np.arange(len(places)) + rng.integers(classes)) % classes
            return np.outer(np.cbrt(places), [1, -1]), np.column_stack([labels, labels])

        hopeless = 1 - 2 * enough if enough else 0.0
        with single_threaded():
            return 1 - self._mean(_unsigned, mirror_images, hopeless, 1 - enough / 2, rng)

    def disc(self, signature: Signature, enough: float = 0.0) -> float:
        """Pairs of classes count as long as they close no loop. The signature only says which to try first."""
        count, rng = self.substrate.class_count, self._stream("disc")
        joined, ceiling = scipy.cluster.hierarchy.DisjointSet(range(count)), 1.0
        with single_threaded():
            promises = {pair: _gaussian_overlap(signature, pair) for pair in combinations(range(count), 2)}
            for pair in sorted(promises, key=promises.__getitem__, reverse=True):
                needed = (ceiling - enough) * (count - 1)
                each = needed / max(joined.n_subsets - 1, 1)
                if needed <= 0 or (enough and promises[pair] < PROMISE * each):
                    break
                if joined.connected(*pair):
                    continue
                # A pair that disappoints must not block the others.
                hopeless = PROMISE * min(each, promises[pair])
                common = self._mean(attrgetter("common"), partial(_at_one_x, pair), hopeless, 1.5 * needed, rng)
                if common > hopeless:
                    joined.merge(*pair)
                    ceiling -= common / (count - 1)
        return ceiling

    def _mean(
        self, score: Callable[[Overlap], float], pairs: Pairs, hopeless: float, ample: float, rng: np.random.Generator
    ) -> float:
        """A lower bound on the mean score of some pairs of states, or a rough figure if that is `hopeless`.

        A few pairs choose the method and others measure it, so that the choice cannot flatter the bound.
        """

        def scores(method: Method, count: int) -> Floats:
            count = count if self.substrate.x_c else math.ceil(count / STATES_PER_REPEAT)
            x, classes = pairs((np.arange(count) + rng.random(count)) / count)
            return np.array([score(method(*atoms, self.substrate.k)) for atoms in self._steps(x, classes, rng)])

        methods: list[Method] = [coupling.alike, coupling.in_place, coupling.rearranged]
        if self.substrate.k <= MOST_SEEN_SINGLY:
            methods.insert(2, partial(singly, rng=rng))
        pilots: dict[Method, float] = {}
        for method in methods:
            pilots[method] = float(scores(method, PILOT_STATES * self.refinement).mean())
            if pilots[method] >= ample:
                break
        best = max(pilots, key=pilots.__getitem__)
        if pilots[best] <= hopeless:
            return pilots[best]
        mean, error = mean_and_error(scores(best, self._states))
        return max(0.0, mean - self.refinement * error)

    def _steps(self, x: Floats, classes: Indices, rng: np.random.Generator) -> Iterator[tuple[Floats, Floats]]:
        """With their weights. `x` and `classes` have a row for each pair of states, which share nodes and draws."""
        substrate, shifts = self.substrate, min(self._states, math.ceil(POOL_SIZE / self._nodes))
        rule = even_rule(substrate.population, self._nodes, shifts)
        for x_c, labels, place in zip(substrate.unscaled(x), classes, rng.permutation(self._states), strict=False):
            xi, stream = rule.nodes[rng.integers(2), [place % shifts]], seed_from(rng)
            batches = (substrate.units(x_c[[i]], labels[[i]], xi, self.lam, spawned(stream)) for i in range(2))
            values = np.array([substrate.coordinates(substrate.evaluate(units).astype(float)) for units in batches])
            # Beside a large constant, small differences would be lost to rounding.
            values -= values[0, self._nodes // 2].copy()
            yield values / (substrate.noise_width * substrate.k), rule.weights[place % shifts]

    def _stream(self, variable: str) -> np.random.Generator:
        return spawned(self.seed, "overlap", variable, self.refinement, float(self.lam))

    @property
    def _nodes(self) -> int:
        # One sub-unit in 30 K can give x_c away, so no node may stand for as many as one in K.
        return max(LEAST_NODES, 2 * self.substrate.k * self.refinement**2)

    @property
    def _values_per_state(self) -> int:
        return self._nodes * self.substrate.values_per_unit

    @property
    def _states(self) -> int:
        affordable = min(MOST_STATES, THOROUGH_VALUES // self._values_per_state)
        return STATES if self.refinement == 1 else max(STATES * self.refinement, affordable)


def _unsigned(overlap: Overlap) -> float:
    """The share of the variance of a sign that no reader can explain."""
    return max(overlap.affinity**2, overlap.common)


def _at_one_x(pair: tuple[int, int], places: Floats) -> tuple[Floats, Indices]:
    return np.outer(2 * places - 1, [1, 1]), np.tile(pair, (len(places), 1))


def _gaussian_overlap(signature: Signature, pair: tuple[int, int]) -> float:
    first, second = signature.means[list(pair)]
    widths, axes = widths_and_axes(signature.floors[list(pair)].mean(axis=(0, 1)))
    return float(np.mean(2 * ndtr(-np.linalg.norm((first - second) @ axes / widths, axis=1) / 2)))


def singly(steps: Floats, weights: Floats, k: int, rng: np.random.Generator) -> Overlap:
    """For a reader who sees each sub-unit under its own noise, and is told which block of the nodes it came from."""
    stride = len(weights) // NODES
    blocks = [slice(start, None, stride) for start in rng.permutation(stride)[: math.ceil(k / UNITS_PER_BLOCK)]]
    p, q = np.hstack([_densities(math.sqrt(k) * steps[:, block], weights[block], rng) for block in blocks])
    # The points were drawn from p + q.
    shares = np.concatenate([np.tile(weights[block], 2) for block in blocks])
    shares *= 2 / (shares.sum() * (p + q))
    between, ratios = shares * np.sqrt(p * q), np.log(p / q)
    affinity, mean = between.sum(), np.average(ratios, weights=between)
    swing = k * np.average((ratios - mean) ** 2, weights=between) + (k * mean) ** 2
    overlap = coupling.overlap_from(-2 * k * math.log(affinity), swing, 0)
    return overlap._replace(common=max(overlap.common, float(shares @ np.minimum(p, q)) ** k))


def _densities(atoms: Floats, weights: Floats, rng: np.random.Generator) -> Floats:
    """Of the two mixtures of unit Gaussians, up to a common factor, at one noisy point around each atom."""
    atoms = np.concatenate(atoms)
    points = atoms + rng.standard_normal(atoms.shape)
    if np.abs(atoms).max() < LOUDEST_MULTIPLIED:
        logs = points @ atoms.T - 0.5 * np.vecdot(atoms, atoms)
    else:
        logs = -0.5 * scipy.spatial.distance.cdist(points, atoms, "sqeuclidean")
    logs -= logs.max(axis=1, keepdims=True)
    # Single precision is several times faster, but for its denormal numbers.
    densities = np.exp(np.maximum(logs, -60, out=logs).astype(np.float32)).reshape(-1, len(weights))
    return np.asarray((densities @ weights.astype(np.float32)).reshape(-1, 2).astype(float).T)
