"""The built-in substrates, by name."""

from law_core.paper.slate import SLATE
from law_core.paper.synthetic import S0_V1
from law_core.substrate import Substrate

BUILT_IN: dict[str, Substrate] = {substrate.name: substrate for substrate in (*SLATE, S0_V1)}
