"""A lower bound on cont at any K: the R² of the best linear reader of some waves of the shadow.

The shadow's characteristic function is the noise's times a sub-unit's to the power K. It gives the mean and the
covariance of cos(t·shadow) and sin(t·shadow) exactly, and those are all that a linear reader needs. Waves are bounded,
so rare loud sub-units cannot drown them, and they see the size and the shape of the floor as well as its mean.
"""

from dataclasses import replace

import numpy as np

from law_core._support.arrays import Array, Floats
from law_core._support.threads import single_threaded
from law_core.claims.signature import linear
from law_core.claims.signature.moments import Signature, once, pooled, widths_and_axes

# The waves are shared among the directions, within these limits for each.
WAVES, DIRECTIONS, MOST_RUNGS = 32, 8, 8
# In radians for each width of the shadow, and for each of the noise, which leaves a faster wave little amplitude.
SLOWEST, FASTEST = 0.7, 1.3
NODES_PER_CHUNK = 2**12
# The linear reader takes no feature to be sharper than 1, which at this amplitude is a slight ridge penalty.
AMPLITUDE = 30


@once
def share(signature: Signature) -> float:
    """All the waves are read together, so that a size which shows a little in many directions adds up."""
    with single_threaded():
        directions = _directions(signature)
        rungs = min(MOST_RUNGS, WAVES // len(directions))
        ladders = np.geomspace(SLOWEST, FASTEST / np.linalg.norm(directions, axis=1), rungs)
        return linear.share(_of_waves(signature, np.concatenate(ladders[..., None] * directions)))


def _directions(signature: Signature) -> Floats:
    """That in which the shadow's mean follows x_c, and those in which its size does most.

    Along each the shadow has a width of 1. They are chosen on half of the grid.
    """
    x = np.tile(signature.x[signature.half], signature.class_count)
    means, floors = (np.concatenate(part[:, signature.half]) for part in (signature.means, signature.floors))
    widths, axes = widths_and_axes(pooled(means, floors))
    whitening = axes / widths
    centred = (means - means.mean(axis=0)) @ whitening
    swelling = whitening.T @ np.tensordot(x, floors, 1) @ whitening + centred.T * x @ centred
    rates, shapes = np.linalg.eigh(swelling)
    chosen = list(shapes.T[np.argsort(-np.abs(rates))[: DIRECTIONS - 1]])
    if len(rates) > 1 and (slope := x @ centred).any():
        chosen.append(slope / np.linalg.norm(slope))
    return np.asarray(chosen @ whitening.T)


def _of_waves(signature: Signature, t: Floats) -> Signature:
    """The moments of the waves whose frequencies are the rows of `t`, as if they were the shadow."""
    # Frequencies t_a + t_b and t_a − t_b give the second moments, and t_a + 0 the first.
    count, sums = len(t), t[:, None] + np.concatenate([t, -t, 0 * t[:1]])
    centres = np.exp(1j * np.concatenate(signature.means) @ t.T)[..., None]
    phi = centres * _partners(centres) * np.exp(-np.vecdot(sums, sums) / 2)
    for rows, _, shares, weights in signature.steps():
        step = max(1, NODES_PER_CHUNK // weights.shape[1])
        for some in (slice(start, start + step) for start in range(0, len(weights), step)):
            waves = np.exp(1j * (t @ shares[some]))
            phi[rows][some] *= (waves * weights[some, None] @ _partners(waves)) ** signature.k
    plus, minus, first = phi[..., :count], phi[..., count:-1], phi[..., -1]
    means = np.concatenate([first.real, first.imag], axis=-1)
    seconds = np.block([[(plus + minus).real, (plus - minus).imag], [(plus + minus).imag, (minus - plus).real]]) / 2
    floors = seconds - means[:, :, None] * means[:, None]
    shape = (*signature.means.shape[:2], 2 * count)
    return replace(signature, means=AMPLITUDE * means.reshape(shape), floors=AMPLITUDE**2 * floors.reshape(*shape, -1))


def _partners(waves: Array) -> Array:
    """As columns: the waves, their conjugates, and a constant."""
    return np.concatenate([waves, waves.conj(), np.ones_like(waves[:, :1])], axis=1).swapaxes(1, 2)
