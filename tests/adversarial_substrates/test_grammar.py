import json

import hypothesis
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adversarial_substrates.build import build, twin_of
from adversarial_substrates.grammar.carriers import CARRIERS
from adversarial_substrates.grammar.spreads import ACTIONS
from adversarial_substrates.search.sampling import search_settings
from adversarial_substrates.search.shrinking import shrink
from adversarial_substrates.search.strategies import specs, specs_for
from adversarial_substrates.spec import Channel, Spec
from falsifiers.catalogue import CLAIMS
from law_core._support.streams import spawned
from law_core.claims.claim import confirm, screen
from law_core.model.inspection import vet
from law_core.model.populations import POPULATIONS

QUICK = settings(max_examples=150, derandomize=True, database=None, deadline=None)


def draw(strategy, examples, seed):
    drawn = []

    @given(strategy)
    def collect(spec):
        drawn.append(spec)

    hypothesis.seed(seed)(search_settings(examples)(collect))()
    return drawn


def one_unit(spec, x_c=0.0, class_index=0, spread=0.0):
    substrate = build(spec)
    units = substrate.units(np.array([x_c]), np.array([class_index]), np.array([[spread]]), 1.0, spawned(0))
    return substrate.evaluate(units)[0]


@QUICK
@given(specs(), st.floats(-1e7, 1e7))
def test_every_spec_builds_describes_itself_and_survives_json(spec, spread):
    substrate = build(spec)
    vet(substrate, 2.0)
    assert np.isfinite(one_unit(spec, spread=spread)).all()
    assert "{" not in substrate.formula
    assert f"K = {spec.k}" in substrate.description
    assert Spec.parse(json.loads(spec.model_dump_json()), "spec") == spec


def test_the_strategy_reaches_every_part_and_starts_from_the_simplest():
    drawn = draw(specs(), 400, 0)
    channels = [channel for spec in drawn for channel in spec.carried.values()]
    assert drawn[0] == Spec(continuous=Channel(carrier="amplitude"))
    assert {channel.carrier for channel in channels} == set(CARRIERS)
    assert {channel.spread for channel in channels} == set(ACTIONS)
    assert {spec.population for spec in drawn} == set(POPULATIONS)
    assert {spec.k for spec in drawn} == {2**power for power in range(13)}


@pytest.mark.parametrize("claim", CLAIMS.values(), ids=CLAIMS)
def test_a_claims_strategy_draws_nothing_that_it_excludes(claim):
    assert not any(claim.exclusion(build(spec)) for spec in draw(specs_for(claim), 30, 0))


@pytest.mark.parametrize(("carrier", "expected"), [("winding_number", [-3, 1, 3]), ("zero_count", [0, 4, 6])])
def test_invariants_are_computed_from_the_field_and_ignore_its_phase(carrier, expected):
    spec = Spec(continuous=Channel(carrier=carrier, rate=3, points=16, spread="dephases"))
    for spread in (0.0, 0.3, 41.0):
        assert [one_unit(spec, x_c, spread=spread)[0] for x_c in (-1, 0.3, 1)] == expected


def test_multiplied_channels_add_their_phases():
    spec = Spec(
        continuous=Channel(carrier="phase", spread="adds", strength=2),
        discrete=Channel(carrier="winding", points=8),
        channels="multiplied",
    )
    angle = -np.arange(8) * np.pi / 4 + 0.4 + 2 * 0.7
    np.testing.assert_allclose(one_unit(spec, 0.4, 0, 0.7), np.r_[np.cos(angle), np.sin(angle)], atol=1e-5)


@pytest.mark.parametrize(
    ("action", "expected"), [("none", [0.5]), ("adds", [2]), ("multiplies", [1.25]), ("flips", [-0.5]), ("drops", [0])]
)
def test_how_the_spread_acts(action, expected):
    assert one_unit(Spec(continuous=Channel(carrier="amplitude", spread=action)), 0.5, spread=1.5) == expected


def test_only_an_invariant_has_a_twin():
    assert twin_of(Spec(continuous=Channel(carrier="quantised"))) is None
    twin = twin_of(Spec(continuous=Channel(carrier="winding", rate=4, points=16, spread="dephases", strength=2)))
    assert twin.continuous == Channel(carrier="phase", points=16, spread="dephases", strength=2)


DEPHASED_LOOP = Spec(
    continuous=Channel(carrier="phase", spread="adds", strength=2),
    discrete=Channel(carrier="winding", points=8),
    channels="multiplied",
    noise=0.3,
)
SWELLING = Spec(continuous=Channel(carrier="amplitude", offset=1.2, points=8, spread="disperses", strength=3))


@pytest.mark.parametrize(
    ("claim", "spec"),
    [
        ("stable-discrete-survives", DEPHASED_LOOP),
        ("crossover", DEPHASED_LOOP),
        ("unstable-discrete-is-lost", Spec(discrete=Channel(carrier="sign", spread="adds"))),
        (
            "encoded-continuous-resists",
            Spec(continuous=Channel(carrier="winding", rate=4, points=16, spread="dephases", strength=2)),
        ),
        ("lossy-resists", Spec(continuous=Channel(carrier="amplitude", spread="adds"))),
        ("faded-mean-resists", SWELLING),
    ],
)
def test_the_grammar_composes_each_known_way_of_breaking_a_claim(claim, spec):
    assert screen(CLAIMS[claim], build(spec)).outcome == "violated"


def test_shrinking_drops_what_does_not_matter_and_stays_confirmed():
    claim = CLAIMS["lossy-resists"]
    busy = Spec(
        population="laplace",
        continuous=Channel(carrier="amplitude", points=3, offset=0.6, gain=1.41, spread="adds", strength=1.19),
        discrete=Channel(carrier="sign"),
        nuisance=1,
        k=128,
    )
    shrunk, judgement = shrink(claim, busy, confirm(claim, build(busy)))
    assert shrunk == Spec(continuous=Channel(carrier="amplitude", spread="adds"))
    assert judgement.outcome == "violated"
