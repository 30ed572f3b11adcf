"""Evoked potentials: how many trials does an average need, and at what jitter is the wave lost?

A trial is one EEG channel in µV. Its wave peaks at the subject's latency x_c plus a jitter of λ·ξ, both in ms, and is
larger after the rare oddball than after the standard tone. Each trial has noise of its own, correlated in time.
"""

import numpy as np
from scipy import stats

from law_core import Substrate

TIMES = np.arange(-200, 1000, 25.0)
WAVE_WIDTH, STANDARD, ODDBALL = 50.0, 3.0, 10.0
NOISE, NOISE_MEMORY = 10.0, 50.0


def trial(units):
    height = np.where(units.x_d == "oddball", ODDBALL, STANDARD)
    peak = units.x_c + units.spread
    return height[:, None] * np.exp(-0.5 * ((TIMES - peak[:, None]) / WAVE_WIDTH) ** 2)


erp = Substrate(
    "evoked potential",
    trial,
    x_c=stats.norm(400, 40),
    x_d={"standard": 0.8, "oddball": 0.2},
    unit_noise=NOISE**2 * np.exp(-np.abs(TIMES - TIMES[:, None]) / NOISE_MEMORY),
)
