"""The groups at one λ in a random order, cut into folds, and their labels as targets for a regression.

Related rows share a group, and a group is never split. The folds double in size, since each is scored by a fit to
those before it. x_c becomes its quantile, which is bounded, as a bet needs. An angle becomes the point (cos, sin), held
as a complex number, so that the same arithmetic serves the line and the plane.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.linalg import pinvh
from scipy.stats import chi2

from law_core._support.arrays import Array, Floats, Indices
from law_core._support.errors import InvalidInput
from law_core._support.streams import spawned
from law_core.model.protocol import MIN_N
from law_core.model.substrate import Variable
from law_core.recorded.table import Table, is_fixed_by, on_circle

# The share of the groups at which each fold ends. The first folds are small, since they can only be learnt from.
FOLD_ENDS = (1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)
LEAST_FIRST_FOLD = 2
LEAST_GROUPS = 16
LEAST_GROUPS_OF_A_CLASS = 5
# A dependence of x_c on the class that is too weak to show at this level cannot carry a bound past a gate.
CONFOUNDING_ALPHA = 0.01
# In typical deviations. It keeps squares finite, and only the wildest outliers meet it.
FARTHEST = 1e9
RANKED_ROWS = 256
# In radians. Angles that are whole turns apart differ by a rounding error.
SAME_ANGLE = 1e-9
IF_CONSTANT = "Let it vary, or leave it out with --ignore."


@dataclass(frozen=True)
class Folds:
    """Rows are sorted by group, and groups are numbered from 0 in a random order."""

    lam: float
    shadows: Floats
    x_c: Floats
    classes: Indices
    groups: Indices
    # Of an x_c that is an angle.
    period: float | None = None

    @property
    def group_count(self) -> int:
        return int(self.groups[-1]) + 1

    @cached_property
    def ends(self) -> list[int]:
        """The group after each fold's last."""
        return [end for share in FOLD_ENDS if (end := round(share * self.group_count)) >= LEAST_FIRST_FOLD]

    @cached_property
    def row_ends(self) -> list[int]:
        return [int(end) for end in np.searchsorted(self.groups, self.ends)]

    @cached_property
    def weights(self) -> Floats:
        """Of the rows. A group counts once, whatever its size."""
        return np.asarray(1 / np.bincount(self.groups)[self.groups])

    def group_means(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.groups, self.weights * values), float)

    @cached_property
    def is_confounded(self) -> bool:
        """Whether x_c differs between the classes. A group's repeats count once.

        The test is Pillai's on the targets, which for quantiles is that of Kruskal and Wallis.
        """
        if not self.classes.any():
            return False
        targets = _coordinates(self.targets(np.zeros_like(self.classes)))
        weighted = self.weights[:, None] * targets
        sums = np.column_stack([np.bincount(self.classes, own) for own in weighted.T])
        between, total = sums.T / np.bincount(self.classes, self.weights) @ sums, weighted.T @ targets
        units = len(np.unique(np.column_stack([self.groups, self.classes, self.x_c]), axis=0))
        precision, rank = pinvh(total, rtol=1e-12, return_rank=True)
        return bool(units * np.trace(precision @ between) > chi2.isf(CONFOUNDING_ALPHA, rank * (len(sums) - 1)))

    @property
    def strata(self) -> Indices:
        """x_c is scored within each class only where that is needed, since a small class's own quantiles are noisy."""
        return self.classes if self.is_confounded else np.zeros_like(self.classes)

    def targets(self, strata: Indices) -> Array:
        """x_c as it is scored: with mean 0 in every stratum, and nowhere farther than 1 from it."""
        if self.period is None:
            return self.centred_quantiles(strata)
        points = on_circle(self.x_c, self.period)
        points -= self._centres(points, strata)
        # R² does not change with the scale, and without this a small arc would leave a bet next to nothing to win.
        return np.asarray(points / np.abs(points).max())

    @property
    def farthest_target(self) -> float:
        """That any row could have. One that was left out may lie across the circle from a small arc."""
        if self.period is None:
            return 1.0
        points = on_circle(self.x_c, self.period)
        centres = self._centres(points, self.strata)
        return float((1 + np.abs(centres).max()) / np.abs(points - centres).max())

    def _centres(self, points: Array, strata: Indices) -> Array:
        """For each row, the mean of its stratum."""
        centres = np.empty_like(points)
        for stratum in np.unique(strata):
            rows = strata == stratum
            centres[rows] = np.average(points[rows], weights=self.weights[rows])
        return centres

    def centred_quantiles(self, strata: Indices) -> Floats:
        """Of x_c, on [−1, 1]. Ties take their middle, so the mean is 0 in every stratum."""
        labels = np.empty(len(strata))
        for stratum in np.unique(strata):
            rows = strata == stratum
            places = np.unique(self.x_c[rows], return_inverse=True)[1]
            shares = np.bincount(places, self.weights[rows])
            labels[rows] = ((2 * shares.cumsum() - shares) / shares.sum() - 1)[places]
        return labels


@dataclass(frozen=True)
class Labels:
    """One for each row of the folds: the target of x_c, or the code of a class."""

    variable: Variable
    values: Array
    folds: Folds

    @classmethod
    def of(cls, variable: Variable, folds: Folds) -> "Labels":
        if variable == "disc":
            return cls(variable, folds.classes.astype(float), folds)
        # No interval exists for the R² of an unbounded variable. Quantiles are uniform, as the paper's x_c is.
        return cls(variable, folds.targets(folds.strata), folds)

    @cached_property
    def width(self) -> int:
        return 1 + int(np.iscomplexobj(self.values)) if self.variable == "cont" else int(self.folds.classes.max()) + 1

    def encoded(self, rows: slice) -> Floats:
        values = self.values[rows]
        return _coordinates(values) if self.variable == "cont" else np.eye(self.width)[values.astype(int)]

    def decoded(self, outputs: Floats) -> Array:
        if self.variable == "disc":
            return np.asarray(outputs.argmax(axis=1), float)
        return clipped(outputs[:, 0] if self.width == 1 else outputs[:, 0] + 1j * outputs[:, 1], 1)

    def losses(self, estimates: Array | complex) -> Floats:
        """For each group, the mean squared error or the share of wrong classes."""
        errors = self.values - estimates
        return self.folds.group_means(np.abs(errors) ** 2 if self.variable == "cont" else (errors != 0).astype(float))

    @property
    def blind_loss(self) -> float:
        return float(self.losses(self.blind_guess(0)).mean())

    def blind_guess(self, first_group: int) -> complex:
        """The best constant for the groups from this one on, so that an estimator gains nothing by knowing it."""
        weights = self.folds.weights * (self.folds.groups >= first_group)
        if self.variable == "cont":
            mean: complex = np.average(self.values, weights=weights).item()
            return mean
        return float(np.bincount(self.values.astype(int), weights).argmax())


def clipped(estimates: Array, reach: float) -> Array:
    """To the nearest point within `reach` of 0."""
    if np.iscomplexobj(estimates):
        return np.asarray(estimates * (reach / np.abs(estimates).clip(min=reach)))
    return estimates.clip(-reach, reach)


def _coordinates(targets: Array) -> Floats:
    return np.column_stack([targets.real, targets.imag]) if np.iscomplexobj(targets) else targets[:, None]


def folds_of(table: Table, seed: int) -> list[Folds]:
    """One for each λ, from the smallest up."""
    if "disc" in table.variables and len(table.class_names) == 1:
        raise InvalidInput(f"x_d is constant ({table.class_names[0]!r}), so there is nothing to recover. {IF_CONSTANT}")
    columns, cells = _canonical_order(table.features), []
    for lam, rows in table.rows_by_lambda().items():
        groups = pd.factorize(table.groups[rows])[0]
        _refuse_unreadable(table, lam, rows, groups)
        groups = spawned(seed, "folds", lam).permutation(groups.max() + 1)[groups]
        dealt = rows[np.argsort(groups, kind="stable")]
        shadows = _standardised(table.features[np.ix_(dealt, columns)])
        cells.append(Folds(lam, shadows, table.wrapped_x_c[dealt], table.classes[dealt], np.sort(groups), table.period))
    return cells


def _refuse_unreadable(table: Table, lam: float, rows: Indices, groups: Indices) -> None:
    x_c, classes, count = table.wrapped_x_c[rows], table.classes[rows], groups.max() + 1
    unit = "rows" if count == len(rows) else "independent groups of rows"
    if len(rows) < MIN_N:
        raise InvalidInput(
            f"λ = {lam:g} has {len(rows)} shadows, too few for the folds. Give at least {MIN_N} at each λ, "
            "or round λ to a coarser grid."
        )
    if table.period is not None and np.ptp(np.abs(on_circle(x_c - x_c[0], table.period) - 1)) < SAME_ANGLE:
        raise InvalidInput(f"x_c is one angle at λ = {lam:g}, if its period is {table.period:g}. Check --circular.")
    if "cont" in table.variables and (x_c == x_c[0]).all():
        raise InvalidInput(f"x_c is constant at λ = {lam:g}, so there is nothing to recover. {IF_CONSTANT}")
    if is_fixed_by(classes, x_c):
        raise InvalidInput(
            f"x_c is constant within each class at λ = {lam:g}, so to read the class is to read x_c. "
            "Let it vary within a class, or leave one of the two out with --ignore."
        )
    if count < LEAST_GROUPS:
        raise InvalidInput(f"λ = {lam:g} has {count} {unit}, too few for the folds: give at least {LEAST_GROUPS}.")
    for code, name in enumerate(table.class_names):
        if (seen := len(np.unique(groups[classes == code]))) < LEAST_GROUPS_OF_A_CLASS:
            raise InvalidInput(
                f"class {name!r} is in {seen} {unit} at λ = {lam:g}, too rare for the folds. "
                f"Give at least {LEAST_GROUPS_OF_A_CLASS} at each λ, merge it with another class, or remove it."
            )


def _canonical_order(features: Floats) -> Indices:
    """Trees and planted signals draw columns by their places, so the places are made to follow from the values.

    Ranks come first, since a change of unit or of format leaves them alone.
    """
    keys = [(column[:RANKED_ROWS].argsort(kind="stable").tobytes(), column.tobytes()) for column in features.T]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__))


def _standardised(features: Floats) -> Floats:
    """In place. Trees work in single precision, where a tiny scale or a large offset would pass for no signal."""
    features /= np.abs(features).max(axis=0).clip(min=np.finfo(float).tiny)
    features -= np.median(features, axis=0)
    deviations = np.abs(features)
    typical = np.median(deviations, axis=0)
    features /= np.where(typical > 0, typical, deviations.mean(axis=0)).clip(min=1e-200)
    return features.clip(-FARTHEST, FARTHEST, out=features)
