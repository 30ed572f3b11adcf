"""The small networks behind the two trained rows."""

import warnings
from dataclasses import dataclass

import numpy as np

from law_core.arrays import Floats
from law_core.threads import single_threaded

ITERATIONS = 300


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
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    model = MLPRegressor(
        hidden_layer_sizes=(width,), activation="tanh", solver="lbfgs", max_iter=ITERATIONS, random_state=seed
    )
    # The training has a fixed budget, and the tests check what the networks can do at its end.
    with single_threaded(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(inputs, targets)
    return Network(model.coefs_, model.intercepts_)
