"""The syndrome certificate: z = Hy over GF(2), for the Hamming (7, 4) code."""

import numpy as np

from law_core._support.arrays import Array, Indices
from law_core.model.substrate import Substrate, Units
from law_core.portfolio.system import NOISE, System, own_x_c

_PARITY = np.array([[1, 1, 0], [1, 0, 1], [0, 1, 1], [1, 1, 1]])
GENERATOR = np.hstack([np.eye(4, dtype=int), _PARITY])
PARITY_CHECK = np.hstack([_PARITY.T, np.eye(3, dtype=int)])
# No error, then each single flipped bit: one leader for each of the eight cosets.
COSET_LEADERS = np.eye(8, 7, k=-1, dtype=int)
SECRETS = 2 ** len(GENERATOR)


def received_words() -> Indices:
    """y = sG + e, by secret and coset."""
    bits = np.arange(SECRETS)[:, None] >> np.arange(len(GENERATOR)) & 1
    words: Indices = ((bits @ GENERATOR)[:, None] + COSET_LEADERS) % 2
    return words


def _secrets(units: Units) -> Array:
    secrets: Array = (np.floor((own_x_c(units) + 1) / 2 * SECRETS) % SECRETS).astype(int)
    return secrets


def _words(units: Units) -> Array:
    words: Array = received_words()[_secrets(units), units.x_d]
    return words


def _syndromes(units: Units) -> Array:
    syndromes: Array = (received_words() @ PARITY_CHECK.T % 2)[_secrets(units), units.x_d]
    return syndromes


SYSTEM = System(
    Substrate(
        "syndrome",
        _syndromes,
        x_c=(-1, 1),
        x_d=range(len(COSET_LEADERS)),
        noise=NOISE,
        ignores_spread=True,
        blind=True,
        description="The parity checks of a Hamming (7, 4) word: x_d is its coset, x_c its secret read as a number.",
        formula="H·(sG + e(x_d)) mod 2, s = ⌊8·(x_c + λξ + 1)⌋ mod 16",
    ),
    paper="exact",
    body=_words,
)
