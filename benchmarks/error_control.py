"""Error rates on substrates whose answer has a closed form."""

import argparse
from collections import Counter

from joblib import Parallel, delayed

from law_core import Protocol
from law_core._support.streams import spawned
from law_core.claims import Claim, words
from law_core.claims.claim import confirm, screen
from law_core.findings import fact
from law_core.readers.ideal.effort import CONFIRM
from law_core.readers.ideal.reader import BRACKET_ALPHA, IdealReader
from tests.support import known_answers as known

FAMILIES = {
    "Gaussian x_c": known.gaussian_cont,
    "rare glimpse of x_c": known.rare_glimpse_cont,
    "x_c among clutter": lambda value: known.among_clutter(known.gaussian_cont(value, k=1), features=6),
    "Gaussian x_d": known.gaussian_disc,
    "Cauchy x_d": lambda value: known.cauchy_disc(value, k=4),
    "rare flip of x_d": known.rare_flip_disc,
}
GATES = {"cont": (0.10, words.resists), "disc": (0.95, words.determined)}


def near_miss(index):
    """A true claim about a substrate that lies 0.0001 to 0.01 on the true side of its gate."""
    rng, family = spawned(0, "near miss", index), list(FAMILIES)[index % len(FAMILIES)]
    threshold, gate = GATES["cont" if "x_c" in family else "disc"]
    value = threshold + rng.choice([-1, 1]) * 10 ** rng.uniform(-4, -2)
    passes = (value < threshold) == (gate is words.resists)
    claim = Claim("true", "", lambda trial: fact(True, ""), gate if passes else ~gate)
    substrate, protocol = FAMILIES[family](value).substrate, Protocol((0, known.LAM), seed=index)
    # Every substrate goes to the confirmation, whatever the screen said: a harder test than real use.
    return screen(claim, substrate, protocol).outcome, confirm(claim, substrate, protocol).outcome


def covers(index):
    family = list(FAMILIES)[index % len(FAMILIES)]
    case = FAMILIES[family](spawned(0, "coverage", index).uniform(0.01, 0.98))
    low, high = IdealReader(case.substrate, (0, known.LAM), CONFIRM, index).bracket(case.variable, known.LAM)
    return family, low <= case.value <= high


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--near-misses", type=int, default=2000)
    parser.add_argument("--brackets", type=int, default=900)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    parallel = Parallel(options.jobs)
    missed = Counter(family for family, hit in parallel(map(delayed(covers), range(options.brackets))) if not hit)
    print(
        f"brackets that miss: {missed.total()} of {options.brackets}, stated {BRACKET_ALPHA:.0%} {dict(missed)}",
        flush=True,
    )
    screened, confirmed = map(Counter, zip(*parallel(map(delayed(near_miss), range(options.near_misses))), strict=True))
    print(f"false candidates from the screen: {screened['violated']} of {options.near_misses}, stated 1%")
    print(f"false refutations: {confirmed['violated']} of {options.near_misses}, stated 1e-6 each ({dict(confirmed)})")


if __name__ == "__main__":
    main()
