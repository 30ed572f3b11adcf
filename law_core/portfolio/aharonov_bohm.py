"""Aharonov–Bohm: loop integrals of the vector potential around a solenoid of radius 1.

Points of the plane are complex numbers, and flux is in quanta.
"""

from functools import cache

import numpy as np
from scipy.special import softmax

from law_core._support.arrays import Array, Floats
from law_core.model.substrate import Substrate, Units
from law_core.portfolio.system import NOISE, System, own_x_c

# The interior is a bundle of thin flux tubes.
TUBES = np.append(0, 0.8 * np.exp(2j * np.pi * np.arange(6) / 6))
# Ellipses, as (centre, half-width, half-height). Off-centre ones feel a lopsided interior most.
LOOPS = ((0, 1.5, 1.5), (0.8, 2.2, 1.4), (-1 + 0.5j, 3.0, 2.5), (1j, 1.6, 4.0))
LOOP_POINTS = 512


def tube_potentials(points: Array) -> Array:
    """A_x + i·A_y at each point (columns) of a unit flux in each tube (rows)."""
    potentials: Array = 1j / (2 * np.pi * np.conj(points - TUBES[:, None]))
    return potentials


@cache
def tube_holonomies(centre: complex, half_width: float, half_height: float) -> Floats:
    """∮A·dl of each tube by the trapezoid rule, which converges geometrically on a closed curve."""
    turn = np.linspace(0, 2 * np.pi, LOOP_POINTS, endpoint=False)
    points = centre + half_width * np.cos(turn) + 1j * half_height * np.sin(turn)
    steps = (-half_width * np.sin(turn) + 1j * half_height * np.cos(turn)) * 2 * np.pi / LOOP_POINTS
    integrals: Floats = (tube_potentials(points) @ np.conj(steps)).real
    return integrals


def flux_shares(tilt: Floats) -> Floats:
    """B ∝ exp(tilt·x) across the interior, at a total flux of 1: one row per tube."""
    return softmax(np.outer(TUBES.real, tilt), axis=0)


def _tube_fluxes(units: Units) -> Floats:
    return (flux_shares(own_x_c(units)) * units.x_d).T


def _holonomies(units: Units) -> Floats:
    by_loop = np.array([tube_holonomies(*loop) for loop in LOOPS])
    return (by_loop @ flux_shares(own_x_c(units)) * units.x_d).T


SYSTEM = System(
    Substrate(
        "aharonov-bohm",
        _holonomies,
        x_c=(-1, 1),
        x_d=(1, 2, 3),
        noise=NOISE,
        ignores_spread=True,
        blind=True,
        description="Holonomies around a solenoid: x_d is its number of flux quanta, x_c the tilt of the field inside.",
        formula="∮A·dl on four loops, for B ∝ exp((x_c + λξ)·x) with total flux x_d",
    ),
    paper="exact",
    body=_tube_fluxes,
)
