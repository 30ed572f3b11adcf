"""When a claim is undecided too often to stand.

The share is that of independent draws in scope that the thorough look leaves undecided. It is known only from a
sample, so it counts against a claim once a confidence bound puts it over the limit.
"""

from scipy.special import betaincinv

from law_core._support.documents import Model

MOST_UNDECIDED = 0.01
# High, because a gate asks this of every claim on every run.
SURE = 0.999
# The folder of the substrates that stay undecided.
OPEN_CASES = "open"


def rate_bound(hits: int, draws: int, confidence: float) -> float:
    """The one-sided Clopper–Pearson upper bound on a rate."""
    return 1.0 if hits >= draws else float(betaincinv(hits + 1, draws - hits, confidence))


class UndecidedShare(Model):
    in_scope: int
    undecided: int
    # Of each bound by itself.
    confidence: float
    at_least: float
    at_most: float

    @classmethod
    def of(cls, undecided: int, in_scope: int, confidence: float = SURE) -> "UndecidedShare":
        return cls(
            in_scope=in_scope,
            undecided=undecided,
            confidence=confidence,
            at_least=1 - rate_bound(in_scope - undecided, in_scope, confidence),
            at_most=rate_bound(undecided, in_scope, confidence),
        )

    @property
    def is_too_large(self) -> bool:
        return self.at_least > MOST_UNDECIDED

    @property
    def words(self) -> str:
        counts = f"{self.undecided} of {self.in_scope} independent draws in scope stayed undecided"
        if not self.is_too_large:
            return f"{counts}: a share of at most {self.at_most:.1%} at {self.confidence:.1%} confidence"
        return (
            f"{counts}: a share of at least {self.at_least:.1%} at {self.confidence:.1%} confidence, "
            f"and a claim stands only up to {MOST_UNDECIDED:.0%}"
        )
