"""Seeded batches of a Hypothesis test that records what it finds and never raises for it."""

from collections.abc import Callable
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis.strategies import SearchStrategy

from adversarial_substrates.spec import Spec


def batches(test: Callable[[], None], examples: int) -> Callable[[int], None]:
    """Give a `@given` test its settings, and return a function that runs one batch of it from a seed."""
    # Every field is set, since CI=true and a user's own profile would change the defaults.
    configured: Any = settings(
        max_examples=examples,
        phases=[Phase.generate],
        derandomize=False,
        database=None,
        deadline=None,
        backend="hypothesis",
        report_multiple_bugs=False,
        print_blob=False,
        verbosity=Verbosity.normal,
        suppress_health_check=list(HealthCheck),
    )(test)

    def run(batch_seed: int) -> None:
        seed(batch_seed)(configured)()

    return run


def draw(strategy: SearchStrategy[Spec], examples: int, batch_seed: int) -> list[Spec]:
    """One batch of specs. Every batch starts with the same simplest one."""
    drawn: list[Spec] = []

    @given(strategy)
    def collect(spec: Spec) -> None:
        drawn.append(spec)

    batches(collect, examples)(batch_seed)
    return drawn
