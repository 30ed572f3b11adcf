"""Two-dimensional Kolmogorov flow, forced by sin(4y) along x: pseudo-spectral, on 32² points.

A state is the vorticity's Fourier coefficients, indexed [run, k_y, k_x ≥ 0].
"""

import numpy as np
from scipy import fft

from law_core._support.arrays import Array
from law_core._support.streams import spawned
from law_core.portfolio.flows import evolve, forced_flow, snapshots

POINTS = 32
FORCED_MODE = 4
REYNOLDS = 40.0
DT = 0.04
RUNS = 4

K_X, K_Y = np.meshgrid(fft.rfftfreq(POINTS, 1 / POINTS), fft.fftfreq(POINTS, 1 / POINTS))
K_SQUARED = K_X**2 + K_Y**2
# The two-thirds rule: products of these modes alias onto none of them.
RESOLVED = (np.maximum(K_X, np.abs(K_Y)) < POINTS / 3) & (K_SQUARED > 0)
# The curl of the force, −4·cos(4y).
FORCE = np.where((K_X == 0) & (np.abs(K_Y) == FORCED_MODE), -FORCED_MODE / 2, 0.0)
# One of each conjugate pair.
DISTINCT = RESOLVED & ((K_X > 0) | (K_Y > 0))

_TO_VELOCITY = np.array([1j * K_Y, -1j * K_X])[:, None] / np.maximum(K_SQUARED, 1)
_FROM_STRESSES = np.array([K_X * K_Y, K_X**2 - K_Y**2])[:, None] * RESOLVED


def advection(vorticity: Array) -> Array:
    """−u·∇ω, from the stresses v² − u² and uv, which takes four transforms in place of five."""
    u, v = fft.irfft2(_TO_VELOCITY * vorticity, norm="forward")
    change: Array = (_FROM_STRESSES * fft.rfft2(np.array([v * v - u * u, u * v]), norm="forward")).sum(axis=0)
    return change


def advance(vorticity: Array, steps: int = 10, sign: int = 1, reynolds: float = REYNOLDS) -> Array:
    force = sign * FORCE
    return evolve(vorticity, lambda state: advection(state) + force, K_SQUARED / reynolds, DT, steps)


def shift(x: float, y: float) -> Array:
    """The factors that move a flow by this much."""
    factors: Array = np.exp(-1j * (K_X * x + K_Y * y))
    return factors


# Half a wavelength of the force.
REVERSAL = shift(0, np.pi / FORCED_MODE)


def random_flow(seed: int) -> Array:
    noise = spawned(seed, "navier-stokes").standard_normal((RUNS, POINTS, POINTS))
    flow: Array = 10 * fft.rfft2(noise, norm="forward") * RESOLVED * (K_SQUARED <= FORCED_MODE**2)
    return flow


def velocity_modes(seed: int = 0) -> Array:
    """Velocity amplitudes of each snapshot, under each of the shifts that leave the force as it is.

    Without the shifts, a finite run's slow vortices would stay in the mean and pass for a signal.
    """
    modes = snapshots(random_flow(seed), advance, discarded=75, kept=125)[:, DISTINCT] / np.sqrt(K_SQUARED[DISTINCT])
    along, across = (np.linspace(0, 2 * np.pi, count, endpoint=False) for count in (FORCED_MODE + 1, FORCED_MODE))
    return np.concatenate([modes * shift(x, y)[DISTINCT] for x in along for y in across])


SYSTEM = forced_flow(
    "navier-stokes",
    velocity_modes,
    REVERSAL[DISTINCT],
    K_SQUARED[DISTINCT] <= FORCED_MODE**2,
    description="The low modes of a Kolmogorov flow at Re = 40: x_c is log₂ of the velocity scale, "
    "x_d the sign of the force.",
    formula="2^(x_c + λξ)·û(k), |k| ≤ 4, at a random moment of the flow forced with x_d·sin(4y)",
)
