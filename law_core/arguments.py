"""Validation of what users hand to `Substrate`, and of what their functions hand back."""

from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from law_core import limits
from law_core.arrays import Array, Floats
from law_core.errors import InvalidInput, NotFinite, at_most, finite_number
from law_core.populations import Sampler, Shape

Batch = TypeVar("Batch")


def name(value: object) -> str:
    if not isinstance(value, str) or not value.strip() or not value.isprintable():
        raise InvalidInput(f"name={value!r}: give one line of printable text.")
    if len(value) > limits.MAX_NAME_LENGTH:
        raise InvalidInput(f"name has {len(value)} characters: the limit is {limits.MAX_NAME_LENGTH}.")
    return value


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise InvalidInput(f"{name}={value!r}: give text.")
    return value


def constants(value: object) -> dict[str, float]:
    if not isinstance(value, Mapping):
        raise InvalidInput(f"constants={value!r}: give a dict of names and numbers.")
    return {str(name): finite_number(f"constants[{name!r}]", number) for name, number in value.items()}


def uniform_range(x_c: object) -> tuple[float, float] | None:
    if x_c is None:
        return None
    ends = [finite_number("x_c", end) for end in islice(x_c, 3)] if np.iterable(x_c) else []
    if len(ends) != 2 or not 0 < ends[1] - ends[0] < np.inf:
        raise InvalidInput(f"x_c={x_c!r}: give a range (low, high) with low < high, or None.")
    return ends[0], ends[1]


def classes(x_d: object) -> tuple[Any, ...] | None:
    if x_d is None:
        return None
    listed = []
    if np.iterable(x_d) and not isinstance(x_d, str | set):
        listed = at_most("x_d", x_d, limits.MAX_CLASSES)
    values = tuple(value.item() if isinstance(value, np.generic) else value for value in listed)
    if not all(isinstance(value, str) for value in values):
        for value in values:
            finite_number("x_d", int(value) if isinstance(value, bool) else value)
    if len(values) < 2 or len(set(values)) < len(values):
        raise InvalidInput(f"x_d={x_d!r}: list 2 to {limits.MAX_CLASSES} different classes, or give None.")
    return values


def basis(value: ArrayLike | None) -> Floats | None:
    if value is None:
        return None
    matrix = _real_array("basis", value)
    _limit_features("basis", max(matrix.shape, default=0))
    if matrix.size > limits.MAX_CELL_VALUES:
        raise InvalidInput(f"basis has {matrix.size:,} values: the limit is {limits.MAX_CELL_VALUES:,}.")
    if matrix.ndim != 2 or not matrix.size or not np.isfinite(matrix).all():
        raise InvalidInput(f"basis has shape {matrix.shape}: give a finite (coefficients, features) matrix.")
    return matrix.astype(float)


def population_draw(owner: str, sampler: Sampler, rng: np.random.Generator, shape: Shape) -> Floats:
    what = f"{owner}: the population"
    xi = _result(what, sampler, rng, shape)
    if xi.shape != shape:
        raise InvalidInput(f"{what} returned shape {xi.shape} when asked for {shape}.")
    if not np.isfinite(xi).all():
        raise NotFinite(f"{what} returned NaN or infinite values when asked for shape {shape}.")
    return xi.astype(float, copy=False)


def subunit_output(owner: str, subunit: Callable[[Batch], ArrayLike], units: Batch, rows: int) -> Array:
    what = f"{owner}: the sub-unit function"
    values = _result(what, subunit, units)
    if values.ndim != 2 or len(values) != rows or not values.size:
        raise InvalidInput(
            f"{what} returned shape {values.shape} for {rows} sub-units. Return shape ({rows}, features), "
            "one row per sub-unit, for instance with np.column_stack."
        )
    _limit_features(what, values.shape[1])
    if not np.isfinite(values).all():
        column = int(np.argmin(np.isfinite(values).all(axis=0)))
        raise NotFinite(
            f"{what} returned NaN or infinite values in feature {column}. "
            "Make it finite for every spread, large and negative ones included."
        )
    return values


def _result(what: str, function: Callable[..., ArrayLike], *args: object) -> Array:
    try:
        # An overflow on the way to a finite value is harmless, and one that stays is reported by name.
        with np.errstate(all="ignore"):
            returned = function(*args)
    except (InvalidInput, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise InvalidInput(f"{what} raised {type(error).__name__}: {error}") from error
    return _real_array(f"{what}'s result", returned)


def _real_array(what: str, value: ArrayLike) -> Array:
    if np.ma.is_masked(value):
        raise InvalidInput(f"{what} has masked values, and the average would use what lies under them. Fill them.")
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise InvalidInput(f"{what} has no regular shape: {error}") from error
    if array.dtype.kind == "c":
        raise InvalidInput(f"{what} is complex. Give the real and imaginary parts as separate features.")
    if array.dtype.kind not in "biuf":
        raise InvalidInput(f"{what} is {type(value).__name__} of {array.dtype}. Give an array of numbers.")
    return array


def _limit_features(what: str, count: int) -> None:
    if count > limits.MAX_FEATURES:
        raise InvalidInput(f"{what} gives {count:,} features: the limit is {limits.MAX_FEATURES:,}.")
