"""Noise that misses some directions: an upper bound where the signal misses them too, and none where it does not."""

from dataclasses import replace

import numpy as np
import pytest

from law_core import InvalidInput, Substrate
from law_core.checks import audits
from law_core.readers.ideal import betting, informed
from law_core.readers.ideal.chains import Chains
from law_core.readers.ideal.effort import SCREEN
from law_core.readers.ideal.reader import IdealReader
from tests.law_core.readers.test_ideal_tools import estimate, simulator
from tests.support.known_answers import LAM, cont_through_gaussian

K = 16
REFERENCE = np.eye(4) - 1 / 4
FACTORS = REFERENCE @ np.random.default_rng(0).normal(size=(4, 6))
COVARIANCE, PATTERN = FACTORS @ FACTORS.T, REFERENCE @ [1.0, 0.3, -0.2, 0.6]
# Of x_c's best linear estimate from one trial with no spread.
WIDTH = (PATTERN @ np.linalg.pinv(COVARIANCE, 1e-10) @ PATTERN) ** -0.5


def source(units):
    return units.x_c + units.spread


REFERENCED = Substrate("referenced", lambda u: np.outer(source(u), PATTERN), (-1, 1), unit_noise=COVARIANCE, k=K)
GROUNDED = Substrate("grounded", lambda u: np.outer(source(u), [0, 1]), (-1, 1), unit_noise=[0, WIDTH], k=K)
COVERED = {
    "average reference": REFERENCED,
    "in tesla": replace(REFERENCED, subunit=source, basis=[1e-13 * PATTERN], unit_noise=1e-26 * COVARIANCE),
    "reference channel": GROUNDED,
    "reference channel in a covariance": replace(GROUNDED, unit_noise=np.diag([0, WIDTH**2])),
}
every_covered = pytest.mark.parametrize("substrate", COVERED.values(), ids=COVERED)


def reader(substrate):
    return IdealReader(substrate, (0, LAM), SCREEN, 0)


def truth(lam, k=K, share=1):
    return cont_through_gaussian(np.hypot(share * WIDTH, lam) / np.sqrt(k))


@every_covered
@pytest.mark.parametrize(("lam", "k"), [(0, K), (LAM, K), (0, 2)])
def test_directions_with_neither_noise_nor_signal_are_left_out(substrate, lam, k):
    low, high = reader(substrate).with_k(k).bracket("cont", lam)
    assert low <= truth(lam, k) <= high < low + 0.15


@every_covered
def test_chains_and_coupled_candidates_read_the_rest(substrate):
    value, error = estimate(Chains(simulator(substrate)).losses(1000, 60)["cont"])
    assert abs(value - truth(LAM)) < 3.5 * error + 0.02
    blocks = [informed.coupled(replace(simulator(substrate), lam=0.0), block)["cont"] for block in range(16)]
    assert betting.recovery(blocks) == pytest.approx(truth(0), abs=0.04)


def test_the_audit_scales_such_noise_and_adds_none():
    sweep = audits.recovery_against_noise(reader(REFERENCED), deviation=None)
    assert len(sweep) == 4
    for width, (low, high) in sweep.items():
        assert low <= truth(LAM, share=width / REFERENCED.noise_width) <= high
    assert "is left out" in audits.noise_note(REFERENCED, LAM)


@pytest.mark.parametrize(
    "substrate",
    [
        replace(REFERENCED, subunit=lambda u: np.outer(source(u), PATTERN) + 1e-8 * u.x_c[:, None]),
        replace(REFERENCED, subunit=lambda u: np.outer(u.x_c, [1, 1e30]), basis=[PATTERN, np.full(4, 1e-30)]),
        replace(GROUNDED, subunit=lambda u: np.outer(source(u), [1e-40, 1])),
        replace(GROUNDED, subunit=lambda u: np.outer(source(u), [1e-40, 1]), unit_noise=np.diag([0, 1])),
    ],
    ids=["common mode", "small row of a basis", "width", "variance"],
)
def test_a_faint_part_with_no_noise_leaves_no_upper_bound(substrate):
    assert reader(substrate).bracket("cont", LAM).high is None


def test_each_spread_is_judged_by_its_own_signal():
    own = reader(replace(GROUNDED, subunit=lambda u: np.column_stack([u.spread * u.x_c, u.x_c])))
    assert own.bracket("cont", 0).high < 1
    assert own.bracket("cont", LAM).high is None


def test_a_part_too_rare_for_the_survey_stops_the_run():
    rare = replace(GROUNDED, subunit=lambda u: np.column_stack([(u.spread > 3.7 * LAM) * u.x_c, u.x_c]))
    assert rare.has_upper_bound(LAM)
    with pytest.raises(InvalidInput, match="a few shadows have a part in it"):
        reader(rare).bracket("cont", LAM)
