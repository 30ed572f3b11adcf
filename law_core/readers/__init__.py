"""What the gates need from a reader, whichever it is."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from law_core.findings import Finding
from law_core.model.substrate import Variable

ReaderName = Literal["frozen", "ideal"]
READERS: tuple[ReaderName, ...] = ("frozen", "ideal")


class Interval(NamedTuple):
    """Bounds on a recovery score. With no noise model there is no upper one."""

    low: float
    high: float | None

    def __str__(self) -> str:
        return f"at least {self.low:.3f}" if self.high is None else f"[{self.low:.3f}, {self.high:.3f}]"


class Reader(Protocol):
    @property
    def variables(self) -> Sequence[Variable]: ...

    @property
    def lambdas(self) -> Sequence[float]: ...

    def compare(self, variable: Variable, lam: float, threshold: float, *, at_least: bool, shares: int = 1) -> Finding:
        """Whether recovery is at least (or at most) the threshold. `shares` comparisons split one error rate."""

    def bounds(self, variable: Variable, lam: float) -> Interval: ...
