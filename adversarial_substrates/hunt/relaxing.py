"""A search for counterexamples that lie far from any substrate in scope: relax the claim, break it, and tighten it.

Inside a claim's scope the conclusion mostly holds by a margin that hardly varies, so a guide there learns little. An
attempt of this search sets one part of the premise aside. It draws formulas at one small K, and varies the best, until
the rest of the premise holds and the conclusion fails. It then keeps the conclusion failing while it works the missing
part back in, by an evolution strategy. An attempt that stops making progress is dropped for a new one.

A step is a *probe*: a rough look at the ends of the λ grid, which stops as soon as the substrate is seen to be no
better than the best so far. A probe is no evidence for or against the claim. Only a substrate that seems to break the
whole claim is screened.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from adversarial_substrates.build import build
from adversarial_substrates.hunt.mutation import Mutator, length
from adversarial_substrates.hunt.results import LogRow, Probe, Progress, far_end
from adversarial_substrates.spec import Spec
from law_core._support.store import Store
from law_core.claims import Claim, Trial
from law_core.claims.predicates import parts_of
from law_core.findings import all_of
from law_core.model.protocol import Protocol
from law_core.readers.ideal.effort import SCREEN

ROUGH = replace(SCREEN, blocks=SCREEN.blocks[:3], levels=())
DRAWS, ELITES, MOST_START_K, ATTEMPTS_PER_LONG_ONE = 64, 6, 256, 5
# A rough look errs by about this much, so a conclusion counts as failing only by more.
CLEAR = 0.012
# Steps without progress after which an attempt ends: where it is near its next stage, and where it is not.
PATIENCE = {Progress.RELAXED_BROKEN: (100, 35), Progress.INSIDE: (50, 12)}
NEAR = {Progress.RELAXED_BROKEN: 2.0, Progress.INSIDE: 0.005}
# So many sub-units in a step count as a further step.
UNITS_PER_STEP = 2048
# Before the relaxed claim is broken, room to spare in the premise is worth this much of the conclusion, up to a limit.
ROOM_WORTH, MOST_ROOM = 0.1, 0.15
# Afterwards a barrier keeps the search off the edges, where nearly every step would be lost.
BARRIER, BARRIER_WIDTH = 0.06, 0.025
# For each character of the formulas, in the units of the missing part and of the conclusion.
LENGTH_PULL, FINE_LENGTH_PULL = 1e-3, 5e-5
MOST_TRIES = 50


def _standing(row: LogRow) -> tuple[int, float]:
    assert row.probe
    if row.probe.progress == Progress.BROKEN and not row.in_scope:
        # Its screen, on the whole grid, did not bear the probe out.
        return Progress.NOWHERE, 0.0
    return row.probe.progress, row.probe.shortfall


def _elites(attempt: Sequence[LogRow]) -> list[LogRow]:
    """Best first, and of equals the latest, so that the search can drift along a level stretch."""
    return sorted(attempt, key=lambda row: (_standing(row), -row.step))


def _is_over(attempt: Sequence[LogRow]) -> bool:
    (progress, shortfall), idle = (Progress.NOWHERE, math.inf), 0.0
    for number, row in enumerate(attempt):
        reached, short = _standing(row)
        needed = max(0.02, 0.1 * short) if reached == Progress.RELAXED_BROKEN else 0.004
        if (reached, short + needed) < (progress, shortfall):
            (progress, shortfall), idle = (Progress(reached), short), 0.0
        elif number >= DRAWS or progress <= Progress.RELAXED_BROKEN:
            idle += 1 + row.spec.k * row.spec.points * (8 if row.spec.is_random else 1) / UNITS_PER_STEP
    stage = Progress.RELAXED_BROKEN if progress <= Progress.RELAXED_BROKEN else Progress.INSIDE
    patience = PATIENCE[stage][(progress, shortfall) > (stage, NEAR[stage])]
    return attempt[-1].outcome == "violated" or idle >= patience


@dataclass(frozen=True)
class Relaxation:
    claim: Claim
    draw_short: Callable[[np.random.Generator], Spec]
    draw_any: Callable[[np.random.Generator], Spec]
    mutate: Mutator

    def _draw(self, attempt: int, rng: np.random.Generator) -> Spec:
        """Most attempts start from short formulas, of which there are few enough to try each kind."""
        if (attempt + 1) % ATTEMPTS_PER_LONG_ONE:
            return self.draw_short(rng)
        return next(spec for spec in iter(partial(self.draw_any, rng), None) if spec.formulas)

    def propose(self, attempt: Sequence[LogRow], turn: int, rng: np.random.Generator) -> tuple[Spec, Probe]:
        """The next spec, and the probe to fill in. `turn` chooses the part of the premise that is set aside."""
        number = attempt[-1].probe.attempt if attempt and attempt[-1].probe else -1
        aside = turn % len(parts_of(self.claim.premise))
        if not attempt or _is_over(attempt):
            # Small ensembles are the cheapest to try, and the farthest from Gaussian.
            spec, least = self._draw(number + 1, rng), self.mutate.least_k
            k = least if rng.random() < 0.5 else min(spec.k, MOST_START_K)
            return spec.edited(k=k), Probe(attempt=number + 1, aside=aside)
        elites, seen = _elites(attempt), {row.spec for row in attempt}
        broken = [row for row in elites[:ELITES] if _standing(row)[0] <= Progress.RELAXED_BROKEN]
        k, parents = attempt[0].spec.k, broken or elites[:ELITES]

        def neighbour() -> Spec | None:
            if not broken and len(attempt) < DRAWS:
                return self._draw(number, rng).edited(k=k)
            rank = min(rng.geometric(0.4), len(parents)) - 1
            worse = elites[min(rank + int(rng.integers(1, 10)), len(elites) - 1)]
            mutant = self.mutate(parents[rank].spec, worse.spec, rng)
            return mutant if mutant and (broken or mutant.k == k) else None

        fresh = (spec for spec in islice(iter(neighbour, ...), MOST_TRIES) if spec and spec not in seen)
        return next(fresh, None) or self._draw(number, rng), Probe(attempt=number, aside=aside)


def to_beat(attempt: Sequence[LogRow], pending: LogRow) -> LogRow | None:
    """The last of the elites, if the pending row is a probe and they all break the relaxed claim."""
    if len(attempt) < ELITES or not pending.probe or not attempt[0].probe:
        return None
    last = _elites(attempt)[ELITES - 1]
    is_same_attempt = attempt[0].probe.attempt == pending.probe.attempt
    return last if is_same_attempt and _standing(last)[0] <= Progress.RELAXED_BROKEN else None


def probed(claim: Claim, spec: Spec, probe: Probe, protocol: Protocol, rival: LogRow | None) -> Probe:
    """How far a spec gets. The measuring stops once it cannot beat its `rival`."""

    def reached(progress: Progress, shortfall: float = 0.0) -> Probe:
        return probe.model_copy(update={"progress": progress, "shortfall": shortfall})

    trial = Trial(build(spec), replace(protocol, lambdas=(0, protocol.lambdas[-1])), ROUGH, Store())
    rest = list(parts_of(claim.premise))
    aside = rest.pop(probe.aside)

    def missing() -> float | None:
        # Margins level off towards −1, and this keeps their slope.
        part = aside(trial)
        return None if part.truth else math.atanh(np.clip(-part.margin, 0, 0.9999)) + LENGTH_PULL * length(spec)

    short = missing() if rival else None
    if rival and short is not None and (Progress.RELAXED_BROKEN, short) > _standing(rival):
        return reached(Progress.NOWHERE)
    room = 1.0
    if rest:
        relaxed = all_of(part(trial) for part in rest)
        if not relaxed.truth:
            return reached(Progress.OUTSIDE, 1.0 if relaxed.truth is None else min(-relaxed.margin, 1.0))
        room = min(relaxed.margin, 1.0)
    margin = min(far_end(claim.conclusion(trial)), 1.0)
    if margin > -CLEAR:
        return reached(Progress.INSIDE, margin - ROOM_WORTH * min(room, MOST_ROOM) + FINE_LENGTH_PULL * length(spec))
    if (short := missing() if short is None else short) is None:
        return reached(Progress.BROKEN, max(margin, -1.0))
    barrier = BARRIER * sum(math.exp(-depth / BARRIER_WIDTH) for depth in (room, -CLEAR - margin))
    return reached(Progress.RELAXED_BROKEN, short + barrier)
