import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from adversarial_substrates.hunt.controller import ClaimState
from adversarial_substrates.hunt.jobs import Schedule, SearchProblem, judge
from adversarial_substrates.hunt.mutation import Mutator
from adversarial_substrates.hunt.results import LogRow, Probe, Progress
from adversarial_substrates.spec import Spec
from falsifiers.catalogue import CLAIMS
from falsifiers.harness.api.loading import claims_named
from law_core.claims import Claim, Predicate
from law_core.claims.predicates import parts_of
from law_core.findings import compare, fact
from tests.support.hunt_helpers import simulated_hunt


def slope(trial):
    units = trial.substrate.trial_units(0.0)
    return abs(np.polyfit(units.x_c, trial.substrate.evaluate(units)[:, 0], 1)[0])


@Predicate
def large(trial):
    return compare("K", trial.substrate.k, 47, at_least=True, scale=trial.substrate.k + 47)


@Predicate
def not_too_large(trial):
    return compare("K", trial.substrate.k, 53, at_least=False, scale=trial.substrate.k + 53)


def gentle(trial):
    # No margin tells a guide how near a substrate in scope comes.
    return fact(slope(trial) < 1.5, "the slope")


# The strategy draws only powers of two, so none of its draws is in scope.
NEEDLE = Claim("needle", "", large & not_too_large, gentle, needs=("cont",))


@pytest.fixture
def short_episodes(monkeypatch):
    monkeypatch.setattr(SearchProblem, "schedule", Schedule((2, 2, 150, 150)))


@pytest.mark.usefixtures("short_episodes")
def test_a_relaxed_claim_leads_to_a_counterexample_whatever_the_slicing():
    (state, rows), (_, sliced) = (simulated_hunt(NEEDLE, 304, workers=workers) for workers in (1, 3))
    assert 47 <= state.finds[0].find.spec.k <= 53
    assert {row.probe.aside for row in rows if row.probe} == {0, 1}
    first, second = (sorted((row.place, row.stage, row.spec.name) for row in own) for own in (rows, sliced))
    assert first == second


def probe_of(claim_id, aside, k, *formulas):
    spec, probe = Spec(formulas=formulas, k=k), Probe(attempt=0, aside=aside)
    pending = LogRow(claim=claim_id, episode=2, step=0, stage="probe", spec=spec, probe=probe)
    return judge(SearchProblem(CLAIMS[claim_id], 0, 64), pending)


@pytest.mark.parametrize(
    ("formula", "progress"),
    [
        ("0.1*x_d", Progress.OUTSIDE),
        ("x_d", Progress.INSIDE),
        # One sub-unit in ten is silent, so disc is 0.9, and the step is ten noise widths.
        ("x_d - x_d*(spread > 2.6)", Progress.RELAXED_BROKEN),
    ],
)
def test_a_probe_is_no_evidence(formula, progress):
    row = probe_of("separated-classes-survive", 0, 1, formula)
    assert (row.probe.progress, row.outcome, row.in_scope) == (progress, "probed", False)
    state = ClaimState(None, Schedule((1, 1, 5)))
    state.take(row)
    assert (state.tally.in_scope, state.tally.held, state.tally.unguided, state.candidates) == (0, set(), {}, {})


def test_a_probe_that_breaks_the_whole_claim_is_screened():
    row = probe_of(
        "separated-classes-survive", 0, 144, "0.54*x_d - 0.54*K*x_d*(spread > 6.4)", "0.14*K*tanh(0.5*spread)"
    )
    assert (row.probe.progress, row.stage, row.outcome) == (Progress.BROKEN, "guided", "violated")


def test_a_users_premise_keeps_its_parts():
    (guarded,) = claims_named([replace(NEEDLE, premise=large & not_too_large & gentle)])
    assert list(parts_of(guarded.premise)) == [large, not_too_large, gentle]
    assert list(parts_of(either := large | not_too_large)) == [either]


def test_episodes_share_out_the_budget_and_take_turns():
    schedule = Schedule((3, 4, 10, 20))
    assert [schedule.start(episode) for episode in range(7)] == [0, 3, 7, 17, 37, 40, 44]
    assert [schedule.turn(episode) for episode in range(8)] == [None, None, 0, 1, None, None, 2, 3]


def test_a_larger_ensemble_can_keep_the_size_and_the_number_of_its_steps():
    parent = Spec(formulas=["x_c + 0.5*K*(spread > 4)"], k=8)
    mutate, rng = Mutator([parent.edited(k=1), parent.edited(k=512)]), np.random.default_rng(0)
    mutants = [mutant for _ in range(300) if (mutant := mutate(parent, parent, rng))]
    moved = [
        (mutant.k, float(found[1]))
        for mutant in mutants
        if mutant.k > 16 and (found := re.fullmatch(r"x_c \+ 0.5\*K\*\(spread > (.*)\)", " ".join(mutant.formulas)))
    ]
    assert len(moved) > 10
    counts = [k * norm.sf(level / 2) for k, level in moved]
    assert np.median(counts) == pytest.approx(8 * norm.sf(2), rel=0.1)
