"""Mesa: a network trained to climb a Gaussian hill from four local probes of its height.

Positions are complex numbers, in hill widths from the peak.
"""

from functools import cache

import numpy as np

from law_core.arrays import Array, Floats
from law_core.portfolio.networks import Network, train
from law_core.portfolio.system import NOISE, STAND_IN, System, own_x_c
from law_core.streams import spawned
from law_core.substrate import Substrate, Units
from law_core.threads import single_threaded

PROBES = 0.25 * np.array([1, -1, 1j, -1j])
HIDDEN_UNITS = 16
COMPONENTS = 3
ARENA_RADIUS = 2.5
LESSONS = 1000
# A climber stands within this angle of due east or due west of the peak.
SECTOR = np.pi / 3


def probe(positions: Array) -> Floats:
    x, y = positions.real + PROBES.real[:, None], positions.imag + PROBES.imag[:, None]
    heights: Floats = np.exp(-(x * x + y * y) / 2).T
    return heights


def _lessons(seed: int) -> Array:
    rng = spawned(seed, "mesa")
    positions: Array = rng.uniform(0, ARENA_RADIUS, LESSONS) * np.exp(2j * np.pi * rng.random(LESSONS))
    return positions


@cache
def climber(seed: int = 0) -> Network:
    """Taught to step towards the peak, and to slow down near it."""
    positions = _lessons(seed)
    steps = -positions / np.hypot(np.abs(positions), 0.25)
    return train(probe(positions), np.column_stack([steps.real, steps.imag]), HIDDEN_UNITS, seed)


@cache
def _leading_components() -> tuple[Floats, Floats]:
    """The hidden layer's mean, and its leading principal axes, scaled so that the components have unit rms."""
    hidden = climber().hidden(probe(_lessons(0)))
    mean = hidden.mean(axis=0)
    with single_threaded():
        axes = np.linalg.svd(hidden - mean, full_matrices=False).Vh[:COMPONENTS].T
    return mean, axes / np.std((hidden - mean) @ axes)


def _hidden_layer(units: Units) -> Floats:
    bearing = units.rng.uniform(-SECTOR, SECTOR, len(units.x_d))
    positions = units.x_d * np.exp2(own_x_c(units)) * np.exp(1j * bearing)
    return climber().hidden(probe(positions))


def _components(units: Units) -> Floats:
    mean, axes = _leading_components()
    return (_hidden_layer(units) - mean) @ axes


SYSTEM = System(
    Substrate(
        "mesa",
        _components,
        x_c=(-1, 1),
        x_d=(-1, 1),
        noise=NOISE,
        description="The leading hidden components of a hill-climbing network: x_c is log₂ of its distance from the "
        f"peak, x_d the side that it is on. {STAND_IN}",
        formula="3 principal components of 16 tanh units, at x_d·2^(x_c + λξ)·e^(iφ), φ ~ U[−60°, 60°]",
    ),
    paper="marginal",
    body=_hidden_layer,
    caveat=STAND_IN,
)
