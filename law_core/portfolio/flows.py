"""What the two forced flows share: the time stepper, and sub-units drawn from one simulation's snapshots.

Both equations keep their form under u → a·u, force → a²·force, viscosity → a·viscosity, and both have a
symmetry that reverses the force. So one simulation gives every amplitude and both signs, at one Reynolds number.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from law_core.arrays import Array, Floats
from law_core.portfolio.row import NOISE, STAND_IN, Row, own_x_c, unit_rms
from law_core.substrate import Substrate, Units


def evolve(state: Array, drive: Callable[[Array], Array], damping: Floats, dt: float, steps: int) -> Array:
    """d(state)/dt = drive(state) − damping·state, by Runge–Kutta 4 with the stiff damping integrated exactly."""
    half = np.exp(-damping * dt / 2).astype(complex)
    for _ in range(steps):
        first, midway = half * drive(state), half * state
        second = drive(midway + dt / 2 * first)
        third = drive(midway + dt / 2 * second)
        fourth = drive(half * (midway + dt * third))
        state = half * (midway + dt / 6 * (first + 2 * (second + third))) + dt / 6 * fourth
    return state


def snapshots(state: Array, advance: Callable[[Array], Array], discarded: int, kept: int) -> Array:
    """The states after each advance, once the start is forgotten. Side-by-side runs (first axis) are pooled."""
    states = [state := advance(state) for _ in range(discarded + kept)]
    return np.concatenate(states[discarded:])


def forced_flow(name: str, simulate: Callable[[], Array], reversal: Array, *, description: str, formula: str) -> Row:
    """`simulate` gives complex modes, a row per snapshot; `reversal` multiplies them when the force changes sign."""

    @cache
    def by_sign() -> Array:
        modes = simulate()
        both = np.array([modes * reversal, modes])
        return unit_rms(np.concatenate([both.real, both.imag], axis=-1))

    def snapshot(units: Units) -> Array:
        table = by_sign()
        drawn: Array = table[(units.x_d > 0).astype(int), units.rng.integers(table.shape[1], size=len(units.x_d))]
        drawn *= np.exp2(own_x_c(units))[:, None]
        return drawn

    return Row(
        Substrate(
            name,
            snapshot,
            x_c=(-1, 1),
            x_d=(-1, 1),
            noise=NOISE,
            description=f"{description} {STAND_IN}",
            formula=formula,
        ),
        paper="marginal",
        caveat=STAND_IN,
    )
