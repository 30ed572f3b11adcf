"""Ice in green light, and the geometry of its halos."""

import math

INDEX = 1.31
ORDINARY_INDEX = 1.3090
EXTRAORDINARY_INDEX = 1.3104
BIREFRINGENCE = 0.0014
WAVELENGTH_UM = 0.55

HEXAGONAL_APEX_DEG = 60.0
CUBIC_APEX_DEG = 70.53


def halo_radius_deg(apex_deg: float, index: float = INDEX) -> float:
    """The minimum deviation of a prism."""
    return math.degrees(2 * math.asin(index * math.sin(math.radians(apex_deg) / 2))) - apex_deg
