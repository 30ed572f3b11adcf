from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np
import pytest
from scipy.special import softmax

from law_core import InvalidInput, Substrate
from law_core._support.errors import CrossedBounds
from law_core.readers.ideal import betting
from law_core.readers.ideal.bank import posterior_means
from law_core.readers.ideal.effort import CONFIRM, SCREEN
from law_core.readers.ideal.reader import IdealReader
from law_core.readers.ideal.readouts import gaussian_kernel
from tests.support import known_answers as known
from tests.support.known_answers import LAM


def reader(substrate, effort=CONFIRM, seed=1):
    return IdealReader(substrate, (0.0, LAM), effort, seed)


CASES = {
    "gaussian-cont-low": known.gaussian_cont(0.05),
    "gaussian-cont-mid": known.gaussian_cont(0.5),
    "gaussian-cont-high": known.gaussian_cont(0.95),
    "gaussian-disc": known.gaussian_disc(0.6),
    "uneven-disc": known.uneven_disc(0.6),
    "cauchy": known.cauchy_disc(0.5),
    "rare-flip": known.rare_flip_disc(0.99),
    "rare-glimpse": known.rare_glimpse_cont(0.03),
    "ties": known.tied_disc(0.4999),
    "quantised": known.quantised_cont(0.4),
    "many-classes": known.many_classes_disc(0.7),
    "shared": known.shared_cont(0.5),
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_bracket_holds_the_closed_form_tightly(case):
    low, high = reader(case.substrate).bracket(case.variable, LAM)
    assert low <= case.value <= high
    assert high - low < 0.15


def test_the_closed_form_meets_the_linear_one_in_heavy_noise():
    assert known.cont_through_gaussian(5.0) == pytest.approx(1 / (1 + 3 * 25), rel=1e-3)


@pytest.mark.parametrize(("value", "truth"), [(0.16, True), (0.04, False)])
def test_a_clear_side_is_decided(value, truth):
    substrate = known.gaussian_cont(value).substrate
    assert reader(substrate).compare("cont", LAM, 0.1, at_least=True).truth is truth
    assert reader(substrate).compare("cont", LAM, 0.1, at_least=False).truth is not truth


def test_a_value_on_the_threshold_is_undecided():
    assert reader(known.gaussian_disc(0.95).substrate).compare("disc", LAM, 0.95, at_least=True).truth is None


@pytest.mark.parametrize("seeded", [True, False], ids=["rng", "draws"])
def test_clutter_that_leaves_the_bank_sparse_does_not_leave_the_gate_undecided(seeded):
    cluttered = known.among_clutter(known.gaussian_cont(0.02, k=1, noise_share=0.99), seeded=seeded).substrate
    assert reader(cluttered, SCREEN).bracket("cont", LAM).high > 0.9
    low, high = reader(cluttered).bracket("cont", LAM)
    assert low <= 0.02 <= high < 0.15
    assert reader(cluttered).compare("cont", LAM, 0.1, at_least=False).truth


def test_levels_that_both_classes_share_are_no_signal():
    substrate = known.tied_disc(0.0).substrate
    assert [reader(substrate, SCREEN, seed).bracket("disc", LAM).low for seed in range(12)] == [0] * 12


@pytest.mark.parametrize(("offset", "noise"), [(1e9, 0.5), (0, 1e-9)])
def test_huge_offsets_and_tiny_noise_never_give_a_wrong_upper_bound(offset, noise):
    substrate = Substrate("far", lambda u: (offset + u.x_c + 0 * u.spread)[:, None], x_c=(-1, 1), noise=noise)
    truth = known.cont_through_gaussian(noise) if noise > 0.01 else 1.0
    low, high = reader(substrate, SCREEN).bracket("cont", LAM)
    assert truth - 0.15 < low <= truth <= high


def test_a_far_majority_does_not_round_away_what_the_rest_shows():
    def subunit(units):
        return (units.x_c + 1e20 * units.x_d)[:, None]

    substrate = Substrate("far", subunit, x_c=(-1, 1), x_d={0: 0.4, 1: 0.6}, noise=0.05, k=1)
    low, high = reader(substrate, SCREEN).bracket("cont", LAM)
    assert 0.3 < low <= 0.4 * known.cont_through_gaussian(0.05) <= high


UNIT_KERNEL = partial(gaussian_kernel, width=1.0)


def test_far_outliers_keep_their_own_label_in_the_upper_bound():
    rng = np.random.default_rng(0)
    clean = np.concatenate([rng.normal(size=50), 1e12 + 40 * np.arange(4)])[:, None]
    labels = rng.normal(size=(54, 1))
    _, informed = posterior_means(clean, labels, clean + rng.normal(size=clean.shape), UNIT_KERNEL)
    np.testing.assert_allclose(informed[50:], labels[50:], atol=1e-5)


def test_posteriors_match_their_definition():
    rng = np.random.default_rng(0)
    clean, labels = rng.normal(size=(40, 3)), rng.normal(size=(40, 2))
    observed = clean + rng.normal(size=clean.shape)
    log_weights = -0.5 * np.square(observed[:, None] - clean).sum(axis=-1)
    causal, informed = posterior_means(clean, labels, observed, UNIT_KERNEL)
    np.testing.assert_allclose(informed, softmax(log_weights, axis=1) @ labels, atol=1e-5)
    # Rows are read five at a time, each from the rows before its five. The first five have none.
    is_later = np.arange(40) >= np.arange(40)[:, None] // 5 * 5
    np.testing.assert_allclose(causal, (softmax(log_weights - 1e9 * is_later, axis=1) @ labels)[5:], atol=1e-5)


def test_values_that_overflow_are_an_error():
    substrate = Substrate("huge", lambda u: (u.x_c + u.spread)[:, None], x_c=(-1, 1), noise=1e-200)
    with pytest.raises(InvalidInput, match="too many noise widths"):
        reader(substrate, SCREEN).bracket("cont", LAM)


def test_with_no_noise_there_is_no_upper_bound_and_no_resistance():
    silent = reader(replace(known.gaussian_cont(0.01).substrate, noise=0), SCREEN)
    assert silent.bracket("cont", LAM).high is None
    assert silent.compare("cont", LAM, 0.1, at_least=False).truth is None
    assert silent.compare("cont", 0.0, 0.7, at_least=True).truth


def test_bounds_that_cross_are_an_error(monkeypatch):
    def swapped(clean, values, observed, kernel_of):
        own = values[-len(observed) :]
        return own, np.broadcast_to(own.mean(axis=0), own.shape)

    monkeypatch.setattr("law_core.readers.ideal.bank.posterior_means", swapped)
    substrate = known.gaussian_cont(0.5).substrate
    with pytest.raises(CrossedBounds, match=r"at least 0\.9\d+ and at most 0\."):
        reader(substrate).bracket("cont", LAM)
    with pytest.raises(CrossedBounds, match=r"both above and below 0\.5"):
        reader(substrate).compare("cont", LAM, 0.5, at_least=True)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (("cont", LAM, 50), "threshold=50"),
        (("cont", LAM, -0.1), "threshold=-0.1"),
        (("cont", -1, 0.5), "lam=-1"),
        (("disc", LAM, 0.5), "has no score 'disc'"),
    ],
)
def test_a_question_with_no_meaning_is_refused(question, message):
    with pytest.raises(InvalidInput, match=message):
        reader(known.gaussian_cont(0.5).substrate).compare(*question, at_least=True)


def test_a_score_can_be_shown_to_be_short_of_perfect():
    assert reader(known.gaussian_disc(0.6).substrate).compare("disc", LAM, 1, at_least=True).truth is False


def test_a_basis_changes_no_distance():
    basis = np.random.default_rng(0).normal(size=(2, 30))
    substrate = Substrate("wide", lambda u: np.column_stack([u.x_c, u.spread]), x_c=(-1, 1), basis=basis)
    step = np.array([[0.3, -1.2]])
    assert np.linalg.norm(substrate.coordinates(step)) == pytest.approx(np.linalg.norm(step @ basis))


def test_an_answer_does_not_depend_on_earlier_questions():
    substrate = known.gaussian_cont(0.3).substrate
    worn = reader(substrate, SCREEN)
    worn.bracket("cont", LAM)
    assert worn.compare("cont", LAM, 0.1, at_least=True) == reader(substrate, SCREEN).compare(
        "cont", LAM, 0.1, at_least=True
    )


@pytest.mark.parametrize("finished", [0, 1])
def test_a_question_that_was_interrupted_gets_the_same_answer_again(monkeypatch, finished):
    substrate, calls = known.among_clutter(known.gaussian_cont(0.02, k=1)).substrate, count()

    def interrupted_once(*arguments):
        if next(calls) == finished:
            raise KeyboardInterrupt
        return posterior_means(*arguments)

    monkeypatch.setattr("law_core.readers.ideal.bank.posterior_means", interrupted_once)
    reading = reader(substrate, SCREEN)
    with pytest.raises(KeyboardInterrupt):
        reading.compare("cont", LAM, 0.1, at_least=True)
    again, fresh = (own.compare("cont", LAM, 0.1, at_least=True) for own in (reading, reader(substrate, SCREEN)))
    assert again == fresh


def test_confirming_draws_nothing_that_the_screen_drew():
    substrate = known.gaussian_cont(0.3).substrate
    renamed = replace(SCREEN, name=CONFIRM.name)
    assert reader(substrate, SCREEN).bracket("cont", LAM) != reader(substrate, renamed).bracket("cont", LAM)


@pytest.mark.parametrize("above", [True, False])
def test_the_bet_keeps_its_error_rate_on_rare_events(above):
    rng, alpha, wrong = np.random.default_rng(0), 0.1, 0
    for _ in range(300):
        bet = betting.Bet(0.98, above=above)
        blocks = [betting.Losses(1.0 * (rng.random(100) < 0.01), np.full(100, 0.5), 1, 0.5) for _ in range(6)]
        wrong += max(bet.play(block) for block in blocks) >= -np.log(alpha)
    assert wrong <= 300 * alpha


def test_a_perfect_record_gives_a_bound_no_tighter_than_the_exact_binomial_one():
    block = betting.Losses(np.zeros(1000), np.full(1000, 0.5), 1, 0.5)
    exact = 1 - 2 * (1 - 0.01 ** (1 / 1000))
    assert exact - 0.01 < betting.bound([block], 0.01, lower=True) <= exact
    assert betting.bound([block], 0.01, lower=False) == 1
