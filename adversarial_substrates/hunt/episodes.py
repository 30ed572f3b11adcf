"""An episode: a fixed share of the budget, spent on attempts. An attempt is a few independent draws, then guided steps.

Each step depends on the seed and on the episode's earlier rows alone. So an episode can be cut anywhere, and
carried on by any worker or any later run, with the same result.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from adversarial_substrates.hunt.quarry import Quarry
from adversarial_substrates.hunt.rows import Row, Stage
from adversarial_substrates.spec import Spec
from law_core.arrays import Floats

UNGUIDED = 16
LENGTH = 160
# Guided steps per fit of the model.
STRIDE = 2


def current_attempt(history: Sequence[Row]) -> Sequence[Row]:
    """The rows since the last fresh start. After a violation, more guided steps would only copy it."""
    start, found = 0, False
    for end, row in enumerate(history, start=1):
        found = found or row.outcome == "violated"
        # The unguided draws always run to their end: stopping on a violation would bias their rate.
        if found and end - start >= UNGUIDED:
            start, found = end, False
    return history[start:]


def steps(quarry: Quarry, episode: int, history: list[Row]) -> Iterator[Row]:
    """The rows to screen next. The caller appends each one to `history` once it is judged."""
    points: list[Floats] = []
    suggested: dict[int, Spec] = {}
    while (step := len(history)) < LENGTH:
        begun = step - len(current_attempt(history))
        stage: Stage = "unguided" if step - begun < UNGUIDED else "guided"
        if stage == "unguided":
            suggested = {}
        elif step not in suggested:
            # scikit-learn takes a second to import, which only a worker that gets this far should pay.
            from adversarial_substrates.hunt.guide import suggest

            fitted = step - (step - begun - UNGUIDED) % STRIDE
            points += [quarry.space.point(row.spec) for row in history[len(points) : fitted]]
            rng = quarry.stream("guide", episode, fitted)
            best = suggest(quarry.space, history[begun:fitted], np.array(points[begun:fitted]), rng, STRIDE)
            suggested = dict(enumerate(best, start=fitted))
        # A narrow strategy may leave the guide nothing new to suggest.
        spec = suggested.get(step) or quarry.draw(quarry.stream("draw", episode, step))
        yield Row(claim=quarry.claim.id, episode=episode, step=step, stage=stage, spec=spec)
