"""A lower bound on disc at any K: the errors of a reader who decides between each two classes along one direction.

The reader names the class that wins all of its duels, so it errs only where the true class loses one. A duel is fought
along Fisher's direction. Bernstein's and Cantelli's inequalities bound the errors of a single cut there from the
moments alone. Where that is not enough, the sub-unit's characteristic function gives the exact law of the shadow along
the direction, and each stretch of it goes to the class that is likelier there. Where x_c carries the classes
around each other, no one direction will do, and the duel goes to the nearest signature. docs/law.md has the proofs.

Directions, cuts and stretches are chosen on half of the grid, so that they cannot thread between its points.
"""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np
import scipy

from law_core._support.arrays import Array, Floats
from law_core._support.threads import single_threaded
from law_core.claims.signature import linear
from law_core.claims.signature.moments import Signature, widths_and_axes
from law_core.claims.signature.quadrature import mean_and_error

# The reader sees its direction modulo a period, so a Fourier series holds all of the law, whatever its tails.
# The series has HARMONICS² terms, and the reader blurs the shadow until the last of them is under e^(−BLUR²/2).
HARMONICS, BLUR, BINS = 8, 4.5, 256
# The period leaves so many floor-widths between the last signature and the first.
SPARE_WIDTHS = 10
MOST_LANDMARKS = 32


class Duel(NamedTuple):
    """Two classes along one direction. `centres` and `variances` are the shadow's, by class and x_c."""

    classes: tuple[int, int]
    direction: Floats
    centres: Floats
    variances: Floats


def at_least(signature: Signature, enough: float = 1.0, caution: float = 0.0) -> float:
    """A lower bound on disc, less `caution` standard errors of the grid. It is refined only until it is `enough`."""
    with single_threaded():
        duels = [_duel(signature, pair) for pair in combinations(range(signature.class_count), 2)]
        errors = np.array([_errors_of_a_cut(signature, duel) for duel in duels])

        def bound() -> float:
            lost, doubt = mean_and_error(errors.sum(axis=0))
            return max(0.0, 1 - (lost + caution * doubt) / (signature.class_count - 1))

        # The worst duel goes first, since it alone may settle that the bound is not enough.
        order, allowed = np.argsort(-errors.mean(axis=1)), (1 - enough) * (signature.class_count - 1)
        for done, place in enumerate(order):
            if bound() >= enough or (enough < 1 and errors[order[:done]].mean(axis=1).sum() > allowed):
                break
            for reader in (_exact_errors, _errors_of_the_nearest) if signature.x.any() else (_exact_errors,):
                if bound() < enough:
                    errors[place] = min(errors[place], reader(signature, duels[place]), key=np.mean)
    return bound()


def _duel(signature: Signature, pair: tuple[int, int]) -> Duel:
    direction, rows = linear.fisher(signature, pair), list(pair)
    variances = np.maximum(signature.floors[rows] @ direction @ direction, 1)
    return Duel(pair, direction, signature.means[rows] @ direction, variances)


def _errors_of_a_cut(signature: Signature, duel: Duel) -> Floats:
    """At each x_c, a bound on the sum of the two classes' chances of crossing a cut between their nearest points."""
    (above, below), widths = duel.centres[:, signature.half], np.sqrt(duel.variances.mean(axis=1))
    cut = (above.min() * widths[1] + below.max() * widths[0]) / widths.sum()
    room = (duel.centres - cut) * [[1], [-1]]
    return np.asarray(_crossing(room, duel.variances, signature.reach[list(duel.classes)]).sum(axis=0))


def _crossing(room: Floats, variances: Floats, reach: Floats) -> Floats:
    """A bound on the chance that the shadow strays by `room` to one side: Bernstein's or Cantelli's."""
    room = np.maximum(room, 0)
    return np.minimum(np.exp(-(room**2) / (2 * (variances + reach * room / 3))), variances / (variances + room**2))


def _errors_of_the_nearest(signature: Signature, duel: Duel) -> Floats:
    """The same for a reader who names the class of the nearest of some landmarks, so that its cut follows x_c."""
    means, floors, reach = (part[list(duel.classes)] for part in (signature.means, signature.floors, signature.reach))
    widths, axes = widths_and_axes(floors.mean(axis=(0, 1)))
    whitening, errors = axes / widths, np.zeros(len(signature.x))
    for seen in (signature.half, ~signature.half):
        landmarks = means[:, seen][:, :: math.ceil(seen.sum() / MOST_LANDMARKS)]
        for own in range(2):
            centres = means[own, ~seen]
            distances = scipy.spatial.distance.cdist(centres @ whitening, landmarks[own] @ whitening)
            home, rivals = landmarks[own, distances.argmin(axis=1), None], landmarks[1 - own]
            # To be misread, a shadow must cross the cut between its own landmark and one of the other class's.
            normals = (home - rivals) @ whitening @ whitening.T
            normals /= np.maximum(np.linalg.norm(normals, axis=-1, keepdims=True), np.finfo(float).tiny)
            room = np.vecdot(normals, centres[:, None] - (home + rivals) / 2)
            variances = np.maximum(np.vecdot(normals @ floors[own, ~seen], normals), 1)
            errors[~seen] += np.minimum(_crossing(room, variances, reach[own, ~seen, None]).sum(axis=1), 1)
    return errors


def _exact_errors(signature: Signature, duel: Duel) -> Floats:
    """The duel's errors exactly, where each half of the grid is read by the stretches that suit the other half."""
    span = float(np.ptp(duel.centres[:, signature.half]))
    # A floor that is wider than the span hides the classes unless it is a comb or mostly tail, and then detail counts.
    period = span + SPARE_WIDTHS * min(math.sqrt(duel.variances.mean()), max(span, 1))
    t = 2 * np.pi / period * np.arange(HARMONICS**2)
    blur = max(1.0, BLUR / t[-1])
    phi = _characteristic(signature, duel, t[1]) * np.exp(1j * duel.centres[..., None] * t - (blur * t) ** 2 / 2)
    # The chance of each bin of the period.
    chances = np.fft.irfft(phi.conj() * np.sinc(t / t[1] / BINS), BINS)
    # A Cauchy kernel gives a stretch where neither class was seen to the nearer one.
    kernel = 0.9 + 0.1 * np.exp(-t * period / 64)

    def errors(seen: Array) -> Floats:
        first_wins = np.fft.irfft(((phi[0] - phi[1])[seen].mean(axis=0) * kernel).conj(), BINS) > 0
        return np.asarray(chances[0] @ ~first_wins + chances[1] @ first_wins)

    return np.maximum(np.where(signature.half, errors(~signature.half), errors(signature.half)), 0)


def _characteristic(signature: Signature, duel: Duel, fundamental: float) -> Array:
    """Of the sub-units' fluctuation along the direction, at each harmonic, by class and x_c."""
    parts = []
    for _, _, shares, weights in signature.steps(duel.classes):
        wave = np.exp(1j * fundamental * (duel.direction @ shares))
        low = _powers(wave)
        # Harmonic 8a + b is the product of two waves, so one matrix product sums over the nodes for all of them.
        high = _powers(low[:, -1] * wave) * weights[:, None]
        parts.append((high @ low.swapaxes(1, 2)) ** signature.k)
    return np.concatenate(parts).reshape(2, len(signature.x), -1)


def _powers(wave: Array) -> Array:
    powers = np.ones((len(wave), HARMONICS, wave.shape[1]), complex)
    for order in range(1, HARMONICS):
        np.multiply(powers[:, order - 1], wave, out=powers[:, order])
    return powers
