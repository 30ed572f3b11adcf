"""Judging many generated substrates on all cores."""

from dataclasses import replace
from functools import cache
from itertools import count

from joblib import Parallel, delayed

from adversarial_substrates.build import build
from adversarial_substrates.search.sampling import independent_draws
from adversarial_substrates.search.strategies import specs_for
from falsifiers.catalogue import CLAIMS
from law_core import Protocol
from law_core._support.store import Store
from law_core._support.streams import seed_from, spawned
from law_core.claims import Trial, words
from law_core.claims.claim import judge_twice
from law_core.readers.ideal.effort import CONFIRM, SCREEN

BATCH = 100


def survey(strategy, examine, seed, jobs=-1):
    """An endless stream of (spec, examine(spec, protocol)), from independent draws with a seed each."""
    draw = independent_draws(strategy)
    with Parallel(jobs) as parallel:
        for batch in count():
            rng = spawned(seed, "survey", batch)
            specs = [draw(rng) for _ in range(BATCH)]
            protocols = [Protocol(seed=seed_from(rng)) for _ in specs]
            yield from zip(specs, parallel(map(delayed(examine), specs, protocols)), strict=True)


@cache
def _draws_for(claim_id):
    return independent_draws(specs_for(CLAIMS[claim_id]))


def judge_draw(seed, number, host, claim_ids):
    """One draw from the host claim's strategy: its spec, its seed, and each claim's judgement, on shared trials."""
    rng = spawned(seed, "standing", number)
    spec, protocol = _draws_for(host)(rng), Protocol(seed=seed_from(rng))
    substrate = build(spec)
    trials = [Trial(substrate, protocol, effort, Store()) for effort in (SCREEN, CONFIRM)]
    # With one sub-unit and no spread, a claim about averaging would be in scope and learn nothing.
    served = [claim for claim in map(CLAIMS.get, claim_ids) if claim.single_unit == CLAIMS[host].single_unit]
    return spec, protocol.seed, {claim.id: _judged_by_halves(claim, trials) for claim in served}


def _judged_by_halves(claim, trials):
    """Where the screen settles one half of a crossover, only the other needs the thorough look."""
    if claim.conclusion is not words.crosses_over:
        return judge_twice(claim, *trials)
    first = judge_twice(replace(claim, conclusion=words.resists), *trials)
    if not first.in_scope or first.outcome == "violated":
        return first
    second = judge_twice(replace(claim, conclusion=words.determined), *trials)
    return replace(second, conclusion=first.conclusion & second.conclusion) if second.in_scope else second
