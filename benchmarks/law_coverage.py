"""For what share of the whole grammar's readable variables do the standing claims predict the side of the gate?"""

import argparse
from collections import Counter
from itertools import islice

from adversarial_substrates.build import build
from adversarial_substrates.strategies import specs
from benchmarks.surveying import survey
from law_core import Protocol, thresholds
from law_core.claims import CLAIMS, Trial, words
from law_core.ideal.effort import SCREEN
from law_core.store import Store

READABLE = {"cont": thresholds.CONT_READABLE, "disc": thresholds.DISC_DETERMINED}
# For each variable: its gate, the claim that predicts a pass, and the claim that predicts a failure.
PREDICTORS = {
    "cont": (words.resists, "buried-continuous-resists", "visible-continuous-survives"),
    "disc": (words.determined, "separated-classes-survive", "merged-classes-are-lost"),
}


def examine(spec, protocol):
    """(variable, predicted, measured) for each readable variable; None is no prediction, or undecided."""
    substrate = build(spec)
    trial = Trial(substrate, Protocol((0, protocol.lambdas[-1]), seed=protocol.seed), SCREEN, Store())
    found = []
    for variable in substrate.variables:
        if trial.ideal.compare(variable, 0.0, READABLE[variable], at_least=True).truth:
            gate, passes, fails = PREDICTORS[variable]
            predicted = CLAIMS[passes].premise(trial).truth or (False if CLAIMS[fails].premise(trial).truth else None)
            found.append((variable, predicted, gate(trial).truth))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--substrates", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    tallies = {"cont": Counter(), "disc": Counter(), "all": Counter()}
    for _, found in islice(survey(specs(), examine, options.seed, options.jobs), options.substrates):
        for variable, predicted, measured in found:
            kind = (
                "no prediction"
                if predicted is None
                else "undecided"
                if measured is None
                else "right"
                if predicted == measured
                else "wrong"
            )
            for tally in (tallies[variable], tallies["all"]):
                tally[kind] += 1
    for name, tally in tallies.items():
        shares = ", ".join(
            f"{tally[kind] / tally.total():.1%} {kind}" for kind in ("right", "wrong", "undecided", "no prediction")
        )
        print(f"{name}: {tally.total()} readable pairs, {shares}")


if __name__ == "__main__":
    main()
