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
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from law_core._support.arrays import Floats
from law_core.model.substrate import Variable
from law_core.readers.ideal.betting import STAKES, Losses
from law_core.readers.ideal.simulator import Simulator

# m must stay above −1, which limits a stake to 1 − 1/e.
STAKE_SHARE = 0.64
# The posterior's moments of x, from the first, that `summaries` puts before the classes.
POWERS = 4
# A posterior may be summed in single precision, so the reader is credited with this much more than it shows.
ROUNDING = 1e-5


def summaries(targets: Floats) -> Floats:
    """What to average over a posterior: the powers of x, and the classes."""
    return np.concatenate([targets[..., :1].repeat(POWERS, axis=-1).cumprod(axis=-1), targets[..., 1:]], axis=-1)


def estimates(posterior: Floats) -> Floats:
    """From the mean `summaries` to the mean targets."""
    return np.delete(posterior, np.s_[1:POWERS], axis=1)


@dataclass(frozen=True)
class InformedLosses(Losses):
    """`posterior` holds each row's mean `summaries`. It can only back a bet that recovery is below a threshold."""

    variable: Variable
    posterior: Floats

    def gains(self, threshold: float, *, above: bool) -> Floats:
        return STAKE_SHARE * super().gains(threshold, above=above)

    def growth(self, threshold: float, *, above: bool) -> Floats:
        assert not above
        least = self._least_for_x_c if self.variable == "cont" else self._least_for_classes
        return np.asarray(np.log1p(least(STAKE_SHARE * STAKES[:, None], 1 - threshold)).sum(axis=1))

    def _least_for_classes(self, stakes: Floats, allowed: float) -> Floats:
        hit = np.minimum(self.posterior[:, POWERS:].max(axis=1) + ROUNDING, 1)
        win = np.log1p(stakes * (1 / (allowed * self.most_blind) - 1))
        return np.asarray((1 - hit) * win + hit * np.log1p(-stakes))

    def _least_for_x_c(self, stakes: Floats, allowed: float) -> Floats:
        """Here u = s·((x − a)² − allowed·x²), and log(1 + u) lies above a parabola that touches it at E u.

        An estimate δ away from the posterior mean adds s·δ² to E u, and at most 2s·δ·sd(x) to the deviation of u.
        Where the first outweighs the second, the least over δ has a closed form. Elsewhere the whole stake is lost.
        """
        mean, second, third, fourth = self.posterior[:, :POWERS].T
        variance, curve, scale = np.maximum(second - mean**2, 0), 1 - allowed, stakes / allowed
        scatter = curve**2 * (fourth - second**2) - 4 * curve * mean * (third - mean * second) + 4 * mean**2 * variance
        level = 1 + scale * (np.maximum(variance - ROUNDING, 0) - allowed * second)
        # The parabola must pass under the logarithm at the lowest return too.
        drop = np.maximum(1 - (1 - stakes) / level, 1e-3)
        bend = (-np.log1p(-drop) - drop) * (scale / (drop * level)) ** 2
        reach = (1 + np.abs(mean)) ** 2
        rise = np.log1p(scale * reach / level) / reach
        spare = np.maximum(1 - 4 * bend * variance / rise, 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(np.fmax(np.log(level) - bend * np.maximum(scatter, 1e-12) / spare, np.log1p(-stakes)))


def informed_losses(simulator: Simulator, targets: Floats, posterior: Floats) -> dict[Variable, Losses]:
    return {
        variable: InformedLosses(**vars(losses), variable=variable, posterior=posterior)
        for variable in simulator.substrate.variables
        for losses in [simulator.losses(variable, targets, estimates(posterior))]
    }


# Candidate values of x_c for each shadow. Few are enough, since they are evenly spaced. Half are the mirror images of
# the others, so that a shadow which shows only |x| is not taken to show x.
X_CANDIDATES = 16
COUPLED_ROWS, MOST_VALUES = 256, 2**24


def _coupled_shape(simulator: Simulator) -> tuple[int, int, int]:
    """The candidates for x_c and for the class, and the rows of a block."""
    substrate = simulator.substrate
    points = X_CANDIDATES if substrate.x_c else 1
    class_points = substrate.class_count * (1 if substrate.has_equal_shares else 4)
    # A candidate's targets are held several times over.
    values = points * class_points * max(substrate.width, 4 * substrate.class_count)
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
    clean -= simulator.observe(clean[own], rng)
    clean /= substrate.noise
    weights = softmax(-0.5 * np.einsum("crf,crf->cr", clean, clean), axis=0)
    return informed_losses(simulator, states[own], np.einsum("cr,crs->rs", weights, summaries(states)))
