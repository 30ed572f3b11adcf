"""Substrates that fluctuate in 8 to 64 directions, and whose best possible cont can be computed.

Each is a set of independent channels, perhaps turned by a rotation that the exact reader undoes and ours is not told.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, softmax
from scipy.stats import binom, ortho_group

from law_core import Substrate
from law_core._support.streams import spawned
from law_core.model.cells import Ensembles

LAM = 2.0
GRID = (np.arange(96) + 0.5) / 48 - 1


@dataclass(frozen=True)
class Channels:
    """Some features of a sub-unit, from x and its standard normal draws, and the log-density of their shadow."""

    features: int
    draws: int
    subunit: Callable
    log_density: Callable


def gaussian(features, mean=lambda x: 0 * x, width=lambda x: 1 + 0 * x):
    """`mean` and `width` get x as a column, and may give each feature its own."""

    def log_density(shadows, x, k, noise):
        variance = np.broadcast_to(width(x) ** 2 / k + noise**2, (1, features))
        return -0.5 * (np.square(shadows - mean(x)) / variance + np.log(variance)).sum(axis=1)

    return Channels(features, features, lambda x, z: mean(x) + width(x) * z, log_density)


def clutter(features, loudest=1.0):
    widths = np.geomspace(loudest, 0.7, features)
    return gaussian(features, width=lambda x: widths)


def correlated(pairs, correlation):
    """Pairs of features of unit variance. Their sum and their difference are independent."""

    def subunit(x, z):
        first, second = np.split(z, 2, axis=1)
        return np.hstack([first, correlation(x) * first + np.sqrt(1 - correlation(x) ** 2) * second])

    def log_density(shadows, x, k, noise):
        first, second = np.split(shadows, 2, axis=1)
        return sum(
            gaussian(pairs, width=lambda x, sign=sign: np.sqrt(1 + sign * correlation(x))).log_density(
                (first + sign * second) / np.sqrt(2), x, k, noise
            )
            for sign in (1, -1)
        )

    return Channels(2 * pairs, 2 * pairs, subunit, log_density)


def skewed(features, angle):
    """cos θ·(z₁² − 1) − sin θ·(z₂² − 1), over √2. Its mean and its variance do not depend on θ."""

    def subunit(x, z):
        first, second = np.split(z**2 - 1, 2, axis=1)
        return (np.cos(angle(x)) * first - np.sin(angle(x)) * second) / np.sqrt(2)

    def log_density(shadows, x, k, noise):
        # By inverting the characteristic function, which for a sum of squares has a closed form.
        points = np.linspace(-24, 24, 2**14, endpoint=False) * np.sqrt(1 / k + noise**2)
        t = 2 * np.pi * np.fft.fftfreq(len(points), points[1] - points[0])
        theta, function = float(angle(x).item()), np.exp(-0.5 * (noise * t) ** 2 - 1j * t * points[0])
        for scale in np.array([np.cos(theta), -np.sin(theta)]) / (np.sqrt(2) * k):
            function *= (1 - 2j * scale * t) ** (-k / 2) * np.exp(-1j * scale * k * t)
        return np.interp(shadows, points, np.log(np.maximum(np.fft.fft(function).real, 1e-13))).sum(axis=1)

    return Channels(features, 2 * features, subunit, log_density)


def counted(features, chance):
    """Each feature fires or not, so its shadow is a binomial count under the noise."""

    def log_density(shadows, x, k, noise):
        counts, chances = np.arange(k + 1), np.broadcast_to(chance(x), (1, features))
        kernel = np.exp(-0.5 * np.square((shadows[..., None] - counts / k) / noise))
        return np.log(np.einsum("rfc,fc->rf", kernel, binom.pmf(counts, k, chances.T))).sum(axis=1)

    return Channels(features, features, lambda x, z: 1.0 * (z < ndtri(chance(x))), log_density)


@dataclass(frozen=True)
class Wide:
    name: str
    parts: tuple[Channels, ...]
    k: int
    noise: float
    turned: bool = False

    def _made(self, rotation):
        def subunit(units):
            x, draws = units.x_c[:, None], np.split(units.draws, np.cumsum([p.draws for p in self.parts]), axis=1)
            features = np.hstack([part.subunit(x, own) for part, own in zip(self.parts, draws, strict=False)])
            return features if rotation is None else features @ rotation

        draws = sum(part.draws for part in self.parts)
        return Substrate(self.name, subunit, (-1, 1), noise=self.noise, k=self.k, draws=draws, ignores_spread=True)

    @property
    def features(self):
        return sum(part.features for part in self.parts)

    @property
    def substrate(self):
        return self._made(ortho_group.rvs(self.features, random_state=spawned(0, self.name)) if self.turned else None)

    def truth(self, rows=20_000):
        """cont, as the variance of the exact posterior mean, and its standard error."""
        substrate, rng = self._made(None), spawned(0, "truth", self.name)
        shadows = Ensembles(substrate, LAM, self.k, *substrate.draw_labels(rng, rows), rng, rng).average()
        shadows += rng.normal(0, self.noise, shadows.shape)
        split = np.split(shadows, np.cumsum([part.features for part in self.parts]), axis=1)
        log_densities = [
            sum(part.log_density(own, x, self.k, self.noise) for part, own in zip(self.parts, split, strict=False))
            for x in GRID[:, None, None]
        ]
        explained = 3 * np.square(GRID @ softmax(log_densities, axis=0))
        return float(explained.mean()), float(explained.std() / np.sqrt(rows))


def _waves(count, height, rate):
    phases = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return lambda x: height * np.cos(rate * x + phases)


TUNING = (
    Wide("mean-8", (gaussian(8, lambda x: 0.05 * x),), 64, 0.05),
    Wide("mean-64-turned", (gaussian(8, _waves(8, 0.12, 2)), clutter(56, 3)), 64, 0.1, True),
    Wide("mean-faint-32", (gaussian(1, lambda x: 0.1 * x), clutter(31)), 16, 0.1),
    Wide("variance-8", (gaussian(8, width=lambda x: np.exp(0.4 * x)),), 64, 0.05),
    Wide("variance-24-turned", (gaussian(6, width=lambda x: 2 * np.exp(0.35 * x)), clutter(18, 2)), 64, 0.1, True),
    Wide("variance-64", (gaussian(64, width=lambda x: np.exp(_waves(64, 0.2, 1.5)(x))),), 16, 0.1),
    Wide("correlation-16-turned", (correlated(8, lambda x: 0.7 * x),), 32, 0.08, True),
    Wide("correlation-48", (correlated(4, lambda x: 0.6 * x), clutter(40, 4)), 16, 0.15),
    Wide("skew-16", (skewed(16, lambda x: np.pi / 4 * (1 + x)),), 8, 0.1),
    Wide("skew-32-turned", (skewed(12, lambda x: np.pi / 4 * (1 + x)), clutter(20)), 4, 0.15, True),
    Wide("skew-64-turned", (skewed(64, lambda x: np.pi / 4 * (1 + x)),), 16, 0.1, True),
    Wide("mixed-40", (gaussian(8, lambda x: 0.04 * x), correlated(4, lambda x: 0.5 * x), clutter(24, 2)), 64, 0.06),
)

# Written after the reader was tuned, and never used to tune it.
HELD_OUT = (
    Wide("curved-mean-12", (gaussian(12, lambda x: 0.09 * np.tanh(np.linspace(1, 4, 12) * x)),), 32, 0.1),
    Wide("loud-mean-48-turned", (gaussian(16, _waves(16, 0.2, 1.2)), clutter(32, 10)), 16, 0.2, True),
    Wide("counts-20", (counted(20, lambda x: 0.2 + _waves(20, 0.07, 1.5)(x)),), 16, 0.06),
    Wide("counts-56-turned", (counted(24, lambda x: 0.1 + 0.02 * x), clutter(32)), 24, 0.04, True),
    Wide("variance-10-turned", (gaussian(10, width=lambda x: 1.5 + _waves(10, 0.9, 2)(x)),), 128, 0.05, True),
    Wide("variance-faint-36", (gaussian(4, width=lambda x: np.exp(0.3 * x)), clutter(32, 5)), 8, 0.25),
    Wide("correlation-8", (correlated(4, lambda x: 0.85 * np.sin(1.5 * x)),), 100, 0.04),
    Wide("correlation-64-turned", (correlated(20, lambda x: 0.2 + 0.3 * x), clutter(24, 3)), 12, 0.2, True),
    Wide("skew-8-turned", (skewed(8, lambda x: np.pi / 4 + 0.7 * np.sin(1.5 * x)),), 6, 0.15, True),
    Wide("skew-28", (skewed(20, lambda x: np.pi / 4 + 0.5 * x), clutter(8, 3)), 12, 0.12),
    Wide("skew-48-turned", (skewed(32, lambda x: np.pi / 4 * (1 - x)), clutter(16, 2)), 24, 0.1, True),
    Wide(
        "mixed-30-turned",
        (counted(8, lambda x: 0.3 + 0.05 * x), gaussian(6, width=lambda x: np.exp(0.3 * x)), clutter(16, 2)),
        32,
        0.08,
        True,
    ),
)
