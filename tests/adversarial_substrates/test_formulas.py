"""Formulas: what they mean, what is refused, and how they are drawn, mutated and shrunk."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from adversarial_substrates import describe
from adversarial_substrates.build import LOUDEST, build, twin_of
from adversarial_substrates.grammar.formulas import FUNCTIONS, evaluate, parse, show, subtrees
from adversarial_substrates.hunt.mutation import Mutator
from adversarial_substrates.search.sampling import independent_draws
from adversarial_substrates.search.shrinking import shrink
from adversarial_substrates.search.strategies import specs
from adversarial_substrates.spec import Channel, Spec
from falsifiers.catalogue import CLAIMS
from law_core import InvalidInput
from law_core.claims import Claim, confirm
from law_core.findings import compare
from tests.support.hunt_helpers import simulated_hunt
from tests.support.hunt_subjects import always

PHASE = Channel(carrier="phase", points=2, spread="adds")


def features(spec):
    substrate = build(spec)
    units = substrate.trial_units(2.0)
    return units, substrate.evaluate(units)


@pytest.fixture(scope="module")
def drawn():
    draw, rng = independent_draws(specs()), np.random.default_rng(0)
    return [draw(rng) for _ in range(1200)]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("0.4*x_d - K*(spread > 1)*x_c", lambda u: 0.4 * u.x_d - 16 * (u.spread > 1) * u.x_c),
        ("(x_c < spread) + (x_c > 0)", lambda u: 1.0 * (u.x_c < u.spread) + (u.x_c > 0)),
        ("frac(x_c - 3)/sqrt(K)/2 + round(spread)", lambda u: u.x_c % 1 / 8 + np.round(u.spread)),
        ("x_c*lam*draw3 - shared2", lambda u: 2 * u.x_c * u.draws[:, 2] - u.shared[:, 1]),
        ("-(x_c - square(2*spread))*exp(-abs(x_c))", lambda u: (4 * u.spread**2 - u.x_c) * np.exp(-abs(u.x_c))),
        ("exp(1000*x_d)", lambda u: LOUDEST * (u.x_d > 0)),
    ],
)
def test_a_formula_means_what_it_says(formula, expected):
    units, values = features(Spec(formulas=[formula], k=16))
    np.testing.assert_allclose(values[:, 0], expected(units), atol=1e-12)


def test_an_indexed_formula_gives_a_feature_and_a_draw_for_each_point():
    units, values = features(Spec(formulas=["j*x_c + draw_j", "draw1", "7"], points=3))
    indexed = np.outer(units.x_c, [1, 2, 3]) + units.draws[:, 1:]
    np.testing.assert_allclose(values, np.column_stack([indexed, units.draws[:, 0], np.full(len(values), 7)]))


def test_formulas_follow_the_channels_or_take_them_in():
    units, field = features(Spec(continuous=PHASE))
    beside, around = (features(Spec(continuous=PHASE, formulas=[text]))[1] for text in ("spread", "field*spread"))
    np.testing.assert_array_equal(beside, np.column_stack([field, units.spread]))
    np.testing.assert_allclose(around, np.clip(field * units.spread[:, None], -LOUDEST, LOUDEST))


def test_a_rotation_mixes_the_features_and_keeps_every_distance():
    spec = Spec(formulas=["x_c", "sin(j*spread)"], points=4)
    plain, turned = features(spec)[1], features(spec.edited(rotated=True))[1]
    np.testing.assert_allclose(turned @ turned.T, plain @ plain.T, atol=1e-12)
    assert not np.isclose(turned, plain).any()


def test_x_c_in_a_formula_bypasses_the_invariant():
    winding = Spec(continuous=Channel(carrier="winding", points=8), formulas=["spread"])
    assert twin_of(winding)
    assert twin_of(winding.edited(formulas=["x_c"])) is None


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"formulas": ["print(x_c)"]}, r"'print\(x_c\)' has no meaning"),
        ({"formulas": ["x_c.real"]}, "has no meaning"),
        ({"formulas": ["x_c + 'a'"]}, "has no meaning"),
        ({"formulas": ["x_c**2"]}, "has no meaning"),
        ({"formulas": ["x_c + True"]}, "has no meaning"),
        ({"formulas": ["0 < x_c < 1"]}, "has no meaning"),
        ({"formulas": ["x_c + y"]}, "'y' has no meaning"),
        ({"formulas": ["2 x_c"]}, "write each product with"),
        ({"formulas": [""]}, "is not a formula"),
        ({"formulas": ["1e999*x_c"]}, "larger than"),
        ({"formulas": ["9" * 400 + "*x_c"]}, "larger than"),
        ({"formulas": ["x_c" + " " * 500]}, "limit is 500"),
        ({"formulas": ["sin(" * 20 + "x_c" + ")" * 20]}, "16 deep"),
        ({"formulas": ["-" * 490 + "x_c"]}, "16 deep|is not a formula"),
        ({"formulas": ["+".join(f"sin({rate}*x_c)" for rate in range(2, 30))]}, "limit is 96"),
        ({"formulas": ["x_c", "j"], "points": 64}, "65 features"),
        ({"formulas": ["x_c"] * 65}, "at most 64"),
        ({"formulas": ["spread + 0*x_c"]}, "uses x_c or x_d"),
        ({"formulas": ["field*x_c"]}, "needs a channel"),
        ({"formulas": ["field*j"], "continuous": PHASE}, "has no j"),
    ],
)
def test_what_is_no_formula_or_past_a_limit_is_refused(fields, complaint):
    with pytest.raises(ValidationError, match=complaint):
        Spec(**fields)


def test_a_formula_that_gives_no_number_is_named():
    with pytest.raises(InvalidInput, match=r"formula-.*NaN"):
        features(Spec(formulas=["x_c*lam/0 - x_c/0"]))


TEXTS = st.recursive(
    st.sampled_from(["x_c", "spread", "0", "1", "-1", "2.5"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*"), inner)
        | st.builds("({} / (2 + abs({})))".format, inner, inner)
        | st.builds("{}({})".format, st.sampled_from(["sin", "tanh", "-"]), inner)
    ),
    max_leaves=8,
)


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(TEXTS)
def test_tidying_and_printing_keep_the_value_that_python_gives(text):
    values = {"x_c": 0.37, "spread": -1.9}
    expected = eval(text, {**FUNCTIONS, **values})
    for tree in (parse(text), parse(show(parse(text)))):
        assert evaluate(tree, values) == pytest.approx(expected, abs=1e-9)


def test_no_formula_shows_a_factor_of_one_or_a_term_of_zero(drawn):
    assert describe.formula(Spec(formulas=["0 + 1*x_c - 1*spread + 0*K - -2"])) == "x_c - spread + 2"
    assert describe.formula(Spec(continuous=Channel(carrier="amplitude", spread="adds"))) == "(x_c + λξ)"
    assert [text for text in map(describe.formula, drawn) if re.search(r"(?<![\w.])(1[·*λ]|0 \+)", text)] == []


def test_the_strategy_composes_every_operation_at_every_width(drawn):
    used = {part for spec in drawn for tree in spec.program for part in subtrees(tree)}
    assert {part[0] for part in used if isinstance(part, tuple)} == {*FUNCTIONS, "+", "*", ">"}
    assert {"x_c", "x_d", "spread", "K", "j", "draw1", "draw_j", "shared1", "field"} <= used
    assert {(bool(spec.carried), spec.rotated) for spec in drawn if spec.formulas} == {(0, 0), (0, 1), (1, 0), (1, 1)}
    assert 48 < max(build(spec).width for spec in drawn if not spec.carried) <= 64


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(specs(needs=("cont", "disc"), single_unit=True))
def test_terms_that_cancel_cost_no_variable(spec):
    assert spec.variables == ("cont", "disc")


def test_mutants_are_made_of_the_strategys_own_parts():
    donors = [Spec(formulas=["0.5*x_c + sin(4*spread)"], k=4), Spec(formulas=["x_c", "2*(spread > 1)"], k=8)]
    mutate, rng, spec, seen = Mutator(donors), np.random.default_rng(0), donors[0], set()
    for _ in range(300):
        seen.add(spec := mutate(spec, donors[0], rng) or spec)
    assert len(seen) > 100
    assert {(spec.k, spec.variables) for spec in seen} == {(k, ("cont",)) for k in range(4, 9)}
    assert set().union(*(spec.names for spec in seen)) == {"x_c", "spread"}


def test_the_guide_tunes_a_constant_that_no_draw_has():
    def misses_the_slope(trial):
        units = trial.substrate.trial_units(0.0)
        slope = np.polyfit(units.x_c, trial.substrate.evaluate(units)[:, 0], 1)[0]
        return compare("distance", abs(slope - 2.9), 0.03, at_least=True)

    strategy = st.sampled_from([Spec(formulas=[f"{size}*x_c + spread"]) for size in (0.25, 1, 8)])
    state, _ = simulated_hunt(Claim("slope", "", always, misses_the_slope), 160, strategy=strategy)
    assert state.tally.unguided["violated"] == 0
    assert re.fullmatch(r"2\.[89]\d?\*x_c", *state.finds[0].find.spec.formulas)


def test_shrinking_leaves_the_shortest_formula():
    claim = CLAIMS["lossy-resists"]
    busy = Spec(formulas=["1.13*tanh(x_c) + 1.41*spread + 0.03*sin(j*x_d)", "0.1*cos(x_c)"], points=2, rotated=True)
    shrunk, judgement = shrink(claim, busy, confirm(claim, build(busy)))
    assert (shrunk, judgement.outcome) == (Spec(formulas=["x_c + spread"]), "violated")
