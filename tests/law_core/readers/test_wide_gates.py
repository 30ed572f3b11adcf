"""Gates on substrates that fluctuate in many directions, where a bank of clean shadows decides nothing."""

from dataclasses import replace

import numpy as np
import pytest

from law_core import Substrate, gates
from law_core.checks.study import Study
from law_core.paper.synthetic import S0

RATES = np.linspace(3, 6.5, 32)


def faint_among_noise(units):
    """At λ = 2 cont is 0.011, since the other eight features are independent of x_c."""
    return np.column_stack([units.x_c * np.exp(-(units.lam**2)), units.rng.normal(0, 2, (len(units.x_c), 8))])


def in_the_variances(units):
    widths = np.where(np.arange(24) < 6, np.exp(0.35 * units.x_c[:, None]), 1)
    return 2 * widths * units.rng.standard_normal(widths.shape)


def in_fast_waves(units):
    return np.cos(np.outer(units.x_c + units.spread, RATES) + RATES**2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("substrate", "resists"),
    [
        (Substrate("faint", faint_among_noise, x_c=(-1, 1)), True),
        (Substrate("variances", in_the_variances, x_c=(-1, 1)), False),
        (Substrate("waves", in_fast_waves, x_c=(-1, 1), noise=0.05), False),
        (replace(S0, noise=0.03), False),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_the_gate_is_decided(substrate, resists):
    assert gates.washed_out(Study(substrate).ideal).truth is resists
