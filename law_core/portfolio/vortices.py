"""Optical vortices: a beam of charge ±1 through Kolmogorov phase screens, by split-step FFT. Lengths are in metres."""

from functools import cache

import numpy as np
from scipy import fft

from law_core._support.arrays import Array, Floats
from law_core._support.streams import spawned
from law_core._support.threads import single_threaded
from law_core.model.substrate import Substrate, Units
from law_core.portfolio.system import NOISE, System, own_x_c, real_coordinates

WAVENUMBER = 2 * np.pi / 1.55e-6
PATH = 500.0
WAIST = 0.03
PIXELS, PIXEL = 64, 0.004
SCREENS = 3
ATMOSPHERES = 96
CHARGES = (-1, 1)
# log₁₀ C_n², from the calmest air to the most turbulent. A sub-unit beyond either end is held there.
LEVELS = np.linspace(-17, -12, 21)
# Pixels from the axis, anticlockwise around the beam's bright ring.
RING = np.array([(6, 0), (4, 4), (0, 6), (-4, 4), (-6, 0), (-4, -4), (0, -6), (4, -4)])
# The body is the field at every fourth pixel each way, about half a waist apart.
BODY_STRIDE = 4
AXIS = (np.arange(PIXELS) - PIXELS // 2) * PIXEL


def beam(charge: int) -> Array:
    """The Laguerre–Gauss mode at its waist, indexed [x, y]."""
    position = (AXIS[:, None] + 1j * charge * AXIS) / WAIST
    field: Array = position * np.exp(-np.square(np.abs(position)))
    return field.astype(np.complex64)


def phase_screens(rng: np.random.Generator, count: int) -> Floats:
    """Screens whose Fried parameter is 1 m.

    The frequencies are spaced geometrically, since an FFT's even grid lacks the large eddies that make the beam wander.
    """
    edges = np.append(0, np.geomspace(1e-4, 0.5 / PIXEL, 56))
    edges = np.concatenate([-edges[:0:-1], edges])
    frequency, band = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    amplitude = np.sqrt(0.023 * np.hypot(frequency[:, None], frequency) ** (-11 / 3) * np.outer(band, band))
    waves = np.exp(2j * np.pi * np.outer(AXIS, frequency))
    weights = rng.standard_normal((count, len(band), 2 * len(band))).view(complex)
    screens: Floats = (waves @ (amplitude * weights) @ waves.T).real
    screens -= screens.mean(axis=(1, 2), keepdims=True)
    return screens


def diffract(field: Array, distance: float) -> Array:
    squared = np.square(2 * np.pi * fft.fftfreq(PIXELS, PIXEL))
    transfer = np.exp(-0.5j * distance / WAVENUMBER * (squared[:, None] + squared)).astype(np.complex64)
    return fft.ifft2(fft.fft2(field) * transfer)


def propagate(field: Array, screens: Floats, structure_constant: float) -> Array:
    """Along the whole path, with a screen (first axis) in the middle of each stretch."""
    stretch = PATH / len(screens)
    strength = np.sqrt(0.423 * WAVENUMBER**2 * structure_constant * stretch)
    field = diffract(field, stretch / 2)
    for left, screen in zip(range(len(screens), 0, -1), screens, strict=True):
        phase = (strength * screen).astype(np.float32)
        field = diffract(field * (np.cos(phase) + 1j * np.sin(phase)), stretch if left > 1 else stretch / 2)
    return field


def on_ring(field: Array) -> Array:
    return field[..., RING[:, 0] + PIXELS // 2, RING[:, 1] + PIXELS // 2]


@cache
def _simulation() -> tuple[Array, Array]:
    """The exposures and the fields, by level, charge and atmosphere.

    An exposure is the ring's intensity and its neighbours' mutual coherence, in the ring's vacuum intensity.
    """
    with single_threaded():
        screens = np.array([phase_screens(spawned(0, "vortices", screen), ATMOSPHERES) for screen in range(SCREENS)])
    beams = np.array([beam(charge) for charge in CHARGES])[:, None]
    fields = (propagate(beams, screens, 10**level) for level in LEVELS)
    kept = [(on_ring(field), field[..., ::BODY_STRIDE, ::BODY_STRIDE].copy()) for field in fields]
    rings, bodies = (np.array(parts) for parts in zip(*kept, strict=True))
    rings /= np.sqrt(np.mean(np.square(np.abs(on_ring(diffract(beams, PATH))))))
    coherence = np.roll(rings, -1, axis=-1) * rings.conj()
    return np.concatenate([np.square(np.abs(rings)), real_coordinates(coherence)], axis=-1), bodies


def _draw(table: Array, units: Units) -> Array:
    # Rounding at random makes the mean vary smoothly between levels, while each sub-unit stays a simulated field.
    place = (own_x_c(units) - LEVELS[0]) / (LEVELS[1] - LEVELS[0]) + units.rng.random(len(units.x_c))
    level = place.clip(0, len(LEVELS) - 1).astype(int)
    drawn: Array = table[level, (units.x_d > 0).astype(int), units.rng.integers(ATMOSPHERES, size=len(level))]
    return drawn


def _exposure(units: Units) -> Array:
    return _draw(_simulation()[0], units)


def _field(units: Units) -> Array:
    return real_coordinates(_draw(_simulation()[1], units).reshape(len(units.x_d), -1))


SYSTEM = System(
    Substrate(
        "vortices",
        _exposure,
        x_c=(-15, -13),
        x_d=CHARGES,
        noise=NOISE,
        description="A vortex beam after 500 m of turbulent air: x_d is its charge, x_c is log₁₀ C_n².",
        formula="|u_j|² and u_{j+1}·u_j* at 8 points of the bright ring, in one atmosphere of log₁₀ C_n² = x_c + λξ",
    ),
    paper="clean",
    body=_field,
    caveat="A forward model, never an observation.",
)
