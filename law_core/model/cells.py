"""From a substrate to shadows: the ensemble average, and the frozen rule for drawing one cell."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from law_core._support import limits
from law_core._support.arrays import Floats, Indices
from law_core._support.errors import InvalidInput
from law_core._support.streams import spawned
from law_core.model.protocol import Protocol
from law_core.model.substrate import Substrate, Units

# Sub-units go through in chunks that fit a core's cache, so memory does not grow with n or K.
CHUNK_VALUES = 2**18
CHUNK_UNITS = 2**14


@dataclass(frozen=True)
class Ensembles:
    """Labels for some shadows, and the two streams from which their sub-units are drawn."""

    substrate: Substrate
    lam: float
    k: int
    x_c: Floats
    classes: Indices
    population_rng: np.random.Generator
    unit_rng: np.random.Generator

    def chunks(self) -> Iterator[tuple[slice, Units]]:
        """Batches of sub-units, each with the rows that it belongs to. Consumes the streams."""
        capacity = chunk_capacity(self.substrate)
        step = max(1, capacity // self.k)
        for start in range(0, len(self.x_c), step):
            rows = slice(start, min(start + step, len(self.x_c)))
            xi = self.substrate.draw_population(self.population_rng, (rows.stop - start, self.k))
            shared = self.unit_rng.standard_normal((len(xi), self.substrate.shared))
            origin = self.substrate.origins(self.population_rng, len(xi), self.k)
            for first in range(0, self.k, capacity):
                part, labels = xi[:, first : first + capacity], (self.x_c[rows], self.classes[rows])
                yield rows, self.substrate.units(*labels, part, self.lam, self.unit_rng, None, shared, origin + first)

    def average(self) -> Floats:
        """The clean shadows, as coefficients."""
        width = self.substrate.width
        totals = np.zeros((len(self.x_c), width))
        for rows, units in self.chunks():
            values = self.substrate.evaluate(units)
            if values.shape[1] != width:
                raise InvalidInput(
                    f"{self.substrate.name}: the sub-unit function returned {width} features at first and "
                    f"{values.shape[1]} at λ = {self.lam:g}. Its shape must not change."
                )
            totals[rows] += values.reshape(rows.stop - rows.start, -1, width).sum(axis=1, dtype=float)
        return totals / self.k


def chunk_capacity(substrate: Substrate) -> int:
    return min(CHUNK_UNITS, CHUNK_VALUES // substrate.values_per_unit)


@dataclass(frozen=True)
class Cell:
    """One substrate at one λ: n observed shadows and their labels."""

    shadows: Floats
    x_c: Floats
    classes: Indices


def frozen_ensembles(substrate: Substrate, lam: float, protocol: Protocol) -> Ensembles:
    seed = protocol.cell_seed(lam)
    rng = np.random.default_rng(seed)
    x_c, classes = substrate.draw_labels(rng, protocol.n)
    return Ensembles(substrate, lam, substrate.k, x_c, classes, rng, spawned(seed, "cell units"))


def draw_cell(substrate: Substrate, lam: float, protocol: Protocol) -> Cell:
    """One stream gives x_c, x_d, ξ and the noise, in that order; the published figures depend on it."""
    limit_cell_size(substrate, protocol)
    ensembles = frozen_ensembles(substrate, lam, protocol)
    noise = substrate.noise_at(substrate.k)
    shadows = noise.observe(substrate.features(ensembles.average()), ensembles.population_rng)
    return Cell(shadows, ensembles.x_c, ensembles.classes)


def limit_cell_size(substrate: Substrate, protocol: Protocol) -> None:
    # With a basis, a cell is first held as coefficients.
    columns = max(substrate.width, substrate.feature_count)
    if protocol.n * columns > limits.MAX_CELL_VALUES:
        raise InvalidInput(
            f"{substrate.name}: {protocol.n:,} rows of {columns:,} features pass the limit of "
            f"{limits.MAX_CELL_VALUES:,} values in a cell. Lower n."
        )
