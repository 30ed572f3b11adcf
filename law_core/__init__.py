"""The Shadow-Invertibility Law and how it is measured."""

from law_core.errors import InvalidInput
from law_core.protocol import Protocol
from law_core.substrate import Substrate, Units

__all__ = ["InvalidInput", "Protocol", "Substrate", "Units"]
