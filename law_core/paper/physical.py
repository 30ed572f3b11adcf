"""S2, the halo legs (§3.12). They are forward models, never observations."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass

import numpy as np

from law_core import thresholds
from law_core._support.arrays import Floats
from law_core.model.substrate import Substrate, Units
from law_core.optics import ice
from law_core.optics.diffraction import SizeTable, fold_intensity
from law_core.optics.mueller import through_slab
from law_core.paper.synthetic import gaussian


def floored_sizes(units: Units) -> Floats:
    return np.maximum(units.x_c * (1 + units.spread), thresholds.SIZE_FLOOR_UM)


def size_leg(
    name: str,
    profile: Callable[[Floats], Floats],
    sizes_um: tuple[float, float],
    *,
    description: str,
    formula: str,
    constants: Mapping[str, float],
) -> Substrate:
    """A leg whose x_c is a particle size, spread in proportion and held above the size floor."""
    table = SizeTable(profile)
    return Substrate(
        name,
        lambda units: table(floored_sizes(units)),
        x_c=sizes_um,
        raw_x_c=True,
        noise=0.05,
        sizes=floored_sizes,
        description=description,
        formula=formula,
        constants=constants,
    )


@dataclass(frozen=True)
class Fold:
    """The constants of S2c."""

    points: int = 64
    first_deg: float = 22.3
    last_deg: float = 27.0
    edge_deg: float = 22.0
    scale_per_um_deg: float = 0.05


def fold(name: str, c: Fold) -> Substrate:
    offsets = np.linspace(c.first_deg, c.last_deg, c.points) - c.edge_deg
    return size_leg(
        name,
        lambda sizes: fold_intensity(c.scale_per_um_deg * sizes, offsets),
        (12, 28),
        description="A parhelion's supernumerary fringes: x_c is the crystal size in µm.",
        formula="Ai(−κ·(θ − θ_edge))², κ = c·max(x_c·(1 + λξ), floor)",
        constants=asdict(c),
    )


@dataclass(frozen=True)
class Ring:
    """The constants of S2hp. The frozen leg rounds both radii to whole degrees."""

    points: int = 64
    first_deg: float = 15.0
    last_deg: float = 35.0
    hexagonal_deg: float = round(ice.halo_radius_deg(ice.HEXAGONAL_APEX_DEG))
    cubic_deg: float = round(ice.halo_radius_deg(ice.CUBIC_APEX_DEG))
    width_deg: float = 1.0
    wander_deg: float = 2.0


def ring(name: str, c: Ring) -> Substrate:
    angles = np.linspace(c.first_deg, c.last_deg, c.points)

    def subunit(units: Units) -> Floats:
        centre = np.where(units.x_d > 0, c.hexagonal_deg, c.cubic_deg) + c.wander_deg * units.spread
        return gaussian(angles[:, None] - centre, c.width_deg).T

    return Substrate(
        name,
        subunit,
        x_d=(-1, 1),
        noise=0.05,
        description="A refraction halo: x_d is the phase of the ice, which sets the radius of the ring.",
        formula="exp(−(θ − R(x_d) − 2°·λξ)²/2w²)",
        constants=asdict(c),
    )


@dataclass(frozen=True)
class Slab:
    """The constants of S2hh."""

    points: int = 6
    first_deg: float = 32.0
    last_deg: float = 48.0
    wander_deg: float = 10.0
    path_um: float = 120.0
    fast_axis_deg: float = 45.0
    index: float = ice.INDEX
    birefringence: float = ice.BIREFRINGENCE
    wavelength_um: float = ice.WAVELENGTH_UM


def slab(name: str, c: Slab) -> Substrate:
    angles = np.linspace(c.first_deg, c.last_deg, c.points)
    retardance = 2 * np.pi * c.birefringence * c.path_um / c.wavelength_um

    def subunit(units: Units) -> Floats:
        incidence = np.radians(angles[:, None] + c.wander_deg * units.spread)
        light = through_slab(incidence, c.index, retardance * units.x_d, np.radians(c.fast_axis_deg))
        return np.vstack(light).T

    return Substrate(
        name,
        subunit,
        x_d=(-1, 1),
        noise=0.002,
        description="Stokes I, Q, U, V behind an ice slab: x_d is the sign of its retardance. "
        "Predicted, never observed.",
        formula="Fresnel out · retarder(x_d·δ, 45°) · Fresnel in · (1, 0, 0, 0), at incidence θ + 10°·λξ",
        constants=asdict(c),
    )


S2C = fold("S2c", Fold())
S2HP = ring("S2hp", Ring())
S2HH = slab("S2hh", Slab())
