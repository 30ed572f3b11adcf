"""Families of substrates, with claims that read their parameters and so cost nothing to judge."""

import math

import numpy as np
from hypothesis import strategies as st

from adversarial_substrates.family import Family
from law_core import Substrate
from law_core.claims import Claim
from law_core.findings import compare, fact


def drift(noise=0.1, k=4, **constants):
    def subunit(units):
        return (units.x_c + units.spread)[:, None]

    numbers = {name: value for name, value in constants.items() if isinstance(value, float | int)}
    return Substrate("drift", subunit, x_c=(-1, 1), noise=noise, k=k, constants=numbers)


@st.composite
def ordered(draw):
    """`high` depends on `low`, and the filter leaves a hole in the range of `k`."""
    low = draw(st.floats(0.1, 4))
    return {
        "low": low,
        "high": draw(st.floats(low + 1, low + 2)),
        "k": draw(st.integers(2, 60).filter(lambda k: k % 10 == 7)),
        "shape": draw(st.sampled_from(["flat", "tilted"])),
        "taps": draw(st.lists(st.floats(1, 2), max_size=3)),
    }


def is_ordered(low, high, k, shape, taps):
    return 0.1 <= low <= 4 and low + 1 <= high <= low + 2 and k % 10 == 7 and all(1 <= tap <= 2 for tap in taps)


def always(trial):
    return fact(True, "always")


def far_from_the_needle(trial):
    own = trial.substrate.constants
    return compare("distance", math.dist([own[name] for name in "abc"], [1.7, 3.1, 2.4]), 0.1, at_least=True)


def restless(gain):
    return Substrate("restless", lambda units: np.random.default_rng().normal(gain * units.x_c)[:, None], x_c=(-1, 1))


def forgetful(gain):
    weight = gain * np.random.default_rng().normal()
    return Substrate("forgetful", lambda units: (weight * units.x_c + units.spread)[:, None], x_c=(-1, 1))


bands = Family("bands", drift, ordered())
cube = Family("cube", drift, dict.fromkeys("abc", st.floats(1, 4)))
unseeded = Family("unseeded", restless, {"gain": st.floats(1, 2)})
unrepeatable = Family("unrepeatable", forgetful, {"gain": st.floats(1, 2)})
loud = drift(noise=2.0, high=9)

narrow = Claim(
    "narrow",
    "high ≤ 4.5",
    always,
    lambda trial: compare("high", trial.substrate.constants["high"], 4.5, at_least=False),
)
quiet = Claim("quiet", "noise ≤ 1", always, lambda trial: compare("noise", trial.substrate.noise, 1, at_least=False))
false = Claim("false", "nothing", always, lambda trial: fact(False, "never"))
# The needle is 1.6 parts in 10,000 of the cube.
needle = Claim("needle", "no member is within 0.1 of one point", always, far_from_the_needle)
