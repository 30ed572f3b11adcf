"""Each regime's test, and that of the intervention, can say yes and can say no."""

import numpy as np
import pytest

from law_core import Substrate
from law_core.blindness import blind_to_x_c
from law_core.catalogue import PORTFOLIO
from law_core.portfolio.intervention import ceiling, falls, intervene
from law_core.portfolio.regimes import hidden_by_averaging, regime
from law_core.portfolio.row import STAND_IN, Row, own_x_c
from law_core.protocol import Protocol
from law_core.readers import Interval
from law_core.study import Study

ENDS = Protocol((0, 2))


def toy(*features, noise=0.1, k=64):
    def subunit(units):
        return np.column_stack([feature(units) for feature in features])

    return Substrate("toy", subunit, x_c=(-1, 1), x_d=(-1, 1), noise=noise, k=k, ignores_spread=True)


def sign(units):
    return units.x_d


def phase(units):
    return np.sin(1.5 * units.x_c + 3 * units.spread)


def fading_sign(units):
    return units.x_d * np.cos(3 * units.spread)


@pytest.mark.parametrize(
    ("substrate", "paper", "measured"),
    [
        (toy(sign), "exact", "exact"),
        (toy(sign, noise=0.38), "exact", "not exact: x_d is misread"),
        (toy(sign, lambda units: 1e-4 * units.x_c), "exact", "not exact: x_c shows"),
        (toy(sign, phase), "clean", "clean"),
        (toy(sign, own_x_c), "clean", "not clean: x_c survives"),
        (toy(fading_sign, phase), "clean", "not clean: x_d decays"),
        (toy(fading_sign, own_x_c), "clean", "not clean: x_c survives, x_d decays"),
        (toy(sign, own_x_c), "marginal", "marginal"),
        (toy(sign, lambda units: phase(units) * (units.lam == 0)), "marginal", "not marginal: x_c is blurred"),
        (toy(sign, own_x_c, k=1), "null", "null"),
        (toy(sign, lambda units: units.rng.normal(units.x_c)), "null", "not null: unreadable at K = 1"),
    ],
)
def test_regimes(substrate, paper, measured):
    answer = regime(Row(substrate, paper), Study(substrate, ENDS))
    assert answer.data == {"paper": paper, "measured": measured, "caveat": ""}
    assert answer.outcome == ("holds" if measured == paper else "violated")


def test_a_shadow_that_shows_x_c_only_under_spread_is_not_blind():
    assert blind_to_x_c(toy(lambda units: units.x_c * units.spread), (0, 2)).truth is False
    assert blind_to_x_c(toy(lambda units: units.rng.normal(units.spread)), (0, 2)).truth is True


def test_averaging_is_the_cause_only_if_one_sub_unit_shows_x_c():
    outcomes = [hidden_by_averaging(Study(substrate)).outcome for substrate in (toy(sign, phase), toy(sign))]
    assert outcomes == ["holds", "violated"]


@pytest.mark.parametrize(
    ("substrate", "outcome", "measured"),
    [
        (toy(sign, phase), "holds", "cont falls, disc holds"),
        (toy(sign, own_x_c), "holds", "cont falls but survives, disc holds"),
        (toy(fading_sign, phase), "violated", "cont falls, disc decays"),
        (toy(sign, lambda units: units.lam * own_x_c(units)), "violated", "cont stays, disc holds"),
    ],
)
def test_intervention(substrate, outcome, measured):
    answer = intervene(Row(substrate, "marginal"), Study(substrate, ENDS))
    assert (answer.outcome, answer.data["measured"]) == (outcome, measured)


def test_overlapping_intervals_decide_nothing():
    assert falls(Interval(0.8, 0.9), Interval(0.5, 0.85)).truth is None
    assert falls(Interval(0.8, 0.9), Interval(0.5, None)).truth is None


def test_the_ceiling_is_what_the_ideal_reader_gets_from_the_mean_itself():
    told = toy(own_x_c, noise=0.01)
    low, high = Study(told).ideal.bracket("cont", 2.0)
    assert low <= ceiling(told, 2.0) <= high
    assert ceiling(told, 40.0) == pytest.approx(1 / (1 + 3 * 40**2 / 64), rel=0.01)


@pytest.mark.parametrize(
    "row", [row for row in PORTFOLIO if row.paper == "marginal"], ids=lambda row: row.substrate.name
)
def test_a_body_knows_x_c_only_through_its_sub_units_as_the_ceiling_assumes(row):
    units, traded = (row.substrate.trial_units(2.0) for _ in range(2))
    traded.x_c[:], traded.spread[:] = 0, own_x_c(units)
    np.testing.assert_allclose(row.substrate.evaluate(traded), row.substrate.evaluate(units))
    assert row.substrate.population == "gaussian"


def test_the_last_four_rows_say_that_they_are_stand_ins_wherever_they_are_reported():
    assert [row.caveat == STAND_IN and STAND_IN in row.substrate.description for row in PORTFOLIO] == [False] * 3 + [
        True
    ] * 4
