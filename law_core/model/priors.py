"""The prior of x_c: a range, a continuous distribution or a circle.

Each is a map from x, which is uniform on [−1, 1], to x_c. The readers work with x alone, and score its *target*: x
itself, which is x_c's quantile up to scale, or on a circle the point (cos, sin).
"""

import math
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import scipy
from pydantic import JsonValue
from scipy.special import ndtr

from law_core._support import limits
from law_core._support.arrays import Floats
from law_core._support.errors import InvalidInput, blaming, finite_number

# An unbounded prior is cut off at this quantile and its mirror image, so that x = ±1 is a finite x_c.
LAST_QUANTILE = 1e-9
QUARTILES = np.array([0.25, 0.5, 0.75])
# A discrete distribution's cdf jumps past each of these levels, by more than an inversion errs.
ODD_LEVELS, LEAST_JUMP = np.sqrt([0.1, 0.3, 0.5]), 1e-7


class Prior(ABC):
    # The columns of a target.
    dimensions: ClassVar[int] = 1

    @abstractmethod
    def unscaled(self, x: Floats) -> Floats:
        """From x to x_c."""

    @abstractmethod
    def rescaled(self, x_c: Floats) -> Floats:
        """From x_c to x."""

    @abstractmethod
    def typical_error(self, cont: float) -> float:
        """The error, in x_c's own units, of a reader whose score is `cont`. It falls as cont rises.

        On a range it is exactly the root mean square error. Elsewhere cont does not fix that, and it is the standard
        error of a reader with this cont whose errors are Gaussian: in the angle on a circle, and in x_c's normal score
        for a distribution, at the median. For a normal prior under Gaussian noise that too is exact.
        """

    @property
    @abstractmethod
    def constant(self) -> JsonValue:
        """What a receipt holds of it."""

    def targets(self, x: Floats) -> Floats:
        """What cont is the R² of. It has mean 0 and lies in the unit ball."""
        return x[:, None]

    def distance(self, x: Floats, step: Floats) -> Floats:
        """How far x_c moves, on a scale near x's, as x takes a step and wraps around. The way back is its negative."""
        return wrapped(x + step) - x


def wrapped(x: Floats) -> Floats:
    return (x + 1) % 2 - 1


@dataclass(frozen=True)
class Range(Prior):
    low: float
    high: float

    def unscaled(self, x: Floats) -> Floats:
        return self.low + (x + 1) / 2 * (self.high - self.low)

    def rescaled(self, x_c: Floats) -> Floats:
        return (2 * x_c - (self.low + self.high)) / (self.high - self.low)

    def typical_error(self, cont: float) -> float:
        return (self.high - self.low) * math.sqrt((1 - _share(cont)) / 12)

    @property
    def constant(self) -> JsonValue:
        return [self.low, self.high]


@dataclass(frozen=True)
class Circle(Prior):
    """The prior of an x_c that is an angle, a phase or a cyclic shift: uniform from 0 to `period`, where it meets 0.

    cont is then the R² of the point (cos, sin), so an estimate just under the period is a good one of an x_c just
    over 0. Scored on a line it would be the worst.

    Parameters
    ----------
    period : float, default 2π
        One full turn, in x_c's own units.

    Raises
    ------
    InvalidInput
        If the period is not a positive number.

    Examples
    --------
    >>> import numpy as np
    >>> from law_core import Circle, Substrate
    >>> def needle(units):
    ...     angle = np.radians(units.x_c) + units.spread
    ...     return np.column_stack([np.cos(angle), np.sin(angle)])
    >>> compass = Substrate("compass", needle, x_c=Circle(360))
    >>> round(compass.prior.typical_error(cont=0.99), 1)
    5.7
    """

    period: float = 2 * math.pi
    dimensions: ClassVar[int] = 2

    def __post_init__(self) -> None:
        period = finite_number("period", self.period, most=limits.MAX_MAGNITUDE)
        if period <= 0:
            raise InvalidInput(f"period={self.period!r}: give the length of one full turn, above 0.")
        object.__setattr__(self, "period", period)

    def unscaled(self, x: Floats) -> Floats:
        return (x + 1) / 2 * self.period

    def rescaled(self, x_c: Floats) -> Floats:
        return 2 * x_c / self.period - 1

    def typical_error(self, cont: float) -> float:
        # The circular standard deviation, up to that of a blind guess.
        radians = math.sqrt(abs(math.log(max(_share(cont), math.exp(-(math.pi**2) / 3)))))
        return radians * self.period / (2 * math.pi)

    @property
    def constant(self) -> JsonValue:
        return f"a circle of period {self.period!r}"

    def targets(self, x: Floats) -> Floats:
        return np.column_stack([np.cos(np.pi * x), np.sin(np.pi * x)])

    def distance(self, x: Floats, step: Floats) -> Floats:
        return step


@dataclass(frozen=True, eq=False)
class Distribution(Prior):
    """A continuous distribution of `scipy.stats`, frozen or of the newer kind such as `Normal`."""

    law: Any

    def unscaled(self, x: Floats) -> Floats:
        # A grid asks for one state many times over.
        distinct, places = np.unique(x, return_inverse=True)
        return self._quantiles((distinct + 1) / 2)[places]

    def rescaled(self, x_c: Floats) -> Floats:
        return np.asarray(2 * self.law.cdf(x_c) - 1)

    def typical_error(self, cont: float) -> float:
        # Normal scores with a correlation r have quantiles with a correlation (6/π)·asin(r/2).
        score = math.sqrt(max(0.0, 1 - 2 * math.sin(math.pi * _share(cont) / 6)))
        return float(np.ptp(self._quantiles(ndtr(np.array([-score, score]))))) / 2

    @property
    def constant(self) -> JsonValue:
        # Rounded, since the last digits move with the library. The rest shows in the fingerprint.
        scale = float(np.ptp(self._quartiles))
        quartiles = (f"{round(value, 5 - math.floor(math.log10(scale))) + 0:.12g}" for value in self._quartiles)
        return f"a distribution with quartiles {', '.join(quartiles)}"

    def distance(self, x: Floats, step: Floats) -> Floats:
        return np.asarray((self.unscaled(wrapped(x + step)) - self.unscaled(x)) / np.ptp(self._quartiles))

    def vet(self) -> None:
        with blaming("x_c: the distribution's quantile function"), np.errstate(all="ignore"):
            if np.ndim(self._exact_inverse(0.5)):
                raise InvalidInput("x_c has arrays for parameters: give the distribution of one number.")
            ends = self._quantiles(np.array([0, *QUARTILES, 1]))
            # Not by `pmf`: the newer continuous distributions have one too, and it fails once they are transformed.
            is_discrete = np.all(self.law.cdf(self._exact_inverse(ODD_LEVELS)) > ODD_LEVELS + LEAST_JUMP)
        if is_discrete:
            raise InvalidInput("x_c is a discrete distribution. Give a continuous one, or give its values as x_d.")
        if not (np.all(np.abs(ends) <= limits.MAX_MAGNITUDE) and np.ptp(ends[1:-1]) > 0):
            raise InvalidInput(
                f"x_c has the quartiles {ends[1:-1].tolist()} and the ends {ends[[0, -1]].tolist()}. Check the "
                f"distribution's parameters: it must have a spread, and lie within ±{limits.MAX_MAGNITUDE:g}."
            )

    @cached_property
    def _quartiles(self) -> Floats:
        return self._quantiles(QUARTILES)

    def _quantiles(self, levels: Floats) -> Floats:
        return np.asarray(self._inverse(np.clip(levels, LAST_QUANTILE, 1 - LAST_QUANTILE)), float)

    @property
    def _exact_inverse(self) -> Any:
        return getattr(self.law, "ppf", None) or self.law.icdf

    @cached_property
    def _inverse(self) -> Any:
        """A table, where a family has no quantile function and scipy would take a millisecond for each value."""
        family, ends = type(getattr(self.law, "dist", self.law)), None
        # Some families search for the root in their own way, and fail far out in a tail.
        with suppress(ValueError), np.errstate(all="ignore"):
            ends = self._exact_inverse(np.array([LAST_QUANTILE, 1 - LAST_QUANTILE]))
        if ends is None or getattr(family, "_ppf", None) is scipy.stats.rv_continuous._ppf:
            from scipy.stats.sampling import NumericalInversePolynomial, UNURANError

            with suppress(UNURANError, ValueError), np.errstate(all="ignore"):
                table = NumericalInversePolynomial(self.law, center=self.law.median(), domain=ends)
                # The table stops at a gap in the density, and then stands for a part of the prior only.
                levels = np.linspace(0, 1, 65)[1:-1]
                if np.allclose(self.law.cdf(table.ppf(levels)), levels, rtol=0, atol=1e-8):
                    return table.ppf
        return self._exact_inverse

    def __reduce__(self) -> tuple[Any, ...]:
        # The table cannot be pickled.
        return Distribution, (self.law,)


def _share(cont: float) -> float:
    return min(max(cont, 0.0), 1.0)


def is_distribution(x_c: object) -> bool:
    return hasattr(x_c, "cdf") and (hasattr(x_c, "ppf") or hasattr(x_c, "icdf"))


def prior_of(x_c: Any) -> Prior:
    """From a checked range, a `Circle` or a distribution. Where there is no x_c it is always 0."""
    if x_c is None or isinstance(x_c, tuple):
        return Range(*(x_c or (0, 0)))
    if isinstance(x_c, Circle):
        return x_c
    prior = Distribution(x_c)
    prior.vet()
    return prior
