"""Where a search gets its subjects: a strategy of specs, or a user's family. Both answer the same few questions."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from hypothesis import strategies as st

from adversarial_substrates.family import Family, substrate_of
from adversarial_substrates.member import Member, Subject, plain
from adversarial_substrates.search.sampling import (
    BYTES_PER_DRAW,
    byte_reader,
    first_accepted,
    independent_draws,
    require_spec,
)
from adversarial_substrates.search.shrinking import shrink, simplifications
from adversarial_substrates.search.variation import simpler_members
from adversarial_substrates.spec import Spec
from law_core._support.errors import InvalidInput
from law_core._support.store import Store
from law_core.claims import Claim, Judgement
from law_core.claims.claim import VARIABLE_NAMES
from law_core.model.protocol import Protocol
from law_core.model.substrate import Substrate

Drawn = TypeVar("Drawn", Spec, Member)
Searchable = st.SearchStrategy[Spec] | Family

# A member's bytes offer many more steps than a spec's fields, and each step costs a screen.
MOST_SHRINK_SCREENS = 200


class Source(ABC, Generic[Drawn]):
    # For a Hypothesis test.
    strategy: st.SearchStrategy[Drawn]
    families: Sequence[Family] = ()
    most_shrink_screens: int | None = None

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> Drawn:
        """Independently of every other draw."""

    @abstractmethod
    def require(self, example: object) -> Drawn:
        """Refuse an example of another kind."""

    @abstractmethod
    def simpler(self, subject: Drawn) -> Iterator[Drawn]:
        """The steps that a shrink may take, boldest first."""

    @abstractmethod
    def still_draws(self, subject: Drawn) -> bool:
        """Whether a subject that earlier code may have drawn is known to be fair against a claim."""

    @abstractmethod
    def parts(self, subject: Drawn) -> Iterator[tuple[str, str]]:
        """The choices that made it, for statistics."""

    def build(self, subject: Subject) -> Substrate:
        return substrate_of(subject, self.families)

    def shrink(
        self, claim: Claim, subject: Drawn, judgement: Judgement, protocol: Protocol, fits: Store | None = None
    ) -> tuple[Drawn, Judgement]:
        return shrink(
            claim,
            subject,
            judgement,
            protocol,
            fits,
            simpler=self.simpler,
            build=self.build,
            most_screens=self.most_shrink_screens,
        )


class Specs(Source[Spec]):
    """Any spec is fair against a claim, so one that is shrunk may leave the strategy."""

    def __init__(self, strategy: st.SearchStrategy[Spec]) -> None:
        self.strategy, self._draw = strategy, independent_draws(strategy)

    def draw(self, rng: np.random.Generator) -> Spec:
        return self._draw(rng)

    def require(self, example: object) -> Spec:
        return require_spec(example)

    def simpler(self, subject: Spec) -> Iterator[Spec]:
        return simplifications(subject)

    def still_draws(self, subject: Spec) -> bool:
        return True

    def parts(self, subject: Spec) -> Iterator[tuple[str, str]]:
        yield "population", subject.population
        yield "formulas", str(len(subject.formulas))
        for variable, channel in subject.carried.items():
            yield f"carrier of {VARIABLE_NAMES[variable]}", channel.carrier
            yield f"spread of {VARIABLE_NAMES[variable]}", channel.spread


class Members(Source[Member]):
    """A conjecture may be about its family alone, so every member comes out of the family's strategy."""

    most_shrink_screens = MOST_SHRINK_SCREENS

    def __init__(self, family: Family) -> None:
        self.families, self._name, self._read = [family], family.name, byte_reader(family.strategy)
        # Hypothesis gives only a seed, since a find is shrunk through the bytes that drew it.
        self.strategy = st.randoms(use_true_random=True).map(
            lambda random: self.draw(np.random.default_rng(random.getrandbits(64)))
        )

    def draw(self, rng: np.random.Generator) -> Member:
        return first_accepted(self.decode, rng)

    def require(self, example: object) -> Member:
        if not isinstance(example, Member):
            raise InvalidInput(f"{example!r} is no member of {self._name}. Make one with the family's member(...).")
        return example

    def simpler(self, subject: Member) -> Iterator[Member]:
        return simpler_members(subject, self.decode)

    def still_draws(self, subject: Member) -> bool:
        return self.decode(bytes.fromhex(subject.drawn_from)) == subject

    def parts(self, subject: Member) -> Iterator[tuple[str, str]]:
        return ((name, str(value)) for name, value in subject.parameters.items() if type(value) in (str, bool))

    def decode(self, data: bytes) -> Member | None:
        """None if the strategy rejects these bytes. Zeros follow them, as far as it reads."""
        if read := self._read(data.ljust(BYTES_PER_DRAW, b"\0")):
            return Member(family=self._name, parameters=plain(read.value), drawn_from=read.used.hex())
        return None


def source_of(given: Searchable) -> Source[Any]:
    return Members(given) if isinstance(given, Family) else Specs(given)
