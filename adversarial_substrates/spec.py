"""A substrate as plain, versioned data."""

import json
from collections.abc import Collection
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, Field, model_validator

from adversarial_substrates.grammar.carriers import CARRIERS, MAX_POINTS
from adversarial_substrates.grammar.formulas import INDEXED, RANDOM, Tree, names_in, parse
from adversarial_substrates.grammar.mixing import MIXINGS
from adversarial_substrates.grammar.spreads import ACTIONS
from law_core._support.documents import Document, Model
from law_core._support.store import digest
from law_core.claims.claim import VARIABLE_NAMES
from law_core.model.populations import POPULATIONS
from law_core.model.substrate import Variable

MAX_FORMULA_FEATURES = 64


def _one_of(names: Collection[str]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f"{name!r} is not one of {', '.join(names)}")
        return name

    return AfterValidator(check)


def _readable(formula: str) -> str:
    parse(formula)
    return formula


class Channel(Model):
    """How one hidden variable u reaches a sub-unit: a carrier, and what the spread does to it.

    The carrier turns u into a field at some points. A complex field gives its real and imaginary parts as features.

    Parameters
    ----------
    carrier : str
        Such as "amplitude", "phase", "position" or "winding". docs/formats.md lists them all.
    rate : float, default 1
        How fast the field varies with u.
    points : int, default 1
        The points at which the field is sampled, up to 16. Some carriers need two or three.
    offset : float, default 0
        Added to u by the carrier "amplitude".
    gain : float, default 1
        Multiplies the field.
    spread : str, default "none"
        What s = strength·λξ does: "adds", "multiplies", "flips", "drops", "dephases" or "disperses".
    strength : float, default 1
        Scales the spread.

    Raises
    ------
    pydantic.ValidationError
        If a name is unknown or a number is out of range.

    Examples
    --------
    A winding number on a loop of 8 points, whose overall phase the spread turns:

    >>> Channel(carrier="winding", points=8, spread="dephases").points
    8
    """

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
    """A substrate as data, which can be drawn by a strategy, shrunk, saved and banked. `build` makes it run.

    x_c is uniform on [−1, 1], and the classes of x_d are equally likely and evenly spaced from −1 to 1. A spec is
    immutable and hashable. `Spec.load(path)` and `spec.save(path)` read and write it as JSON, which never runs code.

    Parameters
    ----------
    population : str, default "gaussian"
        The distribution of ξ. docs/formats.md lists the names.
    continuous, discrete : Channel, optional
        Ready-made ways for x_c and x_d to reach a sub-unit.
    formulas : sequence of str, optional
        One feature each, written in x_c, x_d, spread, K, draw1 and the other names that docs/formats.md lists. They
        follow the channels' features, unless one of them takes those in as `field`.
    points : int, default 1
        A formula that uses j gives a feature for each j from 1 to this. Formulas may give 64 features in all.
    rotated : bool, default False
        Mix the features by a fixed orthogonal matrix. This changes nothing for the best reader.
    classes : int, default 2
        The classes of x_d, up to 16.
    channels : {"separate", "summed", "multiplied", "crossed"}, default "separate"
        How the two channels share the features.
    nuisance : int, default 0
        Further features, sin(mλξ), that carry neither variable.
    k : int, default 64
        The sub-units in one ensemble, up to 4,096.
    noise : float, default 0.1
        The standard deviation of the noise that is added to each feature after the average.

    Raises
    ------
    pydantic.ValidationError
        If a field is unknown or out of range, or nothing is hidden.

    Examples
    --------
    >>> spec = Spec(continuous=Channel(carrier="amplitude", spread="adds"), k=16)
    >>> spec.variables
    ('cont',)
    >>> spec = Spec(formulas=["cos(x_c + j*spread)", "0.4*x_d + K*(spread > 6)"], points=8)
    >>> spec.variables
    ('cont', 'disc')
    >>> Spec.model_validate_json(spec.model_dump_json()) == spec
    True
    """

    kind_of_file: ClassVar[str] = "substrate spec"

    population: Annotated[str, _one_of(POPULATIONS)] = "gaussian"
    continuous: Channel | None = None
    discrete: Channel | None = None
    classes: int = Field(2, ge=2, le=16)
    channels: Annotated[str, _one_of(MIXINGS)] = "separate"
    nuisance: int = Field(0, ge=0, le=MAX_POINTS)
    k: int = Field(64, ge=1, le=4096)
    noise: float = Field(0.1, ge=1e-3, le=64)
    formulas: tuple[Annotated[str, AfterValidator(_readable)], ...] = Field((), max_length=MAX_FORMULA_FEATURES)
    points: int = Field(1, ge=1, le=MAX_FORMULA_FEATURES)
    rotated: bool = False

    @model_validator(mode="after")
    def _carries_something(self) -> Self:
        if not self.variables:
            raise ValueError("give a continuous channel, a discrete one, or a formula that uses x_c or x_d")
        for variable, channel in self.carried.items():
            if variable not in CARRIERS[channel.carrier].carries:
                kind = "continuous" if variable == "cont" else "discrete"
                raise ValueError(f"the carrier {channel.carrier!r} cannot carry a {kind} variable")
        return self

    @model_validator(mode="after")
    def _formulas_fit(self) -> Self:
        used = [names_in(formula) for formula in self.formulas]
        on_field = [names for names in used if "field" in names]
        if len(on_field) > bool(self.carried) or any(names & {*INDEXED} for names in on_field):
            raise ValueError("`field` needs a channel, and can be used by one formula, which has no j")
        count = sum(self.points if names & {*INDEXED} else 1 for names in used)
        if count > MAX_FORMULA_FEATURES:
            raise ValueError(f"the formulas give {count} features, and the limit is {MAX_FORMULA_FEATURES}")
        return self

    def edited(self, **changes: Any) -> Self:
        """A copy with some fields changed, which is checked as a new spec is."""
        return type(self)(**dict(self) | changes)

    @property
    def names(self) -> set[str]:
        """Those that its formulas use."""
        return set().union(*map(names_in, self.formulas))

    @property
    def is_random(self) -> bool:
        """Whether it has draws besides the spread."""
        return bool(self.names & {*RANDOM} - {"spread"})

    @property
    def program(self) -> list[Tree]:
        """The trees that give all of a sub-unit's features."""
        trees = [parse(formula) for formula in self.formulas]
        return ["field", *trees] if (self.carried or self.nuisance) and "field" not in self.names else trees

    @property
    def variables(self) -> tuple[Variable, ...]:
        names = self.names
        return tuple(hidden for hidden, name in VARIABLE_NAMES.items() if hidden in self.carried or name in names)

    @property
    def carried(self) -> dict[Variable, Channel]:
        channels: dict[Variable, Channel | None] = {"cont": self.continuous, "disc": self.discrete}
        return {variable: channel for variable, channel in channels.items() if channel}

    @property
    def name(self) -> str:
        """The carriers and a hash of the rest. It is safe as a file name."""
        carriers = "-".join([channel.carrier for channel in self.carried.values()] + ["formula"] * bool(self.formulas))
        # Ledgers know their specs by name, so a field that a later release adds must leave the name as it is.
        chosen = self.model_dump(exclude_defaults=True, exclude={"version"})
        return f"{carriers}-{digest(json.dumps(chosen, sort_keys=True))[:8]}"
