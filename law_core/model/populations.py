"""Populations: the distribution of ξ across the sub-units of one ensemble."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from law_core._support.errors import InvalidInput

Shape = tuple[int, ...]
Sampler = Callable[[np.random.Generator, Shape], ArrayLike]


def _two_point(rng: np.random.Generator, shape: Shape) -> ArrayLike:
    return 2.0 * rng.integers(2, size=shape) - 1.0


def _lattice(rng: np.random.Generator, shape: Shape) -> ArrayLike:
    return rng.integers(-2, 3, size=shape) / math.sqrt(2)


def _mixture(rng: np.random.Generator, shape: Shape) -> ArrayLike:
    widths = np.where(rng.random(shape) < 0.1, 3.0, 1 / 3)
    return widths * rng.standard_normal(shape)


def _blurred(sharp: Sampler, jitter: float) -> Sampler:
    keep = math.sqrt(1 - jitter**2)
    return lambda rng, shape: keep * np.asarray(sharp(rng, shape)) + jitter * rng.standard_normal(shape)


# Mean 0 and variance 1, so that λ means the same for each. Cauchy has neither, and has scale 1.
POPULATIONS: dict[str, Sampler] = {
    "gaussian": lambda rng, shape: rng.standard_normal(shape),
    "uniform": lambda rng, shape: rng.uniform(-math.sqrt(3), math.sqrt(3), shape),
    "laplace": lambda rng, shape: rng.laplace(0, math.sqrt(0.5), shape),
    "student": lambda rng, shape: rng.standard_t(3, shape) / math.sqrt(3),
    "cauchy": lambda rng, shape: rng.standard_cauchy(shape),
    "skewed": lambda rng, shape: rng.standard_exponential(shape) - 1,
    "mixture": _mixture,
    "bimodal": _blurred(_two_point, 0.4),
    "two_point": _two_point,
    "lattice": _lattice,
    "jittered_lattice": _blurred(_lattice, 0.05),
}


def is_independent(population: Any) -> bool:
    """Whether the draws are independent by construction. No sample can show that a function's are."""
    if isinstance(population, str):
        return True
    return isinstance(getattr(population, "dist", population), scipy.stats.rv_continuous | scipy.stats.rv_discrete)


def sampler_for(population: Any) -> Sampler:
    """Accept a name, a frozen `scipy.stats` distribution or a function `(rng, shape)`."""
    if isinstance(population, str) and population.lower() in POPULATIONS:
        return POPULATIONS[population.lower()]
    if hasattr(population, "rvs"):
        return lambda rng, shape: population.rvs(size=shape, random_state=rng)
    if callable(population):
        sampler: Sampler = population
        return sampler
    raise InvalidInput(
        f"population={population!r}: give one of {', '.join(POPULATIONS)}, "
        "a frozen scipy.stats distribution or a function (rng, shape)."
    )
