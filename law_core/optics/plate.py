"""The parhelic circle of level hexagonal plates, by the paths that have one total internal reflection."""

from dataclasses import dataclass

import numpy as np

from law_core._support.arrays import Floats
from law_core.optics import ice
from law_core.optics.rays import C_AXIS, Rays, dot, heading

APOTHEM_UM = 50.0
THICKNESS_UM = 20.0
SUN_ELEVATION_DEG = 20.0

NORMALS = np.vstack([C_AXIS, -C_AXIS, heading(np.radians(np.arange(0, 360, 60)), 0.0)])
FACE_DISTANCES_UM = np.array([THICKNESS_UM / 2] * 2 + [APOTHEM_UM] * 6)
_RADIUS_UM = np.hypot(APOTHEM_UM / np.cos(np.pi / 6), THICKNESS_UM / 2)


@dataclass(frozen=True)
class Circle:
    """One item per ray that reaches the circle."""

    # From the sun, anticlockwise seen from above.
    azimuth_deg: Floats
    # +1 where the reflection turned the ray to the left, −1 to the right.
    hand: Floats
    intensity: Floats
    circular: Floats


def _crossings(position: Floats, direction: Floats) -> tuple[Floats, Floats]:
    """The distance along each ray to each face's plane: those that it enters by, then those that it leaves by."""
    closing = direction @ NORMALS.T
    with np.errstate(divide="ignore"):
        distance = (FACE_DISTANCES_UM - position @ NORMALS.T) / closing
    return np.where(closing < 0, distance, -np.inf), np.where(closing > 0, distance, np.inf)


def _to_next_face(position: Floats, rays: Rays) -> tuple[Floats, Rays, Floats]:
    leaving = _crossings(position, rays.direction)[1]
    path = leaving.min(axis=1)
    arrived = rays.through_crystal(2 * np.pi * ice.BIREFRINGENCE * path / ice.WAVELENGTH_UM)
    return position + path[:, None] * rays.direction, arrived, NORMALS[leaving.argmin(axis=1)]


def trace_plates(rng: np.random.Generator, count: int) -> Circle:
    """Each ray meets a plate of its own, turned at random: nothing is mirrored, so any symmetry is a result."""
    rays = Rays.unpolarised(heading(rng.uniform(0, 2 * np.pi, count), -np.radians(SUN_ELEVATION_DEG)))
    sideways, upwards = rng.uniform(-_RADIUS_UM, _RADIUS_UM, (2, count, 1))
    position = sideways * rays.s + upwards * np.cross(rays.direction, rays.s)

    entering, leaving = _crossings(position, rays.direction)
    hit = entering.max(axis=1) < leaving.min(axis=1)
    sun, entering = rays.direction[hit], entering[hit]
    position = position[hit] + entering.max(axis=1, keepdims=True) * sun
    position, rays, face = _to_next_face(position, rays[hit].refracted(-NORMALS[entering.argmax(axis=1)], ice.INDEX))

    # A reflection from the top or the bottom would send the ray below the horizon.
    kept = rays.is_trapped(face, 1 / ice.INDEX) & (dot(face, C_AXIS) == 0)
    sun, position, rays, face = sun[kept], position[kept], rays[kept], face[kept]
    hand = np.sign(dot(np.cross(face, rays.direction), C_AXIS))
    _, rays, face = _to_next_face(position, rays.totally_reflected(face, 1 / ice.INDEX))

    free = ~rays.is_trapped(face, 1 / ice.INDEX)
    sun, hand, rays = sun[free], hand[free], rays[free].refracted(face[free], 1 / ice.INDEX)
    # In by a base and out by a side, or the other way round, a ray changes its elevation and draws another arc.
    level = np.isclose(dot(rays.direction, C_AXIS), dot(sun, C_AXIS))
    turn = (rays.direction[:, 0] + 1j * rays.direction[:, 1]) / (sun[:, 0] + 1j * sun[:, 1])
    i, _, _, v = np.asarray(rays.light)[:, level]
    return Circle(np.angle(turn[level], deg=True), hand[level], i, v)
