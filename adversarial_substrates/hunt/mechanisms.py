"""Grouping counterexamples by how they break a claim: by what is left of them after shrinking."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from adversarial_substrates.grammar.carriers import CARRIERS
from adversarial_substrates.grammar.spreads import ACTIONS
from adversarial_substrates.hunt.rows import Row
from law_core.claims.claim import VARIABLE_NAMES


def traits(row: Row, *, with_carriers: bool = False) -> tuple[str, ...]:
    """Most carriers break a claim alike under one spread, so they count only where there is no spread."""
    spec = row.spec
    channels = {VARIABLE_NAMES[variable]: channel for variable, channel in spec.carried.items()}
    found = [
        f"{name}'s spread {ACTIONS[channel.spread].words}"
        for name, channel in channels.items()
        if channel.spread != "none"
    ]
    if with_carriers or not found:
        found += [f"{name} is {CARRIERS[channel.carrier].words}" for name, channel in channels.items()]
    if spec.population != "gaussian":
        found.append("the population is not Gaussian")
    if len(channels) == 2 and spec.channels != "separate":
        found.append("x_c and x_d share features")
    return (*found, *(f"it shows in {score}" for score in row.fails_on))


@dataclass
class Mechanism:
    """A confirmed find, and how many other candidates had all of its traits."""

    find: Row
    alike: int = 0

    @property
    def words(self) -> str:
        return "; ".join(traits(self.find))

    def explains(self, row: Row) -> bool:
        return set(traits(self.find)) <= set(traits(row, with_carriers=True))


def distinct(mechanisms: Sequence[Mechanism]) -> list[Mechanism]:
    """Simplest first. One that only adds traits to a simpler one, found later, is folded into it."""
    kept: list[Mechanism] = []
    for mechanism in sorted(mechanisms, key=lambda mechanism: len(traits(mechanism.find))):
        if simpler := next((other for other in kept if other.explains(mechanism.find)), None):
            simpler.alike += 1 + mechanism.alike
        else:
            kept.append(replace(mechanism))
    return kept
