"""Substrates whose best possible recovery has a closed form. The tests and the benchmarks share them."""

from dataclasses import dataclass, replace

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


def _shown_or_level(shown, units, share):
    """With probability `share` the given values, far from the rest. Otherwise one of 16 levels that tell nothing."""
    place = stats.norm.cdf(units.spread / LAM)
    return _column(np.where(place < share, 100 + shown, np.floor(16 * (place - share) / (1 - share))))


def tied_disc(value):
    """An erasure channel, whose erased shadows tie exactly between the classes."""
    substrate = Substrate("ties", lambda u: _shown_or_level(u.x_d, u, value), x_d=(-1, 1), noise=0.02, k=1)
    return Known(substrate, "disc", value)


def quantised_cont(value, steps=8):
    """x_c is erased, or rounded to one of some steps, which keeps 1 − 1/steps² of its variance."""

    def subunit(units):
        return _shown_or_level(np.floor(steps * (units.x_c + 1) / 2), units, value / (1 - steps**-2))

    return Known(Substrate("quantised", subunit, x_c=(-1, 1), noise=0.02, k=1), "cont", value)


def many_classes_disc(value, count=16):
    """The class is kept with probability `value`, and is otherwise replaced by any class."""

    def subunit(units):
        place = stats.norm.cdf(units.spread / LAM)
        return _column(np.where(place < value, units.x_d, np.floor(count * (place - value) / (1 - value))))

    return Known(Substrate("many classes", subunit, x_d=range(count), noise=0.02, k=1), "disc", value)


def shared_cont(value, k=8):
    """The error of x_c comes in equal parts from the spread, from draws, from a shared draw and from the noise."""
    part = _width_for_cont(value) / 2

    def subunit(units):
        return _column(units.x_c + part * (np.sqrt(k) * (units.spread / LAM + units.draws[:, 0]) + units.shared[:, 0]))

    return Known(Substrate("shared", subunit, x_c=(-1, 1), noise=part, k=k, draws=1, shared=1), "cont", value)


def among_clutter(known, features=12, *, seeded=True):
    """The same answer behind loud features that carry nothing, which leave any bank too sparse."""
    inner = known.substrate

    def subunit(units):
        normal = units.rng.standard_normal((len(units.spread), features)) if seeded else units.draws[:, -features:]
        return np.column_stack([inner.subunit(units), 5 * inner.noise * np.sqrt(inner.k) * normal])

    draws = inner.draws + (0 if seeded else features)
    return replace(known, substrate=replace(inner, name=f"cluttered {inner.name}", subunit=subunit, draws=draws))
