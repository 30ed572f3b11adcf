"""Where a variable is kept and where it is lost, over λ and over K.

Each cell is judged on its own bounds, and each variable without regard to the other. Nothing is filled in between
cells: recovery can revive at a larger λ, and it falls with K where the scatter of a small ensemble is the carrier.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Literal

from law_core import thresholds
from law_core._support.documents import Model
from law_core.gates import preflight_threshold
from law_core.model.substrate import Variable
from law_core.readers import Interval

# "not kept" is shown to be under the level of "kept", and not shown to be lost. Only x_c has room between the two.
Fate = Literal["kept", "not kept", "lost", "undecided"]


class Survival(Model):
    """Kept at every λ of the grid up to `kept_to`, and lost at every one from `lost_from` on."""

    kept_to: float | None
    lost_from: float | None

    @classmethod
    def of(cls, lambdas: Sequence[float], fates: Sequence[Fate]) -> "Survival":
        cells = list(zip(lambdas, fates, strict=True))
        return cls(kept_to=_end_of_run(cells, "kept"), lost_from=_end_of_run(reversed(cells), "lost"))


def _end_of_run(cells: Iterable[tuple[float, Fate]], fate: Fate) -> float | None:
    run = [lam for lam, _ in takewhile(lambda cell: cell[1] == fate, cells)]
    return run[-1] if run else None


def fate_of(variable: Variable, bounds: Interval) -> Fate:
    level = preflight_threshold(variable)
    if bounds.low >= level:
        return "kept"
    if bounds.high is None or bounds.high >= level:
        return "undecided"
    return "lost" if variable == "disc" or bounds.high <= thresholds.CONT_RESISTS else "not kept"


def is_settled(variable: Variable, bounds: Interval) -> bool:
    """Whether narrower bounds would give the same fate."""
    fate = fate_of(variable, bounds)
    return bounds.low > thresholds.CONT_RESISTS if fate == "not kept" else fate != "undecided"


def smallest_k(fates: Mapping[int, Fate]) -> int | None:
    """The smallest K that is shown to keep the variable. That says nothing of a larger one."""
    return min((k for k, fate in fates.items() if fate == "kept"), default=None)
