"""A sub-unit's mean signature and floor, by quadrature over the population."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, wraps
from typing import Protocol, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from law_core._support.arrays import Array, Floats
from law_core._support.streams import spawned
from law_core._support.threads import single_threaded
from law_core.claims.signature.quadrature import rule_for
from law_core.model.cells import chunk_capacity
from law_core.model.populations import is_independent
from law_core.model.priors import Circle
from law_core.model.substrate import Substrate

X_POINTS = 32
# With no x_c the grid repeats one point, so that the quadrature's error shows as scatter.
REPEATS_WITHOUT_X = 8
DENSE_X_POINTS, DENSE_VALUES = 1024, 2**22
# One sub-unit in 40 K can cost the classes their gate, so large ensembles get more work.
DENSE_UNITS_PER_K, MOST_DENSE_FACTOR = 512, 16
MAX_FLOOR_VALUES = 2**23
MAX_UNITS = 2**26
# All the nodes of one state are held at once.
MAX_STATE_VALUES = 2**24


Value = TypeVar("Value")


class Steps(Protocol):
    """A fresh pass over the sub-units of some classes, or of all.

    For some states at a time it gives their rows, their means, what each node adds to the fluctuation, and the node's
    weight.
    """

    def __call__(self, classes: Sequence[int] = ..., /) -> Iterator[tuple[slice, Floats, Floats, Floats]]: ...


@dataclass(frozen=True, eq=False)
class Signature:
    """Moments on a (class, x_c) grid, in noise widths, with x_c rescaled to [−1, 1]."""

    x: Floats
    means: Floats
    # The covariance of an observed shadow: the sub-unit's covariance / K, plus the noise.
    floors: Floats
    # How far one sub-unit moves the shadow, among the deviations that make up the floor.
    grain: float
    # The farthest that one sub-unit moves it, at each state.
    reach: Floats
    k: int
    steps: Steps

    @cached_property
    def lumpiness(self) -> float:
        """A bound on the shadow's excess kurtosis in any direction.

        Where rare sub-units make the floor, its inverse is how many of them an ensemble holds.
        """
        with single_threaded():
            widths, axes = widths_and_axes(np.concatenate(self.floors))
            whitening = (axes / widths[:, None]).swapaxes(1, 2)
            fourths = (_moments(whitening[rows] @ part, weights)[1].max() for rows, _, part, weights in self.steps())
            return self.k * float(max(fourths))

    @property
    def class_count(self) -> int:
        return len(self.means)

    @property
    def half(self) -> Array:
        """Half of the grid. A reader fitted on it and scored on the rest cannot gain from aliasing."""
        return _half(len(self.x))

    def with_level_floor(self) -> "Signature":
        """As if the floor did not vary with x_c."""
        return replace(self, floors=np.broadcast_to(self.floors.mean(axis=1, keepdims=True), self.floors.shape))


def once(measure: Callable[[Signature], Value]) -> Callable[[Signature], Value]:
    """Several claims ask the same of one signature. The answer is kept for as long as the signature is."""
    answers: WeakKeyDictionary[Signature, Value] = WeakKeyDictionary()

    @wraps(measure)
    def remembered(signature: Signature) -> Value:
        if signature not in answers:
            answers[signature] = measure(signature)
        return answers[signature]

    return remembered


def _half(points: int) -> Array:
    # ABBA, so that each half is centred on the range.
    return (np.arange(points) + 1) % 4 < 2


@lru_cache(8)
def _grid(points: int, seed: int = 0) -> Floats:
    """One point in each equal part of [−1, 1], mirrored about 0 and uneven, so that no carrier beats with it."""
    upper = (np.arange(points // 2) + 0.25 + spawned(seed, "grid").random(points // 2) / 2) / (points // 2)
    return np.concatenate([-upper[::-1], upper])


def other_model(substrate: Substrate) -> str | None:
    """How a substrate differs from those for which a floor is defined, if it does."""
    if not substrate.has_plain_noise:
        return "the noise is not of one width, added after the average"
    if isinstance(substrate.x_c, Circle):
        return "x_c lies on a circle"
    return None if substrate.has_equal_shares else "the classes are not equally likely"


def exclusion(substrate: Substrate, lam: float) -> str | None:
    """Why one sub-unit's moments do not give this substrate's floor, if they do not."""
    if why := other_model(substrate):
        return why
    if not substrate.noise:
        return "there is no noise width to measure by"
    if substrate.k > 1 and not is_independent(substrate.population):
        return "the population is not a name or a scipy.stats distribution, so its draws may not be independent"
    if substrate.shared or not substrate.has_exchangeable_units(lam):
        return "the sub-units of an ensemble share a draw, or differ by their index"
    return None


def signature(substrate: Substrate, lam: float, refinement: int, seed: int, *, dense: bool = False) -> Signature | None:
    """None where the job is past the limits. The substrate must be one for which `exclusion` finds no reason.

    A `dense` signature has as many more points and nodes as a fixed amount of work allows, and its points move with the
    seed. It meets narrow stretches of x_c and rare sub-units that lie between those of the others.
    """
    points = X_POINTS * refinement if substrate.x_c else REPEATS_WITHOUT_X
    k, dimensions = substrate.k, substrate.coordinates(np.zeros((1, substrate.width))).shape[1]
    if (most_points := MAX_FLOOR_VALUES // (substrate.class_count * dimensions**2)) < points:
        return None
    units = DENSE_VALUES // (substrate.class_count * substrate.values_per_unit)
    units = min(max(units, DENSE_UNITS_PER_K * k), MOST_DENSE_FACTOR * units)
    rule = rule_for(substrate, lam, refinement, units // points if dense else None)
    if dense:
        wanted = DENSE_X_POINTS if substrate.x_c else 2 * len(rule.weights)
        points = max(points, min(wanted, most_points, units // rule.weights.shape[1]) // 4 * 4)
    x = _grid(points, seed if dense else 0) if substrate.x_c else np.zeros(points)
    x_c, labels = substrate.states(x)
    nodes = rule.weights.shape[1]
    if len(x_c) * nodes > MAX_UNITS or nodes * substrate.width > MAX_STATE_VALUES:
        return None
    halves = _half(len(x_c))

    def steps(classes: Sequence[int] = ()) -> Iterator[tuple[slice, Floats, Floats, Floats]]:
        rng = spawned(seed, "dense" if dense else "signature", refinement, float(lam))
        step = max(1, chunk_capacity(substrate) // nodes)
        spans = [(label * len(x), (label + 1) * len(x)) for label in classes] or [(0, len(x_c))]
        for rows in (slice(start, min(start + step, end)) for first, end in spans for start in range(first, end, step)):
            xi, weights = rule.for_states(halves[rows], rng)
            values = substrate.coordinates(substrate.evaluate(substrate.units(x_c[rows], labels[rows], xi, lam, rng)))
            shares = np.divide(values.T, substrate.noise * k, dtype=float).reshape(dimensions, -1, nodes).swapaxes(0, 1)
            mean = shares @ weights[..., None]
            shares -= mean
            yield rows, k * mean[..., 0], shares, weights

    means, floors, grain = np.empty((len(x_c), dimensions)), np.empty((len(x_c), dimensions, dimensions)), 0.0
    reach = np.empty(len(x_c))
    with single_threaded():
        for rows, mean, part, weights in steps():
            second, fourth, reach[rows] = _moments(part, weights)
            # A fluctuation within a millionth of the noise is the noise, whatever its steps.
            grain = max(grain, math.sqrt(np.max(fourth / np.maximum(second, 1e-6 / k))))
            part *= np.sqrt(k * weights)[:, None]
            means[rows], floors[rows] = mean, part @ part.swapaxes(1, 2) + np.eye(dimensions)
    shape = (substrate.class_count, len(x), dimensions)
    return Signature(x, means.reshape(shape), floors.reshape(*shape, -1), grain, reach.reshape(shape[:2]), k, steps)


def _moments(vectors: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Each state's mean squared length, its mean fourth power, and its greatest length."""
    squares = np.einsum("sfn,sfn->sn", vectors, vectors)
    return np.vecdot(squares, weights), np.vecdot(squares**2, weights), np.sqrt(squares.max(axis=1))


def pooled(means: Floats, floors: Floats) -> Floats:
    """The covariance of shadows whose states are mixed in equal shares along the last state axis."""
    centred = means - means.mean(axis=-2, keepdims=True)
    covariance: Floats = floors.mean(axis=-3) + centred.swapaxes(-1, -2) @ centred / means.shape[-2]
    return covariance


def widths_and_axes(floors: Floats) -> tuple[Floats, Floats]:
    """The noise keeps every width at 1 or more, and rounding must not undo that."""
    variances, axes = np.linalg.eigh(floors)
    return np.sqrt(np.maximum(variances, 1)), axes
