"""The paper's two statistics of a body: the share of its variance that the shadow explains, and its dimension.

Both are functions of the joint covariance of single sub-units' clean shadows and full states, at the body's own
spread. The sub-units come in independent batches, and leaving out one batch at a time (the jackknife) gives each
statistic a standard error.
"""

from copy import deepcopy
from typing import NamedTuple

import numpy as np
import scipy

from law_core._support.arrays import Floats
from law_core._support.streams import spawned
from law_core._support.threads import single_threaded
from law_core.findings import Finding
from law_core.portfolio.system import OWN_SPREAD, System

BATCHES = 16
BATCH_UNITS = 1024
CONFIDENCE = 0.999


class BodyStatistic(NamedTuple):
    name: str
    value: float
    # Half the width of its interval.
    error: float

    def __str__(self) -> str:
        return f"{self.name} = {self.value:.3f} ± {self.error:.3f}"

    def within(self, low: float, high: float = np.inf) -> Finding:
        margin = min(self.value - low, high - self.value)
        return Finding(margin > 0 if abs(margin) > self.error else None, margin, str(self), 2 * self.error)


def variance_explained(covariance: Floats, features: int) -> float:
    """By the best linear map from the first `features` coordinates to the others."""
    shadow, cross = covariance[:features, :features], covariance[:features, features:]
    fitted = np.linalg.lstsq(shadow, cross, rcond=None)[0]
    return float(np.sum(cross * fitted) / np.trace(covariance[features:, features:]))


def participation_ratio(covariance: Floats) -> float:
    """(Σμ)² / Σμ² over the eigenvalues μ: d for a variance shared evenly between d directions."""
    return float(np.trace(covariance) ** 2 / np.sum(np.square(covariance)))


def body_statistics(system: System, seed: int) -> tuple[BodyStatistic, BodyStatistic]:
    """The fraction of variance explained (FVE) and the participation ratio (PR)."""
    features = system.substrate.feature_count

    def both(covariance: Floats) -> tuple[float, float]:
        return variance_explained(covariance, features), participation_ratio(covariance[features:, features:])

    with single_threaded():
        batches = [_joint_covariance(system, spawned(seed, "body", batch)) for batch in range(BATCHES)]
        total = sum(batches[1:], batches[0])
        values, left_out = both(total), [both(total - batch) for batch in batches]
    errors = scipy.special.stdtrit(BATCHES - 1, (1 + CONFIDENCE) / 2) * np.sqrt(BATCHES - 1) * np.std(left_out, axis=0)
    return BodyStatistic("FVE", values[0], errors[0]), BodyStatistic("PR", values[1], errors[1])


def _joint_covariance(system: System, rng: np.random.Generator) -> Floats:
    substrate = system.substrate
    x_c, classes = substrate.draw_labels(rng, BATCH_UNITS)
    units = substrate.units(x_c, classes, substrate.draw_population(rng, (BATCH_UNITS, 1)), OWN_SPREAD, rng)
    shadows = substrate.features(substrate.evaluate(deepcopy(units)))
    return np.cov(shadows, system.body(units), rowvar=False)
