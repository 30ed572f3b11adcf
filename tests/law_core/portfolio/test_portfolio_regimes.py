"""The regimes exclude each other. Each of them, and the intervention, can say yes and can say no."""

from copy import deepcopy
from dataclasses import replace
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from law_core import Substrate
from law_core.catalogue import BUILT_IN, PORTFOLIO
from law_core.checks.study import Study
from law_core.checks.voids import blind_to_x_c
from law_core.findings import fact
from law_core.model.protocol import Protocol
from law_core.portfolio import intervention
from law_core.portfolio.bodies import BodyStatistic, body_statistics, variance_explained
from law_core.portfolio.intervention import bare_cont, excess_fall, intervene
from law_core.portfolio.regimes import REGIMES, Traits, hidden_by_averaging, judge_regimes, regime
from law_core.portfolio.system import BARE_MAP, OWN_SPREAD, STAND_IN, System, own_x_c
from law_core.readers import Interval

ENDS = Protocol((0, 2))


def columns(features):
    return lambda units: np.column_stack([feature(units) for feature in features])


def toy(*features, hidden=(), noise=0.1, k=64):
    """A system whose body is its shadow's features and the hidden ones."""
    substrate = Substrate("toy", columns(features), x_c=(-1, 1), x_d=(-1, 1), noise=noise, k=k, ignores_spread=True)
    return System(substrate, "marginal", columns([*features, *hidden]))


def sign(units):
    return units.x_d


def phase(units):
    return np.sin(1.5 * units.x_c + 3 * units.spread)


def fading_sign(units):
    return units.x_d * np.cos(3 * units.spread)


def jitter(size):
    return lambda units: units.rng.normal(0, size, len(units.x_c))


def test_no_traits_put_a_system_in_two_regimes():
    names = [name for name in vars(Traits) if not name.startswith("_") and name != "statistics"]
    reached = set()
    for truths in product((True, False), repeat=len(names)):
        traits = SimpleNamespace(**{name: fact(truth, name) for name, truth in zip(names, truths, strict=True)})
        reached.add(tuple(name for name, (_, finding) in judge_regimes(traits).items() if finding.truth))
    assert reached == {(), *((name,) for name in REGIMES)}


NONE = "none of the four: "


@pytest.mark.parametrize(
    ("system", "paper", "measured"),
    [
        (toy(sign), "exact", "exact"),
        (toy(sign, noise=0.38), "exact", NONE + "x_d is misread"),
        (toy(sign, lambda units: 1e-4 * units.x_c), "exact", NONE + "x_c shows"),
        (toy(sign, phase), "clean", "clean"),
        (toy(sign, own_x_c), "clean", NONE + "x_c survives"),
        (toy(fading_sign, phase), "clean", NONE + "x_d decays"),
        (toy(sign, phase, hidden=[jitter(0.1)]), "clean", "marginal"),
        (toy(sign, phase), "marginal", "clean"),
        (toy(sign, own_x_c, hidden=[jitter(0.1)]), "marginal", "marginal"),
        (toy(sign, own_x_c), "marginal", NONE + "no larger body"),
        (toy(sign, own_x_c, hidden=[sign, own_x_c]), "marginal", NONE + "no larger body"),
        (toy(sign, own_x_c, hidden=[jitter(0.3)]), "marginal", NONE + "FVE is under 0.97"),
        (toy(sign, own_x_c, jitter(1), jitter(1), hidden=[jitter(0.1)]), "marginal", NONE + "PR is not near 2"),
        (toy(sign, own_x_c, hidden=[jitter(0.1)], noise=0.8), "marginal", NONE + "x_c is blurred"),
        (toy(sign, own_x_c, k=1), "null", "null"),
        (toy(sign, own_x_c), "null", NONE + "it is averaged"),
        (toy(sign, own_x_c, hidden=[jitter(1)], k=1), "null", NONE + "part of the body is hidden"),
        (toy(sign, lambda units: units.rng.normal(units.x_c), k=1), "null", NONE + "unreadable"),
    ],
)
def test_regimes(system, paper, measured):
    answer = regime(replace(system, paper=paper), Study(system.substrate, ENDS))
    assert answer.data == {"paper": paper, "measured": measured, "caveat": "", "control": False}
    assert answer.outcome == ("holds" if measured == paper else "violated")


def test_a_body_on_the_threshold_is_undecided():
    on_the_line = toy(sign, own_x_c, hidden=[jitter(np.sqrt((4 / 3 + OWN_SPREAD**2) * 0.03 / 0.97))])
    answer = regime(on_the_line, Study(on_the_line.substrate, ENDS))
    assert (answer.outcome, answer.data["measured"]) == ("undecided", "undecided: may be marginal")


def test_a_control_holds_only_if_it_earns_no_regime():
    controls = (BARE_MAP, replace(toy(sign), paper=None))
    answers = [regime(control, Study(control.substrate, ENDS)) for control in controls]
    assert [(answer.outcome, answer.data["control"]) for answer in answers] == [("holds", True), ("violated", True)]


def test_the_statistics_cover_their_closed_forms_and_ignore_the_axes():
    variances = np.array([1, 1 / 3 + OWN_SPREAD**2, 0.25, 0.04])
    truths = variances[:2].sum() / variances.sum(), variances.sum() ** 2 / np.sum(variances**2)
    # The shadow mixes and repeats what it sees, and the body is turned and moved.
    shadow = toy(sign, sign, lambda units: 7 + 100 * own_x_c(units) + units.x_d)
    body, turn = columns([sign, own_x_c, jitter(0.5), jitter(0.2)]), np.linalg.qr(np.vander([1.0, 2, 3, 4])).Q
    system = replace(shadow, body=lambda units: 5 + body(units) @ turn)
    for statistics, truth in zip(
        zip(*(body_statistics(system, seed) for seed in range(20)), strict=True), truths, strict=True
    ):
        _, values, errors = zip(*statistics, strict=True)
        assert np.all(np.abs(np.subtract(values, truth)) < errors)
        # Student's t for 99.9% and 15 degrees of freedom is 4.07.
        assert np.mean(errors) == pytest.approx(4.07 * np.std(values, ddof=1), rel=0.4)


def test_a_statistic_decides_only_beyond_its_error():
    truths = [BodyStatistic("PR", value, 0.1).within(1.5, 2.5).truth for value in (1.3, 1.45, 1.55, 2, 2.45, 2.7)]
    assert truths == [False, None, None, True, None, False]


@pytest.mark.parametrize("name", ["aharonov-bohm", "sabra", "navier-stokes", "mesa", "gate-0"])
def test_a_linear_shadow_is_a_projection_of_the_same_sub_units_body(name):
    (system,) = (system for system in PORTFOLIO if system.substrate.name == name)
    units = system.substrate.trial_units(OWN_SPREAD, 4000)
    shadow, body = system.substrate.evaluate(deepcopy(units)), system.body(units)
    assert variance_explained(np.cov(body, shadow, rowvar=False), body.shape[1]) == pytest.approx(1, abs=1e-6)


def test_a_shadow_that_shows_x_c_only_under_spread_is_not_blind():
    assert blind_to_x_c(toy(lambda units: units.x_c * units.spread).substrate, (0, 2)).truth is False
    assert blind_to_x_c(toy(lambda units: units.rng.normal(units.spread)).substrate, (0, 2)).truth is True


def test_averaging_is_the_cause_only_if_one_sub_unit_shows_x_c():
    outcomes = [hidden_by_averaging(Study(system.substrate)).outcome for system in (toy(sign, phase), toy(sign))]
    assert outcomes == ["holds", "violated"]


@pytest.mark.parametrize(
    ("system", "outcome", "measured"),
    [
        (toy(sign, phase), "holds", "cont falls beyond the control, disc holds"),
        (
            toy(sign, lambda units: units.x_c + 3 * units.spread),
            "holds",
            "cont falls beyond the control but survives, disc holds",
        ),
        (toy(fading_sign, phase), "violated", "cont falls beyond the control, disc decays"),
        (toy(sign, lambda units: units.x_c), "violated", "cont falls less than the control, disc holds"),
        (toy(sign, own_x_c), "undecided", "no fall shown beyond the control, disc holds"),
        # A change of scale is enough to pass, with no body at all.
        (
            toy(sign, lambda units: np.exp2(own_x_c(units))),
            "holds",
            "cont falls beyond the control but survives, disc holds",
        ),
        (BARE_MAP, "holds", "no fall shown beyond the control, disc holds"),
        (replace(toy(sign, phase), paper=None), "violated", "cont falls beyond the control, disc holds"),
    ],
)
def test_intervention(system, outcome, measured, monkeypatch):
    monkeypatch.setattr(intervention, "MOST_BLOCKS", 4)
    answer = intervene(system, Study(system.substrate, ENDS))
    assert (answer.outcome, answer.data["measured"]) == (outcome, measured)


@pytest.mark.slow
def test_the_reader_bounds_a_flow_from_above():
    low, high = Study(BUILT_IN["sabra"], effort=0.1).ideal.bracket("cont", 2.0, thorough=True)
    assert 0.6 < low < high < 0.98


def test_the_least_excess_needs_an_upper_bound_at_the_raised_spread():
    assert excess_fall(Interval(0.8, 0.9), Interval(0.2, 0.5), 0.1) == pytest.approx((0.2, 0.6))
    assert excess_fall(Interval(0.8, None), Interval(0.2, None), 0.1) == pytest.approx((-0.3, 0.7))


def test_the_controls_integral_meets_its_limits():
    # Under much blur the best reader is linear. Under little, its squared error is the blur's variance.
    assert bare_cont(24.0, 64, 4.0) == pytest.approx(1 / (1 + 3 * 25), rel=0.01)
    assert 1 - bare_cont(0.0, 64, 0.01) == pytest.approx(3 * 0.01**2, rel=0.02)


@pytest.mark.parametrize(
    "system", [system for system in PORTFOLIO if system.paper == "marginal"], ids=lambda system: system.substrate.name
)
def test_a_body_gets_x_c_and_its_spread_as_the_control_does(system):
    units, traded = (system.substrate.trial_units(2.0) for _ in range(2))
    traded.x_c[:], traded.spread[:] = 0, own_x_c(units)
    np.testing.assert_allclose(system.substrate.evaluate(traded), system.substrate.evaluate(units))
    assert (system.substrate.population, system.substrate.x_c) == ("gaussian", BARE_MAP.substrate.x_c)


def test_the_last_four_systems_say_that_they_are_stand_ins_wherever_they_are_reported():
    said = [system.caveat == STAND_IN and STAND_IN in system.substrate.description for system in PORTFOLIO]
    assert said == [False] * 3 + [True] * 4
