"""Error rates on substrates whose answer has a closed form."""

import argparse
from collections import Counter, defaultdict

import numpy as np
from joblib import Parallel, delayed

from benchmarks.goals import at_most
from law_core import Protocol
from law_core._support.streams import spawned
from law_core.claims import Claim, words
from law_core.claims.claim import confirm, screen
from law_core.findings import fact
from law_core.readers.ideal.betting import bound
from law_core.readers.ideal.chains import Chains
from law_core.readers.ideal.effort import CONFIRM, Effort
from law_core.readers.ideal.informed import coupled
from law_core.readers.ideal.reader import BRACKET_ALPHA, IdealReader
from law_core.readers.ideal.regressions import ridge
from law_core.readers.ideal.simulator import Simulator
from law_core.readers.ideal.tools import Tools
from tests.support import known_answers as known

PLAIN = {
    "Gaussian x_c": known.gaussian_cont,
    "rare glimpse of x_c": known.rare_glimpse_cont,
    "x_c among clutter": lambda value: known.among_clutter(known.gaussian_cont(value, k=1), features=6),
    "Gaussian x_d": known.gaussian_disc,
    "Cauchy x_d": lambda value: known.cauchy_disc(value, k=4),
    "rare flip of x_d": known.rare_flip_disc,
    "ties of x_d": known.tied_disc,
    "quantised and erased x_c": known.quantised_cont,
    "16 classes of x_d": known.many_classes_disc,
    "x_c with shared draws": known.shared_cont,
    "x_d among clutter": lambda value: known.among_clutter(known.gaussian_disc(value, k=2), features=6, seeded=False),
}
GROUPS = {"plain": PLAIN, "priors-and-noises": known.PRIORS_AND_NOISES}
# At this rate a broken bet would show.
LOOSE_ALPHA = 0.05
LOOSE = Effort("loose", LOOSE_ALPHA, (448, 640), 2**23, (ridge,), (2**22,), 1)
GATES = {"cont": (0.10, words.resists), "disc": (0.95, words.determined)}


def near_miss(families, index):
    """A true claim about a substrate that lies 0.0001 to 0.01 on the true side of its gate."""
    rng, family = spawned(0, "near miss", index), list(families)[index % len(families)]
    threshold, gate = GATES[families[family](0.5).variable]
    value = threshold + rng.choice([-1, 1]) * 10 ** rng.uniform(-4, -2)
    passes = (value < threshold) == (gate is words.resists)
    claim = Claim("true", "", lambda trial: fact(True, ""), gate if passes else ~gate)
    substrate, protocol = families[family](value).substrate, Protocol((0, known.LAM), seed=index)
    # Every substrate goes to the confirmation, whatever the screen said: a harder test than real use.
    return screen(claim, substrate, protocol).outcome, confirm(claim, substrate, protocol).outcome


def covers(families, index):
    family = list(families)[index % len(families)]
    case = families[family](spawned(0, "coverage", index).uniform(0.01, 0.98))
    low, high = IdealReader(case.substrate, (0, known.LAM), CONFIRM, index).bracket(case.variable, known.LAM)
    return family, low <= case.value <= high


def loose_errors(families, index):
    """For each tool alone, with all of a loose α: whether its bound lies on the wrong side of the closed form."""
    family = list(families)[index % len(families)]
    case = families[family](spawned(0, "loose", index).choice([0.1, 0.4999, 0.95]))
    simulator = Simulator(case.substrate, known.LAM, case.substrate.k, index, LOOSE.name)
    tools, variable = Tools(simulator, LOOSE), case.variable
    bank, chains = list(tools.bank.walk(variable)), Chains(simulator)
    lower = {"the bank": [ends.real for ends in bank], "trained readers": list(tools.trained(0).walk(variable))}
    upper = {
        "the bank": [ends.informed for ends in bank],
        "coupled candidates": [coupled(simulator, block)[variable] for block in range(3)],
    }
    if not case.substrate.uses_rng(known.LAM):
        upper["chains"] = [chains.losses(256, 40)[variable]]
    return {
        (family, "lower" if is_lower else "upper", tool): (end > case.value) == is_lower
        for is_lower, losses in ((True, lower), (False, upper))
        for tool, blocks in losses.items()
        for end in [bound(blocks, LOOSE_ALPHA, lower=is_lower)]
    }


def show_loose_errors(results):
    by_tool, by_family = defaultdict(list), defaultdict(list)
    for (family, end, tool), erred in (entry for result in results for entry in result.items()):
        by_tool[f"{end} bounds by {tool}"].append(erred)
        by_family[f"{end} bounds by {tool} on {family}"].append(erred)
    worst = max(by_family, key=lambda name: np.mean(by_family[name]))
    for name, errors in {**by_tool, f"the worst, {worst}": by_family[worst]}.items():
        print(f"{name}: {sum(errors)} of {len(errors)} wrong", at_most(np.mean(errors), LOOSE_ALPHA), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--families", choices=GROUPS, default="plain")
    parser.add_argument("--loose", type=int, default=660)
    parser.add_argument("--brackets", type=int, default=165)
    parser.add_argument("--near-misses", type=int, default=165)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()

    def run(measure, count):
        return Parallel(options.jobs)(delayed(measure)(GROUPS[options.families], index) for index in range(count))

    show_loose_errors(run(loose_errors, options.loose))
    missed = Counter(family for family, hit in run(covers, options.brackets) if not hit)
    print(
        f"brackets that miss: {missed.total()} of {options.brackets}, stated {BRACKET_ALPHA:.0%} {dict(missed)}",
        flush=True,
    )
    screened, confirmed = map(Counter, zip(*run(near_miss, options.near_misses), strict=True))
    print(f"false candidates from the screen: {screened['violated']} of {options.near_misses}, stated 1%")
    print(f"false refutations: {confirmed['violated']} of {options.near_misses}, stated 1e-6 each ({dict(confirmed)})")


if __name__ == "__main__":
    main()
