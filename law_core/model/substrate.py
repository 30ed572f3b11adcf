"""The one substrate type: a sub-unit, the hidden variables that it carries and how it is observed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from law_core._support import limits
from law_core._support.arrays import Array, Floats, Indices
from law_core._support.errors import InvalidInput, finite_number, flag, whole_number
from law_core._support.streams import spawned
from law_core.model import arguments
from law_core.model.populations import Shape, sampler_for

# The two hidden variables, by the name of their recovery score.
Variable = Literal["cont", "disc"]


@dataclass(frozen=True)
class Units:
    """A batch of m sub-units. A variable that the substrate lacks is all zeros."""

    x_c: Floats
    x_d: Array
    spread: Floats
    lam: float
    rng: np.random.Generator


@dataclass(frozen=True, eq=False)
class Substrate:
    """A shadow: the mean of `subunit` over `k` members of a population, plus Gaussian noise.

    `subunit` maps a batch of `Units` to an array of shape (m, features). `x_c` is a uniform range and
    `x_d` the equally likely classes; either may be None. With `basis`, of shape (coefficients, features),
    `subunit` returns coefficients and the basis is applied after the average.
    """

    name: str
    subunit: Callable[[Units], ArrayLike]
    x_c: tuple[float, float] | None = None
    x_d: Sequence[Any] | Mapping[Any, float] | None = None
    noise: float = 0.1
    k: int = 64
    population: Any = "gaussian"
    basis: ArrayLike | None = None
    _: KW_ONLY
    description: str = ""
    formula: str = ""
    # Named numbers inside `subunit`, so that a receipt can say which one changed.
    constants: Mapping[str, float] = field(default_factory=dict)
    # Declares that x_c reaches a sub-unit only through an integer invariant: the twin has it in a phase.
    twin: "Substrate | None" = None
    # Particle sizes in µm, for a diffraction leg that must respect the size floor (§3.12.3).
    sizes: Callable[[Units], Floats] | None = None
    # Declares that λ is meant to have no effect, which is otherwise taken for a mistake.
    ignores_spread: bool = False
    # Declares that the clean shadow does not depend on x_c at all, so that x_c has no preflight and no half-life.
    blind: bool = False
    # The frozen probes fit x_c in its own units, as the paper did, and not on [−1, 1].
    raw_x_c: bool = False

    def __post_init__(self) -> None:
        checked = {
            "name": arguments.name(self.name),
            "x_c": arguments.uniform_range(self.x_c),
            "x_d": arguments.classes(self.x_d),
            "noise": finite_number("noise", self.noise, 0, limits.MAX_MAGNITUDE),
            "k": whole_number("k", self.k, 1, limits.MAX_K),
            "basis": arguments.basis(self.basis),
            "description": arguments.text("description", self.description),
            "formula": arguments.text("formula", self.formula),
            "constants": arguments.constants(self.constants),
            **{name: flag(name, getattr(self, name)) for name in ("ignores_spread", "blind", "raw_x_c")},
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        sampler_for(self.population)
        if not callable(self.subunit):
            raise InvalidInput(f"subunit={self.subunit!r}: give a function of one argument, the units.")
        if self.sizes is not None and not callable(self.sizes):
            raise InvalidInput(f"sizes={self.sizes!r}: give a function of the units, or None.")
        if self.twin is not None and not (isinstance(self.twin, Substrate) and self.twin.x_c):
            raise InvalidInput(f"twin={self.twin!r}: give a Substrate that has an x_c, or None.")
        if not self.variables:
            raise InvalidInput(f"{self.name} hides nothing: give x_c=(low, high), x_d=(classes), or both.")
        if not self.x_c and (idle := [name for name in ("twin", "blind", "raw_x_c") if getattr(self, name)]):
            raise InvalidInput(f"{self.name} has no x_c, so {idle[0]} would have no effect. Give x_c, or leave it out.")

    @property
    def variables(self) -> tuple[Variable, ...]:
        hidden: dict[Variable, object] = {"cont": self.x_c, "disc": self.x_d}
        return tuple(variable for variable, values in hidden.items() if values is not None)

    @property
    def class_count(self) -> int:
        return 1 if self.x_d is None else len(self.x_d)

    @property
    def has_equal_shares(self) -> bool:
        return not isinstance(self.x_d, Mapping)

    @property
    def shares(self) -> Sequence[float]:
        """The probability of each class."""
        return list(self.x_d.values()) if isinstance(self.x_d, Mapping) else [1 / self.class_count] * self.class_count

    def rescaled(self, x_c: Floats) -> Floats:
        """x_c on [−1, 1], where its units are gone."""
        low, high = self.x_c or (-1, 1)
        return (2 * x_c - (low + high)) / (high - low)

    def states(self, x: Floats) -> tuple[Floats, Indices]:
        """Every class at each of some points of x_c's range, which are given on [−1, 1]."""
        low, high = self.x_c or (0, 0)
        return np.tile(low + (x + 1) / 2 * (high - low), self.class_count), np.arange(self.class_count).repeat(len(x))

    def draw_labels(self, rng: np.random.Generator, rows: int) -> tuple[Floats, Indices]:
        """x_c and the index of x_d. Both are drawn even if one is unused, as the frozen stream demands."""
        low, high = self.x_c or (0, 0)
        x_c = rng.uniform(low, high, rows)
        shares = None if self.has_equal_shares else self.shares
        return x_c, rng.choice(max(self.class_count, 2), rows, p=shares) % self.class_count

    def draw_population(self, rng: np.random.Generator, shape: Shape) -> Floats:
        return arguments.population_draw(self.name, sampler_for(self.population), rng, shape)

    def units(self, x_c: Floats, classes: Indices, xi: Floats, lam: float, rng: np.random.Generator) -> Units:
        """The sub-units of one ensemble per label; `xi` has one row per ensemble."""
        k = xi.shape[1]
        x_d = np.asarray(list(self.x_d or (0,)))[classes]
        return Units(np.repeat(x_c, k), np.repeat(x_d, k), lam * xi.ravel(), lam, rng)

    def evaluate(self, units: Units) -> Array:
        return arguments.subunit_output(self.name, self.subunit, units, len(units.spread))

    def trial_units(self, lam: float, rows: int = 61) -> Units:
        """A small fixed batch, for looking at how the sub-unit behaves."""
        rng = spawned(0, "trial units")
        x_c, classes = self.draw_labels(rng, rows)
        return self.units(x_c, classes, self.draw_population(rng, (rows, 1)), lam, spawned(0, "trial rng"))

    @cached_property
    def width(self) -> int:
        """How many numbers one sub-unit returns."""
        width: int = self.evaluate(self.trial_units(0.0)).shape[1]
        if self.basis is not None and len(np.asarray(self.basis)) != width:
            raise InvalidInput(
                f"{self.name}: the sub-unit returns {width} coefficients, "
                f"but basis has shape {np.shape(self.basis)}. Give one row per coefficient."
            )
        return width

    @property
    def feature_count(self) -> int:
        return self.width if self.basis is None else np.shape(self.basis)[1]

    def is_random(self, lam: float) -> bool:
        """Whether a sub-unit draws from `units.rng` at this λ, or spawns a stream from it."""
        units = self.trial_units(lam)
        bits = units.rng.bit_generator
        before = bits.state, repr(bits.seed_seq)
        self.evaluate(units)
        return (bits.state, repr(bits.seed_seq)) != before

    def features(self, coefficients: Floats) -> Floats:
        return coefficients if self.basis is None else coefficients @ np.asarray(self.basis)

    def coordinates(self, coefficients: Array) -> Array:
        """The features in as few dimensions as keep all distances, and so the noise, as they are."""
        return coefficients if self.basis is None else coefficients @ self._isometry

    @cached_property
    def _isometry(self) -> Floats:
        return np.linalg.qr(np.asarray(self.basis, float).T).R.T
