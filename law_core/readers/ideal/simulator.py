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
from law_core.readers.ideal.readouts import Readout, readout_of


class Shadows(NamedTuple):
    clean: Floats
    observed: Floats
    # The prior's targets for x_c, and then the classes, one-hot.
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
    # The ensemble size that sets the noise, where k sub-units stand for more that are all alike.
    noise_k: int | None = None

    @cached_property
    def readout(self) -> Readout:
        return readout_of(self.substrate, self.lam, self.noise_k or self.k)

    @property
    def has_upper_bound(self) -> bool:
        return self.readout.has_likelihood

    @cached_property
    def columns(self) -> dict[Variable, slice]:
        """Of the targets."""
        dimensions = self.substrate.prior.dimensions
        return {"cont": np.s_[:dimensions], "disc": np.s_[dimensions:]}

    def stream(self, purpose: str, *place: object) -> np.random.Generator:
        return spawned(self.seed, purpose, self.effort_name, float(self.lam), self.k, *place)

    @cached_property
    def unit_cost(self) -> int:
        """Effort is counted in numbers simulated and not in seconds, so that a seed fixes every result."""
        return self.substrate.values_per_unit + 4

    @property
    def cost(self) -> int:
        return self.k * self.unit_cost

    def targets(self, x: Floats, classes: Indices) -> Floats:
        return np.column_stack([self.substrate.prior.targets(x), np.eye(self.substrate.class_count)[classes]])

    def clean(self, x: Floats, classes: Indices, *place: object, k: int | None = None) -> Floats:
        """Calls with the same `place` use the same random numbers, whatever their states."""
        streams = self.stream("population", *place), self.stream("units", *place)
        ensembles = Ensembles(self.substrate, self.lam, k or self.k, self.substrate.unscaled(x), classes, *streams)
        return self.readout.coordinates(ensembles.average())

    def shadows(self, rows: int, *place: object) -> Shadows:
        rng = self.stream("states", *place)
        x, classes = self.substrate.draw_states(rng, rows)
        clean = self.clean(x, classes, *place)
        return Shadows(clean, self.readout.observe(clean, rng), self.targets(x, classes))

    def losses(self, variable: Variable, targets: Floats, estimates: Floats) -> Losses:
        truths, guesses = targets[:, self.columns[variable]], estimates[:, self.columns[variable]]
        if variable == "disc":
            return self.misses(truths.argmax(axis=1) != guesses.argmax(axis=1))
        # In the unit ball, where the targets lie, no loss passes 4.
        guesses = guesses.clip(-1, 1)
        if guesses.shape[1] > 1:
            guesses /= np.maximum(np.linalg.norm(guesses, axis=1, keepdims=True), 1)
        return Losses(np.square(truths - guesses).sum(axis=1), np.square(truths).sum(axis=1), 4.0, 1.0)

    def misses(self, chances: Floats) -> Losses:
        blind = 1 - max(self.substrate.shares)
        return Losses(chances.astype(float), np.full(len(chances), blind), 1.0, blind)
