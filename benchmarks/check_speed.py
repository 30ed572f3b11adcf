"""`shadowlaw check` from a cold cache, on a 64-feature substrate over the paper's 12 λ.

Give `ideal` or `both` to time one reader choice alone.
"""

import sys

import numpy as np

from benchmarks.measuring import SHADOWLAW, measure
from law_core import Substrate

POINTS = np.linspace(-1, 1, 64)
ENVELOPE = np.exp(-0.5 * ((np.abs(POINTS) - 0.5) / 0.18) ** 2)
RIPPLE = np.sin(16 * np.pi * POINTS) * np.exp(-2 * POINTS**2)
GOAL_SECONDS = {"ideal": 15, "both": 70}


def subunit(units):
    # As a user would write it: every feature of every sub-unit, with no basis.
    return np.cos(2 * np.pi * np.outer(units.x_c + units.spread, POINTS)) * ENVELOPE + np.outer(units.x_d, RIPPLE)


fringes = Substrate("fringes", subunit, x_c=(3, 7), x_d=(-1, 1), noise=0.3)


def main(readers=GOAL_SECONDS):
    for reader in readers:
        cost = measure([*SHADOWLAW, "check", f"{__file__}:fringes", "--reader", reader], codes=(0, 1))
        print(f"check --reader {reader:5}  {cost} (goal {GOAL_SECONDS[reader]} s)", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or GOAL_SECONDS)
