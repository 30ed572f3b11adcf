"""The built-in substrates, by name. Listing one here is all it takes; none simulates anything until it is used."""

from law_core.model.substrate import Substrate
from law_core.paper.corona import CORONA
from law_core.paper.slate import SLATE
from law_core.paper.synthetic import S0_V1
from law_core.portfolio import aharonov_bohm, navier_stokes, networks, sabra, syndrome, vortices
from law_core.portfolio.system import System

PORTFOLIO: tuple[System, ...] = (
    aharonov_bohm.SYSTEM,
    syndrome.SYSTEM,
    vortices.SYSTEM,
    sabra.SYSTEM,
    navier_stokes.SYSTEM,
    networks.MESA,
    networks.GATE_ZERO,
)

BUILT_IN: dict[str, Substrate] = {
    substrate.name: substrate for substrate in (*SLATE, S0_V1, CORONA, *(system.substrate for system in PORTFOLIO))
}
