"""Substrates whose best possible recovery has a closed form. The tests and the benchmarks share them."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, stats

from law_core import Substrate

LAM = 2.0


@dataclass(frozen=True)
class Known:
    substrate: Substrate
    variable: str
    value: float


def cont_through_gaussian(width):
    """1 − MMSE/variance for x ~ U[−1, 1] seen through N(0, width²): the posterior is a truncated normal."""
    y = np.linspace(-1 - 7 * width, 1 + 7 * width, 4001)
    low, high = (-1 - y) / width, (1 - y) / width
    mass = np.where(y > 0, stats.norm.cdf(high) - stats.norm.cdf(low), stats.norm.sf(low) - stats.norm.sf(high))
    mean = y + width * (stats.norm.pdf(low) - stats.norm.pdf(high)) / mass
    return 3 * np.trapezoid(mean**2 * mass / 2, y)


def _width_for_cont(value):
    return optimize.brentq(lambda width: cont_through_gaussian(width) - value, 0.005, 50)


def _column(values):
    return values[:, None]


def gaussian_cont(value, k=16, noise_share=0.5):
    width = _width_for_cont(value)
    strength = width * np.sqrt((1 - noise_share**2) * k) / LAM
    substrate = Substrate(
        "gaussian x_c", lambda u: _column(u.x_c + strength * u.spread), x_c=(-1, 1), noise=noise_share * width, k=k
    )
    return Known(substrate, "cont", value)


def gaussian_disc(value, k=16, noise_share=0.5):
    """disc = 2Φ(1/width) − 1."""
    width = 1 / stats.norm.ppf((1 + value) / 2)
    strength = width * np.sqrt((1 - noise_share**2) * k) / LAM
    substrate = Substrate(
        "gaussian x_d", lambda u: _column(u.x_d + strength * u.spread), x_d=(-1, 1), noise=noise_share * width, k=k
    )
    return Known(substrate, "disc", value)


def uneven_disc(width, rare=0.2):
    """Classes at ±1 under N(0, width²). The best cut lies off centre, towards the rare class."""
    cut = width**2 / 2 * np.log((1 - rare) / rare)
    misses = (1 - rare) * stats.norm.sf(cut, -1, width) + rare * stats.norm.cdf(cut, 1, width)
    shares = {-1: 1 - rare, 1: rare}
    substrate = Substrate("uneven x_d", lambda u: _column(u.x_d), x_d=shares, noise=width, k=1, ignores_spread=True)
    return Known(substrate, "disc", 1 - misses / rare)


def cauchy_disc(value, k=16):
    """A mean of Cauchy draws is the same Cauchy, so disc = (2/π)·atan(1/scale). The noise is a hair."""
    scale = 1 / np.tan(value * np.pi / 2)
    substrate = Substrate(
        "cauchy x_d",
        lambda u: _column(u.x_d + scale * u.spread / LAM),
        x_d=(-1, 1),
        noise=0.02,
        k=k,
        population="cauchy",
    )
    return Known(substrate, "disc", value)


def rare_flip_disc(value):
    """One sub-unit whose label is flipped with probability (1 − disc)/2."""
    edge = LAM * stats.norm.isf((1 - value) / 2)
    substrate = Substrate(
        "rare flip", lambda u: _column(np.where(u.spread > edge, -u.x_d, u.x_d)), x_d=(-1, 1), noise=0.1, k=1
    )
    return Known(substrate, "disc", value)


def rare_glimpse_cont(value):
    """One sub-unit that shows x_c, far from zero, with probability p and otherwise nothing."""
    edge = LAM * stats.norm.isf(value / cont_through_gaussian(0.05))
    substrate = Substrate(
        "rare glimpse", lambda u: _column((u.x_c + 5) * (u.spread > edge)), x_c=(-1, 1), noise=0.05, k=1
    )
    return Known(substrate, "cont", value)


def among_clutter(known, features=12):
    """The same answer behind loud features that carry nothing, which leave any bank too sparse."""
    inner = known.substrate

    def subunit(units):
        clutter = 5 * inner.noise * np.sqrt(inner.k) * units.rng.standard_normal((len(units.spread), features))
        return np.column_stack([inner.subunit(units), clutter])

    cluttered = Substrate(f"cluttered {inner.name}", subunit, inner.x_c, inner.x_d, inner.noise, inner.k)
    return Known(cluttered, known.variable, known.value)
