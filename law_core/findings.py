"""Three-valued answers that carry their evidence."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NoReturn

from law_core._support.errors import InvalidInput, NotFinite
from law_core.model.substrate import Variable

# None is undecided. These three functions are Kleene's logic.
Truth = bool | None


def negation(truth: Truth) -> Truth:
    return None if truth is None else not truth


def conjunction(truths: Iterable[Truth]) -> Truth:
    seen = set(truths)
    return False if False in seen else None if None in seen else True


def disjunction(truths: Iterable[Truth]) -> Truth:
    return negation(conjunction(map(negation, truths)))


@dataclass(frozen=True)
class Finding:
    """Whether a statement is true (None: undecided), by what signed margin, and the numbers behind it.

    The margin is a point estimate, positive where the statement looks true. It guides searches; only
    `truth` decides anything.
    """

    truth: Truth
    margin: float
    evidence: str
    # Of the bracket behind the margin. A decided margin is the end nearer to zero, an undecided one the middle.
    width: float = 0.0
    # The recovery scores that the evidence rests on, which tell the halves of a failed conjunction apart.
    scores: frozenset[Variable] = frozenset()

    def __post_init__(self) -> None:
        # Every comparison with NaN is false, which would read as a violation.
        if math.isnan(self.margin):
            raise NotFinite(f"a measurement gave NaN: {self.evidence}")
        # NumPy's False is not Python's, and would slip past the tests for identity below.
        if self.truth is not None:
            object.__setattr__(self, "truth", bool(self.truth))

    def __bool__(self) -> NoReturn:
        # Any object counts as true, so `a and b` would silently be `b`.
        raise InvalidInput(
            "a Finding may be true, false or undecided, so `and`, `or`, `not` and `if` cannot be used on it. "
            "Write a & b, a | b and ~a, or test its .truth."
        )

    def __and__(self, other: "Finding") -> "Finding":
        return all_of([self, other])

    def __or__(self, other: "Finding") -> "Finding":
        return any_of([self, other])

    def __invert__(self) -> "Finding":
        return replace(self, truth=negation(self.truth), margin=-self.margin)

    def named(self, name: str) -> "Finding":
        prefix = {True: "", False: "not ", None: "undecided whether "}[self.truth]
        return replace(self, evidence=f"{prefix}{name} ({self.evidence})")


def fact(truth: bool, evidence: str) -> Finding:
    """A statement that needs no measuring, and so never sets the margin of a measured one."""
    return Finding(truth, math.inf if truth else -1.0, evidence)


def compare(label: str, value: float, threshold: float, *, at_least: bool, scale: float = 1.0) -> Finding:
    """An exact number against a threshold."""
    margin = (value - threshold if at_least else threshold - value) / scale
    sign = "=" if value == threshold else ">" if value > threshold else "<"
    return Finding(bool(margin >= 0), float(margin), f"{label} = {value:.3f} {sign} {threshold:.3g}")


def all_of(findings: Iterable[Finding], *, brief: bool = False) -> Finding:
    """The conjunction. It stops at the first false part; `brief` quotes the weakest part alone."""
    seen = []
    for finding in findings:
        if finding.truth is False:
            return finding
        seen.append(finding)
    undecided = [finding for finding in seen if finding.truth is None]
    quoted = undecided or seen
    if brief:
        quoted = [min(quoted, key=lambda finding: finding.margin)]
    evidence = "; ".join(finding.evidence for finding in quoted if finding.evidence)
    weakest = min(seen, key=lambda finding: finding.margin)
    scores = frozenset(score for finding in quoted for score in finding.scores)
    return Finding(conjunction(finding.truth for finding in seen), weakest.margin, evidence, weakest.width, scores)


def any_of(findings: Iterable[Finding], *, brief: bool = False) -> Finding:
    return ~all_of((~finding for finding in findings), brief=brief)
