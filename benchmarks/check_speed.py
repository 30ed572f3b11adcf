"""`shadowlaw check` from a cold cache, on substrates of 64 features over the paper's 12 λ."""

import numpy as np

from benchmarks.goals import at_most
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

WEIGHTS = np.random.default_rng(0).normal(size=(3, 64))


def layer(units):
    return np.tanh(np.column_stack([units.x_c + units.spread, units.x_d, np.ones(len(units.x_c))]) @ WEIGHTS)


# The two kinds whose moments cost the most.
many_classes = Substrate("many classes", layer, x_c=(-1, 1), x_d=np.linspace(-4, 4, 16))
own_noise = Substrate("own noise", lambda u: layer(u) + u.rng.normal(size=(len(u.x_c), 64)), (-1, 1), (-1, 1))


def check(name, reader):
    cost = measure([*SHADOWLAW, "check", f"{__file__}:{name}", "--reader", reader], codes=(0, 1))
    return cost.seconds, f"{name:12} --reader {reader:5}  {cost}"


def main():
    for reader, goal in GOAL_SECONDS.items():
        seconds, shown = check("fringes", reader)
        print(shown, at_most(seconds, goal, " s"), flush=True)
    for name in ("many_classes", "own_noise"):
        print(check(name, "ideal")[1], flush=True)


if __name__ == "__main__":
    main()
