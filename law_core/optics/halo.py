"""The inner edge of the 22° halo, traced through randomly turned 60° prisms of birefringent ice."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from law_core._support.arrays import Array, Floats
from law_core.optics import ice
from law_core.optics.rays import Rays, dot, heading

ENTRY, EXIT = heading(np.radians([0, ice.HEXAGONAL_APEX_DEG]), 0.0)
# Sunlight in the crystal's frame. This patch holds every ray that lands within half a degree of the edge.
AZIMUTHS_DEG = (26.0, 56.0)
SKEW_DEG = 14.0
# The edge is sought within this distance of the innermost ray, in bins of this width.
EDGE_REACH_DEG = 0.25
EDGE_BIN_DEG = 0.002


@dataclass(frozen=True)
class Sky:
    """Rays as a polarimeter gets them: Q < 0 is polarised along the line to the sun."""

    angle_deg: Floats
    # Which side of the prism's principal plane the ray came from.
    skew: Floats
    # Rows I, Q, U and V.
    stokes: Floats

    def __getitem__(self, chosen: Array) -> Self:
        return type(self)(self.angle_deg[chosen], self.skew[chosen], self.stokes[:, chosen])

    def between(self, inner_deg: float, outer_deg: float) -> Self:
        return self[(inner_deg <= self.angle_deg) & (self.angle_deg < outer_deg)]

    def polarisation(self) -> float:
        total = self.stokes.sum(axis=1)
        return float(np.linalg.norm(total[1:]) / total[0])

    def edge_deg(self, *, radial: bool) -> float:
        """Where the halo reaches half its height, seen through a polariser along or across the line to the sun."""
        i, q = self.stokes[:2]
        bins = self.angle_deg.min() + np.arange(-EDGE_BIN_DEG, EDGE_REACH_DEG, EDGE_BIN_DEG)
        profile = np.histogram(self.angle_deg, bins, weights=i - q if radial else i + q)[0]
        half = profile[-len(profile) // 4 :].mean() / 2
        step = int(np.argmax(profile > half))
        return float(np.interp(half, profile[step - 1 : step + 1], bins[step - 1 : step + 1]) + EDGE_BIN_DEG / 2)


def trace_halo(rng: np.random.Generator, count: int, ordinary_index: float, extraordinary_index: float) -> Sky:
    """Each ray splits into its two waves. The faces' finite size dims both alike and is left out, as is walk-off."""
    skew = np.arcsin(np.sin(np.radians(SKEW_DEG)) * rng.uniform(-1, 1, count))
    sun = heading(np.radians(rng.uniform(*AZIMUTHS_DEG, count)), skew)
    # Both faces hold the c-axis, so n·cos θ along it stays sin(skew), and the index ellipsoid then gives n.
    slow = np.sqrt(extraordinary_index**2 + np.sin(skew) ** 2 * (1 - (extraordinary_index / ordinary_index) ** 2))
    waves = [
        Rays.unpolarised(sun).refracted(ENTRY, index).eigenmode(ordinary=ordinary).refracted(EXIT, 1 / index)
        for ordinary, index in ((True, np.full(count, ordinary_index)), (False, slow))
    ]
    return Sky(
        np.concatenate([np.degrees(np.arccos(dot(wave.direction, sun))) for wave in waves]),
        np.tile(skew, 2),
        np.hstack([np.asarray(wave.in_plane_of(sun).light) * dot(sun, ENTRY) for wave in waves]),
    )
