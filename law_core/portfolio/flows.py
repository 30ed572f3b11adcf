"""What the two forced flows share: the time stepper, and sub-units drawn from one simulation's snapshots.

Both equations keep their form under u → a·u, force → a²·force, viscosity → a·viscosity, and both have a
symmetry that reverses the force. So one simulation gives every amplitude and both signs, at one Reynolds number.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.special import ndtr

from law_core._support.arrays import Array, Floats
from law_core.model.substrate import Substrate, Units
from law_core.portfolio.system import NOISE, STAND_IN, System, own_x_c, real_coordinates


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


def forced_flow(
    name: str, simulate: Callable[[], Array], reversal: Array, seen: Array, *, description: str, formula: str
) -> System:
    """`simulate` gives all the complex modes, a row per snapshot, and the shadow has those that `seen` marks.

    `reversal` multiplies the modes when the force changes sign.
    """
    modes = cache(simulate)

    @cache
    def seen_by_sign() -> Array:
        both = real_coordinates(np.array([modes()[:, seen] * reversal[seen], modes()[:, seen]]))
        unit_rms: Array = both / np.sqrt(np.mean(np.square(both)))
        return unit_rms

    def moments(units: Units) -> Array:
        return np.minimum(ndtr(units.draws[:, 0]) * len(modes()), len(modes()) - 1).astype(int)

    def snapshot(units: Units) -> Array:
        drawn: Array = seen_by_sign()[(units.x_d > 0).astype(int), moments(units)]
        drawn *= np.exp2(own_x_c(units))[:, None]
        return drawn

    def whole_flow(units: Units) -> Array:
        drawn = modes()[moments(units)] * np.where(units.x_d[:, None] > 0, 1, reversal)
        return real_coordinates(drawn * np.exp2(own_x_c(units))[:, None])

    return System(
        Substrate(
            name,
            snapshot,
            x_c=(-1, 1),
            x_d=(-1, 1),
            noise=NOISE,
            draws=1,
            description=f"{description} {STAND_IN}",
            formula=formula,
        ),
        paper="marginal",
        body=whole_flow,
        caveat=STAND_IN,
    )
