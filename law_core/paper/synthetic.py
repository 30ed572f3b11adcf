"""S0 and S1, the synthetic legs (§3.2, §3.7)."""

from dataclasses import asdict, dataclass

import numpy as np

from law_core._support.arrays import Floats
from law_core.model.substrate import Substrate, Units


def gaussian(x: Floats, width: float) -> Floats:
    return np.exp(-0.5 * np.square(x / width))


@dataclass(frozen=True)
class Caustic:
    """The constants of S0."""

    points: int = 64
    bump_height: float = 0.5
    bump_width: float = 0.1
    fringe_height: float = 1.0
    fringe_centre: float = 0.5
    fringe_width: float = 0.18
    parity_height: float = 1.0
    parity_width: float = 0.5
    parity_frequency: float = 8.0


def caustic(name: str, c: Caustic) -> Substrate:
    t = np.linspace(-1, 1, c.points)
    # The fringe is even in t, so one half of the grid gives both.
    half = t[c.points // 2 :]
    fringe = np.isclose(half[:, None], np.abs(t)) * gaussian(np.abs(t) - c.fringe_centre, c.fringe_width)
    parity = np.sin(2 * np.pi * c.parity_frequency * t) * gaussian(t, c.parity_width)
    bump = gaussian(t, c.bump_width)

    def subunit(units: Units) -> Floats:
        fringes = np.cos(np.outer(2 * np.pi * half, units.x_c + units.spread))
        return np.vstack([fringes, units.x_d, np.ones_like(units.x_c)]).T

    return Substrate(
        name,
        subunit,
        x_c=(3, 7),
        raw_x_c=True,
        x_d=(-1, 1),
        noise=0.3,
        basis=np.vstack([c.fringe_height * fringe, c.parity_height * parity, c.bump_height * bump]),
        description="A 1-D caustic: x_c is the frequency of its fringes and x_d the sign of an odd ripple.",
        formula="D·bump(t) + A·cos(2π(x_c + λξ)t)·env_f(t) + x_d·C·sin(2π f_p t)·env_g(t)",
        constants=asdict(c),
    )


@dataclass(frozen=True)
class Vortex:
    """The constants of S1."""

    grid: int = 16
    core: float = 0.1
    texture_height: float = 1.0
    texture_frequency: float = 3.0
    circulation: float = 1.0


def vortex(name: str, c: Vortex) -> Substrate:
    axis = np.linspace(-1, 1, c.grid)
    x, y = (coordinate.ravel() for coordinate in np.meshgrid(axis, axis))
    r = np.tile(np.hypot(x, y), 2)
    radial, tangential = np.concatenate([x, y]) / r, np.concatenate([-y, x]) / r
    wave = 2 * np.pi * c.texture_frequency * r

    def subunit(units: Units) -> Floats:
        phase = units.x_c + units.spread
        return np.vstack([np.cos(phase), np.sin(phase), units.x_d]).T

    texture = c.texture_height * np.vstack([np.cos(wave), -np.sin(wave)]) * radial
    return Substrate(
        name,
        subunit,
        x_c=(-1, 1),
        raw_x_c=True,
        x_d=(-1, 1),
        noise=0.3,
        basis=np.vstack([texture, c.circulation * tangential / (r + c.core)]),
        description="A 2-D vector field: x_c is the phase of its radial texture and x_d its sense of turning.",
        formula="A·cos(2π f₀ r + x_c + λξ)·r̂ + x_d·B·τ̂/(r + ε)",
        constants=asdict(c),
    )


S0 = caustic("S0", Caustic())
S1 = vortex("S1", Vortex())
# The paper's discarded first version: the fringe sits on the central envelope, which the average spares.
S0_V1 = caustic("S0v1", Caustic(fringe_centre=0.0, fringe_width=Caustic.parity_width))
