"""Rare violations, scored as in ARCH-COMP: the trials that succeed, and the median number of evaluations.

Every method gets the same strategy, the same screen and, where it takes one, the hunt's own scalar objective. A trial
succeeds on a confirmed counterexample. Each screen or confirmation is one evaluation; a baseline's repeats are free.
The strategy draws channels alone, since annealing needs a box, and formulas lie in none.
"""

import argparse
from contextlib import suppress
from functools import partial
from itertools import count
from statistics import median

import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings, target
from joblib import Parallel, delayed
from scipy.optimize import dual_annealing

from adversarial_substrates.hunt.controller import ClaimState
from adversarial_substrates.hunt.guide import CHOICES, NUMBERS, distance
from adversarial_substrates.hunt.jobs import FollowUp, SearchProblem, judge, work
from adversarial_substrates.hunt.results import LogRow
from adversarial_substrates.search.strategies import specs_for
from benchmarks.hunt_claims import HELD_OUT, MOST_K, TUNING
from law_core._support.threads import single_threaded

CAP = 1500
HALVES = {"tuning": TUNING, "held-out": HELD_OUT}


class Over(BaseException):
    """Not an Exception, which Hypothesis would catch and replay."""


class Objective:
    def __init__(self, problem):
        self.problem, self.evaluations, self.found, self._seen = problem, 0, False, {}

    def __call__(self, spec):
        if spec not in self._seen:
            pending = LogRow(claim=self.problem.claim.id, episode=0, step=len(self._seen), stage="guided", spec=spec)
            row = judge(self.problem, pending)
            self.evaluations += 1
            if row.looks_violated:
                (row,) = work(self.problem, FollowUp(row, "confirm"))
                self.evaluations += 1
                self.found = row.outcome == "violated"
            self._seen[spec] = distance(row)
        if self.found or self.evaluations >= CAP:
            raise Over
        return self._seen[spec]


def hunt(problem):
    state, confirmations = ClaimState(CAP), 0
    while not state.finds and (job := state.next_job()):
        for row in work(problem, job):
            state.take(row)
            confirmations += not row.is_screen
        state.release(job)
    evaluations = state.tally.examples + confirmations
    return evaluations if state.finds and evaluations <= CAP else None


def baseline(search):
    def trial(problem):
        objective = Objective(problem)
        with suppress(Over):
            for restart in count():
                search(objective, int(problem.stream("baseline", restart).integers(2**32)))
        return objective.evaluations if objective.found and objective.evaluations <= CAP else None

    return trial


def by_hypothesis(objective, run_seed, phases):
    @seed(run_seed)
    @settings(max_examples=CAP, phases=phases, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(objective.problem.make_strategy())
    def test(spec):
        score = objective(spec)
        if Phase.target in phases:
            target(-score)

    test()


def by_annealing(objective, run_seed):
    space = objective.problem.space
    # A choice is the whole part of a coordinate, and −1 leaves a channel out.
    least = [space.survey[:, index].min() if name == "carrier" else 0 for index, (_, name) in enumerate(CHOICES)]
    bounds = [(low, max(len(options), low + 1) - 1e-9) for low, options in zip(least, space.options, strict=True)]

    def cost(x):
        spec = space.spec(np.concatenate([np.floor(x[: len(CHOICES)]), x[len(CHOICES) :]]))
        return objective(spec) if spec else 3.0

    # Finite differences learn nothing from choices and rounded numbers, so there is no local search.
    dual_annealing(cost, bounds + [(0, 1)] * len(NUMBERS), rng=run_seed, no_local_search=True)


METHODS = {
    "hunt": hunt,
    "hypothesis": baseline(lambda objective, s: by_hypothesis(objective, s, [Phase.generate])),
    "target": baseline(lambda objective, s: by_hypothesis(objective, s, [Phase.generate, Phase.target])),
    "annealing": baseline(by_annealing),
}


def problem_of(claim, trial_seed):
    return SearchProblem(claim, trial_seed, MOST_K, partial(specs_for, claim, MOST_K, formulas=False))


def one_trial(method, claim, trial_seed):
    with single_threaded():
        return METHODS[method](problem_of(claim, trial_seed))


def unguided_violations(claim, draws):
    problem = problem_of(claim, 0)
    rng, violations = problem.stream("rate"), 0
    for number in range(draws):
        row = judge(problem, LogRow(claim=claim.id, episode=number, step=0, stage="unguided", spec=problem.draw(rng)))
        violations += row.looks_violated and next(work(problem, FollowUp(row, "confirm"))).outcome == "violated"
    return violations


def score(trials):
    """A failed trial counts as the cap, so a median at the cap is a lower bound."""
    middle = median(trial or CAP for trial in trials)
    return f"{sum(map(bool, trials)):2}/{len(trials)}, median {'≥' if middle == CAP else ' '}{middle:5.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--halves", nargs="*", choices=HALVES, default=["held-out"])
    parser.add_argument("--methods", nargs="*", choices=METHODS, default=list(METHODS))
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=1000, help="tuning used seeds under 1000")
    parser.add_argument("--draws", type=int, default=4000, help="unguided draws that measure each claim's rate")
    parser.add_argument("--jobs", type=int, default=-1)
    args = parser.parse_args()
    parallel, seeds = Parallel(args.jobs), range(args.first_seed, args.first_seed + args.trials)
    for method in args.methods:
        by_half = {half: [] for half in args.halves}
        for half, results in by_half.items():
            for claim in HALVES[half]:
                results += (trials := parallel(delayed(one_trial)(method, claim, s) for s in seeds))
                print(f"{method:11} {claim.id:30} {score(trials)}  {trials}", flush=True)
        for name, trials in (by_half | {"all": [trial for half in by_half.values() for trial in half]}).items():
            print(f"{method:11} {name.upper():30} {score(trials)}", flush=True)
    claims = [claim for half in args.halves for claim in HALVES[half] if args.draws]
    for claim, hits in zip(claims, parallel(delayed(unguided_violations)(c, args.draws) for c in claims), strict=True):
        print(f"unguided    {claim.id:30} {hits} confirmed in {args.draws} draws", flush=True)


if __name__ == "__main__":
    main()
