"""A row of §2, and the conventions that all rows share so that none is tuned to its regime."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from law_core.arrays import Array, Floats
from law_core.substrate import Substrate, Units

Regime = Literal["exact", "clean", "marginal", "null"]

# The halo legs' noise, on features whose natural size is 1.
NOISE = 0.05
# The λ at which a body is taken to live: a twentieth of x_c's range.
OWN_SPREAD = 0.1
STAND_IN = "Our stand-in for a body that we do not have; the paper gives it no x_d, so that label is ours too."


@dataclass(frozen=True)
class Row:
    """`paper` is the prediction. x_c spans two units in every row, and a sub-unit has x_c + λξ in its place (§3.1)."""

    substrate: Substrate
    paper: Regime
    caveat: str = ""


def own_x_c(units: Units) -> Floats:
    return units.x_c + units.spread


def unit_rms(features: Array) -> Array:
    scaled: Array = features / np.sqrt(np.mean(np.square(features)))
    return scaled
