"""A substrate at one λ and K, as the ideal reader's tools simulate it and count their cost."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from law_core._support.arrays import Floats, Indices
from law_core._support.streams import spawned
from law_core.model.cells import Ensembles
from law_core.model.substrate import Substrate, Variable
from law_core.readers.ideal.betting import Losses

# Of the targets.
COLUMNS: dict[Variable, slice] = {"cont": np.s_[:1], "disc": np.s_[1:]}


class Shadows(NamedTuple):
    clean: Floats
    observed: Floats
    # Column 0 is x_c on [−1, 1], and the others are the classes, one-hot.
    targets: Floats


@dataclass(frozen=True)
class Simulator:
    """All that the tools know of the prior and the noise model is here. They see x_c as uniform on [−1, 1]."""

    substrate: Substrate
    lam: float
    k: int
    seed: int
    # Keeps the streams of a screen apart from those of a confirmation.
    effort_name: str

    def stream(self, purpose: str, *place: object) -> np.random.Generator:
        return spawned(self.seed, purpose, self.effort_name, float(self.lam), self.k, *place)

    @cached_property
    def unit_cost(self) -> int:
        """Effort is counted in numbers simulated and not in seconds, so that a seed fixes every result."""
        return self.substrate.values_per_unit + 4

    @property
    def cost(self) -> int:
        return self.k * self.unit_cost

    def draw_states(self, rng: np.random.Generator, rows: int) -> tuple[Floats, Indices]:
        x_c, classes = self.substrate.draw_labels(rng, rows)
        return self.substrate.rescaled(x_c), classes

    def targets(self, x: Floats, classes: Indices) -> Floats:
        return np.column_stack([x, np.eye(self.substrate.class_count)[classes]])

    def clean(self, x: Floats, classes: Indices, *place: object, k: int | None = None) -> Floats:
        """Calls with the same `place` use the same random numbers, whatever their states."""
        streams = self.stream("population", *place), self.stream("units", *place)
        ensembles = Ensembles(self.substrate, self.lam, k or self.k, self.substrate.unscaled(x), classes, *streams)
        return self.substrate.coordinates(ensembles.average())

    def observe(self, clean: Floats, rng: np.random.Generator) -> Floats:
        return clean + rng.normal(0, self.substrate.noise, clean.shape)

    def shadows(self, rows: int, *place: object) -> Shadows:
        rng = self.stream("states", *place)
        x, classes = self.draw_states(rng, rows)
        clean = self.clean(x, classes, *place)
        return Shadows(clean, self.observe(clean, rng), self.targets(x, classes))

    def losses(self, variable: Variable, targets: Floats, estimates: Floats) -> Losses:
        if variable == "cont":
            truth = targets[:, 0]
            return Losses(np.square(truth - estimates[:, 0].clip(-1, 1)), np.square(truth), 4.0, 1.0)
        return self.misses(targets[:, 1:].argmax(axis=1) != estimates[:, 1:].argmax(axis=1))

    def misses(self, chances: Floats) -> Losses:
        blind = 1 - max(self.substrate.shares)
        return Losses(chances.astype(float), np.full(len(chances), blind), 1.0, blind)
