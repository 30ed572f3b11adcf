"""Polarised rays in three dimensions: the geometry that turns one Mueller element's frame into the next one's."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from law_core._support.arrays import Array, Floats
from law_core.optics import mueller
from law_core.optics.mueller import Stokes, Values

# Both crystals are traced with their c-axis along z.
C_AXIS = np.array([0.0, 0.0, 1.0])


def dot(a: Floats, b: Floats) -> Floats:
    products: Floats = np.einsum("...i,...i", a, b)
    return products


def heading(azimuth: Floats, elevation: Values) -> Floats:
    level = np.cos(elevation)
    return np.stack(np.broadcast_arrays(level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)), axis=-1)


def _across(direction: Floats, other: Floats, otherwise: Floats) -> Floats:
    """The unit normal of the plane of two vectors. Parallel ones span no plane, and any frame will do."""
    normal = np.cross(direction, other)
    length = np.sqrt(dot(normal, normal))[:, None]
    return np.where(length > 1e-12, normal / np.maximum(length, 1e-12), otherwise)


@dataclass(frozen=True)
class Rays:
    """One row per ray. `light` is given in the right-handed frame (s, direction × s, direction).

    A face's `normal` is a unit vector that points the way the ray is going.
    """

    direction: Floats
    s: Floats
    light: Stokes

    @classmethod
    def unpolarised(cls, direction: Floats) -> Self:
        s = _across(direction, C_AXIS, np.array([1.0, 0.0, 0.0]))
        return cls(direction, s, Stokes(*(np.full(len(direction), part) for part in mueller.UNPOLARISED)))

    def __getitem__(self, chosen: Array) -> "Rays":
        return Rays(self.direction[chosen], self.s[chosen], Stokes(*np.asarray(self.light)[:, chosen]))

    def in_plane_of(self, other: Floats) -> "Rays":
        """The same light, with s across the plane that holds the ray and `other`."""
        s = _across(self.direction, other, self.s)
        turn = np.arctan2(dot(np.cross(self.s, s), self.direction), dot(self.s, s))
        return Rays(self.direction, s, mueller.rotate(self.light, turn))

    def is_trapped(self, normal: Floats, index_ratio: Values) -> Array:
        """Whether each ray meets the face past the critical angle."""
        return 1 - np.square(dot(self.direction, normal)) >= np.square(index_ratio)

    def refracted(self, normal: Floats, index_ratio: Values) -> "Rays":
        met, cos_in = self.in_plane_of(normal), dot(self.direction, normal)
        cos_out = mueller.refracted_cosine(cos_in, index_ratio)
        direction = (self.direction + (index_ratio * cos_out - cos_in)[:, None] * normal) / np.reshape(
            index_ratio, (-1, 1)
        )
        return Rays(direction, met.s, mueller.transmit(met.light, cos_in, cos_out, index_ratio))

    def totally_reflected(self, normal: Floats, index_ratio: float) -> "Rays":
        met, cos_in = self.in_plane_of(normal), dot(self.direction, normal)
        direction = self.direction - 2 * cos_in[:, None] * normal
        return Rays(direction, met.s, mueller.reflect_totally(met.light, cos_in, index_ratio))

    def through_crystal(self, retardance: Floats) -> "Rays":
        """`retardance` is that of the same path across the c-axis. The ordinary wave, here s, is the fast one."""
        aligned = self.in_plane_of(C_AXIS)
        off_axis = 1 - np.square(dot(self.direction, C_AXIS))
        return replace(aligned, light=mueller.retard(aligned.light, retardance * off_axis))

    def eigenmode(self, *, ordinary: bool) -> "Rays":
        """The part of the light that travels as the ordinary wave, or as the extraordinary one."""
        aligned = self.in_plane_of(C_AXIS)
        return replace(aligned, light=mueller.diattenuate(aligned.light, float(ordinary), float(not ordinary)))
