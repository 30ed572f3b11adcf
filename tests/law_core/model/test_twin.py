"""A twin's measurements decide a premise, so it is held to the rules of any substrate."""

import numpy as np
import pytest

from law_core import InvalidInput, Substrate
from law_core.model.inspection import vet


def position(units):
    return (units.x_c + units.spread)[:, None]


def test_a_faulty_twin_is_refused_by_its_name():
    twin = Substrate("noisy", lambda units: np.random.default_rng().random((len(units.x_c), 1)), x_c=(-1, 1))
    with pytest.raises(InvalidInput, match=r"noisy: .*unseeded"):
        vet(Substrate("sound", position, x_c=(-1, 1), twin=twin), 2.0)
