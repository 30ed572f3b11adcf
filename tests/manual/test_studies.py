"""The worked studies, run small. Their benchmarks run them at full size."""

import shutil

import pytest

from falsifiers.harness.report.schema import Report
from tests.support import manual

pytestmark = pytest.mark.slow


@pytest.fixture
def clone(tmp_path):
    shutil.copytree(manual.ROOT / "examples", tmp_path / "examples")
    return tmp_path


def measured(path):
    (substrate,) = Report.load(path).substrates.values()
    return substrate


def test_evoked_potentials_lie_between_lda_and_the_matched_filter(clone):
    from benchmarks.evoked_potentials import lda_disc, matched_filter_disc, spectrum_error

    small = {"check": "--k 16,64 --lambdas 0,100 --n 100 --json erp.json"}
    manual.run(manual.block("docs/studies.md", "evoked_potentials.py"), clone, small)
    study = measured(clone / "erp.json")
    assert study.smallest_k == {"cont": [64, None], "disc": [64, None]}
    for jitter, (low, high) in zip(study.lambdas, study.by_k[16].ideal.disc, strict=True):
        score, error = lda_disc(round(jitter), [16])[16]
        assert low - 0.15 < score < high + 3 * error
        assert low < matched_filter_disc(jitter, 16)
    assert spectrum_error(100) < 0.01


def test_only_a_coarse_readout_of_the_encoder_is_shown_to_lose_the_angle(clone):
    small = {
        ":encoder": "--lambdas 0,1 --n 100 --reader ideal --effort 0.001 --claim lossy-resists --json exact.json",
        ":coarse": "--lambdas 0,1.5 --n 100 --effort 0.01 --json coarse.json",
    }
    manual.run(manual.block("docs/studies.md", "pooled_encoder.py"), clone, small)
    exact, coarse = measured(clone / "exact.json"), measured(clone / "coarse.json")
    assert exact.verdicts == {"ideal": "law_falsified_continuous_survives"}
    assert (exact.ideal.cont[-1].high, exact.survives.disc.kept_to) == (None, 1)
    assert (coarse.survives.cont.lost_from, coarse.survives.disc.lost_from) == (1.5, 0)
