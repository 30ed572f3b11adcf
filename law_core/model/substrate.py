"""The one substrate type: a sub-unit, the hidden variables that it carries and how it is observed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from law_core._support import limits
from law_core._support.arrays import Array, Floats, Indices
from law_core._support.errors import InvalidInput, flag, whole_number
from law_core._support.streams import position_of, spawned
from law_core.model import arguments
from law_core.model.noise import SURVEYED_BARE_ROUNDING, Noise, scaled, summed
from law_core.model.populations import Shape, is_independent, sampler_for
from law_core.model.priors import Circle, Prior, prior_of

# The two hidden variables, by the name of their recovery score.
Variable = Literal["cont", "disc"]
# To see what a function uses, each class is tried on so many sub-units, as far as so many numbers allow.
SURVEY_ROWS, MOST_SURVEY_VALUES = 256, 2**22
DEFAULT_NOISE = 0.1


@dataclass(frozen=True)
class Units:
    """A batch of m sub-units, as a substrate's function receives it.

    The rows belong to many ensembles, so compute each from its own entries alone.

    Attributes
    ----------
    x_c, x_d : ndarray, shape (m,)
        The hidden variables. One that the substrate lacks is all zeros.
    spread : ndarray, shape (m,)
        λ·ξ, with ξ drawn from the population.
    lam : float
        The spread parameter λ.
    rng : numpy.random.Generator
        A seeded stream for any other randomness. `draws` gives tighter brackets, since the reader can move it.
    draws : ndarray, shape (m, Substrate.draws)
        Standard normal numbers of each sub-unit's own.
    shared : ndarray, shape (m, Substrate.shared)
        Standard normal numbers that are the same throughout one ensemble.
    index : ndarray, shape (m,)
        The sub-unit's place in its ensemble, from 0 to K − 1.
    """

    x_c: Floats
    x_d: Array
    spread: Floats
    lam: float
    rng: np.random.Generator
    draws: Floats
    shared: Floats
    index: Indices


@dataclass(frozen=True, eq=False)
class Substrate:
    """A system that hides variables behind an average.

    Its *shadow* is the mean of `subunit` over `k` members of a population, plus noise.

    Parameters
    ----------
    name : str
        One line of text, which names the substrate in tests and reports.
    subunit : callable
        Maps a batch of m `Units` to an array or a tensor with m rows: (m,), (m, features) or (m, channels, samples).
        Each row is flattened in C order.
    x_c : (low, high), continuous scipy.stats distribution or Circle, optional
        The prior of the continuous variable. cont is the R² of its quantile, or on a circle that of (cos, sin).
    x_d : sequence or dict, optional
        The classes of the discrete variable: a list of equally likely ones, or a dict of shares.
    noise : float, array of shape (features,) or (features, features), optional
        The Gaussian noise that is added once, after the average: one standard deviation, one for each feature, or a
        covariance matrix. The default is 0.1, or 0 where `unit_noise` is given.
    k : int, default 64
        The sub-units in one ensemble.
    population : str, frozen scipy.stats distribution or callable, default "gaussian"
        The distribution of ξ. A callable gets `(rng, shape)`, and each row is one ensemble.
    basis : array of shape (coefficients, features), optional
        `subunit` then returns coefficients, and the basis is applied after the average.
    unit_noise : as `noise`, or "poisson", optional
        Noise on the features of each sub-unit, which falls with K. With "poisson" the features are expected counts.
    draws, shared : int, default 0
        The standard normal numbers in `units.draws`, for each sub-unit, and in `units.shared`, for each ensemble.
    description, formula : str
        Shown in the report.
    constants : dict, optional
        Named numbers inside `subunit`, so that a receipt can say which one changed.
    twin : Substrate, optional
        The same field with x_c in a phase. It declares that here x_c is read through an integer invariant.
    sizes : callable, optional
        Maps `Units` to particle sizes in µm, for a diffraction model that must respect the size floor (§3.12.3).
    ignores_spread : bool, default False
        Declares that λ is meant to have no effect, which is otherwise taken for a mistake.
    blind : bool, default False
        Declares that the clean shadow does not depend on x_c at all, so that x_c has no preflight and no half-life.
    raw_x_c : bool, default False
        The frozen probes fit x_c in its own units, as the paper did, and not its quantile.

    Raises
    ------
    InvalidInput
        If an argument is wrong, is past a limit, or would have no effect.

    Examples
    --------
    >>> import numpy as np
    >>> def subunit(units):
    ...     phase = 2 * (units.x_c + units.spread)
    ...     return np.column_stack([np.cos(phase), np.sin(phase), units.x_d])
    >>> ring = Substrate("ring", subunit, x_c=(-1, 1), x_d=(-1, 1))
    >>> ring.variables, ring.feature_count
    (('cont', 'disc'), 3)
    """

    name: str
    subunit: Callable[[Units], ArrayLike]
    x_c: Any = None
    x_d: Sequence[Any] | Mapping[Any, float] | None = None
    noise: Any = None
    k: int = 64
    population: Any = "gaussian"
    basis: ArrayLike | None = None
    _: KW_ONLY
    unit_noise: Any = None
    draws: int = 0
    shared: int = 0
    description: str = ""
    formula: str = ""
    constants: Mapping[str, float] = field(default_factory=dict)
    twin: "Substrate | None" = None
    sizes: Callable[[Units], Floats] | None = None
    ignores_spread: bool = False
    blind: bool = False
    raw_x_c: bool = False

    def __post_init__(self) -> None:
        default_noise = DEFAULT_NOISE if self.unit_noise is None else 0.0
        checked = {
            "name": arguments.name(self.name),
            "x_c": arguments.continuous(self.x_c),
            "x_d": arguments.classes(self.x_d),
            "noise": arguments.noise("noise", default_noise if self.noise is None else self.noise),
            "unit_noise": arguments.unit_noise(self.unit_noise),
            "k": whole_number("k", self.k, 1, limits.MAX_K),
            "draws": whole_number("draws", self.draws, 0, limits.MAX_DRAWS),
            "shared": whole_number("shared", self.shared, 0, limits.MAX_DRAWS),
            "basis": arguments.basis(self.basis),
            "description": arguments.text("description", self.description),
            "formula": arguments.text("formula", self.formula),
            "constants": arguments.constants(self.constants),
            **{name: flag(name, getattr(self, name)) for name in ("ignores_spread", "blind", "raw_x_c")},
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        sampler_for(self.population)
        if isinstance(self.prior, Circle) and self.raw_x_c:
            raise InvalidInput(f"{self.name}: raw_x_c would score an angle on a line. Leave it out.")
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

    @cached_property
    def prior(self) -> Prior:
        return prior_of(self.x_c)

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

    def unscaled(self, x: Floats) -> Floats:
        """x_c, from its quantile on [−1, 1]; zeros where there is no x_c."""
        return self.prior.unscaled(x)

    def in_every_class(self, values: Floats) -> tuple[Floats, Indices]:
        return np.tile(values, self.class_count), np.arange(self.class_count).repeat(len(values))

    def states(self, x: Floats) -> tuple[Floats, Indices]:
        """Every class at each of some values of x_c, which are given as quantiles on [−1, 1]."""
        return self.in_every_class(self.unscaled(x))

    def draw_states(self, rng: np.random.Generator, rows: int) -> tuple[Floats, Indices]:
        """x_c's quantile on [−1, 1] and the index of x_d. Even an unused one is drawn, as the frozen stream demands."""
        x = rng.uniform(-1, 1, rows) * bool(self.x_c)
        shares = None if self.has_equal_shares else self.shares
        return x, rng.choice(max(self.class_count, 2), rows, p=shares) % self.class_count

    def draw_labels(self, rng: np.random.Generator, rows: int) -> tuple[Floats, Indices]:
        x, classes = self.draw_states(rng, rows)
        return self.unscaled(x), classes

    def draw_population(self, rng: np.random.Generator, shape: Shape) -> Floats:
        return arguments.population_draw(self.name, sampler_for(self.population), rng, shape)

    def origins(self, rng: np.random.Generator, rows: int, k: int) -> Indices:
        """Each ensemble's first index. One of another size than the substrate's own starts anywhere."""
        return np.zeros(rows, np.int64) if k == self.k else rng.integers(self.k, size=rows)

    def units(
        self,
        x_c: Floats,
        classes: Indices,
        xi: Floats,
        lam: float,
        rng: np.random.Generator,
        draws: Floats | None = None,
        shared: Floats | None = None,
        first: Indices | int = 0,
    ) -> Units:
        """The sub-units of one ensemble per label, from the place `first` on. What is not given is drawn from `rng`.

        `xi`, `draws` and `shared` have one row per ensemble.
        """
        (rows, k), x_d = xi.shape, np.asarray(list(self.x_d or (0,)))[classes]
        draws = rng.standard_normal((xi.size, self.draws)) if draws is None else draws.reshape(xi.size, self.draws)
        shared = rng.standard_normal((rows, self.shared)) if shared is None else shared
        index = (np.broadcast_to(first, rows)[:, None] + np.arange(k)).ravel()
        if np.any(first) or k > self.k:
            index %= self.k
        return Units(x_c.repeat(k), x_d.repeat(k), lam * xi.ravel(), lam, rng, draws, shared.repeat(k, axis=0), index)

    def evaluate(self, units: Units) -> Array:
        values = arguments.subunit_output(self.name, self.subunit, units, len(units.spread))
        if self.is_counted and self.basis is None and values.min() < 0:
            raise InvalidInput(
                f'{self.name}: the sub-unit function returned {values.min():.3g}, and with unit_noise="poisson" '
                "it must return expected counts, of 0 or more at every spread."
            )
        return values

    def trial_units(self, lam: float, rows: int = 61) -> Units:
        """A small fixed batch, for looking at how the sub-unit behaves."""
        rng = spawned(0, "trial units")
        x_c, classes = self.draw_labels(rng, rows)
        xi = self.draw_population(rng, (rows, 1))
        return self.units(x_c, classes, xi, lam, spawned(0, "trial rng"), first=np.arange(rows))

    def _surveyed_units(self, lam: float, least: int = 0) -> Units:
        """A fixed batch in which a rare class is met as often as a common one."""
        rng, most = spawned(0, "surveyed units"), max(self.class_count, MOST_SURVEY_VALUES // self.values_per_unit)
        places = np.arange(min(max(least, SURVEY_ROWS * self.class_count), most))
        x_c, xi = self.draw_labels(rng, len(places))[0], self.draw_population(rng, (len(places), 1))
        return self.units(x_c, places % self.class_count, xi, lam, rng, first=places)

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
    def values_per_unit(self) -> int:
        """How many numbers one sub-unit draws and returns."""
        return self.width + self.draws + self.shared

    @property
    def feature_count(self) -> int:
        return self.width if self.basis is None else np.shape(self.basis)[1]

    def is_random(self, lam: float) -> bool:
        """Whether a sub-unit has any randomness besides ξ."""
        return bool(self.draws or self.shared) or self.uses_rng(lam)

    def uses_index(self, lam: float) -> bool:
        """Whether any sub-unit changes when it is moved to the next place in its ensemble.

        One place may matter in a few states only, which no batch need meet. So the moved index is also one entry too
        long, and a function that computes with it fails.
        """
        units, moved = (self._surveyed_units(lam, self.k) for _ in range(2))
        values, moved = self.evaluate(units).copy(), replace(moved, index=np.append((moved.index + 1) % self.k, 0))
        try:
            return not np.array_equal(values, self.evaluate(moved))
        except InvalidInput:
            return True

    def has_exchangeable_units(self, lam: float) -> bool:
        """Whether the sub-units of an ensemble are independent and alike, so that one of them tells of all."""
        return self.k == 1 or (is_independent(self.population) and not self.shared and not self.uses_index(lam))

    def uses_rng(self, lam: float) -> bool:
        """Whether a sub-unit draws from `units.rng` at this λ, or spawns a stream from it."""
        units = self._surveyed_units(lam)
        before = position_of(units.rng)
        self.evaluate(units)
        return position_of(units.rng) != before

    @property
    def is_counted(self) -> bool:
        return isinstance(self.unit_noise, str)

    @property
    def has_plain_noise(self) -> bool:
        """Whether `noise` is one width, and there is no other."""
        return self.unit_noise is None and isinstance(self.noise, float)

    def noise_at(self, k: int) -> Noise:
        """All the noise on the shadow of k sub-units."""
        if k not in self._noises:
            for name, form in (("noise", self.noise), ("unit_noise", self.unit_noise)):
                if isinstance(form, np.ndarray) and len(form) != self.feature_count:
                    raise InvalidInput(
                        f"{self.name}: {name} has shape {form.shape}, but the shadow has {self.feature_count} features."
                    )
            if self.unit_noise is None or self.is_counted:
                self._noises[k] = Noise(self.noise, k * self.is_counted)
            else:
                self._noises[k] = Noise(summed(self.noise, scaled(self.unit_noise, k**-0.5)))
        return self._noises[k]

    def has_upper_bound(self, lam: float, k: int | None = None) -> bool:
        """Whether there is noise in every direction in which the signal has a part, as far as a survey shows."""
        noise = self.noise_at(k or self.k)
        if noise.has_likelihood or not np.any(noise.widths):
            return noise.has_likelihood
        if self.basis is not None:
            return noise.covers_span(np.asarray(self.basis))
        return noise.covers(self.evaluate(self._surveyed_units(lam, self.k)), SURVEYED_BARE_ROUNDING)

    @cached_property
    def _noises(self) -> dict[int, Noise]:
        return {}

    @cached_property
    def noise_width(self) -> float:
        """One figure for all the noise on the shadow: its root mean square over the features, to three digits."""
        if self.has_plain_noise:
            return float(self.noise)
        counts = self.features(self.evaluate(self.trial_units(0.0))).mean() if self.is_counted else 0
        return float(f"{np.sqrt(np.mean(np.square(self.noise_at(self.k).widths)) + abs(counts) / self.k):.3g}")

    def with_noise(self, width: float, lam: float) -> "Substrate":
        """With all its noise scaled to this `noise_width`. Where λ has no upper bound, so much is added to it."""
        if self.has_plain_noise:
            return replace(self, noise=width)
        if not (self.noise_width and self.has_upper_bound(lam)):
            return replace(self, noise=summed(self.noise, width))
        share = width / self.noise_width
        if self.is_counted:
            # Counts are made finer by counting more. The shadow grows with them, which changes no score.
            return replace(self, subunit=partial(self._times, share**-2), noise=scaled(self.noise, 1 / share))
        unit_noise = None if self.unit_noise is None else scaled(self.unit_noise, share)
        return replace(self, noise=scaled(self.noise, share), unit_noise=unit_noise)

    def _times(self, factor: float, units: Units) -> Floats:
        return np.asarray(factor * self.evaluate(units).astype(float))

    def features(self, coefficients: Floats) -> Floats:
        return coefficients if self.basis is None else coefficients @ np.asarray(self.basis)

    def coordinates(self, coefficients: Array) -> Array:
        """The features in as few dimensions as keep all distances, and so plain noise, as they are."""
        return coefficients if self.basis is None else coefficients @ self._isometry

    @cached_property
    def _isometry(self) -> Floats:
        return isometry_of(np.asarray(self.basis, float))


def isometry_of(basis: Floats) -> Floats:
    """A basis with as few columns as keep the distances between all that it makes."""
    return np.linalg.qr(basis.T).R.T
