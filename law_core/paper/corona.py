"""The corona leg (§3.12): S2c's sibling, with the size in a droplet's diffraction rings. A forward model."""

from dataclasses import asdict, dataclass

import numpy as np

from law_core.model.substrate import Substrate
from law_core.optics import ice
from law_core.optics.diffraction import corona_intensity
from law_core.paper.physical import size_leg


@dataclass(frozen=True)
class Corona:
    points: int = 64
    first_deg: float = 0.3
    last_deg: float = 8.0
    wavelength_um: float = ice.WAVELENGTH_UM


def corona(name: str, c: Corona) -> Substrate:
    angles = np.radians(np.linspace(c.first_deg, c.last_deg, c.points))
    return size_leg(
        name,
        lambda radii: corona_intensity(2 * np.pi * radii / c.wavelength_um, angles),
        (12, 18),
        description="The rings of a corona: x_c is the droplets' radius in µm. A forward model.",
        formula="[2·J₁(x)/x]², x = 2π·a·sin θ / wavelength, a = max(x_c·(1 + λξ), floor)",
        constants=asdict(c),
    )


CORONA = corona("corona", Corona())
