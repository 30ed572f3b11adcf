from dataclasses import replace
from itertools import product

import pytest

from law_core import verdicts
from law_core.verdicts import Leg, physical, single, synthetic

GOOD = Leg()
SURVIVES = Leg(resists=False, continuous_survives=True)
DECAYS = Leg(determined=False, discrete_decays=True)
DIPS = Leg(determined=False)
BOTH = replace(SURVIVES, determined=False, discrete_decays=True)
MAY_SURVIVE = Leg(resists=None, continuous_survives=None)
MAY_DECAY = Leg(determined=None, discrete_decays=None)
MAY_DIP = Leg(determined=None)
UNDERPOWERED = Leg({"void_underpowered": True}, resists=False)


@pytest.mark.parametrize(
    ("s0", "s1", "verdict"),
    [
        (GOOD, GOOD, "operator_confirmed_synthetic"),
        (GOOD, DIPS, "operator_partial"),
        (GOOD, SURVIVES, "law_falsified_continuous_survives"),
        (SURVIVES, GOOD, "law_falsified_continuous_survives"),
        (MAY_SURVIVE, SURVIVES, "law_falsified_continuous_survives"),
        (GOOD, DECAYS, "law_falsified_discrete_decays"),
        (SURVIVES, DECAYS, "law_falsified_discrete_decays"),
        (BOTH, GOOD, "law_falsified_discrete_decays"),
        (DIPS, GOOD, "no_branch"),
        (DIPS, DIPS, "no_branch"),
        (GOOD, MAY_SURVIVE, "undecided"),
        (GOOD, MAY_DIP, "undecided"),
        (MAY_DIP, GOOD, "undecided"),
        (MAY_DECAY, SURVIVES, "undecided"),
    ],
)
def test_synthetic_tree(s0, s1, verdict):
    assert synthetic(s0, s1) == verdict


@pytest.mark.parametrize(
    ("size", "ice_phase", "handedness", "verdict"),
    [
        (GOOD, GOOD, GOOD, "operator_confirmed_physical"),
        (SURVIVES, GOOD, GOOD, "partial_physical_leg"),
        (UNDERPOWERED, GOOD, GOOD, "partial_physical_leg"),
        (replace(UNDERPOWERED, resists=True), GOOD, GOOD, "partial_physical_leg"),
        (Leg({"void_underpowered": None}), GOOD, GOOD, "undecided"),
        (GOOD, UNDERPOWERED, GOOD, "void_underpowered"),
        (GOOD, GOOD, UNDERPOWERED, "void_underpowered"),
        (Leg({"void_size_floor": True}), GOOD, GOOD, "void_size_floor"),
        (SURVIVES, DECAYS, GOOD, "law_falsified_discrete_decays"),
        (GOOD, GOOD, DECAYS, "law_falsified_discrete_decays"),
        (GOOD, GOOD, DIPS, "no_branch"),
        (SURVIVES, DIPS, GOOD, "no_branch"),
        (MAY_SURVIVE, GOOD, GOOD, "undecided"),
        (Leg(resists=False), GOOD, GOOD, "no_branch"),
    ],
)
def test_physical_tree(size, ice_phase, handedness, verdict):
    assert physical(size, ice_phase, handedness) == verdict


@pytest.mark.parametrize(
    ("leg", "verdict"),
    [
        (GOOD, "gates_hold"),
        (SURVIVES, "law_falsified_continuous_survives"),
        (BOTH, "law_falsified_discrete_decays"),
        (DIPS, "no_branch"),
        (replace(DIPS, discrete_decays=None), "undecided"),
        (UNDERPOWERED, "void_underpowered"),
    ],
)
def test_one_substrate_alone(leg, verdict):
    assert single(leg) == verdict


@pytest.mark.parametrize("void", verdicts.VOIDS)
def test_a_void_comes_before_every_branch(void):
    assert synthetic(BOTH, Leg({void: True})) == void
    assert synthetic(Leg({void: True}), Leg(dict.fromkeys(verdicts.VOIDS))) == void
    assert synthetic(GOOD, Leg({void: None})) == "undecided"
    assert synthetic(GOOD, Leg({void: False})) == "operator_confirmed_synthetic"


def test_nothing_is_confirmed_unless_every_gate_passed():
    for a, b, c, d in product([True, False, None], repeat=4):
        confirmed = synthetic(Leg({}, a, b), Leg({}, c, d)) == "operator_confirmed_synthetic"
        assert confirmed == all((a, b, c, d))
        confirmed = physical(Leg(resists=a), Leg(determined=b), Leg(determined=c)) == "operator_confirmed_physical"
        assert confirmed == all((a, b, c))
