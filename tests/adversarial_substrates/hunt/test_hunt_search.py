"""The search itself, with no processes: draws, guidance, follow-ups, grouping and the bound."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import strategies as st
from scipy import stats

from adversarial_substrates.build import build
from adversarial_substrates.hunt.controller import ClaimState
from adversarial_substrates.hunt.jobs import SearchProblem
from adversarial_substrates.hunt.results import LogRow, Mechanism, distinct
from adversarial_substrates.search.sampling import independent_draws
from adversarial_substrates.search.shrinking import CLEAR_MARGIN
from adversarial_substrates.search.undecided import rate_bound
from adversarial_substrates.spec import Channel, Spec
from falsifiers.catalogue import CLAIMS
from law_core.claims import Judgement
from law_core.claims.claim import confirm
from law_core.findings import Finding, fact
from law_core.model.protocol import FROZEN
from tests.support import hunt_subjects as subjects
from tests.support.hunt_helpers import simulated_hunt


def row_of(stage="shrink", outcome="violated", step=0, population="gaussian", **channel):
    spec = Spec(continuous=Channel(**{"carrier": "phase"} | channel), population=population)
    return LogRow(claim="c", episode=0, step=step, stage=stage, outcome=outcome, conclusion_margin=-0.1, spec=spec)


def test_unguided_draws_are_uniform_and_independent():
    draw = independent_draws(st.sampled_from([Spec(continuous=subjects.phase, k=k) for k in (1, 2, 3)]))
    rng = np.random.default_rng(0)
    pairs = Counter((draw(rng).k, draw(rng).k) for _ in range(450))
    assert len(pairs) == 9
    assert stats.chisquare(list(pairs.values())).pvalue > 0.001


def test_the_bound_is_clopper_and_pearsons():
    assert rate_bound(0, 300, 0.95) == pytest.approx(1 - 0.05 ** (1 / 300))
    assert stats.binom.cdf(7, 200, rate_bound(7, 200, 0.95)) == pytest.approx(0.05)
    assert rate_bound(5, 5, 0.95) == rate_bound(0, 0, 0.95) == 1


@pytest.mark.parametrize("claim_id", ["lossy-resists", "encoded-continuous-resists", "injective-determines"])
def test_a_drawn_spec_keeps_its_place_in_the_box(claim_id):
    space = SearchProblem(CLAIMS[claim_id], 0, 64).space
    for point in space.survey:
        assert space.point(space.spec(point)) == pytest.approx(point, abs=0.005)


def test_the_guide_finds_what_no_unguided_draw_can():
    state, rows = simulated_hunt(subjects.needle, 100)
    assert state.tally.unguided["violated"] == 0
    assert state.finds[0].find.spec.noise == pytest.approx(0.218, rel=0.011)
    assert state.tally.examples == sum(row.is_screen for row in rows) == 100


def test_guided_steps_keep_within_what_a_strategy_draws():
    strategy = st.builds(Spec, continuous=st.just(subjects.phase), noise=st.floats(0.3, 0.6), k=st.just(7))
    _, rows = simulated_hunt(subjects.true, 40, strategy=strategy)
    assert sum(row.stage == "guided" for row in rows) == 24
    assert all(0.3 <= row.spec.noise <= 0.6 for row in rows)
    assert {row.spec.model_copy(update={"noise": 0.1}) for row in rows} == {Spec(continuous=subjects.phase, k=7)}


def test_a_strategy_of_one_spec_still_spends_its_budget():
    state, _ = simulated_hunt(subjects.true, 22, strategy=st.just(Spec(continuous=subjects.phase)))
    assert state.tally.examples == 22


@pytest.mark.parametrize(
    ("claim", "examples"), [(subjects.two_ways, 500), (subjects.needle, 70)], ids=["many", "guided"]
)
def test_neither_order_nor_slicing_changes_the_rows(claim, examples):
    def outcome(workers):
        state, rows = simulated_hunt(claim, examples, workers=workers)
        found = [(found.find.spec, found.alike) for found in state.finds]
        return found, {row.model_copy(update={"seconds": 0}) for row in rows}

    assert outcome(1) == outcome(5)


def test_a_slight_violation_that_the_screen_leaves_undecided_is_confirmed():
    def slightly_false(trial):
        return Finding(None if trial.effort.name == "screen" else False, -0.01, "close")

    state, _ = simulated_hunt(replace(subjects.true, conclusion=slightly_false), 1)
    assert len(state.finds) == state.tally.undecided == 1


def test_many_violations_become_a_few_mechanisms():
    state, rows = simulated_hunt(subjects.two_ways, 300)
    mechanisms = distinct(state.finds)
    assert sorted(found.words for found in mechanisms) == [
        f"{variable}'s spread {action} some sub-units"
        for variable in ("x_c", "x_d")
        for action in ("drops", "flips it in")
    ]
    violations = sum(row.is_screen and row.outcome == "violated" for row in rows)
    assert sum(1 + found.alike for found in mechanisms) == violations > 50
    assert all((found.find.spec.population, found.find.spec.noise) == ("gaussian", 0.1) for found in mechanisms)


def test_a_simpler_mechanism_absorbs_an_earlier_one():
    heavy, plain, other = row_of(spread="adds", population="cauchy"), row_of(spread="adds"), row_of(spread="drops")
    folded = distinct([Mechanism(heavy, 3), Mechanism(plain, 1), Mechanism(other)])
    assert folded == [Mechanism(plain, 5), Mechanism(other)]


def test_the_halves_of_a_conjunction_are_different_mechanisms():
    def failing(score):
        premise, conclusion = Finding(True, 1, "", scores={"cont"}), Finding(False, -1, "", scores={score})
        return row_of(spread="adds").judged(Judgement(premise, conclusion), 0)

    continuous, discrete = failing("cont"), failing("disc")
    assert len(distinct([Mechanism(continuous), Mechanism(discrete)])) == 2


def test_a_wide_bracket_is_not_a_close_call():
    wide = row_of().judged(Judgement(fact(True, ""), Finding(True, 0.01, "", width=0.7)), 0)
    assert (wide.margin, wide.conclusion_margin) == pytest.approx((0.01, 0.71))


def test_a_violation_that_fresh_seeds_do_not_repeat_is_no_find():
    state, rows = simulated_hunt(subjects.fluke, 16)
    assert Counter((row.stage, row.outcome) for row in rows) == {("unguided", "violated"): 16, ("confirm", "holds"): 16}
    assert not state.finds


def test_when_time_is_up_a_first_candidate_is_still_followed_up():
    state = ClaimState(None)
    state.take(candidate := row_of("unguided"))
    assert state.next_job(closing=True).row == candidate
    assert state.next_job(closing=True) is None


def test_a_find_outlives_a_shrink_that_crashes():
    state = ClaimState(1)
    for row in (row_of("unguided"), confirmed := row_of("confirm"), row_of("shrink", "crashed")):
        state.take(row)
    assert state.finds == [Mechanism(confirmed)]


def test_a_real_find_is_confirmed_again_on_other_seeds():
    claim = CLAIMS["lossy-resists"]
    state, rows = simulated_hunt(claim, 160, seed=1)
    assert state.finds
    confirmations = {row.place: row for row in rows if row.stage == "confirm"}
    for found in state.finds:
        assert found.find.margin <= max(-CLEAR_MARGIN, confirmations[found.find.place].margin) / 2
        assert confirm(claim, build(found.find.spec)).outcome == "violated"


def test_draws_read_the_whole_grid_and_guided_episodes_share_it_out():
    problem, spec = SearchProblem(CLAIMS["lossy-resists"], 0, 64), Spec(formulas=["x_c"])

    def grid(episode, stage):
        row = LogRow(claim="lossy-resists", episode=episode, step=0, stage=stage, spec=spec)
        return problem.screening_protocol(row).lambdas

    guided = {grid(episode, "guided") for episode in range(100)}
    assert grid(0, "unguided") == FROZEN.lambdas
    assert guided == {(0, lam, 2) for lam in FROZEN.lambdas[1:-1]}
