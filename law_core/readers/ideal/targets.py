"""Labels as regression targets, and the loss of an estimate of them."""

import numpy as np

from law_core._support.arrays import Floats, Indices
from law_core.model.substrate import Substrate, Variable
from law_core.readers.ideal.betting import Losses


def encode(substrate: Substrate, x_c: Floats, classes: Indices) -> Floats:
    """Column 0 is x_c, rescaled to [−1, 1]; the others are the classes, one-hot."""
    return np.column_stack([substrate.rescaled(x_c), np.eye(substrate.class_count)[classes]])


def losses(substrate: Substrate, variable: Variable, targets: Floats, estimates: Floats) -> Losses:
    if variable == "cont":
        truth = targets[:, 0]
        return Losses(np.square(truth - estimates[:, 0].clip(-1, 1)), np.square(truth), 4.0, 1.0)
    misses = targets[:, 1:].argmax(axis=1) != estimates[:, 1:].argmax(axis=1)
    blind = 1 - max(substrate.shares)
    return Losses(misses.astype(float), np.full(len(targets), blind), 1.0, blind)
