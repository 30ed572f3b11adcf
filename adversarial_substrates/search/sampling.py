"""Drawing specs from a Hypothesis strategy, in ways that no profile or environment can change."""

from collections.abc import Callable
from typing import Any

import numpy as np
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.strategies import SearchStrategy

from adversarial_substrates.spec import Spec
from law_core._support.errors import InvalidInput

# A spec of the default grammar uses a few dozen bytes; Hypothesis stops reading at 8,192.
BYTES_PER_DRAW = 4096
MOST_REJECTIONS = 2000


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
        raise InvalidInput(f"the strategy drew a {type(drawn).__name__}. Give a strategy of Spec objects.")
    return drawn


def independent_draws(strategy: SearchStrategy[Spec]) -> Callable[[np.random.Generator], Spec]:
    """A function that draws one spec from a random stream, and from nothing else.

    A Hypothesis run mutates its earlier examples and mixes in constants from whichever modules are imported. That would
    spoil a confidence bound and differ between workers, so the strategy is fed random bytes as a fuzzer would.
    """
    drawn: list[object] = []

    @given(strategy)
    def collect(spec: Spec) -> None:
        drawn.append(spec)

    test: Any = search_settings(1)(collect)
    feed = test.hypothesis.fuzz_one_input

    def draw_one(rng: np.random.Generator) -> Spec:
        for _ in range(MOST_REJECTIONS):
            try:
                feed(rng.bytes(BYTES_PER_DRAW))
            except Exception as error:
                raise InvalidInput(f"the strategy raised {type(error).__name__}: {error}") from error
            if drawn:
                return require_spec(drawn.pop())
        raise InvalidInput(f"the strategy rejected {MOST_REJECTIONS:,} draws in a row. Loosen its filters.")

    return draw_one
