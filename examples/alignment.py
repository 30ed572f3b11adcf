"""Multi-reference alignment: how many noisy, shifted copies of a signal give away a phase that no shift changes?

The signal is cos(2πn/7) + cos(4πn/7 + x_c) at 7 points. Each copy is rolled by a random number of places, from none at
λ = 0 to any at λ = 1, and has white noise of its own. Nobody aligns the copies: their moments are averaged instead.
A copy is held as its two Fourier coefficients, which have length 1 without the noise. The others are noise alone.
"""

import numpy as np
from scipy import stats

from law_core import Circle, Substrate

POINTS = 7


def coefficients(units, noise):
    turn = np.exp(-2j * np.pi * np.floor(units.spread) / POINTS)
    errors = noise / np.sqrt(2) * (units.draws[:, :2] + 1j * units.draws[:, 2:])
    return turn + errors[:, 0], turn**2 * np.exp(1j * units.x_c) + errors[:, 1]


def two_moments(a, b):
    """The two powers are real, and share a complex number."""
    return [a, b, a * a, a * b, b * b, a.conj() * b, abs(a) ** 2 + 1j * abs(b) ** 2]


def bispectrum(a, b):
    """The entry of the third moment in which the shift cancels and x_c does not."""
    return [a.conj() ** 2 * b]


def averaged(moments, noise, k=1024, precision=0.1):
    """`noise` is on each coefficient of each copy, and `precision` on each number of the average."""

    def copy(units):
        values = np.column_stack(moments(*coefficients(units, noise)))
        return np.hstack([values.real, values.imag])

    name, shifts = f"{moments.__name__} at noise {noise:g}", stats.uniform(0, POINTS)
    return Substrate(name, copy, x_c=Circle(2 * np.pi), k=k, population=shifts, draws=4, noise=precision)


second = averaged(two_moments, noise=2)
third = averaged(bispectrum, noise=2)
nearly_clean = averaged(two_moments, noise=0.1, precision=0.001)
