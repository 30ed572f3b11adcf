"""An episode: a few independent draws, then guided steps until a candidate turns up or it has run its length.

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


def is_over(history: Sequence[Row]) -> bool:
    # The unguided draws always run to their end: stopping on a violation would bias their rate.
    found = len(history) >= UNGUIDED and any(row.outcome == "violated" for row in history)
    return found or len(history) >= LENGTH


def steps(quarry: Quarry, episode: int, history: list[Row]) -> Iterator[Row]:
    """The rows to screen next. The caller appends each one to `history` once it is judged."""
    points: list[Floats] = []
    suggested: list[Spec] = []
    fitted_at = None
    while not is_over(history):
        step = len(history)
        start = step - (step - UNGUIDED) % STRIDE
        if step >= UNGUIDED and fitted_at != start:
            # scikit-learn takes a second to import, which only a worker that gets this far should pay.
            from adversarial_substrates.hunt.guide import suggest

            points += [quarry.space.point(row.spec) for row in history[len(points) : start]]
            rng = quarry.stream("guide", episode, start)
            fitted_at, suggested = start, suggest(quarry.space, history[:start], np.array(points), rng, STRIDE)
        # A narrow strategy may leave the guide nothing new to suggest.
        guided = step - start < len(suggested)
        spec = suggested[step - start] if guided else quarry.draw(quarry.stream("draw", episode, step))
        stage: Stage = "unguided" if step < UNGUIDED else "guided"
        yield Row(claim=quarry.claim.id, episode=episode, step=step, stage=stage, spec=spec)
