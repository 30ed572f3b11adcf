"""Priors and forms of noise through the audits, the voids, receipts, the claims and the report."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from falsifiers import check
from law_core import Circle, InvalidInput, Protocol, Substrate
from law_core._support import limits
from law_core.checks import audits, voids
from law_core.checks.receipt import ReceiptEntry
from law_core.checks.study import Study
from law_core.claims.signature.injectivity import injectivity
from law_core.claims.signature.moments import exclusion, signature
from law_core.model.inspection import vet
from law_core.readers.ideal.effort import SCREEN
from law_core.readers.ideal.reader import IdealReader
from tests.support import known_answers as known
from tests.support import manual
from tests.support.known_answers import LAM

SMALL = Protocol((0, LAM), n=200)
COVARIANCE = np.array([[1, 0.5], [0.5, 1]])
FAR_APART = np.outer([1, 1e-12], [1, 1e-12])
PAIR = Substrate("pair", lambda u: np.exp(np.sin(np.column_stack([u.x_c + u.spread, u.x_c]))), x_c=(-1, 1), k=4)


def reader(substrate):
    return IdealReader(substrate, (0, LAM), SCREEN, 0)


def assert_follows(sweep, truth):
    assert len(sweep) > 2
    for setting, (low, high) in sweep.items():
        assert low <= truth(setting) <= high < low + 0.2


def test_the_audits_of_noise_on_each_sub_unit_follow_the_closed_form():
    own = reader(Substrate("trials", lambda u: u.x_c, (-1, 1), noise=0.3, unit_noise=1.6, k=16, ignores_spread=True))
    assert_follows(audits.recovery_against_k(own), lambda k: known.cont_through_gaussian(np.hypot(0.3, 1.6 / k**0.5)))
    sweep = audits.recovery_against_noise(own, deviation=None)
    assert list(sweep) == [0.5, 0.25, 0.125, 0.0625]
    assert_follows(sweep, known.cont_through_gaussian)


def test_the_audits_of_counts_follow_the_closed_form():
    own = reader(Substrate("counts", lambda u: u.x_c / 8, (0, 1), unit_noise="poisson", k=8, ignores_spread=True))
    assert_follows(audits.recovery_against_k(own), lambda k: known.cont_through_counts(k / 8))
    sweep, width = audits.recovery_against_noise(own, deviation=None), own.substrate.noise_width
    assert_follows(sweep, lambda finer: known.cont_through_counts((width / finer) ** 2))


def test_an_audit_leaves_out_what_would_pass_the_limit_on_counts():
    bright = Substrate("bright", lambda u: 0.2 * limits.MAX_COUNTS + 0 * u.x_c, (0, 1), unit_noise="poisson", k=1)
    assert list(audits.recovery_against_k(reader(bright))) == [1]
    assert list(audits.recovery_against_noise(reader(bright), None)) == [bright.noise_width, bright.noise_width / 2]
    with pytest.raises(InvalidInput, match="So many are Gaussian"):
        audits.recovery_against_k(reader(replace(bright, k=8)))


def test_singular_noise_is_audited_at_several_precisions_of_readout():
    own = reader(Substrate("bare", lambda u: np.outer(u.x_c, [0, 0.01]), (-1, 1), noise=[1, 0], k=1))
    *added, (_, (low, high)) = audits.recovery_against_noise(own, deviation=lambda: 1.0).items()
    assert_follows(dict(added), lambda width: known.cont_through_gaussian(100 * width))
    assert (low > 0.9, high) == (True, None)
    assert "no upper bound" in audits.noise_note(own.substrate, LAM)


@pytest.mark.parametrize(
    ("before", "after", "named"),
    [
        ({"x_c": stats.norm(0, 1)}, {"x_c": stats.norm(0, 1.001)}, "x_c was a distribution with quartiles -0.67449"),
        ({"x_c": Circle(2)}, {"x_c": (0, 2)}, "x_c was a circle of period 2.0"),
        ({"noise": [0.1, 0.2]}, {"noise": [0.2, 0.1]}, "noise was widths"),
        ({"noise": [0.1, 1e-12]}, {"noise": [0.1, 1e-10]}, "noise was widths"),
        ({"unit_noise": COVARIANCE}, {"unit_noise": 2 * COVARIANCE}, "unit_noise was a covariance"),
        ({"unit_noise": COVARIANCE}, {"unit_noise": np.eye(2)}, "unit_noise was a covariance"),
        ({"noise": COVARIANCE * FAR_APART}, {"noise": np.eye(2) * FAR_APART}, "noise was a covariance"),
        ({}, {"unit_noise": "poisson"}, "unit_noise was unset and is Poisson"),
        ({"x_d": {0: 0.8, 1: 0.2}}, {"x_d": {0: 0.7, 1: 0.3}}, "shares was"),
    ],
)
def test_a_receipt_holds_until_the_prior_or_the_noise_changes(before, after, named):
    receipt = ReceiptEntry.model_validate_json(Study(replace(PAIR, **before), SMALL).freeze({}).model_dump_json())
    same, changed = (Study(replace(PAIR, **fields), SMALL, receipt=receipt) for fields in (before, after))
    assert voids.frozen(same).truth
    assert voids.frozen(changed).truth is False
    assert named in voids.frozen(changed).evidence
    assert same.identity != changed.identity


@pytest.mark.parametrize(
    ("x_c", "feature", "named"),
    [
        (stats.lognorm(1), lambda x_c: 3 * x_c, "x_c"),
        (stats.norm(), stats.norm.cdf, "x_c's quantile"),
        (Circle(), np.cos, "x_c's cosine"),
    ],
)
def test_a_label_on_a_feature_with_no_noise_of_its_own_is_a_leak(x_c, feature, named):
    leaky = Substrate("leaky", lambda u: np.column_stack([u.spread, feature(u.x_c)]), x_c, noise=[1, 0], k=2)
    assert voids.no_label_leak(Study(leaky, SMALL)).evidence.endswith(f"feature 1 is a copy of {named}")
    assert voids.no_label_leak(Study(replace(leaky, noise=[0, 1e-9]), SMALL)).truth


def test_blindness_is_measured_by_each_features_own_noise():
    faint = Substrate("faint", lambda u: np.column_stack([u.spread, 1e-9 * u.x_c]), (-1, 1), noise=[1, 1e-9])
    assert not voids.blind_to_x_c(faint, (0, LAM)).truth
    assert voids.blind_to_x_c(replace(faint, noise=[1e-9, 1]), (0, LAM)).truth


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"x_c": Circle()}, "circle"),
        ({"noise": [0.1, 0.1]}, "one width"),
        ({"unit_noise": 0.1}, "one width"),
        ({"unit_noise": "poisson"}, "one width"),
    ],
)
def test_the_computed_premises_say_what_they_do_not_cover(fields, cause):
    assert cause in exclusion(replace(PAIR, **fields), LAM)
    assert injectivity(replace(PAIR, noise=1e-3), 6).truth
    assert not injectivity(replace(PAIR, **{"noise": 1e-3, **fields}), 6).truth


def test_the_computed_premises_see_a_distribution_as_its_quantile():
    normal = Substrate("normal", lambda u: 2 * stats.norm.cdf(u.x_c) - 1 + u.spread, stats.norm(), noise=0.02)
    uniform = Substrate("uniform", lambda u: u.x_c + u.spread, (-1, 1), noise=0.02)
    assert exclusion(normal, LAM) is None
    np.testing.assert_allclose(*(signature(own, LAM, 1, 0).means for own in (normal, uniform)), atol=1e-6)
    assert injectivity(normal, 6).margin == pytest.approx(injectivity(uniform, 6).margin)


@pytest.mark.parametrize("name", ["normal prior", "circle", "correlated", "oddball", "counts"])
def test_a_whole_check_reports_the_closed_form(name, tmp_path):
    case = known.PRIORS_AND_NOISES[name](0.5)
    substrate = replace(case.substrate, ignores_spread=True)
    result = check(substrate, lambdas=(0, LAM), n=400, effort=0.01, jobs=1, cache=False, quiet=True)
    low, high = getattr(result.substrate.ideal, case.variable)[-1]
    assert low <= case.value <= high < low + 0.15
    assert set(result.substrate.voids) <= {"void_underpowered"}
    result.save(json=tmp_path / "report.json", html=tmp_path / "report.html")
    assert ("on a typical feature" in (tmp_path / "report.html").read_text("utf-8")) != substrate.has_plain_noise


def test_the_manuals_substrates_are_readable_and_their_noise_falls_with_k():
    module = {}
    exec(manual.block("docs/substrates.md", "slow_noise ="), module)
    for substrate in (module["latency"], module["polariser"]):
        vet(substrate, LAM)
        whole, single = (reader(substrate).with_k(k).bracket("cont", 0.0) for k in (substrate.k, 1))
        assert whole.low > max(0.7, single.high)
