"""Whether one sub-unit with no spread sends different states to clean shadows that lie well apart."""

import numpy as np
from scipy.spatial.distance import cdist

from law_core import thresholds
from law_core.arrays import Floats
from law_core.findings import Finding, compare, fact
from law_core.streams import spawned
from law_core.substrate import Substrate

# Each grid has a whole number of steps in a tenth of the range, and the last resolves the fastest carriers.
GRID_STEPS = (80, 320, 1280, 5120, 20_480)
MAX_PAIR_VALUES = 2**34
ROWS_PER_CHUNK = 256


def injectivity(substrate: Substrate, widths: float) -> Finding:
    """The grid is refined until what lies between its points could not change the answer."""
    if not substrate.noise:
        return fact(False, "there is no noise width to measure by")
    if substrate.is_random(0.0):
        return fact(False, "a sub-unit has randomness of its own, so its shadow is no function of the state")
    finding = Finding(None, 0.0, "too many features and classes to compare every pair")
    for steps in GRID_STEPS if substrate.x_c else (0,):
        if (substrate.class_count * steps) ** 2 * substrate.width > MAX_PAIR_VALUES:
            break
        curves = _curves(substrate, 2 * steps + 1)
        points, between = curves[:, ::2], curves[:, 1::2]
        # A jump puts the point between on one of its neighbours, so it does not count as unresolved.
        to_neighbours = [np.linalg.norm(between - side, axis=-1) for side in (points[:, :-1], points[:, 1:])]
        unresolved = 2 * float(np.minimum(*to_neighbours).max(initial=0))
        gap = _least_gap(points, round(steps * thresholds.INJECTIVE_RANGE_SHARE))
        finding = compare("least gap in noise widths", gap, widths, at_least=True, scale=gap + widths)
        if not finding.truth or gap - unresolved >= widths:
            return finding
    return Finding(None, finding.margin, f"{finding.evidence}, on a grid too coarse to be sure")


def _curves(substrate: Substrate, points: int) -> Floats:
    x_c, classes = substrate.states(np.linspace(-1, 1, points))
    units = substrate.units(x_c, classes, np.zeros((len(x_c), 1)), 0.0, spawned(0, "injectivity"))
    shadows = substrate.coordinates(substrate.evaluate(units).astype(float)) / substrate.noise
    return shadows.reshape(substrate.class_count, points, -1)


def _least_gap(curves: Floats, steps_apart: int) -> float:
    """The least distance between points of two classes, or of one class at least `steps_apart` apart."""
    least, points = np.inf, curves.shape[1]
    for index, curve in enumerate(curves):
        later_classes = curves[index + 1 :].reshape(-1, curve.shape[1])
        for start in range(0, points, ROWS_PER_CHUNK):
            rows = curve[start : start + ROWS_PER_CHUNK]
            least = cdist(rows, later_classes).min(initial=least)
            if steps_apart:
                within = cdist(rows, curve[start + steps_apart :])
                least = within.min(initial=least, where=~np.tri(*within.shape, k=-1, dtype=bool))
    return float(least)
