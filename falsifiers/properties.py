"""`@claim`, with which the falsifier modules state the law as properties.

The body of such a test names a premise and a conclusion, and is read once to make a `Claim`. `check` and `hunt` judge
that object. The pytest plugin turns it into a Hypothesis search, a replay of each banked counterexample, and a check on
each of the paper's legs. This module imports neither pytest nor Hypothesis, so that the commands start quickly.
"""

from collections.abc import Callable
from functools import update_wrapper
from inspect import signature
from types import ModuleType
from typing import TypedDict

from law_core.claims import Claim
from law_core.claims.predicates import Statement
from law_core.model.substrate import Variable
from law_core.readers import ReaderName


class Substrates(TypedDict, total=False):
    """The strategy: which substrates a claim is about, and where to draw most of them. `Claim` explains each key."""

    needs: tuple[Variable, ...]
    averaging: bool
    encoded: bool
    floor: bool
    single_unit: bool
    smeared: tuple[Variable, ...]
    spared: tuple[Variable, ...]
    coarse: bool


class AnySpec:
    """Stands for every substrate that the strategy can draw."""

    premise: Statement
    conclusion: Statement

    def assume(self, premise: Statement) -> None:
        """Leave out the substrates on which this is not shown to hold."""
        self._state("premise", premise)

    def expect(self, conclusion: Statement) -> None:
        """Fail on a substrate on which this is confirmed to be false."""
        self._state("conclusion", conclusion)

    def _state(self, part: str, statement: Statement) -> None:
        if hasattr(self, part):
            raise TypeError(f"a claim has one {part}. Join its parts with &.")
        setattr(self, part, statement)


Property = Callable[[AnySpec], None]
LawTestFunction = Callable[[Callable[[], object]], None]


def claim(
    claim_id: str,
    says: str,
    given: Substrates,
    *,
    repair: bool = False,
    proved: bool = False,
    reader: ReaderName = "ideal",
    refutation: str = "",
) -> Callable[[Property], LawTestFunction]:
    """Make a test the one statement of a built-in claim.

    Parameters
    ----------
    claim_id, says : str
        The claim's name in reports and ledgers, and the claim in words.
    given : Substrates
        The strategy from which its searches draw.
    repair, proved, reader, refutation : optional
        As for `Claim`.

    Returns
    -------
    callable
        A decorator for a function of one `AnySpec`, which calls `assume` and `expect` once each.

    Examples
    --------
    >>> from law_core.claims.words import determined, stable
    >>> @claim("stable-outlasts", "stable ⇒ determined", given=Substrates(needs=("disc",)))
    ... def test_stable_outlasts(spec):
    ...     spec.assume(stable)
    ...     spec.expect(determined)
    >>> test_stable_outlasts.law_claim.needs
    ('disc',)
    """

    def state(body: Property) -> LawTestFunction:
        def test(check: Callable[[], object]) -> None:
            __tracebackhide__ = True
            check()

        # pytest shows the body's name, place and text, but must pass a `check` and no `spec`.
        vars(test)["__signature__"] = signature(test)
        update_wrapper(test, body)
        body(spec := AnySpec())
        module = body.__module__.rpartition(".")[2].removeprefix("test_")
        vars(test)["law_claim"] = Claim(
            claim_id,
            says,
            spec.premise,
            spec.conclusion,
            **given,
            repair=repair,
            proved=proved,
            reader=reader,
            refutation=refutation,
            module=module,
        )
        return test

    return state


def claims_in(module: ModuleType) -> list[Claim]:
    return [test.law_claim for test in vars(module).values() if hasattr(test, "law_claim")]
