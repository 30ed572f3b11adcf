"""What the rows of one claim add up to, in memory that does not grow with their number."""

from collections import Counter
from dataclasses import dataclass, field

from scipy.special import betaincinv

from adversarial_substrates.hunt.mechanisms import traits
from adversarial_substrates.hunt.rows import FAILURES, Row
from adversarial_substrates.search import LEAST_IN_SCOPE
from adversarial_substrates.spec import Spec

CONFIDENCE = 0.95
CLOSEST_CALLS = 3


def rate_bound(hits: int, draws: int) -> float:
    """The one-sided Clopper–Pearson upper bound on a rate."""
    return 1.0 if hits >= draws else float(betaincinv(hits + 1, draws - hits, CONFIDENCE))


def closeness(row: Row) -> tuple[float, int, int, str]:
    return row.conclusion_margin or 0.0, *row.place, row.stage


@dataclass
class Tally:
    examples: int = 0
    in_scope: int = 0
    undecided: int = 0
    scope_unclear: int = 0
    seconds: float = 0.0
    # By outcome.
    unguided: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)
    first_failure: Row | None = None
    # Distinct substrates on which the claim was shown to hold, up to as many as it needs to stand.
    held: set[Spec] = field(default_factory=set)
    # A guided search piles up near-copies, so only the closest call of each kind is kept.
    _closest: dict[tuple[str, ...], Row] = field(default_factory=dict)

    def add(self, row: Row) -> None:
        self.seconds += row.seconds
        if row.is_screen:
            self.examples += 1
            self.in_scope += row.in_scope
            self.undecided += row.outcome == "undecided" and row.in_scope
            self.scope_unclear += row.outcome == "undecided" and not row.in_scope
        if row.stage == "unguided":
            self.unguided[row.outcome] += 1
        if row.outcome == "holds" and len(self.held) < LEAST_IN_SCOPE:
            self.held.add(row.spec)
        if row.outcome in FAILURES:
            self.failures[row.outcome] += 1
            self.first_failure = min(self.first_failure or row, row, key=closeness)
        elif row.in_scope and row.outcome != "violated":
            kind = traits(row)
            self._closest[kind] = min(self._closest.get(kind, row), row, key=closeness)

    @property
    def closest_calls(self) -> list[Row]:
        return sorted(self._closest.values(), key=closeness)[:CLOSEST_CALLS]
