"""Predicates: statements about any substrate, which a trial turns into findings."""

from collections.abc import Callable, Sequence
from functools import update_wrapper
from typing import Any, NoReturn

from law_core._support.errors import InvalidInput
from law_core.claims.trial import Trial
from law_core.findings import Finding, all_of, any_of

Statement = Callable[[Trial], Finding]


class Predicate:
    """A statement about any substrate, which joins with others by `&`, `|` and `~`.

    Calling it on a `Trial` gives a `Finding`, which is true, false or undecided. The second of two predicates is
    measured only if the first leaves the answer open.

    Parameters
    ----------
    measure : callable
        Maps a `Trial` to a `Finding`. `Predicate` is usually its decorator.
    parts : sequence of callable, optional
        The conditions that make it up, as `&` records them. A hunt sets one at a time aside, to find its way to a
        counterexample. They decide nothing.

    Raises
    ------
    InvalidInput
        If it is used with `and`, `or`, `not` or `if`, which know nothing of an undecided answer.

    Examples
    --------
    >>> from law_core import Substrate
    >>> from law_core.claims import Claim, screen
    >>> from law_core.claims.words import determined, readable
    >>> from law_core.findings import fact
    >>> @Predicate
    ... def small(trial):
    ...     return fact(trial.substrate.k < 16, "K is under 16")
    >>> spin = Substrate("spin", lambda units: (units.x_d + units.spread)[:, None], x_d=(-1, 1))
    >>> screen(Claim("large-keeps", "readable and not small ⇒ determined", readable & ~small, determined), spin).outcome
    'holds'
    """

    def __init__(self, measure: Callable[..., Finding], parts: Sequence[Statement] = ()) -> None:
        update_wrapper(self, measure)
        self._measure, self.parts = measure, tuple(parts)

    def __call__(self, trial: Trial, *args: Any, **options: Any) -> Finding:
        return self._measure(trial, *args, **options)

    def __and__(self, other: Statement) -> "Predicate":
        return Predicate(
            lambda trial: all_of(part(trial) for part in (self, other)), [*parts_of(self), *parts_of(other)]
        )

    def __or__(self, other: Statement) -> "Predicate":
        return Predicate(lambda trial: any_of(part(trial) for part in (self, other)))

    def __invert__(self) -> "Predicate":
        return Predicate(lambda trial: ~self(trial))

    def __bool__(self) -> NoReturn:
        # As plain functions, `readable and stable` would silently be `stable`.
        raise InvalidInput("`and`, `or` and `not` cannot join predicates. Write readable & stable, a | b or ~a.")


def parts_of(statement: Statement) -> Sequence[Statement]:
    return statement.parts if isinstance(statement, Predicate) and statement.parts else [statement]
