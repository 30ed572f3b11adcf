"""Guidance within a user's family, whose parameters have no meaning that we know.

Candidates are what the strategy makes of small changes to the bytes of the best members so far, so they keep to its
filters and dependencies. They are ranked as specs are. A number's coordinate is its quantile among some draws of the
strategy, which suits a linear range and a logarithmic one alike. Any other value is a choice.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from adversarial_substrates.hunt.guide import ranked_by_promise
from adversarial_substrates.hunt.results import LogRow
from adversarial_substrates.member import Member, Place
from adversarial_substrates.search.sources import Members
from adversarial_substrates.search.variation import float_offsets, varied, with_floats
from law_core._support.arrays import Floats

MUTANTS, ELITES = 48, 6
# In this share of the mutants floats move, by between these shares of their range. The rest change any bytes.
STEPPED, SHORTEST_STEP, LONGEST_STEP = 0.6, 0.005, 0.3
# How far a choice moves a member, where a number's whole range moves it by 1.
CHOICE_DISTANCE = 0.25


class FamilyGuide:
    def __init__(self, source: Members, survey: Sequence[Member]) -> None:
        self._source, self._donors = source, [bytes.fromhex(member.drawn_from) for member in survey]
        numbers: dict[Place, set[float]] = defaultdict(set)
        for member in survey:
            for place, value in member.leaves.items():
                if type(value) in (int, float):
                    numbers[place].add(float(value))
        self._numbers = {place: np.array(sorted(values)) for place, values in numbers.items()}
        # Keyed by the bytes, since equal members may have been drawn from different ones.
        self._offsets = lru_cache(256)(lambda member, drawn_from: float_offsets(member, source.decode))

    def suggest(self, history: Sequence[LogRow], rng: np.random.Generator, count: int) -> list[Member]:
        """Up to `count` new members, best first."""
        members = [row.member for row in history]
        # Any that is in scope comes first.
        distances = np.array([_distance(row) for row in history])
        best = np.argsort(distances, kind="stable")[:ELITES]
        parents = (members[best[rank]] for rank in np.minimum(rng.geometric(0.5, MUTANTS), len(best)) - 1)
        drawn = (self._source.decode(self._mutated(parent, rng)) for parent in parents)
        seen = set(members)
        mutants = [mutant for mutant in dict.fromkeys(drawn) if mutant and mutant not in seen]
        known, unknown = np.split(self._embedded([*members, *mutants]), [len(members)])
        ranked = ranked_by_promise(history, distances, known, unknown, np.ones(len(mutants)))
        return [mutants[index] for index in ranked[:count]]

    def _mutated(self, member: Member, rng: np.random.Generator) -> bytes:
        data, offsets = bytes.fromhex(member.drawn_from), self._offsets(member, member.drawn_from)
        movable = [place for place in offsets if place in self._numbers]
        if not movable or rng.random() > STEPPED:
            return varied(data, self._donors, rng)
        step = np.exp(rng.uniform(np.log(SHORTEST_STEP), np.log(LONGEST_STEP)))
        coordinates, moved = self._coordinates(member), {}
        for index in rng.choice(len(movable), rng.integers(len(movable)) + 1, replace=False):
            drawn = self._numbers[place := movable[index]]
            moved[offsets[place]] = float(np.interp(coordinates[place] + step * rng.normal(), _ranks(drawn), drawn))
        return with_floats(data, moved)

    def _embedded(self, members: Sequence[Member]) -> Floats:
        found = [self._coordinates(member) for member in members]
        columns = list(dict.fromkeys(key for own in found for key in own)) or [None]
        return np.array([[own.get(key, 0.0) for key in columns] for own in found])

    def _coordinates(self, member: Member) -> dict[object, float]:
        found: dict[object, float] = {}
        for place, value in member.leaves.items():
            if type(value) in (int, float) and (drawn := self._numbers.get(place)) is not None:
                found[place] = float(np.interp(float(value), drawn, _ranks(drawn)))
            else:
                found[place, repr(value)] = CHOICE_DISTANCE
        return found


def _ranks(drawn: Floats) -> Floats:
    return np.linspace(-0.5, 0.5, len(drawn))


def _distance(row: LogRow) -> float:
    if row.conclusion_margin is not None:
        return row.conclusion_margin / (1 + abs(row.conclusion_margin))
    return 3.0 if row.premise_margin is None else 2.0 - row.premise_margin / (1 + abs(row.premise_margin))
