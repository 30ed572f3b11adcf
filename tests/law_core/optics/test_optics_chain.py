"""The Mueller chain against conservation laws, and against a Jones calculation that shares no code with it."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.special import jn_zeros

from law_core.optics import ice, mueller
from law_core.optics.diffraction import corona_intensity
from law_core.optics.mueller import Stokes
from law_core.optics.rays import C_AXIS, Rays, heading
from law_core.paper.corona import CORONA

seeded = settings(max_examples=100, derandomize=True, database=None, deadline=None)
angles = st.floats(-np.pi, np.pi)
incidences = st.floats(0.01, 1.55)
indices = st.floats(1.05, 2.5)


@st.composite
def lights(draw):
    return Stokes(1.0, *(draw(st.floats(0, 1)) * heading(draw(angles), draw(angles))))


def polarised(light):
    return np.linalg.norm(light[1:])


def stokes_of(e_s, e_p):
    cross = 2 * e_s * np.conj(e_p)
    return np.array([abs(e_s) ** 2 + abs(e_p) ** 2, abs(e_s) ** 2 - abs(e_p) ** 2, cross.real, cross.imag])


def solve_face(field, direction, normal, near, far):
    """The reflected and the transmitted wave, as (field, direction), from Maxwell's boundary conditions alone."""
    along = near * (direction - (direction @ normal) * normal)
    back = direction - 2 * (direction @ normal) * normal
    onward = (along + np.sqrt(complex(far**2 - along @ along)) * normal) / far
    tangents = np.linalg.svd(normal[None]).Vh[1:]

    def continuous(wave_vector):
        return np.vstack([tangents, tangents @ np.cross(wave_vector, np.eye(3)).T])

    zero = np.zeros(3)
    system = np.vstack(
        [np.hstack([-continuous(near * back), continuous(far * onward)]), [*back, *zero], [*zero, *onward]]
    )
    fields = np.linalg.solve(system, [*continuous(near * direction) @ field, 0, 0])
    return (fields[:3], back), (fields[3:], onward)


def jones_transmit(field, direction, normal, near, far):
    _, (out, onward) = solve_face(field, direction, normal, near, far)
    return out * np.sqrt(far * (onward.real @ normal) / (near * (direction @ normal))), onward.real


def tilted(direction, incidence, roll):
    first, second = np.linalg.svd(direction[None]).Vh[1:]
    return np.cos(incidence) * direction + np.sin(incidence) * (np.cos(roll) * first + np.sin(roll) * second)


@seeded
@given(lights(), incidences, indices)
def test_what_a_face_does_not_transmit_it_reflects(light, incidence, index):
    cos_in = np.cos(incidence)
    direction, normal = np.array([np.sin(incidence), 0, cos_in]), C_AXIS
    s = np.array([0.0, 1.0, 0.0])
    reflectances = [
        np.linalg.norm(solve_face(e, direction, normal, 1, index)[0][0]) ** 2 for e in (s, np.cross(direction, s))
    ]
    transmitted = mueller.transmit(light, cos_in, mueller.refracted_cosine(cos_in, index), index)
    assert transmitted.i + mueller.diattenuate(light, *reflectances).i == pytest.approx(light.i)


@seeded
@given(lights(), angles, angles, st.floats(0.01, 0.6))
def test_retarders_and_total_reflection_keep_energy_and_polarisation(light, retardance, axis, cos_in):
    for after in (mueller.retard(light, retardance, axis), mueller.reflect_totally(light, cos_in, 1 / ice.INDEX)):
        assert (after.i, polarised(after)) == pytest.approx((light.i, polarised(light)))


@seeded
@given(lights(), indices, st.lists(st.tuples(incidences, angles, angles), min_size=1, max_size=6))
def test_no_chain_gains_energy_or_polarises_past_one(light, index, elements):
    for incidence, retardance, axis in elements:
        before, cos_in = light.i, np.cos(incidence)
        light = mueller.transmit(light, cos_in, mueller.refracted_cosine(cos_in, index), index)
        light = mueller.reflect_totally(mueller.retard(light, retardance, axis), 0.3 * cos_in, 1 / index)
        assert polarised(light) <= light.i * (1 + 1e-9)
        assert light.i <= before


@seeded
@given(
    angles, st.floats(-1.4, 1.4), angles, angles, incidences, st.floats(0.9, 1.5), st.floats(0.01, 0.8), angles, angles
)
def test_a_skew_path_agrees_with_jones(azimuth, elevation, mix, phase, entry, bounce, leave, roll, retardance):
    rays = Rays.unpolarised(heading(np.array([azimuth]), elevation))
    direction, jones = rays.direction[0], (np.cos(mix), np.sin(mix) * np.exp(1j * phase))
    field = jones[0] * rays.s[0] + jones[1] * np.cross(direction, rays.s[0])
    rays = Rays(rays.direction, rays.s, Stokes(*stokes_of(*jones)[:, None]))

    face = tilted(direction, entry, roll)
    rays, (field, direction) = rays.refracted(face, ice.INDEX), jones_transmit(field, direction, face, 1, ice.INDEX)

    axis_across = C_AXIS - direction[2] * direction
    assume(axis_across @ axis_across > 1e-6)
    slow = axis_across / np.linalg.norm(axis_across)
    field = field + (np.exp(1j * retardance * (axis_across @ axis_across)) - 1) * (field @ slow) * slow
    rays = rays.through_crystal(np.array([retardance]))

    face = tilted(direction, bounce, 2 * roll + 1)
    rays, (field, direction) = (
        rays.totally_reflected(face, 1 / ice.INDEX),
        solve_face(field, direction, face, ice.INDEX, 1)[0],
    )

    face = tilted(direction, leave, 3 * roll + 2)
    rays, (field, direction) = rays.refracted(face, 1 / ice.INDEX), jones_transmit(field, direction, face, ice.INDEX, 1)

    np.testing.assert_allclose(rays.direction[0], direction, atol=1e-9)
    expected = stokes_of(field @ rays.s[0], field @ np.cross(direction, rays.s[0]))
    np.testing.assert_allclose(np.ravel(rays.light), expected, atol=1e-8)


def test_the_corona_is_dark_at_the_zeros_of_j1_and_1_on_its_axis():
    size = np.array([150.0])
    np.testing.assert_allclose(corona_intensity(size, np.arcsin(jn_zeros(1, 3) / size)), 0, atol=1e-20)
    assert corona_intensity(size, np.array([1e-9])).item() == pytest.approx(1)


def test_the_corona_leg_reads_its_profile_from_the_table_without_loss():
    units = CORONA.trial_units(2.0, 500)
    direct = corona_intensity(2 * np.pi * CORONA.sizes(units) / ice.WAVELENGTH_UM, np.radians(np.linspace(0.3, 8, 64)))
    np.testing.assert_allclose(CORONA.evaluate(units), direct, atol=1e-7)
