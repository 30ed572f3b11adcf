"""Whether one sub-unit with no spread sends different states to clean shadows that lie well apart."""

import math

import numpy as np
import scipy
from scipy.special import ndtr

from law_core import thresholds
from law_core._support.arrays import Floats
from law_core._support.streams import spawned
from law_core.findings import Finding, compare, fact
from law_core.model.priors import Circle
from law_core.model.substrate import Substrate

# Each grid has a whole number of steps in a tenth of the range, and the last resolves the fastest carriers.
GRID_STEPS = (80, 320, 1280, 5120, 20_480)
# A stretch of x_c that could cost the gate is a fortieth of the range, and is met some 25 times.
LEAST_PROBES = 1024
# A quick look stops at a tenth of a second.
MAX_PAIR_VALUES, QUICK_PAIR_VALUES = 2**34, 2**26
ROWS_PER_CHUNK = 256
# Six widths guard against one neighbour. With hundreds at that distance the noise, and not the law, would decide.
MOST_CROWDING = 0.025


def injectivity(substrate: Substrate, widths: float, *, uncrowded: bool = True, quick: bool = False) -> Finding:
    """The grid is refined until what lies between its points could not change the answer."""
    if not substrate.has_plain_noise or isinstance(substrate.x_c, Circle):
        return fact(False, "the gap is set for an x_c on a line, and for noise of one width after the average")
    if not substrate.noise:
        return fact(False, "there is no noise width to measure by")
    if not substrate.has_equal_shares:
        return fact(False, "the classes are not equally likely, and the gap is set for classes that are")
    if substrate.is_random(0.0):
        return fact(False, "a sub-unit has randomness of its own, so its shadow is no function of the state")
    finding = Finding(None, 0.0, "too many features and classes to compare every pair")
    for steps in GRID_STEPS if substrate.x_c else (0,):
        if (substrate.class_count * steps) ** 2 * (substrate.width + 8) > (
            QUICK_PAIR_VALUES if quick else MAX_PAIR_VALUES
        ):
            break
        points = _curves(substrate, np.linspace(-1, 1, steps + 1))
        scale = thresholds.INJECTIVE_NOISE_WIDTHS / widths
        gap, crowding = _gap_and_crowding(points, round(steps * thresholds.INJECTIVE_RANGE_SHARE), scale)
        finding = compare("least gap in noise widths", gap, widths, at_least=True, scale=gap + widths)
        if not finding.truth:
            return finding
        if gap - _unresolved(substrate, points) >= widths:
            roomy = compare("chance of landing on a neighbour", crowding, MOST_CROWDING, at_least=False)
            return finding if roomy.truth or not uncrowded else roomy
    return Finding(None, finding.margin, f"{finding.evidence}, on a grid too coarse to be sure")


def _unresolved(substrate: Substrate, points: Floats) -> float:
    """How much nearer two curves could come between the points. No carrier beats with probes at random places."""
    count, steps = len(points), points.shape[1] - 1
    if not steps:
        return 0.0
    places = np.arange(steps)[:, None] + spawned(0, "probes").random((steps, math.ceil(LEAST_PROBES / steps)))
    between = _curves(substrate, 2 * places.ravel() / steps - 1).reshape(count, *places.shape, -1)
    # A jump puts a probe on one of its neighbours, so it does not count as unresolved.
    to_neighbours = [np.linalg.norm(between - side[:, :, None], axis=-1) for side in (points[:, :-1], points[:, 1:])]
    return 2 * float(np.minimum(*to_neighbours).max())


def _curves(substrate: Substrate, x: Floats) -> Floats:
    x_c, classes = substrate.states(x)
    units = substrate.units(x_c, classes, np.zeros((len(x_c), 1)), 0.0, spawned(0, "injectivity"))
    shadows = substrate.coordinates(substrate.evaluate(units).astype(float)) / substrate.noise_width
    return shadows.reshape(substrate.class_count, len(x), -1)


def _gap_and_crowding(curves: Floats, steps_apart: int, scale: float) -> tuple[float, float]:
    """Over the pairs that must be told apart: their least distance, and a union bound on confusing any."""
    count, points, _ = curves.shape
    # A curve counts as one neighbour for every two noise widths of its length, and so does each jump.
    lengths = np.linalg.norm(np.diff(curves, axis=1), axis=-1)
    weights = np.column_stack([np.ones(count), np.minimum(lengths / 2, 1)]).ravel()
    shadows, least, confusion = curves.reshape(count * points, -1), np.inf, 0.0
    for start in range(0, len(shadows), ROWS_PER_CHUNK):
        rows, later = np.arange(start, min(start + ROWS_PER_CHUNK, len(shadows))), np.arange(start, len(shadows))
        distances = scipy.spatial.distance.cdist(shadows[rows], shadows[start:])
        next_class = (rows // points + 1) * points
        distances[later < np.minimum(rows + max(steps_apart, 1), next_class)[:, None]] = np.inf
        least = distances.min(initial=least)
        # Past 12 widths the chance is under one in a billion.
        first, second = np.nonzero(distances < 12 / scale)
        confusion += ndtr(-scale * distances[first, second] / 2) @ (weights[rows[first]] + weights[later[second]])
    return float(least), float(confusion) / len(shadows)
