import numpy as np

from law_core import Substrate


def subunit(units):  # x_c is a phase, which the spread smears; x_d is shared
    return np.column_stack([np.cos(phase := 2 * (units.x_c + units.spread)), np.sin(phase), units.x_d])


ring = Substrate("ring", subunit, x_c=(-1, 1), x_d=(-1, 1), noise=0.1, k=64)
