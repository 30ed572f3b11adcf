"""What a sweep measures: the λ grid, the rows per cell and the seed (§3.7)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from law_core._support import limits
from law_core._support.errors import InvalidInput, at_most, finite_number, whole_number

# Four folds need a few rows each before a score means anything.
MIN_N = 40


@dataclass(frozen=True)
class Protocol:
    """The design of a run. The defaults are the paper's frozen run (§3.7).

    Parameters
    ----------
    lambdas : sequence of float
        The spreads: 2 to 200 of them, with 0 among them and at least 0.001 apart. They are sorted.
    n : int, default 2000
        Shadows at each λ, from 40 to 200,000.
    seed : int, default 20260605
        The data seed. Each λ draws from a stream of its own, so its shadows do not depend on the rest of the grid.

    Raises
    ------
    InvalidInput
        If an argument is wrong or past a limit.

    Examples
    --------
    >>> Protocol(lambdas=[2, 0, 1], n=200)
    Protocol(lambdas=(0.0, 1.0, 2.0), n=200, seed=20260605)
    """

    lambdas: Sequence[float] = (0.0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75, 1.0, 1.5, 2.0)
    n: int = 2000
    seed: int = 20260605

    def __post_init__(self) -> None:
        object.__setattr__(self, "lambdas", _grid(self.lambdas))
        object.__setattr__(self, "n", whole_number("n", self.n, MIN_N, limits.MAX_N))
        object.__setattr__(self, "seed", whole_number("seed", self.seed, 0, limits.MAX_SEED))

    def cell_seed(self, lam: float) -> int:
        return self.seed + _thousandths(lam) + 7


def _thousandths(lam: float) -> int:
    return round(1000 * lam)


def _grid(lambdas: object) -> tuple[float, ...]:
    if isinstance(lambdas, str) or not np.iterable(lambdas):
        raise InvalidInput(f"lambdas={lambdas!r}: give a sequence of numbers, such as (0, 1, 2).")
    given = at_most("lambdas", lambdas, limits.MAX_LAMBDAS)
    grid = tuple(sorted(abs(finite_number("lambda", lam, least=0)) for lam in given))
    if len(grid) < 2:
        raise InvalidInput(f"lambdas has {len(grid)} values: give 2 to {limits.MAX_LAMBDAS}, 0 among them.")
    if grid[0] != 0:
        raise InvalidInput(f"lambdas={grid}: add 0, where the preflight is measured.")
    if grid[-1] > limits.MAX_LAMBDA:
        raise InvalidInput(f"lambda={grid[-1]:g}: the limit is {limits.MAX_LAMBDA:g}. Rescale the spread.")
    if len({_thousandths(lam) for lam in grid}) < len(grid):
        raise InvalidInput(
            f"lambdas={grid}: two values round to the same thousandth and would share a random stream. "
            "Space them by at least 0.001."
        )
    return grid


FROZEN = Protocol()
CALIBRATION = Protocol(n=500, seed=999)
