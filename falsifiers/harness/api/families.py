"""From `file.py:name` to a user's family. Unlike `loading` this needs Hypothesis, which is slow to load."""

from typing import Any

from hypothesis.strategies import SearchStrategy

from adversarial_substrates.family import Family
from adversarial_substrates.search.sources import Searchable
from falsifiers.harness.api.loading import load
from law_core.model.substrate import Substrate

_FAMILIES: tuple[type[Any], ...] = (Family, Substrate)
_STRATEGIES: tuple[type[Any], ...] = (Family, SearchStrategy)


def family_named(reference: str) -> Family:
    """A family, or a plain substrate as a family of one. Its file is run twice, to see that it gives the same."""
    first, again = (Family.of(load(reference, *_FAMILIES)) for _ in range(2))
    return first.compared_with(again)


def strategy_named(reference: str) -> Searchable:
    found: Searchable = load(reference, *_STRATEGIES)
    return found.compared_with(load(reference, Family)) if isinstance(found, Family) else found
