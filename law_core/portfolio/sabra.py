"""The Sabra shell model of turbulence, with a steady force on its first two shells."""

import numpy as np

from law_core._support.arrays import Array
from law_core._support.streams import spawned
from law_core.portfolio.flows import evolve, forced_flow, snapshots

SHELLS = 12
SHADOW_SHELLS = 4
WAVENUMBERS = 2.0 ** np.arange(SHELLS)
VISCOSITY = 1e-3
FORCE = np.where(np.arange(SHELLS) < 2, 0.5, 0.0)
# Phases with θ(n+2) = θ(n+1) + θ(n) leave the interactions alone, and these reverse the force.
REVERSAL = np.resize([-1, -1, 1], SHELLS)
DT = 0.004
RUNS = 32


def interactions(u: Array) -> Array:
    """i·k(n)·(2·u(n+2)·u*(n+1) − ½·u(n+1)·u*(n−1) + ¼·u(n−1)·u(n−2)), with the shells on the last axis."""
    lower, middle, upper = u[..., :-2], u[..., 1:-1], u[..., 2:]
    triads = np.zeros_like(u)
    triads[..., :-2] = 2 * upper * middle.conj()
    triads[..., 1:-1] -= 0.5 * upper * lower.conj()
    triads[..., 2:] += 0.25 * middle * lower
    return 1j * WAVENUMBERS * triads


def advance(u: Array, steps: int = 50, sign: int = 1) -> Array:
    force = sign * FORCE
    return evolve(u, lambda state: interactions(state) + force, VISCOSITY * WAVENUMBERS**2, DT, steps)


def trajectory(seed: int = 0) -> Array:
    phases = np.exp(2j * np.pi * spawned(seed, "sabra").random((RUNS, SHELLS)))
    start = 0.5 * phases * WAVENUMBERS ** (-1 / 3) * np.exp(-WAVENUMBERS / 32)
    return snapshots(np.asfortranarray(start), advance, discarded=50, kept=150)


SYSTEM = forced_flow(
    "sabra",
    trajectory,
    REVERSAL,
    np.arange(SHELLS) < SHADOW_SHELLS,
    description="The four lowest of 12 Sabra shells: x_c is log₂ of the velocity scale, x_d the sign of the force.",
    formula="2^(x_c + λξ)·u(n), n < 4, at a random moment of the flow forced with sign x_d",
)
