"""Carriers: the ways in which a value u, nominally in [−1, 1], becomes a field at some points.

To add one, write its function here under `@carrier`. Specs, strategies and descriptions pick it up.
Fields have one row per point and one column per sub-unit. They are in single precision, whose sines are
several times faster and whose rounding lies far under the least noise that a spec allows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from law_core._support.arrays import Array
from law_core.model.substrate import Variable

MAX_POINTS = 16
# Square roots of primes have no common multiple, so a chord never repeats itself.
TONES = np.sqrt(np.array([2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53], np.float32) / 2)


class Tuning(NamedTuple):
    rate: float
    points: int
    offset: float

    @property
    def loop(self) -> Array:
        """θ_j: the points as angles around a loop."""
        return np.arange(self.points, dtype=np.float32)[:, None] * (2 * np.pi / self.points)

    @property
    def line(self) -> Array:
        """t_j: the points as the middles of equal parts of [0, 1]."""
        return (np.arange(self.points, dtype=np.float32)[:, None] + 0.5) / self.points


Field = Callable[[Array, Tuning], Array]


@dataclass(frozen=True)
class Carrier:
    field: Field
    words: str
    # In terms of {u}, {rate}, {offset} and {points}; θ_j and t_j are the points on a loop and on [0, 1].
    formula: str
    carries: tuple[Variable, ...] = ("cont", "disc")
    # The fields of a spec that change this carrier.
    tuned_by: tuple[str, ...] = ("rate", "points")
    least_points: int = 1
    # Whether u reaches the field only through an integer.
    invariant: bool = False
    # Applied to the field after the spread has acted on it.
    readout: Callable[[Array], Array] | None = None
    readout_formula: str = "{field}"


CARRIERS: dict[str, Carrier] = {}


def carrier(words: str, formula: str, **traits: Any) -> Callable[[Field], Field]:
    def register(field: Field) -> Field:
        CARRIERS[field.__name__] = Carrier(field, words, formula, **traits)
        return field

    return register


def phasor(angle: Array) -> Array:
    result = np.empty(angle.shape, np.complex64)
    result.real, result.imag = np.cos(angle), np.sin(angle)
    return result


@carrier("an amplitude", "({offset} + {u})", tuned_by=("offset", "points"))
def amplitude(u: Array, tuning: Tuning) -> Array:
    return np.broadcast_to(tuning.offset + u, (tuning.points, len(u)))


@carrier("a sign", "sign({u})", carries=("disc",), tuned_by=())
def sign(u: Array, tuning: Tuning) -> Array:
    return np.asarray(np.sign(u)[None])


@carrier("a phase", "exp(i(θ_j + {rate}·{u}))")
def phase(u: Array, tuning: Tuning) -> Array:
    return np.asarray(phasor(tuning.loop) * phasor(tuning.rate * u))


@carrier("the position of a bump", "exp(−½({rate}·({u} − 2t_j + 1))²)", least_points=2)
def position(u: Array, tuning: Tuning) -> Array:
    # Past 8 widths the bump is nothing, and its denormal values would be slow.
    return np.asarray(np.exp(-0.5 * np.minimum(np.square(tuning.rate * (u - 2 * tuning.line + 1)), 64)))


@carrier("a saturating response", "tanh({rate}·{u})", carries=("cont",), tuned_by=("rate",))
def saturating(u: Array, tuning: Tuning) -> Array:
    return np.asarray(np.tanh(tuning.rate * u)[None])


@carrier("the frequency of a fringe", "cos({rate}·π·({u} + 1)·t_j)", carries=("cont",))
def frequency(u: Array, tuning: Tuning) -> Array:
    return np.asarray(np.cos(tuning.rate * np.pi * tuning.line * (u + 1)))


@carrier("the scale of a profile", "1/(1 + ({rate}·t_j·exp({u}))²)", carries=("cont",))
def scale(u: Array, tuning: Tuning) -> Array:
    return np.asarray(1 / (1 + np.square(tuning.rate * tuning.line * np.exp(np.clip(u, -12, 12)))))


@carrier("a quantised level", "round({rate}·{u})/{rate}", carries=("cont",), tuned_by=("rate",))
def quantised(u: Array, tuning: Tuning) -> Array:
    return np.asarray(np.round(tuning.rate * u)[None] / tuning.rate)


@carrier("the phases of unrelated tones", "exp(i·{rate}·√(prime_j/2)·{u})", carries=("cont",))
def chord(u: Array, tuning: Tuning) -> Array:
    return phasor(tuning.rate * TONES[: tuning.points, None] * u)


@carrier("the parity of a profile", "cos(θ_j − π({u} + 1)/4)", carries=("disc",), tuned_by=("points",), least_points=3)
def parity(u: Array, tuning: Tuning) -> Array:
    return np.asarray(np.cos(tuning.loop - np.pi / 4 * (u + 1)))


def _residue(u: Array, tuning: Tuning) -> Array:
    """round(rate·u) modulo the number of points."""
    return np.asarray(np.round(tuning.rate * u).astype(np.int64) % tuning.points)


WINDING = "exp(i·round({rate}·{u})·θ_j)"


@carrier("the winding of a field", WINDING, invariant=True, least_points=3)
def winding(u: Array, tuning: Tuning) -> Array:
    return np.take(phasor(tuning.loop * np.arange(tuning.points, dtype=np.float32)), _residue(u, tuning), axis=1)


def _turns(field: Array) -> Array:
    steps = np.angle(np.roll(field, -1, axis=0) * field.conj())
    return np.asarray(np.round(steps.sum(axis=0, keepdims=True) / (2 * np.pi)))


def _odd(tuning: Tuning) -> Tuning:
    # On an even loop a step can be exactly half a turn, and rounding would choose its direction.
    return tuning._replace(points=tuning.points | 1)


@carrier(
    "a winding number computed from a field",
    WINDING,
    invariant=True,
    least_points=3,
    readout=_turns,
    readout_formula="turns of [{field}] around the loop",
)
def winding_number(u: Array, tuning: Tuning) -> Array:
    return winding(u, _odd(tuning))


def _zeros(field: Array) -> Array:
    negative = field.real < 0
    return np.asarray((negative != np.roll(negative, 1, axis=0)).sum(axis=0, keepdims=True, dtype=np.float32) / 2)


@carrier(
    "a count of zeros",
    "exp(i·round({rate}·({u} + 1))·θ_j)",
    carries=("cont",),
    invariant=True,
    least_points=3,
    readout=_zeros,
    readout_formula="pairs of zeros of Re[{field}] around the loop",
)
def zero_count(u: Array, tuning: Tuning) -> Array:
    return winding(u + 1, _odd(tuning))


@carrier("a coset", "[round({rate}·{u}) ≡ j mod {points}]", invariant=True, least_points=2)
def coset(u: Array, tuning: Tuning) -> Array:
    return np.take(np.eye(tuning.points, dtype=np.float32), _residue(u, tuning), axis=1)
