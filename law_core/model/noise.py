"""The noise on one shadow: what is added after the average, and what the sub-units' own noise averages to.

Gaussian noise on each of K sub-units averages to Gaussian noise with a Kth of the covariance, and K Poisson counts sum
to a Poisson count. So neither is drawn for each sub-unit, and both have an exact likelihood given the clean shadow.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from law_core._support import limits
from law_core._support.arrays import Array, Floats
from law_core._support.errors import InvalidInput

# One width, a width for each feature, or a covariance.
Form = float | Floats

POISSON = "poisson"
# Rounding decides an eigenvalue of the correlations that is this far under the largest.
SINGULAR = 1e-12
# Directions that have no noise are measured in this share of the noise's width.
FINEST = 1e-4
# A basis may round an expected count of 0 to this share of the largest, below 0.
COUNT_ROUNDING = 1e-6
# Double precision cannot tell a covariance's width of 0 from this share of its largest. So a shadow's part along such a
# direction is rounding up to this share. A survey asks for less, so that the shadows which follow it do not just fail.
BARE_ROUNDING, SURVEYED_BARE_ROUNDING = 1e-8, 1e-10


class TooManyCounts(InvalidInput):
    """An ensemble expects more counts than a likelihood can be computed for."""


def summed(first: Form, second: Form) -> Form:
    """Of two independent noises."""
    narrow, full = sorted((first, second), key=np.ndim)
    if np.ndim(full) < 2:
        return np.hypot(narrow, full)
    return np.asarray(full + (narrow if np.ndim(narrow) == 2 else np.square(narrow) * np.eye(np.shape(full)[0])))


def scaled(form: Form, factor: float) -> Form:
    """With every width so many times as large."""
    return form * (factor**2 if np.ndim(form) == 2 else factor)


def widths_of(form: Form) -> Form:
    return np.sqrt(np.diag(form)) if np.ndim(form) == 2 else form


def in_words(form: Form | str) -> str:
    if isinstance(form, str):
        return "Poisson counts"
    size = f"{np.sqrt(np.mean(np.square(widths_of(form)))):.6g}"
    kinds = f"a width of {size}", f"widths of {size} in root mean square", f"a covariance with widths of {size}"
    return kinds[np.ndim(form)]


@dataclass(frozen=True, eq=False)
class Noise:
    """All the noise on the shadow of one ensemble size."""

    gaussian: Form
    # The sub-units whose Poisson counts are averaged before the Gaussian noise is added; 0 where nothing is counted.
    exposure: int = 0

    @cached_property
    def widths(self) -> Form:
        """Of the Gaussian part, on each feature."""
        return widths_of(self.gaussian)

    @cached_property
    def has_likelihood(self) -> bool:
        """For any shadow. Where some direction has no noise, x_c may sit in its last digits."""
        return bool(self.exposure or np.all(self._is_noisy))

    def covers(self, features: Floats, rounding: float) -> bool:
        """Whether these clean shadows are 0 in every direction that has no noise, up to a share of their size.

        One that is smaller than the noise is measured by the noise.
        """
        if np.any(features[..., self.widths == 0]):
            return False
        if np.ndim(self.gaussian) < 2:
            return True
        in_widths = features / self._units
        bare = np.linalg.norm(in_widths @ self._spectrum[1][:, ~self._is_noisy], axis=-1)
        return bool(np.all(bare <= rounding * np.maximum(np.linalg.norm(in_widths, axis=-1), 1)))

    def covers_span(self, basis: Floats) -> bool:
        """Whether it `covers` every shadow that is made from these rows, however large the coefficients are."""
        sizes = np.abs(basis / self._units).max(axis=1, keepdims=True)
        return self.covers(basis / np.where(sizes, sizes, 1), SURVEYED_BARE_ROUNDING)

    def observe(self, features: Floats, rng: np.random.Generator) -> Floats:
        if self.exposure:
            features = poisson(self.expected_counts(features), rng) / self.exposure
        observed = self.draw_gaussian(rng, features.shape)
        observed += features
        return observed

    def draw_gaussian(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        if np.ndim(self.gaussian) < 2:
            return rng.normal(0, self.gaussian, shape)
        return rng.standard_normal(shape) @ self._root

    def expected_counts(self, features: Floats) -> Floats:
        """Of a whole ensemble."""
        if (least := features.min()) < -COUNT_ROUNDING * features.max():
            raise InvalidInput(f'unit_noise="poisson" needs expected counts, and the basis gives {least:.3g}.')
        return self.exposure * np.maximum(features, 0)

    def whitened(self, features: Floats) -> Floats:
        """In coordinates whose Gaussian noises are independent, and have the `whitened_widths`."""
        if np.ndim(self.gaussian) < 2:
            return features / self._units
        return np.asarray(features.reshape(-1, features.shape[-1]) @ self._whitening).reshape(features.shape)

    def projected(self, features: Floats) -> Floats:
        """Onto the directions that have noise, in coordinates where it is white and has the width 1."""
        widths: Floats = np.asarray(self.whitened_widths)[self._is_noisy]
        return self.whitened(features)[..., self._is_noisy] / widths

    @cached_property
    def _is_noisy(self) -> Array:
        """By whitened coordinate."""
        if np.ndim(self.gaussian) < 2:
            return np.asarray(self.gaussian) > 0
        return np.asarray(self._spectrum[0] > SINGULAR * self._spectrum[0].max())

    @cached_property
    def whitened_widths(self) -> Form:
        """1, but for the directions that have no noise."""
        if self.has_likelihood:
            return 1.0
        return self.widths / self._units if np.ndim(self.gaussian) < 2 else np.sqrt(self._spectrum[0]) / self._scales

    @cached_property
    def _units(self) -> Floats:
        return np.where(self.widths, self.widths, FINEST * np.max(self.widths) or 1.0)

    @cached_property
    def _spectrum(self) -> tuple[Floats, Floats]:
        """Of the correlations, so that features in very different units keep their digits."""
        variances, axes = np.linalg.eigh(self.gaussian / self._units / self._units[:, None])
        return np.maximum(variances, 0), axes

    @property
    def _scales(self) -> Floats:
        return np.sqrt(self._spectrum[0]).clip(min=0 if self.has_likelihood else FINEST)

    @cached_property
    def _whitening(self) -> Floats:
        return self._spectrum[1] / self._scales / self._units[:, None]

    @cached_property
    def _root(self) -> Floats:
        """The symmetric root is unique, so a cell does not depend on which axes a library happens to choose."""
        variances, axes = self._spectrum
        return np.asarray(axes * np.sqrt(variances) @ axes.T * self.widths)


def poisson(expected: Floats, rng: np.random.Generator) -> Floats:
    if (most := expected.sum(axis=-1).max()) > limits.MAX_COUNTS:
        raise TooManyCounts(
            f"an ensemble expects {most:.3g} counts, and the limit is {limits.MAX_COUNTS:g}. "
            "So many are Gaussian: give unit_noise their width."
        )
    return rng.poisson(expected).astype(float)
