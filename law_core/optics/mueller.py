"""Mueller calculus. Q > 0 is polarised across the plane of incidence (s).

An element acts on the four Stokes arrays directly, which spares a 4 × 4 matrix for every ray.
"""

from typing import NamedTuple

import numpy as np

from law_core._support.arrays import Floats

Values = Floats | float


class Stokes(NamedTuple):
    i: Values
    q: Values
    u: Values
    v: Values


UNPOLARISED = Stokes(1.0, 0.0, 0.0, 0.0)


def refracted_cosine(cos_in: Values, index_ratio: Values) -> Values:
    """Snell's law, for a ray that is not totally reflected. `index_ratio` is far side over near side."""
    return np.sqrt(1 - (1 - cos_in**2) / index_ratio**2)


def reflection_amplitudes(cos_in: Values, cos_out: Values, index_ratio: Values) -> tuple[Values, Values]:
    """Fresnel's r_s and r_p."""
    return (
        (cos_in - index_ratio * cos_out) / (cos_in + index_ratio * cos_out),
        (index_ratio * cos_in - cos_out) / (index_ratio * cos_in + cos_out),
    )


def diattenuate(light: Stokes, power_s: Values, power_p: Values) -> Stokes:
    mean, half_difference, coherent = ((power_s + power_p) / 2, (power_s - power_p) / 2, np.sqrt(power_s * power_p))
    return Stokes(
        mean * light.i + half_difference * light.q,
        half_difference * light.i + mean * light.q,
        coherent * light.u,
        coherent * light.v,
    )


def transmit(light: Stokes, cos_in: Values, cos_out: Values, index_ratio: Values) -> Stokes:
    """The power that crosses one face."""
    r_s, r_p = reflection_amplitudes(cos_in, cos_out, index_ratio)
    # At grazing incidence rounding can leave a reflectance a hair above 1.
    return diattenuate(light, np.maximum(1 - r_s**2, 0), np.maximum(1 - r_p**2, 0))


def rotate(light: Stokes, angle: Values) -> Stokes:
    """The same light in a frame turned by `angle` about the ray."""
    cos, sin = np.cos(2 * angle), np.sin(2 * angle)
    return Stokes(light.i, cos * light.q + sin * light.u, cos * light.u - sin * light.q, light.v)


def retard(light: Stokes, retardance: Values, fast_axis: Values = 0.0) -> Stokes:
    aligned = rotate(light, fast_axis)
    cos, sin = np.cos(retardance), np.sin(retardance)
    delayed = aligned._replace(u=cos * aligned.u + sin * aligned.v, v=cos * aligned.v - sin * aligned.u)
    return rotate(delayed, -fast_axis)


def through_slab(incidence: Floats, index: float, retardance: Values, fast_axis: float) -> Stokes:
    """Unpolarised light through a birefringent parallel slab. Past 90° a ray misses and carries nothing."""
    cos_outside = np.where(np.abs(incidence) < np.pi / 2, np.cos(incidence), 0.0)
    cos_inside = refracted_cosine(cos_outside, index)
    inside = retard(transmit(UNPOLARISED, cos_outside, cos_inside, index), retardance, fast_axis)
    return transmit(inside, cos_inside, cos_outside, 1 / index)


def total_reflection_retardance(cos_in: Values, index_ratio: float) -> Values:
    """How far p runs ahead of s, past the critical angle. `index_ratio` is far side over near side."""
    sin_squared = 1 - cos_in**2
    return 2 * np.arctan2(cos_in * np.sqrt(sin_squared - index_ratio**2), sin_squared)


def reflect_totally(light: Stokes, cos_in: Values, index_ratio: float) -> Stokes:
    return retard(light, -total_reflection_retardance(cos_in, index_ratio))
