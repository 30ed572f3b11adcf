"""The two trained systems, each a network with one tanh layer.

Mesa climbs a Gaussian hill from four local probes of its height; its positions are complex numbers, in hill widths
from the peak. Gate-0 is one smooth map with no ensemble, and supplies the torque that moves a pendulum steadily.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from law_core._support.arrays import Array, Floats
from law_core._support.streams import spawned
from law_core._support.threads import single_threaded
from law_core.model.substrate import Substrate, Units
from law_core.portfolio.system import NOISE, STAND_IN, System, own_x_c

# Longer training amplifies rounding errors, so that each processor would get a different climber.
ITERATIONS = 300

PROBES = 0.25 * np.array([1, -1, 1j, -1j])
CLIMBER_WIDTH = 16
COMPONENTS = 3
ARENA_RADIUS = 2.5
LESSONS = 1000
# A climber stands within this angle of due east or due west of the peak.
SECTOR = np.pi / 3

CONTROLLER_WIDTH = 8
FRICTION = 0.3


@dataclass(frozen=True)
class Network:
    """One tanh layer and a linear readout."""

    weights: list[Floats]
    biases: list[Floats]

    def hidden(self, inputs: Floats) -> Floats:
        return np.tanh(inputs @ self.weights[0] + self.biases[0])

    def __call__(self, inputs: Floats) -> Floats:
        return self.hidden(inputs) @ self.weights[1] + self.biases[1]


def train(inputs: Floats, targets: Floats, width: int, seed: int) -> Network:
    # scikit-learn takes a second to import, and the catalogue must not.
    from sklearn.neural_network import MLPRegressor

    from law_core.readers.frozen.probes import fitting

    model = MLPRegressor(
        hidden_layer_sizes=(width,), activation="tanh", solver="lbfgs", max_iter=ITERATIONS, random_state=seed
    )
    # The budget is fixed, so its end is no fault. The tests check what the networks can do there.
    with fitting():
        model.fit(inputs, targets)
    return Network(model.coefs_, model.intercepts_)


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
    return train(probe(positions), np.column_stack([steps.real, steps.imag]), CLIMBER_WIDTH, seed)


@cache
def _leading_components() -> tuple[Floats, Floats]:
    """The hidden layer's mean, and its leading principal axes, scaled so that the components have unit rms."""
    hidden = climber().hidden(probe(_lessons(0)))
    mean = hidden.mean(axis=0)
    with single_threaded():
        axes = np.linalg.svd(hidden - mean, full_matrices=False).Vh[:COMPONENTS].T
    return mean, axes / np.std((hidden - mean) @ axes)


def _climber_state(units: Units) -> Floats:
    bearing = units.rng.uniform(-SECTOR, SECTOR, len(units.x_d))
    positions = units.x_d * np.exp2(own_x_c(units)) * np.exp(1j * bearing)
    return climber().hidden(probe(positions))


def _components(units: Units) -> Floats:
    mean, axes = _leading_components()
    return (_climber_state(units) - mean) @ axes


MESA = System(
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
    body=_climber_state,
    caveat=STAND_IN,
)


@cache
def controller() -> Network:
    """From the angle and the direction of motion to the torque that balances gravity and dry friction."""
    angle, direction = np.tile(np.linspace(-np.pi, np.pi, 200), 2), np.repeat([-1.0, 1.0], 200)
    return train(np.column_stack([angle, direction]), np.sin(angle) + FRICTION * direction, CONTROLLER_WIDTH, seed=0)


def _controller_state(units: Units) -> Floats:
    return controller().hidden(np.column_stack([own_x_c(units), units.x_d]))


GATE_ZERO = System(
    Substrate(
        "gate-0",
        _controller_state,
        x_c=(-1, 1),
        x_d=(-1, 1),
        noise=NOISE,
        k=1,
        description="The hidden layer of one pendulum controller: x_c is the angle in radians, x_d the direction of "
        f"motion. {STAND_IN}",
        formula="tanh(W·(x_c + λξ, x_d) + b), trained to give sin(angle) + 0.3·direction",
    ),
    paper="null",
    body=_controller_state,
    caveat=STAND_IN,
)
