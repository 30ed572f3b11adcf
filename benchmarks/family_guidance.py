"""Screens to the first violation in a user's family, with the guide and with independent draws.

A position is read through two disturbances, each of which cancels only where the parameters are matched. The claim that
the ideal reader's cont(2) stays under 0.9 fails only where both nearly cancel.
"""

import argparse
import math
import statistics

import numpy as np
from hypothesis import strategies as st

from adversarial_substrates.family import Family
from adversarial_substrates.hunt.jobs import EPISODE_LENGTH, SearchProblem, judge, steps
from adversarial_substrates.hunt.results import LogRow
from law_core import Substrate
from law_core.claims import Claim
from law_core.findings import fact

EPISODES, DRAWS = 4, 50_000
# With this mismatch the disturbances have variance 0.16 against x_c's 1/3, so cont(2) is near 0.7.
SURELY_HOLDS = 0.4


def mismatches(first, second, gain):
    return first - second, second * gain - 12


def echo(**parameters):
    own, common = mismatches(**parameters)

    def subunit(units):
        return (units.x_c + own * units.spread + common * units.lam * units.draws[:, 0])[:, None]

    return Substrate("echo", subunit, x_c=(-1, 1), noise=0.05, k=4, draws=1, ignores_spread=True)


ECHOES = Family("echoes", echo, dict.fromkeys(("first", "second", "gain"), st.floats(1, 8)))
CLAIM = Claim(
    "blurred",
    "cont(2) ≤ 0.9",
    lambda trial: fact(True, "always"),
    lambda trial: trial.ideal.compare("cont", 2.0, 0.9, at_least=False),
)


def problem_of(seed):
    return SearchProblem(CLAIM, seed, 64, lambda: ECHOES)


def guided(seed):
    problem = problem_of(seed)
    for episode in range(EPISODES):
        history = []
        for pending in steps(problem, episode, history):
            history.append(judge(problem, pending))
            if history[-1].outcome == "violated":
                return episode * EPISODE_LENGTH + len(history)
    return math.inf


def unguided_violations():
    problem, rng = problem_of(0), np.random.default_rng(0)
    drawn = (problem.draw(rng) for _ in range(DRAWS))
    near = (member for member in drawn if math.hypot(*mismatches(**member.parameters)) < SURELY_HOLDS)
    rows = (
        LogRow(claim=CLAIM.id, episode=number, step=0, stage="unguided", spec=own) for number, own in enumerate(near)
    )
    return sum(judge(problem, row).outcome == "violated" for row in rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    screens = [guided(seed) for seed in range(parser.parse_args().trials)]
    found = sum(map(math.isfinite, screens))
    print(
        f"guided: {found} of {len(screens)} within {EPISODES * EPISODE_LENGTH}, median {statistics.median(screens):g}"
    )
    print(f"unguided: {(hits := unguided_violations())} of {DRAWS:,} draws", end="")
    print(f", so a median of {math.log(2) * DRAWS / hits:,.0f}" if hits else "")


if __name__ == "__main__":
    main()
