"""How the ideal reader's tools observe a clean shadow, and the likelihood of what they see.

Gaussian noise of any covariance is whitened, which loses nothing. Nor does leaving out the directions that have neither
noise nor signal. Poisson noise is read in counts. Where Gaussian noise is added to counts, real readers see the sum.
The bank and coupled candidates then bound a reader who is *told* the counts, and chains take the counts for one more
latent variable.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from law_core._support.arrays import Array, Floats
from law_core._support.errors import InvalidInput
from law_core.model.noise import BARE_ROUNDING, Form, Noise, poisson
from law_core.model.substrate import Substrate, isometry_of

# For some observed rows and a first clean one: log-likelihoods, with a column for each clean row from the
# first on. Each row may be off by a constant.
Kernel = Callable[[slice, int], Array]

# Beyond this many noise widths the expanded product cancels, and distances are taken directly.
FAR_WIDTHS = 1e5
# Within this many, single precision keeps it to a ten-thousandth.
NEAR_WIDTHS = 40
# With no noise, a kernel's width comes from so many rows. They come before any that a real reader is scored on.
SCALE_ROWS = 16
# Stands for an expected count of 0, whose logarithm is not finite.
LEAST_COUNT = 1e-300


@dataclass(frozen=True)
class Readout(ABC):
    substrate: Substrate
    noise: Noise

    @property
    def has_likelihood(self) -> bool:
        return self.noise.has_likelihood

    @abstractmethod
    def coordinates(self, coefficients: Array) -> Array:
        """A linear map that keeps all that a shadow tells. The other methods take shadows in these coordinates."""

    @cached_property
    def dimensions(self) -> int:
        """The most numbers that one shadow takes, as coefficients or as coordinates."""
        return max(self.substrate.width, self.coordinates(np.zeros(self.substrate.width)).size)

    @abstractmethod
    def widths(self, clean: Floats) -> Form:
        """The typical noise on these shadows: one width, or one for each coordinate."""

    @abstractmethod
    def observe(self, clean: Floats, rng: np.random.Generator) -> Floats: ...

    @abstractmethod
    def kernel(self, clean: Floats, observed: Floats) -> Kernel:
        """Exact for the readout that is `told`, if that has a likelihood."""

    @property
    def told(self) -> "Readout":
        """A readout that shows at least as much, and whose likelihood is exact. It serves the upper bounds."""
        return self

    def obscured(self, told: Floats, rng: np.random.Generator) -> Floats:
        """What a real reader sees of a shadow as it is `told`."""
        return told

    def retold(self, told: Floats, observed: Floats, parts: Floats, rng: np.random.Generator) -> Floats:
        """A move of what is told. It keeps its posterior, given what is observed and the clean shadow's parts."""
        return told

    @abstractmethod
    def log_likelihood(self, observed: Floats, clean: Floats) -> Floats:
        """By row, up to a term that depends on the observed shadow alone."""

    def accept_in_turn(self, observed: Floats, clean: Floats, changes: Floats, allowed: Floats) -> Array:
        """By row and change: whether it lowers the log-likelihood by less than is allowed, after those before it."""
        taken, level = np.empty_like(allowed, bool), self.log_likelihood(observed, clean)
        for turn in range(changes.shape[1]):
            changed = self.log_likelihood(observed, clean + changes[:, turn])
            taken[:, turn] = changed > level - allowed[:, turn]
            clean, level = clean + changes[:, turn] * taken[:, turn, None], np.where(taken[:, turn], changed, level)
        return taken


class White(Readout):
    """Independent Gaussian noise of one width."""

    @property
    def width(self) -> float:
        return float(self.noise.gaussian)

    def coordinates(self, coefficients: Array) -> Array:
        return self.substrate.coordinates(coefficients)

    def widths(self, clean: Floats) -> Form:
        return self.width

    def observe(self, clean: Floats, rng: np.random.Generator) -> Floats:
        return clean + rng.normal(0, self.width, clean.shape)

    def kernel(self, clean: Floats, observed: Floats) -> Kernel:
        # With no noise the kernel narrows to the nearest neighbour, which is still a real reader.
        width = self.width or 1e-4 * (float(np.std(clean[:SCALE_ROWS], axis=0).max()) or 1.0)
        return gaussian_kernel(clean, observed, width)

    def log_likelihood(self, observed: Floats, clean: Floats) -> Floats:
        residual = observed - clean
        residual /= self.width
        return np.asarray(-0.5 * np.vecdot(residual, residual))

    def accept_in_turn(self, observed: Floats, clean: Floats, changes: Floats, allowed: Floats) -> Array:
        # The same rule in half the operations, since this loop is most of a narrow chain's time.
        changes, residual = changes / self.width, (observed - clean) / self.width
        taken, needed = np.empty_like(allowed, bool), 0.5 * np.vecdot(changes, changes) - allowed
        for turn in range(changes.shape[1]):
            taken[:, turn] = np.vecdot(residual, changes[:, turn]) > needed[:, turn]
            residual -= changes[:, turn] * taken[:, turn, None]
        return taken


class Whitened(White):
    """Gaussian noise with a width for each feature, or a covariance."""

    @property
    def width(self) -> float:
        return 1.0

    def coordinates(self, coefficients: Array) -> Array:
        return self.noise.whitened(coefficients) if self.substrate.basis is None else coefficients @ self._basis

    def observe(self, clean: Floats, rng: np.random.Generator) -> Floats:
        return clean + rng.normal(0, self.noise.whitened_widths, clean.shape)

    @cached_property
    def _basis(self) -> Floats:
        # Only white noise is the same along any axes, so only then can the directions with no signal be left out.
        basis = self.noise.whitened(np.asarray(self.substrate.basis))
        return isometry_of(basis) if self.noise.has_likelihood else basis


class Projected(White):
    """Gaussian noise that misses some directions, where the signal has no part either, as after an average reference.

    A survey cannot show that no rare shadow has a part there, so every one is checked. The bounds are then those of a
    reader who is told the truth for such a shadow, on a run that met none.
    """

    @property
    def has_likelihood(self) -> bool:
        return True

    @property
    def width(self) -> float:
        return 1.0

    def coordinates(self, coefficients: Array) -> Array:
        if self.substrate.basis is not None:
            return coefficients @ self._basis
        if not self.noise.covers(coefficients, BARE_ROUNDING):
            raise InvalidInput(
                f"{self.substrate.name}: some direction has no noise, and a few shadows have a part in it though most "
                "have none. State the precision of the readout as a small `noise` on every feature."
            )
        return self.noise.projected(coefficients)

    @cached_property
    def _basis(self) -> Floats:
        return isometry_of(self.noise.projected(np.asarray(self.substrate.basis)))


class Counts(Readout):
    """An ensemble's Poisson counts, and any Gaussian noise on top of them."""

    def coordinates(self, coefficients: Array) -> Array:
        return self.noise.expected_counts(self.substrate.features(coefficients))

    def widths(self, clean: Floats) -> Form:
        # A count that is too rare to have been met is taken to be one in these rows.
        return np.asarray(np.sqrt(np.maximum(clean.mean(axis=0), 1 / len(clean)) + self._added_variances))

    def observe(self, clean: Floats, rng: np.random.Generator) -> Floats:
        return self.obscured(poisson(clean, rng), rng)

    def obscured(self, told: Floats, rng: np.random.Generator) -> Floats:
        return told + self.noise.exposure * self.noise.draw_gaussian(rng, told.shape)

    def retold(self, told: Floats, observed: Floats, parts: Floats, rng: np.random.Generator) -> Floats:
        # Counts are moved singly, which needs the noise on them to be independent.
        if self.told is self or np.ndim(self.noise.gaussian) == 2:
            return told
        proposed = poisson(parts.sum(axis=1), rng)
        allowed = 2 * self._added_variances * rng.standard_exponential(told.shape)
        return np.where(np.square(observed - proposed) - np.square(observed - told) < allowed, proposed, told)

    @cached_property
    def told(self) -> Readout:
        return Counts(self.substrate, Noise(0.0, self.noise.exposure)) if np.any(self.noise.widths) else self

    def kernel(self, clean: Floats, observed: Floats) -> Kernel:
        # A count with Gaussian noise has the mean and the variance of a larger count, less a constant.
        expected = np.maximum(clean + self._added_variances, LEAST_COUNT)
        bank = np.column_stack([np.log(expected), -expected.sum(axis=1)])
        queries = np.column_stack([np.maximum(observed + self._added_variances, 0), np.ones(len(observed))])
        return lambda rows, first: queries[rows] @ bank[first:].T

    def log_likelihood(self, observed: Floats, clean: Floats) -> Floats:
        return np.asarray(np.vecdot(observed, np.log(np.maximum(clean, LEAST_COUNT))) - clean.sum(axis=-1))

    @property
    def _added_variances(self) -> Form:
        return np.square(self.noise.exposure * self.noise.widths)


def readout_of(substrate: Substrate, lam: float, k: int) -> Readout:
    noise = substrate.noise_at(k)
    if not noise.has_likelihood and substrate.has_upper_bound(lam, k):
        return Projected(substrate, noise)
    return (Counts if noise.exposure else Whitened if np.ndim(noise.gaussian) else White)(substrate, noise)


def gaussian_kernel(clean: Floats, observed: Floats, width: float) -> Kernel:
    centre = np.median(clean, axis=0)
    # −½‖σ − m‖² is σ·m − ½‖m‖², up to a term that is the same for every m.
    queries, bank = np.ones((len(observed), clean.shape[1] + 1)), np.empty((len(clean), clean.shape[1] + 1))
    # Centred and in noise widths. Wide shadows are most of a run's memory, so these are the only copies.
    for shadows, scaled in ((observed, queries[:, :-1]), (clean, bank[:, :-1])):
        np.subtract(shadows, centre, out=scaled)
        scaled /= width
    bank[:, -1] = -0.5 * np.einsum("ij,ij->i", bank[:, :-1], bank[:, :-1])
    far = np.einsum("ij,ij->i", queries[:, :-1], queries[:, :-1]) > FAR_WIDTHS**2
    kind = np.float32 if bank[:, -1].min() > -0.5 * NEAR_WIDTHS**2 else np.float64
    queries, columns = queries.astype(kind, copy=False), bank.T.astype(kind, copy=False)

    def log_weights(rows: slice, first: int) -> Array:
        products: Array = queries[rows] @ columns[:, first:]
        if (direct := far[rows]).any():
            products[direct] = -0.5 * _squared_widths(observed[rows][direct], clean[first:], width)
        return products

    return log_weights


def _squared_widths(observed: Floats, clean: Floats, noise: float) -> Floats:
    """Distances with no digit lost: a far centre would round away all that tells near shadows apart."""
    fraction, exponent = np.frexp(noise)
    squares = scipy.spatial.distance.cdist(np.ldexp(observed, -exponent), np.ldexp(clean, -exponent), "sqeuclidean")
    return np.asarray(squares / fraction**2)
