"""Gate-0: one trained smooth map and no ensemble. The network supplies the torque that moves a pendulum steadily."""

from functools import cache

import numpy as np

from law_core.arrays import Floats
from law_core.portfolio.networks import Network, train
from law_core.portfolio.system import NOISE, STAND_IN, System, own_x_c
from law_core.substrate import Substrate, Units

HIDDEN_UNITS = 8
FRICTION = 0.3


@cache
def controller() -> Network:
    """From the angle and the direction of motion to the torque that balances gravity and dry friction."""
    angle, direction = np.tile(np.linspace(-np.pi, np.pi, 200), 2), np.repeat([-1.0, 1.0], 200)
    return train(np.column_stack([angle, direction]), np.sin(angle) + FRICTION * direction, HIDDEN_UNITS, seed=0)


def _hidden_layer(units: Units) -> Floats:
    return controller().hidden(np.column_stack([own_x_c(units), units.x_d]))


SYSTEM = System(
    Substrate(
        "gate-0",
        _hidden_layer,
        x_c=(-1, 1),
        x_d=(-1, 1),
        noise=NOISE,
        k=1,
        description="The hidden layer of one pendulum controller: x_c is the angle in radians, x_d the direction of "
        f"motion. {STAND_IN}",
        formula="tanh(W·(x_c + λξ, x_d) + b), trained to give sin(angle) + 0.3·direction",
    ),
    paper="null",
    body=_hidden_layer,
    caveat=STAND_IN,
)
