"""The Shadow-Invertibility Law and how it is measured."""

from law_core._support.errors import InvalidInput
from law_core.model.priors import Circle
from law_core.model.protocol import Protocol
from law_core.model.substrate import Substrate, Units

__all__ = ["Circle", "InvalidInput", "Protocol", "Substrate", "Units"]
