"""The study of multi-reference alignment, run small and beside copies that are rolled point by point."""

import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from benchmarks import alignment
from examples.alignment import POINTS, bispectrum, coefficients, two_moments
from falsifiers.harness.report.schema import Report
from tests.support import manual


def transformed(copies):
    return (np.fft.fft(copies)[:, 1:3] / (POINTS / 2)).T


def rolled(phase):
    angles = 2 * np.pi * np.arange(POINTS) / POINTS
    return np.array([np.roll(np.cos(angles) + np.cos(2 * angles + phase), shift) for shift in range(POINTS)])


def at_every_shift(phase):
    return coefficients(SimpleNamespace(x_c=phase, spread=np.arange(POINTS) + 0.5, draws=np.zeros((POINTS, 4))), 0)


@pytest.mark.parametrize("phase", [0.3, 2, 5])
def test_the_phase_is_in_the_third_moment_and_not_in_the_first_two(phase):
    copies, others, pair = rolled(phase), rolled(0), at_every_shift(phase)
    np.testing.assert_allclose(pair, transformed(copies), atol=1e-12)
    np.testing.assert_allclose(copies.mean(axis=0), others.mean(axis=0), atol=1e-12)
    np.testing.assert_allclose(copies.T @ copies, others.T @ others, atol=1e-12)
    np.testing.assert_allclose(np.mean(two_moments(*pair), axis=1), [0, 0, 0, 0, 0, 0, 1 + 1j], atol=1e-12)
    np.testing.assert_allclose(bispectrum(*pair), np.exp(1j * phase))


def test_two_moments_of_a_finite_sample_give_the_phase_away():
    a, b = (own[[0, 2, 2, 3, 6]] for own in at_every_shift(1.1))
    assert np.angle(b.mean() / (a * a).mean()) == pytest.approx(1.1)


@pytest.mark.parametrize("noise", [0.5, 2])
def test_the_variance_of_the_bispectrum_has_its_closed_form(noise):
    copies = np.random.default_rng(0).normal(np.tile(rolled(1), (20_000, 1)), noise * np.sqrt(POINTS) / 2)
    squares = np.abs(bispectrum(*transformed(copies))[0] - np.exp(1j)) ** 2
    assert squares.mean() == pytest.approx(alignment.variance(noise), abs=4 * stats.sem(squares))


@pytest.mark.slow
def test_the_copies_needed_grow_as_the_closed_form_says():
    noises = np.array([2, 3])
    log_k, errors, rungs = alignment.measured(noises, rows=1000)
    assert (np.abs(log_k - np.log(alignment.k_for_a_linear_reader(noises))) < 3 * errors).all()
    found, error = alignment.slope(noises, log_k, errors)
    assert found - 3 * error > 4
    assert max(abs(rung.variance_error) for rung in rungs) < 4


@pytest.mark.slow
def test_the_commands_of_the_manual(tmp_path):
    shutil.copytree(manual.ROOT / "examples", tmp_path / "examples")
    small = {f":{name}": f"--k 64,128 --n 100 --effort 0.001 --json {name}.json" for name in ("second", "third")}
    manual.run(manual.block("docs/studies.md", "alignment.py"), tmp_path, small)
    (second,), (third,) = (Report.load(tmp_path / f"{name}.json").substrates.values() for name in ("second", "third"))
    aligned, shifted = second.by_k[128].ideal.cont
    assert (aligned.low > 0.9, shifted.low < 0.05) == (True, True)
    low, high = third.by_k[128].ideal.cont[-1]
    assert 0.25 < low < alignment.best_cont(2, 128) < high
