"""For what share of the whole grammar's readable variables do the standing claims predict the side of the gate?"""

import argparse
from collections import Counter, defaultdict
from itertools import islice

from adversarial_substrates.build import build
from adversarial_substrates.search.strategies import specs
from benchmarks.surveying import survey
from law_core import Protocol, gates, thresholds
from law_core._support.store import Store
from law_core.claims import Trial, floor_words, words
from law_core.readers.ideal.effort import CONFIRM, SCREEN

# For each variable: its gate, and the standing claims' premises that predict a pass and a failure.
PREDICTORS = {
    "cont": (words.resists, floor_words.mirrored, floor_words.legible),
    "disc": (words.determined, floor_words.sortable, floor_words.blended),
}


def examine(spec, protocol):
    """For each readable variable: whether a claim predicts its side of the gate, and whether that is the side."""
    ends = Protocol((0, protocol.lambdas[-1]), seed=protocol.seed)
    quick, thorough = (Trial(build(spec), ends, effort, Store()) for effort in (SCREEN, CONFIRM))
    found = {}
    for variable in spec.variables:
        if gates.readable(quick.ideal, [variable]).truth:
            gate, passes, fails = PREDICTORS[variable]
            predicted = {side for side, premise in ((True, passes), (False, fails)) if premise(quick).truth}
            if (measured := gate(quick).truth) is None:
                measured = gate(thorough).truth
            found[variable] = (
                "side unknown"
                if measured is None
                else "no prediction"
                if not predicted
                else "right"
                if predicted == {measured}
                else "wrong"
            )
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--substrates", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--no-formulas", action="store_true", help="draw channels alone")
    options = parser.parse_args()
    tallies = defaultdict(Counter)
    strategy = specs(formulas=not options.no_formulas)
    for spec, found in islice(survey(strategy, examine, options.seed, options.jobs), options.substrates):
        for variable, kind in found.items():
            groups = ["all readable variables", variable, f"K {'≥' if spec.k >= thresholds.AVERAGING_K else '<'} 16"]
            for group in [*groups, "wholly readable substrates"] if len(found) == len(spec.variables) else groups:
                tallies[group][kind] += 1
    for name, tally in sorted(tallies.items()):
        kinds = ("right", "wrong", "no prediction", "side unknown")
        shares = ", ".join(f"{tally[kind] / tally.total():.1%} {kind}" for kind in kinds)
        known = tally["right"] / (tally.total() - tally["side unknown"])
        print(f"{name}: {tally.total()} pairs, {shares}; right for {known:.1%} of those whose side is known")


if __name__ == "__main__":
    main()
