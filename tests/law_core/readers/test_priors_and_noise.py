"""Each prior and each form of noise through each of the readers' tools, against its closed form."""

from dataclasses import replace

import numpy as np
import pytest

from law_core import Circle, Protocol, Substrate
from law_core._support import limits
from law_core._support.store import Store
from law_core.model.cells import draw_cell
from law_core.readers.frozen.reader import score_cell
from law_core.readers.ideal import betting, informed
from law_core.readers.ideal.chains import Chains
from law_core.readers.ideal.effort import CONFIRM, SCREEN
from law_core.readers.ideal.reader import IdealReader
from law_core.readers.ideal.tools import Tools
from tests.law_core.readers.test_ideal_tools import estimate, simulator
from tests.support import known_answers as known
from tests.support.known_answers import LAM

CASES = {name: family(0.5) for name, family in known.PRIORS_AND_NOISES.items()}
every_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)
# Under Gaussian noise, the bank and coupled candidates bound what the bare counts tell.
TIGHT = {name: case for name, case in CASES.items() if name != "counts and noise"}


def reader(substrate, effort=SCREEN):
    return IdealReader(substrate, (0, LAM), effort, 0)


@pytest.mark.parametrize("name", CASES)
def test_the_bank_brackets_the_truth(name):
    case = CASES[name]
    low, high = reader(case.substrate).bracket(case.variable, LAM)
    assert case.value - 0.1 < low <= case.value <= high < (case.value + 0.1 if name in TIGHT else 1)


@every_case
def test_chains_fall_to_the_truth(case):
    value, error = estimate(Chains(simulator(case.substrate)).losses(2000, 80)[case.variable])
    assert case.value - 3.5 * error < value < case.value + 3.5 * error + 0.02


@pytest.mark.parametrize("case", TIGHT.values(), ids=TIGHT)
def test_coupled_candidates_are_exact_where_nothing_but_the_noise_fluctuates(case):
    still = replace(simulator(case.substrate), lam=0.0)
    blocks = [informed.coupled(still, block)[case.variable] for block in range(24)]
    low, high = reader(case.substrate).bracket(case.variable, 0.0)
    assert low - 0.03 < betting.recovery(blocks) < high + 0.03
    assert case.value <= betting.bound(blocks, 0.01, lower=False) < high + 0.1


@every_case
def test_trained_readers_come_close_to_the_truth(case):
    tools = Tools(simulator(case.substrate), replace(CONFIRM, regressions=SCREEN.regressions, levels=(2**23,)))
    value, error = estimate(next(tools.trained(0).walk(case.variable)))
    assert case.value - 3.5 * error - 0.02 < value < case.value + 3.5 * error


@every_case
def test_the_frozen_probes_come_close_to_the_truth(case):
    cell = draw_cell(case.substrate, LAM, Protocol(n=2000))
    assert score_cell(case.substrate, cell, Store()).best(case.variable) == pytest.approx(case.value, abs=0.08)


@pytest.mark.parametrize("noise", [[0.5, 0], np.array([[0.25, 0.24], [0.24, 0.25]])], ids=["widths", "covariance"])
def test_a_move_of_the_counts_keeps_their_joint_law_with_what_is_observed(noise):
    readout = simulator(
        Substrate("counts", lambda u: np.ones((len(u.x_c), 2)), (0, 1), noise=noise, unit_noise="poisson", k=4)
    ).readout
    rng, parts = np.random.default_rng(0), np.ones((20_000, 3, 2))
    counts = readout.told.observe(parts.sum(axis=1), rng)
    observed = readout.obscured(counts, rng)
    for _ in range(10):
        counts = readout.retold(counts, observed, parts, rng)
    expected = np.diag([3.0, 3, 0, 0])
    expected[2:, 2:] = 16 * (noise if np.ndim(noise) == 2 else np.diag(np.square(noise)))
    np.testing.assert_allclose(np.cov(np.hstack([counts, observed - counts]).T), expected, atol=0.15)


@pytest.mark.parametrize("lam", [0.0, LAM])
def test_noise_on_each_sub_unit_falls_with_k_even_where_there_is_no_spread(lam):
    own = reader(Substrate("trials", lambda u: u.x_c, x_c=(-1, 1), unit_noise=2, k=64, ignores_spread=True))
    for k in (64, 1, 8):
        low, high = own.with_k(k).bracket("cont", lam)
        assert low <= known.cont_through_gaussian(2 / np.sqrt(k)) <= high < low + 0.15


@pytest.mark.parametrize("k", [1, 4, 16])
def test_counts_add_up_with_k_even_where_there_is_no_spread(k):
    case = known.dark_or_lit_disc(0.5, k=4)
    low, high = reader(case.substrate).with_k(k).bracket("disc", 0.0)
    assert low <= 1 - 0.5 ** (k / 4) <= high < low + 0.15


@pytest.mark.parametrize("noise", [[1.0, 0.0], np.ones((2, 2))], ids=["widths", "covariance"])
@pytest.mark.parametrize("basis", [None, np.eye(2)], ids=["features", "basis"])
def test_a_direction_with_no_noise_is_read_exactly_and_leaves_no_upper_bound(noise, basis):
    substrate = Substrate("bare", lambda u: np.outer(u.x_c, [0, 0.01]), (-1, 1), noise=noise, basis=basis, k=1)
    low, high = reader(substrate).bracket("cont", LAM)
    assert low > 0.9
    assert high is None


def test_an_angle_that_a_line_would_lose_is_kept_on_a_circle():
    """cos θ is even about the middle of the range, so it has no R² on a line, and is half of the point on a circle."""
    line = Substrate("cosine", lambda u: np.cos(u.x_c), x_c=(0, 2 * np.pi), noise=0.01, k=1)
    assert reader(line).compare("cont", LAM, 0.1, at_least=False).truth
    low, high = reader(replace(line, x_c=Circle()), CONFIRM).bracket("cont", LAM)
    assert 0.4 < low <= 0.5 <= high < 0.55


@pytest.mark.parametrize("folds", [2, 3, 4, 6])
def test_a_shadow_that_repeats_within_a_turn_shows_nothing_to_coupled_candidates(folds):
    def subunit(units):
        return np.column_stack([np.cos(folds * units.x_c), np.sin(folds * units.x_c)])

    substrate = Substrate("symmetric", subunit, x_c=Circle(), noise=1e-3, k=1)
    assert betting.recovery([informed.coupled(simulator(substrate), 0)["cont"]]) == pytest.approx(0, abs=1e-6)


def test_counts_near_their_limit_are_read_as_the_gaussian_noise_that_they_are():
    mean = 0.9 * limits.MAX_COUNTS
    substrate = Substrate("bright", lambda u: mean + 2 * np.sqrt(mean) * u.x_c, (-1, 1), unit_noise="poisson", k=1)
    low, high = reader(substrate).bracket("cont", LAM)
    assert low <= known.cont_through_gaussian(0.5) <= high < low + 0.1
