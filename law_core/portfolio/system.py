"""A system of §2, the conventions that all share so that none is tuned to its regime, and the control."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from law_core._support.arrays import Array, Floats
from law_core.model.substrate import Substrate, Units

Regime = Literal["exact", "clean", "marginal", "null"]

# The halo legs' noise, on features whose natural size is 1.
NOISE = 0.05
# The λ at which a body is taken to live: a twentieth of x_c's range.
OWN_SPREAD = 0.1
STAND_IN = "Our stand-in for a body that we do not have; the paper gives it no x_d, so that label is ours too."


@dataclass(frozen=True)
class System:
    """x_c spans two units in every system, and a sub-unit has x_c + λξ in its place (§3.1).

    `paper` is the prediction, and None for a control. `body` gives each sub-unit's full state in real coordinates.
    It must draw from `units.rng` just as the substrate's `subunit` does, so that both describe the same sub-units.
    """

    substrate: Substrate
    paper: Regime | None
    body: Callable[[Units], Array]
    caveat: str = ""


def own_x_c(units: Units) -> Floats:
    return units.x_c + units.spread


def real_coordinates(amplitudes: Array) -> Array:
    return np.concatenate([amplitudes.real, amplitudes.imag], axis=-1)


def _hidden_variables(units: Units) -> Floats:
    return np.column_stack([own_x_c(units), units.x_d])


BARE_MAP = System(
    Substrate("bare-map", _hidden_variables, x_c=(-1, 1), x_d=(-1, 1), noise=NOISE),
    paper=None,
    body=_hidden_variables,
    caveat="The control, (x_c + λξ, x_d): the hidden variables themselves, with no system behind them.",
)
