"""Audits of a "resists": small ensembles, loud noise and weak probes all pass for resistance."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress

import numpy as np

from law_core import thresholds
from law_core._support import limits
from law_core.model.noise import TooManyCounts, in_words
from law_core.model.substrate import Substrate, Variable
from law_core.readers import Interval
from law_core.readers.ideal.reader import IdealReader

K_FACTOR = 8
NOISE_SHARES = (1 / 2, 1 / 4, 1 / 8)
# With no noise: precisions of the readout, as shares of a feature's standard deviation.
PRECISION_SHARES = (1, 0.1, 0.01, 0.001)
SWEEP_WIDTH = 0.1
PROBE_SHORTFALL = 0.1


def _swept(own: float, readers: Mapping[float, IdealReader]) -> dict[float, Interval]:
    """An audit never fails, so it leaves out a setting of its own making that passes the limit on counts."""
    sweep = {}
    for setting, reader in readers.items():
        with nullcontext() if setting == own else suppress(TooManyCounts):
            sweep[setting] = reader.bracket("cont", reader.lambdas[-1], SWEEP_WIDTH)
    return sweep


def recovery_against_k(reader: IdealReader) -> dict[float, Interval]:
    k = reader.substrate.k
    sizes = sorted({max(1, k // K_FACTOR), k, min(limits.MAX_K, k * K_FACTOR)})
    return _swept(k, {size: reader.with_k(size) for size in sizes})


def finite_ensemble_flag(k: int, sweep: Mapping[float, Interval]) -> str | None:
    largest = max(sweep)
    own, larger = sweep[k], sweep[largest]
    if larger.low > max(thresholds.CONT_RESISTS, own.high or own.low):
        return f"a small ensemble hides x_c: cont rises from {own} at K = {k} to {larger} at K = {largest:.0f}"
    return None


def audited_noise(substrate: Substrate, lam: float) -> float:
    """The substrate's own place in the sweep: its noise's width, or 0 where some of the signal has none."""
    return substrate.noise_width if substrate.has_upper_bound(lam) else 0.0


def noise_note(substrate: Substrate, lam: float) -> str | None:
    """What the one figure for the noise stands for, where it is not the one width that was given."""
    if substrate.has_plain_noise:
        return None
    forms = {"after the average": substrate.noise, "on each sub-unit": substrate.unit_noise}
    parts = [f"{in_words(form)} {where}" for where, form in forms.items() if isinstance(form, str) or np.any(form)]
    typical = f"{substrate.noise_width:g} on a typical feature of the shadow at K = {substrate.k}"
    note = f"the noise is {' and '.join(parts) or 'nil'}: {typical}"
    if substrate.noise_at(substrate.k).has_likelihood:
        return note
    if substrate.has_upper_bound(lam):
        return f"{note}. Some direction has none, and is left out, since the signal has no part in it at λ = {lam:g}"
    return f"{note}. Some direction has none, so there is no upper bound, and the audit adds its noise to every feature"


def recovery_against_noise(reader: IdealReader, deviation: Callable[[], float]) -> dict[float, Interval]:
    """From the loudest noise down. Where there is none, it is added in proportion to the features' `deviation`."""
    noise = audited_noise(reader.substrate, reader.lambdas[-1])
    scale, shares = (noise, NOISE_SHARES) if noise else (deviation(), PRECISION_SHARES)
    others = [scale * share for share in shares]
    readers = {width: reader.with_noise(width) for width in others} | {noise: reader}
    return _swept(noise, {width: readers[width] for width in sorted(readers, reverse=True)})


def noise_flag(noise: float, sweep: Mapping[float, Interval]) -> str | None:
    if not noise:
        resisted = [width for width, (_, high) in sweep.items() if high is not None and high < thresholds.CONT_RESISTS]
        return f"x_c resists a readout with noise {min(resisted):g}, and may show in a finer one" if resisted else None
    least = max(thresholds.CONT_RESISTS, sweep[noise].high or 0)
    if showing := [width for width, bracket in sweep.items() if bracket.low > least]:
        width = max(showing)
        return f"the noise hides x_c: cont is {sweep[noise]} at noise {noise:g}, and {sweep[width]} at noise {width:g}"
    return None


def weak_probe_flag(
    variable: Variable, lambdas: Sequence[float], scores: Sequence[float], brackets: Sequence[Interval]
) -> str | None:
    shortfall, lam, score, low = max(
        (bracket.low - score, lam, score, bracket.low)
        for lam, score, bracket in zip(lambdas, scores, brackets, strict=True)
    )
    if shortfall > PROBE_SHORTFALL:
        return f"the paper's probes fall short: {variable}({lam:g}) = {score:.3f}, where {low:.2f} or more can be read"
    return None
