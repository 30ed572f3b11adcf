"""The work that a hunt hands out: a slice of an episode, or the next step in settling a candidate."""

from collections.abc import Sequence
from dataclasses import dataclass

from adversarial_substrates.hunt.rows import Row, Stage

# How many times a screen's time limit each stage gets.
PATIENCE: dict[Stage, int] = {"unguided": 1, "guided": 1, "confirm": 10, "recheck": 10, "shrink": 30}


@dataclass(frozen=True)
class Explore:
    episode: int
    history: Sequence[Row]
    # The most substrates that the budget leaves to this job.
    room: int


@dataclass(frozen=True)
class Settle:
    """Confirm a screened row, recheck one that an earlier run left in doubt, or shrink a confirmed one."""

    row: Row
    stage: Stage


Job = Explore | Settle
