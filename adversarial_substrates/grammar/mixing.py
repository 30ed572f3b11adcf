"""The ways in which the fields of x_c and x_d share a sub-unit's features."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from law_core._support.arrays import Array


@dataclass(frozen=True)
class Mixing:
    words: str
    formula: str
    combine: Callable[[Array, Array], list[Array]]


def _pointwise(operation: Callable[[Array, Array], Array]) -> Callable[[Array, Array], list[Array]]:
    def combine(first: Array, second: Array) -> list[Array]:
        # The shorter field repeats to the length of the longer.
        points = np.arange(max(len(first), len(second)))
        return [operation(first[points % len(first)], second[points % len(second)])]

    return combine


def _outer(first: Array, second: Array) -> list[Array]:
    return [(first[:, None] * second).reshape(-1, first.shape[1])]


MIXINGS = {
    "separate": Mixing("in separate features", "{0}, {1}", lambda first, second: [first, second]),
    "summed": Mixing("summed", "{0} + {1}", _pointwise(np.add)),
    "multiplied": Mixing("multiplied", "({0})·({1})", _pointwise(np.multiply)),
    "crossed": Mixing("multiplied at every pair of their points", "({0}) ⊗ ({1})", _outer),
}
