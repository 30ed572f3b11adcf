"""Validation of what users hand to `Substrate`, and of what their functions hand back."""

from collections.abc import Callable, Mapping, Sequence, Sized
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from law_core._support import limits
from law_core._support.arrays import Array, Floats
from law_core._support.errors import InvalidInput, NotFinite, at_most, blaming, finite_number
from law_core.model.noise import POISSON, Form
from law_core.model.populations import Sampler, Shape
from law_core.model.priors import Circle, is_distribution

Batch = TypeVar("Batch")

# Shares such as 0.33, 0.33 and 0.33 are meant to sum to 1.
SHARE_ROUNDING = 0.011
# disc is divided by the rarer classes' share, which rounding must not swallow.
LEAST_SHARE = 1e-12
# Of a correlation that was computed in single precision.
CORRELATION_ROUNDING = 1e-5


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


def continuous(x_c: object) -> object:
    if x_c is None or isinstance(x_c, Circle) or is_distribution(x_c):
        return x_c
    given = islice(x_c, 3) if np.iterable(x_c) and not isinstance(x_c, Mapping) else ()
    ends = [finite_number("x_c", end, -limits.MAX_MAGNITUDE, limits.MAX_MAGNITUDE) for end in given]
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise InvalidInput(
            f"x_c={x_c!r}: give a range (low, high) with low < high, a continuous scipy.stats distribution, "
            "Circle(period) or None."
        )
    return ends[0], ends[1]


def classes(x_d: object) -> tuple[Any, ...] | dict[Any, float] | None:
    """A tuple of equally likely classes, or else a dict from each class to its share."""
    if x_d is None:
        return None
    listed = []
    if np.iterable(x_d) and not isinstance(x_d, str | set | frozenset):
        listed = at_most("x_d", x_d, limits.MAX_CLASSES)
    values = tuple(value.item() if isinstance(value, np.generic) else value for value in listed)
    if not all(isinstance(value, str) for value in values):
        for value in values:
            finite_number("x_d", int(value) if isinstance(value, bool) else value)
    if len(values) < 2 or len(set(values)) < len(values):
        raise InvalidInput(f"x_d={x_d!r}: list 2 to {limits.MAX_CLASSES} different classes, or give None.")
    if not isinstance(x_d, Mapping):
        if hasattr(x_d, "keys") and not isinstance(values[0], str) and _are_shares(values):
            raise InvalidInput(
                f"x_d is a {type(x_d).__name__} whose values sum to 1. "
                "Give dict(x_d) if they are the classes' shares, or list(x_d) if they are the classes."
            )
        return values
    shares = [finite_number(f"x_d[{value!r}]", share) for value, share in x_d.items()]
    if not _are_shares(shares):
        raise InvalidInput(f"x_d={x_d!r}: give each class a share above {LEAST_SHARE:g}, and make the shares sum to 1.")
    return values if len(set(shares)) == 1 else dict(zip(values, (s / sum(shares) for s in shares), strict=True))


def _are_shares(values: Sequence[float]) -> bool:
    return min(values) > LEAST_SHARE and abs(sum(values) - 1) <= SHARE_ROUNDING


def noise(name: str, value: Any) -> Form:
    """One width, a width for each feature, or a covariance."""
    if isinstance(value, str) and value.lower() == POISSON:
        raise InvalidInput(f'{name}={value!r}: counts are made by each sub-unit, so give unit_noise="{POISSON}".')
    if hasattr(value, "toarray"):
        raise InvalidInput(f"{name} is a sparse matrix: give its toarray().")
    if not (hasattr(value, "__len__") and np.iterable(value)) or isinstance(value, str):
        return finite_number(name, value, 0, limits.MAX_MAGNITUDE)
    _limit_features(name, len(cast(Sized, value)))
    given = _real_array(name, cast(ArrayLike, value))
    if given.ndim > 2 or len(set(given.shape)) > 1 or not given.size:
        raise InvalidInput(
            f"{name} has shape {given.shape}: give one width, a flat list with a width for each feature, "
            "or a square covariance matrix."
        )
    if given.ndim == 2 and len(given) > (most := limits.MAX_COVARIANCE_FEATURES):
        raise InvalidInput(f"{name} is a covariance of {len(given):,} features: the limit is {most:,}.")
    _limit_magnitude(f"{name} holds", given)
    if (least := (given if given.ndim == 1 else np.diag(given)).min()) < 0:
        raise InvalidInput(f"{name} gives a feature {least:g}: no width or variance is below 0.")
    return given.astype(float) if given.ndim == 1 else _covariance(name, given.astype(float))


def unit_noise(value: Any) -> Form | str | None:
    if isinstance(value, str) and value.lower() != POISSON:
        raise InvalidInput(f'unit_noise={value!r}: give "{POISSON}", or the width or covariance of Gaussian noise.')
    return POISSON if isinstance(value, str) else None if value is None else noise("unit_noise", value)


def _covariance(name: str, matrix: Floats) -> Floats:
    widths = np.sqrt(np.diag(matrix))
    units = np.where(widths, widths, 1)
    correlations = matrix / units / units[:, None]
    if np.abs(correlations - correlations.T).max() > CORRELATION_ROUNDING:
        raise InvalidInput(f"{name} is not symmetric. A square matrix is read as the covariance of the features.")
    with suppress(np.linalg.LinAlgError):
        np.linalg.cholesky(correlations + CORRELATION_ROUNDING * np.eye(len(matrix)))
        if not matrix[widths == 0].any():
            return np.asarray((matrix + matrix.T) / 2)
    raise InvalidInput(f"{name} is no covariance: it gives some direction a negative variance.")


def basis(value: ArrayLike | None) -> Floats | None:
    if value is None:
        return None
    matrix = _real_array("basis", value)
    _limit_features("basis", max(matrix.shape, default=0))
    if matrix.size > limits.MAX_CELL_VALUES:
        raise InvalidInput(f"basis has {matrix.size:,} values: the limit is {limits.MAX_CELL_VALUES:,}.")
    if matrix.ndim != 2 or not matrix.size:
        raise InvalidInput(f"basis has shape {matrix.shape}: give a (coefficients, features) matrix.")
    _limit_magnitude("basis holds", matrix)
    return matrix.astype(float)


def population_draw(owner: str, sampler: Sampler, rng: np.random.Generator, shape: Shape) -> Floats:
    what = f"{owner}: the population"
    xi = _result(what, sampler, rng, shape)
    if xi.shape != shape:
        raise InvalidInput(f"{what} returned shape {xi.shape} when asked for {shape}.")
    _limit_magnitude(f"{what} returned", xi)
    return xi.astype(float, copy=False)


def subunit_output(owner: str, subunit: Callable[[Batch], ArrayLike], units: Batch, rows: int) -> Array:
    what = f"{owner}: the sub-unit function"
    values = _result(what, subunit, units)
    if values.shape[:1] != (rows,) or not values.size:
        raise InvalidInput(
            f"{what} returned shape {values.shape} for {rows} sub-units. Return shape ({rows}, features), "
            "one row per sub-unit, for instance with np.column_stack."
        )
    values = values.reshape(rows, -1)
    _limit_features(what, values.shape[1])
    _limit_magnitude(f"{what} returned", values, " Mend it for every spread, large and negative ones included.")
    return values


def sizes_output(owner: str, sizes: Callable[[Batch], ArrayLike], units: Batch, rows: int) -> Array:
    what = f"{owner}: the sizes function"
    values = _result(what, sizes, units)
    if values.shape[:1] != (rows,) or not values.size:
        raise InvalidInput(f"{what} returned shape {values.shape} for {rows} sub-units. Return a size for each.")
    _limit_magnitude(f"{what} returned", values)
    return values


def _result(what: str, function: Callable[..., ArrayLike], *args: object) -> Array:
    # An overflow on the way to a finite value is harmless, and one that stays is reported by name.
    with blaming(what), np.errstate(all="ignore"):
        returned = function(*args)
    return _real_array(f"{what}'s result", returned)


def _real_array(what: str, value: ArrayLike) -> Array:
    if np.ma.is_masked(value):
        raise InvalidInput(f"{what} has masked values, and the average would use what lies under them. Fill them.")
    # Ragged lists fail here, and so do tensors that need their gradient or lie on another device.
    with blaming(f"{what} is no regular array of numbers: converting it"):
        array = np.asarray(value)
    if array.dtype.kind == "c":
        raise InvalidInput(f"{what} is complex. Give the real and imaginary parts as separate features.")
    if array.dtype.kind not in "biuf":
        raise InvalidInput(f"{what} is {type(value).__name__} of {array.dtype}. Give an array of numbers.")
    return array


def _limit_magnitude(source: str, values: Array, remedy: str = "") -> None:
    # NaN fails either comparison. Narrower types cannot reach the limit, and one pass over them is enough.
    most = limits.MAX_MAGNITUDE
    if np.isfinite(values).all() if values.itemsize < 8 else -most <= values.min() and values.max() <= most:
        return
    place = np.argwhere(~(np.abs(values, dtype=float) <= most))[0]
    where = f" in column {place[-1]}" if values.ndim > 1 else ""
    if np.isfinite(value := values[tuple(place)]):
        raise NotFinite(f"{source} {value:.3g}{where}, and the limit is ±{most:g}. Rescale it.")
    raise NotFinite(f"{source} NaN or infinite values{where}.{remedy}")


def _limit_features(what: str, count: int) -> None:
    if count > limits.MAX_FEATURES:
        raise InvalidInput(f"{what} gives {count:,} features: the limit is {limits.MAX_FEATURES:,}.")
