"""Upper bounds from a reader who is told that each true state is one of some candidates.

Rows that share their candidates are not independent, so a plain bet on their losses has no guarantee. This one has.
Let u(z, a) be the return of a stake on the estimate a of the state z, and for each shadow let

    m = the least E[log(1 + u)] that any estimate gets under the informed posterior.

The gambler's capital is Π(1 + m). Given the candidates, the rows are independent, so the capital's mean is at most
exp(Σ E m). The best real reader is one of those over whom m is the least. So by Jensen's inequality that is at most
the product of 1 + E u for that reader, over states that are independent draws, and this has a mean of at most 1
unless the bet is right. Anything smaller than m serves as well. docs/method.md has the argument in full.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from law_core._support.arrays import Floats
from law_core.model.priors import Circle
from law_core.model.substrate import Variable
from law_core.readers.ideal.betting import STAKES, Losses
from law_core.readers.ideal.simulator import Simulator

# m must stay above −1, which limits a stake to 1 − 1/e.
STAKE_SHARE = 0.64
# So many moments of x_c's target come before the classes in `summaries`.
MOMENTS = 4
# A posterior may be summed in single precision, so the reader is credited with this much more than it shows.
ROUNDING = 1e-5


def summaries(simulator: Simulator, targets: Floats) -> Floats:
    """What to average over a posterior: x to x⁴ or, on a circle, the point and its square; and then the classes."""
    of_x, classes = (targets[..., simulator.columns[variable]] for variable in ("cont", "disc"))
    if of_x.shape[-1] == 1:
        return np.concatenate([of_x.repeat(MOMENTS, axis=-1).cumprod(axis=-1), classes], axis=-1)
    cos, sin = np.split(of_x, 2, axis=-1)
    return np.concatenate([of_x, cos**2 - sin**2, 2 * cos * sin, classes], axis=-1)


def estimates(simulator: Simulator, posterior: Floats) -> Floats:
    """From the mean `summaries` to the mean targets."""
    return np.delete(posterior, np.s_[simulator.substrate.prior.dimensions : MOMENTS], axis=1)


class Shape(NamedTuple):
    """Of each row's posterior of the target z, whose mean is μ."""

    # ‖μ‖ and E‖z‖².
    length: Floats
    second: Floats
    # The variance of z along its widest direction, and that of ‖z − μ‖² − allowed·‖z‖².
    widest: Floats
    scatter: Floats


def on_a_line(moments: Floats, allowed: float) -> Shape:
    (mean, second, third, fourth), curve = moments.T, 1 - allowed
    variance = np.maximum(second - mean**2, 0)
    scatter = curve**2 * (fourth - second**2) - 4 * curve * mean * (third - mean * second) + 4 * mean**2 * variance
    return Shape(np.abs(mean), second, variance, scatter)


def on_a_circle(moments: Floats, allowed: float) -> Shape:
    """‖z‖ is 1, so only −2μ·z varies. As a complex number, z has the variance (V + Re(P·ē²))/2 along a unit e."""
    mean, square = moments[:, 0] + 1j * moments[:, 1], moments[:, 2] + 1j * moments[:, 3]
    length, pseudo = np.abs(mean), square - mean**2
    variance = np.maximum(1 - length**2, 0)
    scatter = 2 * (variance * length**2 + np.real(pseudo * np.conj(mean) ** 2))
    return Shape(length, np.ones(len(mean)), (variance + np.abs(pseudo)) / 2, scatter)


@dataclass(frozen=True)
class InformedLosses(Losses):
    """`posterior` holds each row's mean `summaries`. It can only back a bet that recovery is below a threshold."""

    variable: Variable
    posterior: Floats
    shape_of: Callable[[Floats, float], Shape]

    def gains(self, threshold: float, *, above: bool) -> Floats:
        return STAKE_SHARE * super().gains(threshold, above=above)

    def growth(self, threshold: float, *, above: bool) -> Floats:
        assert not above
        least = self._least_for_x_c if self.variable == "cont" else self._least_for_classes
        return np.asarray(np.log1p(least(STAKE_SHARE * STAKES[:, None], 1 - threshold)).sum(axis=1))

    def _least_for_classes(self, stakes: Floats, allowed: float) -> Floats:
        hit = np.minimum(self.posterior[:, MOMENTS:].max(axis=1) + ROUNDING, 1)
        win = np.log1p(stakes * (1 / (allowed * self.most_blind) - 1))
        return np.asarray((1 - hit) * win + hit * np.log1p(-stakes))

    def _least_for_x_c(self, stakes: Floats, allowed: float) -> Floats:
        """Here u = s·(‖z − a‖² − allowed·‖z‖²), and log(1 + u) lies above a parabola that touches it at E u.

        An estimate δ away from the posterior mean adds s·δ² to E u, and at most 2s·δ·√widest to the deviation of u.
        Where the first outweighs the second, the least over δ has a closed form. Elsewhere the whole stake is lost.
        """
        length, second, widest, scatter = self.shape_of(self.posterior[:, :MOMENTS], allowed)
        variance, scale = second - length**2, stakes / allowed
        level = 1 + scale * (np.maximum(variance - ROUNDING, 0) - allowed * second)
        # The parabola must pass under the logarithm at the lowest return too.
        drop = np.maximum(1 - (1 - stakes) / level, 1e-3)
        bend = (-np.log1p(-drop) - drop) * (scale / (drop * level)) ** 2
        reach = (1 + length) ** 2
        rise = np.log1p(scale * reach / level) / reach
        spare = np.maximum(1 - 4 * bend * widest / rise, 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(np.fmax(np.log(level) - bend * np.maximum(scatter, 1e-12) / spare, np.log1p(-stakes)))


def informed_losses(simulator: Simulator, targets: Floats, posterior: Floats) -> dict[Variable, Losses]:
    shape_of = on_a_circle if isinstance(simulator.substrate.prior, Circle) else on_a_line
    return {
        variable: InformedLosses(**vars(losses), variable=variable, posterior=posterior, shape_of=shape_of)
        for variable in simulator.substrate.variables
        for losses in [simulator.losses(variable, targets, estimates(simulator, posterior))]
    }


# Candidate values of x_c for each shadow. Few are enough, since they are evenly spaced. Half are the mirror images of
# the others, so that a shadow which shows only |x| is not taken to show x.
X_CANDIDATES = 16
# On a circle, a shadow may repeat 2, 3, 4 or 6 times in a turn, and so does a lattice of 12.
CIRCLE_CANDIDATES = 24
COUPLED_ROWS, MOST_VALUES = 256, 2**24


def _coupled_shape(simulator: Simulator) -> tuple[int, int, int]:
    """The candidates for x_c and for the class, and the rows of a block."""
    substrate = simulator.substrate
    points = CIRCLE_CANDIDATES if isinstance(substrate.prior, Circle) else X_CANDIDATES if substrate.x_c else 1
    class_points = substrate.class_count * (1 if substrate.has_equal_shares else 4)
    # A candidate's targets are held several times over.
    values = points * class_points * max(simulator.readout.dimensions, 4 * substrate.class_count)
    return points, class_points, min(COUPLED_ROWS, max(1, MOST_VALUES // values))


def coupled_cost(simulator: Simulator) -> int:
    return math.prod(_coupled_shape(simulator)) * simulator.cost


def coupled(simulator: Simulator, block: int) -> dict[Variable, Losses]:
    """Each shadow's candidates are states on a randomly shifted lattice, all simulated with the same random numbers.

    This tells the reader the fluctuations, and so is tight where they do not involve the state. It needs only a seed.
    """
    substrate, rng = simulator.substrate, simulator.stream("coupled", block)
    points, class_points, rows = _coupled_shape(simulator)
    shifts, edges = rng.random((2, rows)), np.cumsum(substrate.shares)[:-1]
    true = rng.integers(points * class_points, size=rows)
    targets, layers = [], []
    for step, class_step in np.ndindex(points, class_points):
        x = (-1) ** step * (2 * ((shifts[0] + step // 2 * 2 / points) % 1) - 1)
        classes = np.searchsorted(edges, (shifts[1] + class_step / class_points) % 1, side="right")
        targets.append(simulator.targets(x, classes))
        layers.append(simulator.clean(x, classes, "coupled", block))
    clean, states, own = np.array(layers), np.array(targets), (true, np.arange(rows))
    told = simulator.readout.told
    shown = told.observe(clean[own], rng)
    weights = softmax([told.log_likelihood(shown, layer) for layer in clean], axis=0)
    return informed_losses(simulator, states[own], np.einsum("cr,crs->rs", weights, summaries(simulator, states)))
