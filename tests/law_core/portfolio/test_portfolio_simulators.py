"""Each simulator against a conserved quantity, a symmetry or a known solution. No chaotic figure is pinned."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import fft

from law_core.portfolio import aharonov_bohm, networks, sabra, syndrome, vortices
from law_core.portfolio import navier_stokes as ns
from law_core.portfolio.flows import evolve


def test_the_catalogue_simulates_and_trains_nothing_on_import():
    code = (
        "import sys, scipy.fft\n"
        "import law_core.portfolio.flows as flows\n"
        "flows.evolve = scipy.fft.fft2 = None\n"
        "import law_core.catalogue\n"
        "assert 'sklearn' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_loop_counts_the_flux_that_it_encloses_and_no_other():
    for loop in aharonov_bohm.LOOPS:
        np.testing.assert_allclose(aharonov_bohm.tube_holonomies(*loop), 1, atol=1e-12)
    np.testing.assert_allclose(aharonov_bohm.tube_holonomies(0.8, 0.4, 0.3), np.eye(7)[1], atol=1e-12)


def test_the_potential_outside_does_feel_the_interior():
    left, right = aharonov_bohm.tube_potentials(np.array([1.5])).T[0] @ aharonov_bohm.flux_shares(np.array([-1.0, 1.0]))
    assert abs(right) > 1.2 * abs(left)


def test_the_code_is_perfect_and_its_syndromes_name_the_cosets():
    words = syndrome.received_words()
    assert len(np.unique(words.reshape(-1, 7), axis=0)) == 2**7
    assert words[1:, 0].sum(axis=1).min() == 3
    assert len(np.unique(words[5] @ syndrome.PARITY_CHECK.T % 2, axis=0)) == 8


def test_screens_have_kolmogorovs_structure_function():
    screens = vortices.phase_screens(np.random.default_rng(0), 600)
    for pixels in (2, 6, 16):
        measured = np.mean(np.square(screens[:, pixels:] - screens[:, :-pixels]))
        assert measured == pytest.approx(6.88 * (pixels * vortices.PIXEL) ** (5 / 3), rel=0.15)


@pytest.mark.parametrize("charge", vortices.CHARGES)
def test_in_still_air_the_beam_is_the_laguerre_gauss_solution(charge):
    growth = 1 + 2j * vortices.PATH / (vortices.WAVENUMBER * vortices.WAIST**2)
    position = (vortices.AXIS[:, None] + 1j * charge * vortices.AXIS) / vortices.WAIST
    field = vortices.propagate(vortices.beam(charge), np.ones((3, 64, 64)), 0.0)
    np.testing.assert_allclose(field, position / growth**2 * np.exp(-(np.abs(position) ** 2) / growth), atol=1e-5)
    ring = vortices.on_ring(field)
    assert np.angle(np.roll(ring, -1) / ring).sum() == pytest.approx(2 * np.pi * charge, rel=1e-5)


def test_turbulence_keeps_the_power_and_costs_the_textbook_coherence():
    screens = vortices.phase_screens(np.random.default_rng(1), 450).reshape(3, 150, 64, 64)
    field = vortices.propagate(np.ones((64, 64), np.complex64), screens, 1e-13)
    np.testing.assert_allclose(np.mean(np.abs(field) ** 2, axis=(1, 2)), 1, rtol=1e-4)
    fried = (0.423 * vortices.WAVENUMBER**2 * 1e-13 * vortices.PATH) ** (-3 / 5)
    coherence = np.mean(field[:, 16:44, 16:48] * field[:, 20:48, 16:48].conj()).real
    assert coherence == pytest.approx(np.exp(-3.44 * (4 * vortices.PIXEL / fried) ** (5 / 3)), abs=0.08)


def test_the_stepper_is_of_fourth_order():
    def error(steps):
        end = evolve(np.array([0.5 + 0j]), np.square, np.array([1.0]), 1 / steps, steps)
        return abs(end.item() - 1 / (1 + np.e))

    assert error(32) / error(64) == pytest.approx(16, rel=0.15)


@pytest.fixture(scope="module")
def shells():
    return sabra.trajectory()[-sabra.RUNS :]


def test_sabra_conserves_energy_and_helicity_at_its_working_amplitudes(shells):
    later = evolve(shells, sabra.interactions, np.zeros(sabra.SHELLS), 1e-4, 2000)
    assert np.abs(later - shells).max() > 0.1
    for weights in (np.ones(sabra.SHELLS), (-2.0) ** np.arange(sabra.SHELLS)):
        drift = (np.abs(later) ** 2 - np.abs(shells) ** 2) @ weights
        assert np.abs(drift).max() < 1e-4 * (np.abs(shells) ** 2 @ np.abs(weights)).mean()


def test_sabra_is_chaotic_resolved_and_reversed_with_its_force(shells):
    assert np.abs(shells[:, -1]).max() < 1e-3
    np.testing.assert_allclose(sabra.advance(shells * sabra.REVERSAL, sign=-1), sabra.advance(shells) * sabra.REVERSAL)
    apart = sabra.advance(shells, 2500) - sabra.advance(shells * (1 + 1e-9), 2500)
    assert np.median(np.abs(apart).max(axis=1)) > 1e-7


@pytest.fixture(scope="module")
def flow():
    return ns.advance(ns.random_flow(0), 500)


def test_advection_is_minus_u_dot_grad_omega():
    x, y = np.meshgrid(*[np.linspace(0, 2 * np.pi, ns.POINTS, endpoint=False)] * 2)
    # The stream function is cos x + cos 2y.
    vorticity = fft.rfft2(np.cos(x) + 4 * np.cos(2 * y), norm="forward")[None]
    np.testing.assert_allclose(
        fft.irfft2(ns.advection(vorticity), norm="forward")[0], 6 * np.sin(x) * np.sin(2 * y), atol=1e-12
    )


def test_the_inviscid_flow_conserves_energy_and_enstrophy(flow):
    def invariants(vorticity):
        return [np.mean(fft.irfft2(vorticity / np.maximum(ns.K_SQUARED, 1) ** power) ** 2) for power in (0.5, 0)]

    later = evolve(flow, ns.advection, 0 * ns.K_SQUARED, 0.005, 200)
    assert np.abs(later - flow).max() > 0.1
    np.testing.assert_allclose(invariants(later), invariants(flow), rtol=1e-6)


def test_a_viscous_flow_settles_on_the_laminar_solution():
    settled = ns.advance(ns.random_flow(0), 600, reynolds=1.0)
    y = np.linspace(0, 2 * np.pi, ns.POINTS, endpoint=False)[:, None]
    assert np.abs(fft.irfft2(settled, norm="forward") + np.cos(4 * y) / 4).max() < 1e-4


def test_the_shifts_reverse_the_force_or_leave_it(flow):
    for shift, sign in ((ns.REVERSAL, -1), (ns.shift(1.0, np.pi / 2), 1)):
        np.testing.assert_allclose(ns.advance(flow * shift, sign=sign), ns.advance(flow) * shift, atol=1e-10)


def test_the_climber_reaches_the_peak_from_all_around():
    positions = 2 * np.exp(2j * np.pi * np.arange(24) / 24)
    for _ in range(60):
        positions = positions + 0.1 * networks.climber()(networks.probe(positions)) @ [1, 1j]
    assert np.abs(positions).max() < 0.1


def test_the_controller_gives_the_pendulums_torque():
    angle, direction = np.linspace(-1, 1, 50), np.resize([-1, 1], 50)
    torque = networks.controller()(np.column_stack([angle, direction]))[:, 0]
    np.testing.assert_allclose(torque, np.sin(angle) + networks.FRICTION * direction, atol=0.05)
