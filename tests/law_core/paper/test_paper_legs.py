import numpy as np
import pytest
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold, cross_val_score
from sklearn.preprocessing import scale

from benchmarks.plain_protocol import plain_cell
from law_core import Protocol
from law_core._support.threads import single_threaded
from law_core.checks.prediction import CurveOutline, deviations
from law_core.model.cells import draw_cell
from law_core.model.protocol import FROZEN
from law_core.optics import ice
from law_core.paper import physical
from law_core.paper.slate import PREDICTIONS, SLATE, slate_receipt
from law_core.paper.synthetic import S0, S1

PUBLISHED_CONT = {
    "S0": [0.885, 0.874, 0.875, 0.875, 0.860, 0.835, 0.771, 0.550, 0.361, 0.217, 0.037, 0.000],
    "S1": [0.992, 0.993, 0.992, 0.993, 0.992, 0.990, 0.987, 0.976, 0.950, 0.904, 0.669, 0.053],
    "S2c": [0.968, 0.970, 0.964, 0.959, 0.948, 0.933, 0.905, 0.830, 0.738, 0.626, 0.530, 0.450],
}


def best_of(name, variable):
    return np.max(list(slate_receipt().substrates[name].figures[variable].values()), axis=0).clip(min=0)


def features(leg, lam):
    units = leg.trial_units(lam)
    return units, leg.features(leg.evaluate(units))


@pytest.mark.parametrize("name", PUBLISHED_CONT)
def test_the_receipt_holds_the_published_table(name):
    by_mlp = (name == "S0") & (np.array(FROZEN.lambdas) <= 0.3)
    assert (np.abs(best_of(name, "cont") - PUBLISHED_CONT[name]) <= np.where(by_mlp, 0.01, 0.001)).all()


@pytest.mark.parametrize("name", ["S0", "S1", "S2hp", "S2hh"])
def test_the_receipt_holds_a_perfect_disc(name):
    assert best_of(name, "disc").tolist() == [1] * 12


def test_the_deviations_are_those_that_the_paper_reports():
    found = {
        leg.name: deviations(PREDICTIONS[leg.name], FROZEN.lambdas, {v: best_of(leg.name, v) for v in leg.variables})
        for leg in SLATE
    }
    assert found == {
        "S0": ["cont(0) = 0.885, predicted 0.75"],
        "S1": ["λ*_c = 2, predicted 1.5"],
        "S2c": ["cont(2) = 0.450, predicted 0.30", "λ*_c = 2, predicted 1.5"],
        "S2hp": [],
        "S2hh": [],
    }


def test_a_curve_that_rises_deviates():
    prediction = {"cont": CurveOutline(first=1, last=0.4, half_life=1)}
    assert deviations(prediction, (0, 1, 2), {"cont": (1, 0.3, 0.4)}) == [
        "cont rises by 0.100 at λ = 2, predicted not to rise"
    ]


def test_s0_is_the_papers_equation():
    units, got = features(S0, 0.7)
    t, frequency = np.linspace(-1, 1, 64), (units.x_c + units.spread)[:, None]
    expected = (
        0.5 * np.exp(-(t**2) / (2 * 0.1**2))
        + np.cos(2 * np.pi * frequency * t) * np.exp(-((np.abs(t) - 0.5) ** 2) / (2 * 0.18**2))
        + units.x_d[:, None] * np.sin(2 * np.pi * 8 * t) * np.exp(-(t**2) / (2 * 0.5**2))
    )
    np.testing.assert_allclose(got, expected, atol=1e-12)


def test_s1_is_the_papers_equation():
    units, got = features(S1, 0.7)
    x, y = np.tile(np.linspace(-1, 1, 16), 16), np.repeat(np.linspace(-1, 1, 16), 16)
    r = np.hypot(x, y)
    radial = np.cos(2 * np.pi * 3 * r + (units.x_c + units.spread)[:, None]) / r
    turning = units.x_d[:, None] / (r + 0.1) / r
    np.testing.assert_allclose(got, np.hstack([radial * x - turning * y, radial * y + turning * x]), atol=1e-12)


def test_s2hh_is_the_product_of_its_mueller_matrices():
    units, got = features(physical.S2HH, 1.0)
    for row, (spread, sign) in enumerate(zip(units.spread[:5], units.x_d, strict=False)):
        outside = np.radians(32 + 10 * spread)
        inside = np.arcsin(np.sin(outside) / 1.31)
        t_s = np.sin(2 * outside) * np.sin(2 * inside) / np.sin(outside + inside) ** 2
        t_p = t_s / np.cos(outside - inside) ** 2
        a, b, c = (t_s + t_p) / 2, (t_s - t_p) / 2, np.sqrt(t_s * t_p)
        face = np.array([[a, b, 0, 0], [b, a, 0, 0], [0, 0, c, 0], [0, 0, 0, c]])
        delta = sign * 2 * np.pi * 0.0014 * 120 / 0.55
        cos, sin = np.cos(delta), np.sin(delta)
        retarder = np.array([[1, 0, 0, 0], [0, cos, 0, -sin], [0, 0, 1, 0], [0, sin, 0, cos]])
        np.testing.assert_allclose(got[row, ::6], (face @ retarder @ face)[:, 0], atol=1e-12)


def test_a_ray_past_ninety_degrees_carries_no_light():
    units = physical.S2HH.units(np.zeros(1), np.zeros(1, int), np.array([[3.0, 20.0]]), 2.0, np.random.default_rng(0))
    np.testing.assert_allclose(physical.S2HH.evaluate(units), 0, atol=1e-12)


def test_halo_radii():
    radii = [ice.halo_radius_deg(apex) for apex in (60, 70.53, 90)]
    assert radii == pytest.approx([21.84, 27.76, 45.73], abs=0.005)


@pytest.mark.parametrize("leg", SLATE, ids=lambda leg: leg.name)
def test_the_fast_paths_give_the_plain_protocols_cell(leg, monkeypatch):
    small = Protocol(n=60)
    monkeypatch.setattr("benchmarks.plain_protocol.FROZEN", small)
    np.testing.assert_allclose(draw_cell(leg, 2.0, small).shadows, plain_cell(leg, 2.0)[0], atol=1e-6)


def test_ridge_reads_from_s1_what_least_squares_misses():
    cell, folds = draw_cell(S1, 2.0, FROZEN), KFold(4, shuffle=True, random_state=0)
    with single_threaded():
        scores = cross_val_score(RidgeCV(np.logspace(0, 5, 11)), scale(cell.shadows), cell.x_c, cv=folds)
    assert scores.mean() == pytest.approx(0.346, abs=0.005)
