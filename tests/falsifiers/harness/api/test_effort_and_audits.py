"""The audit against the noise, and the ideal reader's effort, as a user meets them."""

from dataclasses import replace

import pytest

from falsifiers import check
from falsifiers.harness.report.html import render
from falsifiers.harness.report.schema import Report
from law_core import InvalidInput
from tests.support import known_answers as known

QUICK = {"lambdas": (0, 2), "n": 100, "reader": "ideal", "claims": [], "quiet": True, "jobs": 1}


def test_a_resistance_that_is_owed_to_the_noise_is_flagged_with_the_true_curve(tmp_path):
    substrate = known.gaussian_cont(0.05, k=1, noise_share=0.99).substrate
    spread = substrate.noise * (1 / 0.99**2 - 1) ** 0.5
    result = check(substrate, **QUICK)
    sweep = result.substrate.recovery_against_noise
    assert list(sweep) == [substrate.noise / share for share in (1, 2, 4, 8)]
    for noise, (low, high) in sweep.items():
        assert low <= known.cont_through_gaussian((noise**2 + spread**2) ** 0.5) <= high
    assert any(note.startswith("the noise hides x_c") for note in result.substrate.notes)
    result.save(json=tmp_path / "report.json")
    report = Report.load(tmp_path / "report.json")
    assert report.substrates[result.name].recovery_against_noise == sweep
    assert all("against the noise" in shown for shown in (str(result), render(report)))


def test_a_resistance_that_is_owed_to_the_spread_is_not_flagged():
    substrate = check(known.gaussian_cont(0.03, k=1, noise_share=0.2).substrate, **QUICK).substrate
    assert len(substrate.recovery_against_noise) == 4
    assert not any("noise" in note for note in substrate.notes)


def test_what_survives_is_not_audited():
    assert not check(known.gaussian_cont(0.8).substrate, **QUICK).substrate.recovery_against_noise


def test_with_no_noise_there_is_a_curve_against_precision():
    silent = replace(known.gaussian_cont(0.03, k=1).substrate, noise=0)
    result = check(silent, **QUICK, effort=0.001)
    *precisions, (full, (_, unbounded)) = result.substrate.recovery_against_noise.items()
    assert (full, unbounded, len(precisions)) == (0, None, 4)
    assert precisions[0][1].high < 0.1
    assert any(note.startswith("x_c resists a readout with noise") for note in result.substrate.notes)


@pytest.mark.slow
def test_more_effort_narrows_a_bracket_and_the_number_of_processes_changes_nothing():
    case = known.among_clutter(known.shared_cont(0.4, k=24), features=8, seeded=False)
    quick, long, shared = (
        check(case.substrate, **QUICK | options).substrate.ideal.cont[-1]
        for options in ({"effort": 0.001}, {"effort": 0.1}, {"effort": 0.1, "jobs": 2})
    )
    assert long == shared
    assert long.low <= case.value <= long.high < quick.high
    assert long.high - long.low < 0.12


@pytest.mark.parametrize("options", [{"effort": 0}, {"effort": "long"}, {"effort": 2, "reader": "frozen"}])
def test_an_effort_that_means_nothing_is_refused(options):
    with pytest.raises(InvalidInput, match="effort"):
        check("S1", **options)
