"""A lower bound on cont at any K: the R² of the best linear reader of some waves of the shadow.

The shadow's characteristic function is the noise's times a sub-unit's to the power K. It gives the mean and the
covariance of cos(t·shadow) and sin(t·shadow) exactly, and those are all that a linear reader needs. Waves are bounded,
so rare loud sub-units cannot drown them, and they see the size and the shape of the floor as well as its mean.
"""

from dataclasses import replace

import numpy as np

from law_core._support.arrays import Floats
from law_core._support.threads import single_threaded
from law_core.claims.signature import linear
from law_core.claims.signature.moments import Signature, once, pooled, widths_and_axes

WAVES = 8
# In radians for each noise width. The noise leaves a faster wave under a third of its amplitude.
FASTEST = 1.5
# The linear reader takes no feature to be sharper than 1, which at this amplitude is a slight ridge penalty.
AMPLITUDE = 30


@once
def share(signature: Signature) -> float:
    """The better of two directions: that in which the shadow's mean follows x_c, and that in which its size does."""
    with single_threaded():
        return max(linear.share(_of_waves(signature, *along)) for along in _directions(signature))


def _directions(signature: Signature) -> list[tuple[Floats, float]]:
    """Each with the shadow's width along it. They are chosen on half of the grid."""
    x = np.tile(signature.x[signature.half], signature.class_count)
    means, floors = (np.concatenate(part[:, signature.half]) for part in (signature.means, signature.floors))
    widths, axes = widths_and_axes(pooled(means, floors))
    whitening = axes / widths
    centred = (means - means.mean(axis=0)) @ whitening
    swelling = whitening.T @ np.tensordot(x, floors, 1) @ whitening + centred.T * x @ centred
    rates, shapes = np.linalg.eigh(swelling)
    chosen = [whitening @ white for white in (x @ centred, shapes[:, np.argmax(np.abs(rates))]) if white.any()]
    units = [direction / np.linalg.norm(direction) for direction in chosen]
    return [(unit, float(np.linalg.norm(unit @ axes * widths))) for unit in units]


def _of_waves(signature: Signature, direction: Floats, width: float) -> Signature:
    """The moments of the waves along one direction, as if they were the shadow."""
    t = np.geomspace(0.5 / width, FASTEST, WAVES)
    # Frequencies t_a + t_b and t_a − t_b give the second moments, and t_a + 0 the first.
    others = np.concatenate([t, -t, [0]])
    sums, centres = t[:, None] + others, np.concatenate(signature.means) @ direction
    phi = np.exp(1j * centres[:, None, None] * sums - sums**2 / 2)
    for rows, _, shares, weights in signature.steps():
        waves = np.exp(1j * t[:, None] * (direction @ shares)[:, None])
        partners = np.concatenate([waves, waves.conj(), np.ones_like(waves[:, :1])], axis=1)
        phi[rows] *= (waves * weights[:, None] @ partners.swapaxes(1, 2)) ** signature.k
    plus, minus, first = phi[..., :WAVES], phi[..., WAVES:-1], phi[..., -1]
    means = np.concatenate([first.real, first.imag], axis=-1)
    seconds = np.block([[(plus + minus).real, (plus - minus).imag], [(plus + minus).imag, (minus - plus).real]]) / 2
    floors = seconds - means[:, :, None] * means[:, None]
    shape = (*signature.means.shape[:2], 2 * WAVES)
    return replace(signature, means=AMPLITUDE * means.reshape(shape), floors=AMPLITUDE**2 * floors.reshape(*shape, -1))
