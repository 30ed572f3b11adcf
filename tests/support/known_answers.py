"""Substrates whose best possible recovery has a closed form. The tests and the benchmarks share them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize, special, stats

from law_core import Circle, Substrate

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


def _normal_width_for_cont(value):
    """A standard normal x_c under this much Gaussian noise has a quantile with the R² (6/π)·asin(1/2(1 + width²))."""
    return np.sqrt(1 / (2 * np.sin(np.pi * value / 6)) - 1)


def normal_prior_cont(value, k=4):
    part = 40 * _normal_width_for_cont(value) / np.sqrt(2)

    def subunit(units):
        return units.x_c + part * np.sqrt(k) * units.spread / LAM

    return Known(Substrate("normal prior", subunit, x_c=stats.norm(400, 40), noise=part, k=k), "cont", value)


def heavy_prior_cont(value):
    """A lognormal x_c is seen through its logarithm, and its quantile is that of a normal one."""
    width = _normal_width_for_cont(value)
    substrate = Substrate("heavy prior", lambda u: np.log(u.x_c) / 3, x_c=stats.lognorm(3), noise=width, k=1)
    return Known(substrate, "cont", value)


def cont_on_a_circle(width):
    """A point of the unit circle under Gaussian noise in the plane. Its posterior is a von Mises distribution."""
    radius = np.linspace(0, 1 + 8 * width, 4001)
    concentration = radius / width**2
    density = radius / width**2 * np.exp(-((radius - 1) ** 2) / (2 * width**2)) * special.i0e(concentration)
    return np.trapezoid(density * (special.i1e(concentration) / special.i0e(concentration)) ** 2, radius)


def circle_cont(value, k=4):
    part = optimize.brentq(lambda width: cont_on_a_circle(width) - value, 0.01, 50) / np.sqrt(2)

    def subunit(units):
        angle, blur = np.radians(units.x_c), np.column_stack([units.spread / LAM, units.draws[:, 0] * units.lam / LAM])
        return np.column_stack([np.cos(angle), np.sin(angle)]) + part * np.sqrt(k) * blur

    return Known(Substrate("circle", subunit, x_c=Circle(360), noise=part, k=k, draws=1), "cont", value)


def correlated_cont(value, k=4, *, with_basis=False):
    """Widths after the average and a covariance before it, in very different units. x_c lies along one pattern."""
    units, places = np.array([1e-6, 1, 1, 1e3]), np.arange(4)
    widths, covariance = 0.2 * units, 0.9 ** np.abs(places - places[:, None]) * np.outer(units, units)
    plain = np.array([1, 0, -1, 2])
    total = (np.diag(widths**2) + covariance / k) / np.outer(units, units)
    part = _width_for_cont(value) / np.sqrt(2)
    pattern = units * plain / (part * np.sqrt(plain @ np.linalg.solve(total, plain)))

    def subunit(units):
        signal = units.x_c + part * np.sqrt(k) * units.spread / LAM
        return signal if with_basis else np.outer(signal, pattern).reshape(-1, 2, 2)

    basis = pattern[None] if with_basis else None
    substrate = Substrate("correlated", subunit, (-1, 1), noise=widths, unit_noise=covariance, k=k, basis=basis)
    return Known(substrate, "cont", value)


def oddball_disc(value, k=4):
    """Shares of 80 and 20, under a width for each feature of each sub-unit."""
    width = optimize.brentq(lambda width: uneven_disc(width).value - value, 0.05, 20)
    widths = width * np.sqrt(2 * k) * np.array([1, 3])
    substrate = Substrate("oddball", lambda u: np.outer(u.x_d, [1, 3]), x_d={-1: 0.8, 1: 0.2}, unit_noise=widths, k=k)
    return Known(substrate, "disc", value)


def dark_or_lit_disc(value, k=4):
    """One class gives no counts at all, so disc is the chance that the other gives any."""
    rate = -np.log1p(-value) / k
    basis = [[rate / 4, 3 * rate / 4, 0]]
    substrate = Substrate("dark or lit", lambda u: u.x_d, x_d=(0, 1), unit_noise="poisson", k=k, basis=basis)
    return Known(substrate, "disc", value)


def cont_through_counts(total, noise=0.0):
    """A count with the mean total·(x + 1)/2, and Gaussian noise of so many counts. The moments are gamma integrals."""
    counts = np.arange(int(total + 10 * np.sqrt(total) + 10))
    mass = special.gammainc(counts + 1, total) / total
    first = 2 * (counts + 1) * special.gammainc(counts + 2, total) / total**2 - mass
    if not noise:
        return 3 * np.sum(first**2 / mass)
    seen = np.linspace(-6 * noise, counts[-1], 4001)
    blur = stats.norm.pdf(seen[:, None], counts, noise)
    return 3 * np.trapezoid((blur @ first) ** 2 / (blur @ mass), seen)


def counted_cont(value, k=4, noise=0.0):
    """The spread moves counts from one feature to the other, which leaves their sum as all that tells of x_c."""
    total = optimize.brentq(lambda total: cont_through_counts(total, noise) - value, 0.01, 1000)

    def subunit(units):
        share = np.ones(len(units.x_c)) if noise else special.expit(units.spread)
        return (total / k * units.x_c * [share, 1 - share]).T

    substrate = Substrate("counts", subunit, x_c=(0, 1), noise=noise / k, unit_noise="poisson", k=k)
    return Known(substrate, "cont", value)


PRIORS_AND_NOISES = {
    "normal prior": normal_prior_cont,
    "heavy prior": heavy_prior_cont,
    "circle": circle_cont,
    "correlated": correlated_cont,
    "correlated with a basis": lambda value: correlated_cont(value, with_basis=True),
    "oddball": oddball_disc,
    "dark or lit": dark_or_lit_disc,
    "counts": counted_cont,
    "counts and noise": lambda value: counted_cont(value, noise=2.0),
}
