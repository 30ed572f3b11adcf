"""Judging many generated substrates on all cores."""

from itertools import count

from joblib import Parallel, delayed

from adversarial_substrates.sampling import draw
from law_core import Protocol
from law_core.streams import spawned

BATCH = 100


def survey(strategy, examine, seed, jobs=-1):
    """An endless stream of (spec, examine(spec, protocol)). No spec comes twice, and each has its own seed."""
    seen = set()
    with Parallel(jobs) as parallel:
        for batch in count():
            rng = spawned(seed, "survey", batch)
            fresh = [
                spec for spec in dict.fromkeys(draw(strategy, BATCH, int(rng.integers(2**62)))) if spec not in seen
            ]
            seen.update(fresh)
            protocols = [Protocol(seed=int(rng.integers(2**62))) for _ in fresh]
            yield from zip(fresh, parallel(map(delayed(examine), fresh, protocols)), strict=True)
