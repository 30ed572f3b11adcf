"""Judging many generated substrates on all cores."""

from itertools import count

from joblib import Parallel, delayed

from adversarial_substrates.search.sampling import independent_draws
from law_core import Protocol
from law_core._support.streams import seed_from, spawned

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
