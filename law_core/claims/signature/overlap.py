"""Upper bounds on recovery at any K, from how much two states of one sub-unit overlap.

The shadow has the law of the mean of K sub-units that each carry noise √K times as wide as its own. A reader who is
shown those singly does at least as well as any reader of the shadow. For that reader the Bhattacharyya affinity
∫√(pq) of two states is one sub-unit's raised to the power K, and it limits how well the states can be told apart.
docs/law.md has the proof.

The affinity is integrated block by block: a pair of states, some nodes of the population, and one noisy point around
each node's features. This amounts to telling the reader which block each sub-unit came from, so too few nodes can only
loosen the bound.
"""

import math

import numpy as np

from law_core._support.arrays import Floats, Indices
from law_core._support.streams import spawned
from law_core._support.threads import single_threaded
from law_core.claims.signature.quadrature import NODES, even_rule
from law_core.model.substrate import Substrate, Variable

BLOCKS = 8
# Blocks times features, past which the integral would take minutes.
MOST_WORK = 2**20
# What a block costs besides its features.
BLOCK_WORK = 64


def at_most(
    substrate: Substrate, variable: Variable, lam: float, refinement: int, seed: int, enough: float = 1.0
) -> float | None:
    """An upper bound on the variable's recovery, or None where the job is past the limits.

    Once the bound is sure to exceed `enough`, a rough one is returned. The sub-units must be independent and alike.
    """
    # One sub-unit in 10 K can give a variable away, so a thorough look takes nodes in proportion to K.
    blocks = BLOCKS * refinement**2 * max(1.0, substrate.k / 64) ** min(1.0, refinement / 2)
    pairs = substrate.class_count - (variable == "disc")
    count = pairs * math.ceil(blocks / pairs)
    if count * (BLOCK_WORK + substrate.width) > MOST_WORK:
        return None
    rule, rng = even_rule(substrate.population, NODES, count), spawned(seed, "overlap", refinement, float(lam))

    def bound(shortfall: float) -> float:
        apart = 1 - (1 - min(shortfall, 1)) ** (2 * substrate.k)
        return float(apart if variable == "cont" else math.sqrt(apart))

    total = 0.0
    places = (rng.permutation(count) + rng.random(count)) / count
    with single_threaded():
        for done, (block, place) in enumerate(zip(rng.permutation(count), places, strict=True), start=1):
            # For x_c the states are x and −x, drawn in proportion to x². For x_d they are neighbouring classes.
            x = np.cbrt(place) * np.array([1, -1]) if variable == "cont" else np.full(2, 2 * place - 1)
            classes = done % pairs + np.array([0, variable == "disc"])
            atoms = _atoms(
                substrate, substrate.unscaled(x), classes, rule.nodes[0, block], lam, int(rng.integers(2**62))
            )
            total += _shortfall(atoms, rule.weights[block], rng)
            if bound(total / count) > enough:
                break
    return bound(total / done)


def _atoms(substrate: Substrate, x_c: Floats, classes: Indices, xi: Floats, lam: float, stream: int) -> Floats:
    """Both states' features at the nodes, in widths of a sub-unit's noise. The two get the same draws."""
    batches = (substrate.units(x_c[[i]], classes[[i]], xi[None], lam, spawned(stream)) for i in range(2))
    atoms = np.concatenate([substrate.coordinates(substrate.evaluate(units).astype(float)) for units in batches])
    return np.asarray((atoms - np.median(atoms, axis=0)) / (substrate.noise * math.sqrt(substrate.k)))


def _shortfall(atoms: Floats, weights: Floats, rng: np.random.Generator) -> float:
    """1 − ∫√(pq), for the two mixtures of unit Gaussians around the atoms."""
    points = atoms + rng.standard_normal(atoms.shape)
    logs = points @ atoms.T
    logs -= 0.5 * np.einsum("af,af->a", atoms, atoms)
    logs -= logs.max(axis=1, keepdims=True)
    # Single precision is several times faster, but for its denormal numbers.
    densities = np.exp(np.maximum(logs, -60, out=logs).astype(np.float32)).reshape(-1, len(weights))
    p, q = (densities @ weights.astype(np.float32)).reshape(-1, 2).astype(float).T
    return float(np.tile(weights, 2) @ ((np.sqrt(p) - np.sqrt(q)) ** 2 / (p + q))) / 2
