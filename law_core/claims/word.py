"""A word: a statement about any substrate, which a trial turns into a finding."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

from law_core.claims.trial import Trial
from law_core.errors import InvalidInput
from law_core.findings import Finding, all_of, any_of

Statement = Callable[[Trial], Finding]


@dataclass(frozen=True)
class Word:
    """Joins with `&`, `|` and `~`. The second of two words is measured only if the first leaves the answer open."""

    measure: Callable[..., Finding]

    def __call__(self, trial: Trial, *args: Any, **options: Any) -> Finding:
        return self.measure(trial, *args, **options)

    def __and__(self, other: Statement) -> "Word":
        return Word(lambda trial: all_of(word(trial) for word in (self, other)))

    def __or__(self, other: Statement) -> "Word":
        return Word(lambda trial: any_of(word(trial) for word in (self, other)))

    def __invert__(self) -> "Word":
        return Word(lambda trial: ~self(trial))

    def __bool__(self) -> NoReturn:
        # As plain functions, `readable and stable` would silently be `stable`.
        raise InvalidInput("`and`, `or` and `not` cannot join words. Write readable & stable, a | b or ~a.")
