"""A substrate as plain, versioned data."""

import json
from collections.abc import Collection
from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, Field, model_validator

from adversarial_substrates.grammar.carriers import CARRIERS, MAX_POINTS
from adversarial_substrates.grammar.mixing import MIXINGS
from adversarial_substrates.grammar.spreads import ACTIONS
from law_core._support.documents import Document, Model
from law_core._support.store import digest
from law_core.model.populations import POPULATIONS
from law_core.model.substrate import Variable


def _one_of(names: Collection[str]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f"{name!r} is not one of {', '.join(names)}")
        return name

    return AfterValidator(check)


class Channel(Model):
    """How one hidden variable reaches a sub-unit: a carrier, and what the spread does to it."""

    carrier: Annotated[str, _one_of(CARRIERS)]
    rate: float = Field(1.0, ge=1e-3, le=4096)
    points: int = Field(1, ge=1, le=MAX_POINTS)
    offset: float = Field(0.0, ge=-16, le=16)
    gain: float = Field(1.0, ge=1e-3, le=64)
    spread: Annotated[str, _one_of(ACTIONS)] = "none"
    strength: float = Field(1.0, ge=1e-3, le=64)

    @model_validator(mode="after")
    def _has_enough_points(self) -> Self:
        if self.points < (least := CARRIERS[self.carrier].least_points):
            raise ValueError(f"the carrier {self.carrier!r} needs at least {least} points")
        return self


class Spec(Document):
    """x_c is uniform on [−1, 1], and the classes of x_d are evenly spaced from −1 to 1."""

    kind_of_file: ClassVar[str] = "substrate spec"

    population: Annotated[str, _one_of(POPULATIONS)] = "gaussian"
    continuous: Channel | None = None
    discrete: Channel | None = None
    classes: int = Field(2, ge=2, le=16)
    channels: Annotated[str, _one_of(MIXINGS)] = "separate"
    nuisance: int = Field(0, ge=0, le=MAX_POINTS)
    k: int = Field(64, ge=1, le=4096)
    noise: float = Field(0.1, ge=1e-3, le=64)

    @model_validator(mode="after")
    def _carries_something(self) -> Self:
        if not self.carried:
            raise ValueError("give a continuous channel, a discrete one or both")
        for variable, channel in self.carried.items():
            if variable not in CARRIERS[channel.carrier].carries:
                kind = "continuous" if variable == "cont" else "discrete"
                raise ValueError(f"the carrier {channel.carrier!r} cannot carry a {kind} variable")
        return self

    @property
    def carried(self) -> dict[Variable, Channel]:
        channels: dict[Variable, Channel | None] = {"cont": self.continuous, "disc": self.discrete}
        return {variable: channel for variable, channel in channels.items() if channel}

    @property
    def name(self) -> str:
        """The carriers and a hash of the rest. It is safe as a file name."""
        carriers = "-".join(channel.carrier for channel in self.carried.values())
        # Ledgers know their specs by name, so a field that a later release adds must leave the name as it is.
        chosen = self.model_dump(exclude_defaults=True, exclude={"version"})
        return f"{carriers}-{digest(json.dumps(chosen, sort_keys=True))[:8]}"
