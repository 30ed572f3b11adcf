"""Whether a clean shadow depends on x_c at all. Where it does not, x_c can have no preflight."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from law_core.findings import Finding, fact
from law_core.substrate import Substrate

ROWS = 1021
# In noise widths, or in the shadow's own units where there is no noise: far above rounding, far below any reader.
TOLERANCE = 1e-6


def blind_to_x_c(substrate: Substrate, lambdas: Sequence[float]) -> Finding:
    """Exchange x_c between sub-units that keep everything else, and see whether any feature moves."""
    moved = 0.0
    for lam in lambdas:
        units, twins = (substrate.trial_units(lam, ROWS) for _ in range(2))
        own = substrate.evaluate(units).astype(float)
        exchanged = substrate.evaluate(replace(twins, x_c=np.roll(twins.x_c, 1)))
        moved = max(moved, float(np.abs(substrate.features(own - exchanged)).max()) / (substrate.noise or 1.0))
    return fact(moved <= TOLERANCE, f"x_c moves a clean shadow by up to {moved:.1g} noise widths")
