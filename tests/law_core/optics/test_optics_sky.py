"""The two ray traces against closed forms, and the measured-sky checks against optics that ought to fail them."""

from dataclasses import replace

import numpy as np
import pytest

from law_core.optics import ice, mueller, plate
from law_core.optics.halo import trace_halo
from law_core.portfolio import measured_sky as checks


def halo(ordinary, extraordinary):
    return trace_halo(np.random.default_rng(1), 100_000, ordinary, extraordinary)


@pytest.fixture(scope="module")
def sky():
    return halo(ice.ORDINARY_INDEX, ice.EXTRAORDINARY_INDEX)


@pytest.fixture(scope="module")
def isotropic():
    return halo(ice.INDEX, ice.INDEX)


@pytest.fixture(scope="module")
def circle():
    return plate.trace_plates(np.random.default_rng(1), 200_000)


@pytest.mark.parametrize(("radial", "index"), [(True, ice.ORDINARY_INDEX), (False, ice.EXTRAORDINARY_INDEX)])
def test_each_image_starts_at_its_own_minimum_deviation(sky, radial, index):
    assert sky.edge_deg(radial=radial) == pytest.approx(ice.halo_radius_deg(60, index), abs=0.002)


def test_the_floor_is_that_of_two_faces_at_minimum_deviation(isotropic):
    ratio = np.cos(np.radians(ice.halo_radius_deg(60) / 2)) ** 4
    edge = isotropic.between(0, ice.halo_radius_deg(60) + 0.01)
    assert edge.polarisation() == pytest.approx((1 - ratio) / (1 + ratio), abs=1e-4)


def test_ice_without_birefringence_has_no_split_and_no_ledge(sky, isotropic):
    for check in (checks.birefringent_split, checks.polarised_ledge):
        assert (check(sky).truth, check(isotropic).truth) == (True, False)


def test_a_crystal_of_the_opposite_sign_fails():
    negative = halo(ice.EXTRAORDINARY_INDEX, ice.ORDINARY_INDEX)
    assert checks.birefringent_split(negative).truth is False
    assert checks.polarised_ledge(negative).truth is False


def test_another_index_misses_the_floor(isotropic):
    assert (checks.fresnel_floor(isotropic).truth, checks.fresnel_floor(halo(1.33, 1.33)).truth) == (True, False)


def test_u_remains_where_one_skew_is_missing(sky):
    assert checks.no_oblique_polarisation(sky).truth is True
    assert checks.no_oblique_polarisation(sky[sky.skew > 0]).truth is False


def test_plates_that_favour_one_hand_break_the_symmetry(circle):
    favoured = replace(circle, circular=circle.circular * np.where(circle.hand > 0, 2, 1))
    for check in (checks.antisymmetric_v, checks.net_v_cancels):
        assert (check(circle).truth, check(favoured).truth) == (True, False)


def test_no_v_at_all_is_not_an_antisymmetric_pattern(circle):
    dark = replace(circle, circular=0 * circle.circular)
    assert checks.antisymmetric_v(dark).truth is False
    assert checks.one_hand_does_not_cancel(dark).truth is False
    assert checks.per_feature_v(dark, 1 / checks.ABOUT, at_least=True).truth is False


def test_v_through_the_bases_follows_the_closed_form(monkeypatch):
    """In by the top, off a side and out by the bottom, with the reflection as the only retarder."""
    monkeypatch.setattr(ice, "BIREFRINGENCE", 0.0)
    rays = plate.trace_plates(np.random.default_rng(2), 100_000)
    outside = np.pi / 2 - np.radians(plate.SUN_ELEVATION_DEG)
    inside = np.arcsin(np.sin(outside) / ice.INDEX)
    power_s = 1 - (np.sin(outside - inside) / np.sin(outside + inside)) ** 2
    power_p = 1 - (np.tan(outside - inside) / np.tan(outside + inside)) ** 2
    half_turn = np.radians(np.abs(rays.azimuth_deg)) / 2
    cos_bounce = np.sin(inside) * np.sin(half_turn)
    twist = np.arctan2(np.cos(half_turn), np.cos(inside) * np.sin(half_turn))
    retardance = mueller.total_reflection_retardance(cos_bounce.clip(max=0.64), 1 / ice.INDEX)
    expected = (power_p - power_s) / 2 * np.sin(2 * twist) * np.sin(retardance) * np.sqrt(power_s * power_p)
    assert np.mean(np.isclose(np.abs(rays.circular), expected)) > 0.5
