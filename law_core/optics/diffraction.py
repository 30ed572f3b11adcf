"""Diffraction profiles as functions of particle size."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import scipy
from scipy.special import airy, j1

from law_core._support.arrays import Floats


def fold_intensity(scale: Floats, offsets: Floats) -> Floats:
    """Ai² beside a fold caustic: one row per fringe scale, one column per offset from the edge."""
    return np.square(airy(-np.outer(scale, offsets))[0])


def corona_intensity(size_parameters: Floats, angles: Floats) -> Floats:
    """A disc's Airy pattern, 1 on the axis: one row per size parameter 2πa/λ, one column per angle above 0."""
    x = np.outer(size_parameters, np.sin(angles))
    return np.square(2 * j1(x) / x)


class SizeTable:
    """A profile read from a cubic spline over size, some thirty times faster than the special function.

    The knots put at least ten points on the finest fringe of the paper's legs. Sizes beyond them are
    evaluated directly.
    """

    def __init__(self, profile: Callable[[Floats], Floats]) -> None:
        self._profile = profile
        self._knots = np.linspace(1.0, 300.0, 2991)

    @cached_property
    def _spline(self) -> Callable[[Floats], Floats]:
        return scipy.interpolate.CubicSpline(self._knots, self._profile(self._knots))

    def __call__(self, sizes: Floats) -> Floats:
        values = self._spline(sizes)
        outside = (sizes < self._knots[0]) | (sizes > self._knots[-1])
        values[outside] = self._profile(sizes[outside])
        return values
