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
    """Whether a statement is true, false or undecided, with the numbers behind that.

    Findings combine with `&`, `|` and `~` by Kleene's three-valued logic. Python's `and`, `or`, `not` and `if` are
    refused, since they would take "undecided" for an answer.

    Parameters
    ----------
    truth : bool or None
        None is undecided. It alone decides anything.
    margin : float
        Positive where the statement looks true. It guides searches.
    evidence : str
        The measurement, in words.
    width : float, default 0
        Of the bracket behind the margin. A decided margin is the end nearer to zero, an undecided one the middle.
    scores : frozenset of {"cont", "disc"}, optional
        The recovery scores that the evidence rests on, which tell the halves of a failed conjunction apart.

    Examples
    --------
    >>> close = Finding(None, 0.01, "cont is in [0.48, 0.54]")
    >>> (close & fact(False, "K = 4")).truth, (close | fact(False, "K = 4")).truth
    (False, None)
    >>> close.named("half kept").evidence
    'undecided whether half kept (cont is in [0.48, 0.54])'
    """

    truth: Truth
    margin: float
    evidence: str
    width: float = 0.0
    scores: frozenset[Variable] = frozenset()

    def __post_init__(self) -> None:
        # Every comparison with NaN is false, which would read as a violation.
        if math.isnan(self.margin):
            raise NotFinite(f"a measurement gave NaN: {self.evidence}")
        # NumPy's False is not Python's, and would slip past the tests for identity below.
        if self.truth is not None:
            object.__setattr__(self, "truth", bool(self.truth))
        object.__setattr__(self, "evidence", str(self.evidence))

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
        """The same finding, with the statement's name and whether it holds before the evidence."""
        prefix = {True: "", False: "not ", None: "undecided whether "}[self.truth]
        return replace(self, evidence=f"{prefix}{name} ({self.evidence})")


def fact(truth: bool, evidence: str) -> Finding:
    """State something that needs no measuring.

    Parameters
    ----------
    truth : bool
        Whether it is so.
    evidence : str
        The statement, in words.

    Returns
    -------
    Finding
        A true one has an infinite margin, so that it never sets the margin of a measured one.

    Examples
    --------
    >>> fact(64 >= 32, "K ≥ 32").truth
    True
    """
    return Finding(truth, math.inf if truth else -1.0, evidence)


def compare(label: str, value: float, threshold: float, *, at_least: bool, scale: float = 1.0) -> Finding:
    """Hold an exact number against a threshold. For an estimated recovery, use a reader's `compare`.

    Parameters
    ----------
    label : str
        What the number is.
    value, threshold : float
        Equal values pass.
    at_least : bool
        Whether the statement is `value ≥ threshold`, and not `value ≤ threshold`.
    scale : float, default 1
        The margin's unit, which makes it comparable with those of other findings.

    Returns
    -------
    Finding
        Never undecided.

    Examples
    --------
    >>> quiet = compare("noise", 0.3, 0.1, at_least=False)
    >>> quiet.truth, quiet.evidence
    (False, 'noise = 0.300 > 0.1')
    """
    margin = (value - threshold if at_least else threshold - value) / scale
    sign = "=" if value == threshold else ">" if value > threshold else "<"
    return Finding(bool(margin >= 0), float(margin), f"{label} = {value:.3f} {sign} {threshold:.3g}")


def all_of(findings: Iterable[Finding], *, brief: bool = False) -> Finding:
    """Find whether every one of some statements is true.

    Parameters
    ----------
    findings : iterable of Finding
        One or more. None is taken after the first false one, so a generator saves their measurement.
    brief : bool, default False
        Quote the weakest part alone.

    Returns
    -------
    Finding
        The first false part, if there is one. Otherwise it has the least margin, and is undecided if any part is.

    Examples
    --------
    >>> all_of([fact(True, "K ≥ 32"), fact(True, "two classes")]).evidence
    'K ≥ 32; two classes'
    """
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
    """Find whether at least one of some statements is true.

    Parameters
    ----------
    findings : iterable of Finding
        One or more. None is taken after the first true one, so a generator saves their measurement.
    brief : bool, default False
        Quote the strongest part alone.

    Returns
    -------
    Finding
        The first true part, if there is one. Otherwise it has the greatest margin, and is undecided if any part is.

    Examples
    --------
    >>> any_of([fact(False, "K = 4"), fact(True, "two classes")]).evidence
    'two classes'
    """
    return ~all_of((~finding for finding in findings), brief=brief)
