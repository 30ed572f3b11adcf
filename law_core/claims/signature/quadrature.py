"""Nodes and weights for averaging over a population, however that population is given.

A carrier can be too fast for any fixed rule, and an error that all states shared would pass for a signature.
So each state has its own shift of the nodes, and the two halves of the grid have their own samples of ξ.
"""

import math
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from scipy.special import ndtr

from law_core._support.arrays import Array, Floats
from law_core._support.streams import spawned
from law_core.model import arguments
from law_core.model.populations import sampler_for
from law_core.model.substrate import Substrate

# Quantiles come from large sorted samples.
POOL_SIZE = 2**20
# Nodes are even in the normal score, out to the rarest draw of a pool: the tails decide rare events.
LAST_SCORE = 4.75
NODES = 256
SHIFTS = 16
# A sub-unit with randomness of its own is sampled, and the error of its mean must stay well under the floor.
RANDOM_UNITS_PER_K = 64
# A dense rule's nodes for one state, and for all of its shifts together.
DENSE_NODES_PER_K, DENSE_SHIFTED_PER_K = 8, 2048
SMALL_RULE = 2**14
MOST_ATOMS = 16


@dataclass(frozen=True)
class Rule:
    """`nodes` is indexed by half, shift and node, and `weights` by shift and node."""

    nodes: Floats
    weights: Floats

    def for_states(self, halves: Array, rng: np.random.Generator) -> tuple[Floats, Floats]:
        shifts = rng.integers(len(self.weights), size=len(halves))
        return self.nodes[halves.astype(int), shifts], self.weights[shifts]


def _pools(population: object) -> Floats:
    drawn = arguments.population_draw("ξ", sampler_for(population), spawned(0, "pool"), (2 * POOL_SIZE, 1))
    return np.sort(drawn.reshape(2, POOL_SIZE))


# Only a name is sure to mean the same thing next time.
_named_pools = cache(_pools)


@cache
def _atoms(population: str) -> Rule | None:
    """A population of a few values needs one node for each."""
    pools = _named_pools(population)
    if np.count_nonzero(np.diff(pools[0])) >= MOST_ATOMS:
        return None
    values, counts = np.unique(pools, return_counts=True)
    return Rule(np.broadcast_to(values, (2, 1, len(values))), counts[None] / pools.size)


def rule_for(substrate: Substrate, lam: float, refinement: int, most_nodes: int | None = None) -> Rule:
    """With `most_nodes`, a dense rule: as far as so many nodes allow, it meets one sub-unit in some hundreds of K."""
    is_random, k = substrate.is_random(lam), substrate.k
    if lam == 0 and not is_random:
        return Rule(np.zeros((2, 1, 1)), np.ones((1, 1)))
    if not is_random and isinstance(substrate.population, str) and (atoms := _atoms(substrate.population)):
        return atoms
    # The floor narrows as 1/√K, and the error of the mean has to narrow with it.
    count = round(NODES * refinement * max(1.0, math.sqrt(k / 64)))
    if most_nodes is not None:
        count = max(count, RANDOM_UNITS_PER_K * k if is_random else min(DENSE_NODES_PER_K * k, most_nodes))
        return even_rule(substrate.population, count, max(2, min(DENSE_SHIFTED_PER_K * k, POOL_SIZE) // count))
    if is_random and RANDOM_UNITS_PER_K * k * refinement > count:
        return even_rule(substrate.population, RANDOM_UNITS_PER_K * k * refinement, 2)
    return even_rule(substrate.population, count, SHIFTS)


def even_rule(population: object, count: int, shifts: int) -> Rule:
    if isinstance(population, str):
        return (_small_rule if count * shifts <= SMALL_RULE else _large_rule)(population, count, shifts)
    return _rule(_pools(population), count, shifts)


def _named_rule(population: str, count: int, shifts: int) -> Rule:
    return _rule(_named_pools(population), count, shifts)


# A search meets the same few rules again and again, but the largest take tens of megabytes.
_small_rule, _large_rule = lru_cache(64)(_named_rule), lru_cache(2)(_named_rule)


def _rule(pools: Floats, count: int, shifts: int) -> Rule:
    scores = np.linspace(-LAST_SCORE, LAST_SCORE, count * shifts).reshape(count, shifts).T
    weights = np.exp(-0.5 * scores**2)
    return Rule(pools[:, (ndtr(scores) * POOL_SIZE).astype(int)], weights / weights.sum(axis=1, keepdims=True))


def mean_and_error(values: Floats) -> tuple[float, float]:
    """Of values taken in order, one from each equal part of a range. Their differences give the standard error."""
    return float(values.mean()), math.sqrt(np.sum(np.diff(values) ** 2) / 2) / len(values)
