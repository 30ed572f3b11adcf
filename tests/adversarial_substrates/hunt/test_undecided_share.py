"""A claim that is shown to be undecided on more than 1% of its scope does not stand, and chance does not show that."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from adversarial_substrates.hunt.results import LogRow, ThoroughSample
from adversarial_substrates.search.bounded import Search, SearchBudget
from adversarial_substrates.search.undecided import SURE, UndecidedShare
from adversarial_substrates.spec import Spec
from law_core._support.store import Store
from law_core.findings import Finding
from tests.support import hunt_subjects as subjects
from tests.support.hunt_helpers import simulated_hunt

SPEC = Spec(continuous=subjects.phase)


def test_the_lower_bound_is_clopper_and_pearsons():
    assert stats.binom.sf(6, 200, UndecidedShare.of(7, 200).at_least) == pytest.approx(1 - SURE)
    assert UndecidedShare.of(0, 0).at_least == UndecidedShare.of(0, 40).at_least == 0


@pytest.mark.parametrize("in_scope", [20, 40, 1000])
def test_a_gate_is_seldom_red_by_chance(in_scope):
    fewest = next(count for count in range(in_scope) if UndecidedShare.of(count, in_scope).is_too_large)
    assert stats.binom.sf(fewest - 1, in_scope, 0.005) < 2e-4
    assert stats.binom.sf(fewest - 1, in_scope, 0.01) <= 1 - SURE < stats.binom.sf(fewest - 2, in_scope, 0.01)


def test_an_episode_that_stops_at_its_looks_still_gives_the_true_share():
    rng, sample = np.random.default_rng(0), ThoroughSample()
    row = LogRow(claim="c", episode=0, step=0, stage="unguided", spec=SPEC, conclusion_margin=0)
    for episode in range(1500):
        for step, luck in enumerate(rng.random(16)):
            screened = row.model_copy(update={"episode": episode, "step": step})
            sample.add(screened.model_copy(update={"outcome": "undecided" if luck < 0.3 else "holds"}))
            if screened.place in sample.looked_at:
                outcome = "undecided" if luck < 0.1 else "holds"
                sample.add(screened.model_copy(update={"stage": "confirm", "outcome": outcome}))
    assert stats.binomtest(sample.undecided, sample.in_scope, 0.1).pvalue > 0.001
    assert len(sample.looked_at) <= 1500 + 3


def test_what_only_the_screen_leaves_undecided_does_not_count():
    claim = replace(subjects.true, conclusion=lambda trial: Finding(trial.effort.name != "screen" or None, 0.01, ""))
    state, rows = simulated_hunt(claim, 16)
    assert (state.tally.undecided, state.sample.in_scope, state.sample.undecided) == (16, 4, 0)
    assert Counter(row.stage for row in rows) == {"unguided": 16, "confirm": 4}
    assert not state.tally.open_cases
    search = Search(claim, subjects.sizes, SearchBudget(20, 50), 0, Store())
    assert (search.run(), search.undecided_share, search.open_cases) == (None, None, [])


def test_guided_steps_that_pile_up_at_the_threshold_do_not_count():
    def undecided_near_the_needle(trial):
        finding = subjects.in_the_needle(trial)
        return finding if finding.truth else Finding(None, finding.margin, "")

    state, _ = simulated_hunt(replace(subjects.true, conclusion=undecided_near_the_needle), 100)
    assert state.tally.open_cases
    assert (state.sample.in_scope, state.sample.undecided) == (16, 0)


def test_the_looks_are_the_same_with_any_number_of_workers():
    def outcome(workers):
        state, rows = simulated_hunt(subjects.hazy, 180, workers=workers)
        return state.sample, sorted((row.place, row.stage, row.outcome) for row in rows)

    assert outcome(1) == outcome(3)
