"""Drawing from a Hypothesis strategy, in ways that no profile or environment can change."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.strategies import SearchStrategy

from adversarial_substrates.spec import Spec
from law_core._support.errors import InvalidInput

# A spec of the default grammar uses a few dozen bytes; Hypothesis stops reading at 8,192.
BYTES_PER_DRAW = 4096
MOST_REJECTIONS = 2000

Drawn = TypeVar("Drawn")


class Reading(NamedTuple):
    value: object
    # The bytes that the strategy read, which give the same value again.
    used: bytes


def search_settings(examples: int) -> settings:
    # Every field that could change a verdict is set, since CI=true and a user's own profile change the defaults.
    return settings(
        max_examples=examples,
        phases=[Phase.explicit, Phase.generate],
        derandomize=False,
        database=None,
        deadline=None,
        backend="hypothesis",
        report_multiple_bugs=False,
        print_blob=False,
        suppress_health_check=list(HealthCheck),
    )


def require_spec(drawn: object) -> Spec:
    if not isinstance(drawn, Spec):
        raise InvalidInput(
            f"the strategy drew a {type(drawn).__name__}. Give a strategy of Spec objects or, for substrates of your "
            "own, an adversarial_substrates.family.Family."
        )
    return drawn


def byte_reader(strategy: SearchStrategy[Any]) -> Callable[[bytes], Reading | None]:
    """A function that feeds the strategy some bytes, as a fuzzer would. It gives None if they are rejected."""
    drawn: list[object] = []

    @given(strategy)
    def collect(value: object) -> None:
        drawn.append(value)

    test: Any = search_settings(1)(collect)

    def read(data: bytes) -> Reading | None:
        try:
            used = test.hypothesis.fuzz_one_input(data)
        except Exception as error:
            raise InvalidInput(f"the strategy raised {type(error).__name__}: {error}") from error
        return Reading(drawn.pop(), used) if drawn else None

    return read


def first_accepted(read: Callable[[bytes], Drawn | None], rng: np.random.Generator) -> Drawn:
    """One draw that depends on a random stream, and on nothing else.

    A Hypothesis run mutates its earlier examples and mixes in constants from whichever modules are imported. That would
    spoil a confidence bound and differ between workers, so the strategy is fed random bytes.
    """
    for _ in range(MOST_REJECTIONS):
        if (drawn := read(rng.bytes(BYTES_PER_DRAW))) is not None:
            return drawn
    raise InvalidInput(f"the strategy rejected {MOST_REJECTIONS:,} draws in a row. Loosen its filters.")


def independent_draws(strategy: SearchStrategy[Spec]) -> Callable[[np.random.Generator], Spec]:
    read = byte_reader(strategy)
    return lambda rng: require_spec(first_accepted(read, rng).value)
