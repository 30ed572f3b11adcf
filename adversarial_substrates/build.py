"""From a spec to the substrate that it describes."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import scipy

from adversarial_substrates import describe
from adversarial_substrates.grammar.carriers import CARRIERS, Tuning
from adversarial_substrates.grammar.formulas import OWN_DRAWS, SHARED_DRAWS, Tree, evaluate
from adversarial_substrates.grammar.mixing import MIXINGS
from adversarial_substrates.grammar.spreads import ACTIONS
from adversarial_substrates.spec import Channel, Spec
from law_core._support.arrays import Array
from law_core.model.substrate import Substrate, Units

# A formula saturates here. Beside far larger numbers, the noise would be lost to rounding.
LOUDEST = 1e6


def build(spec: Spec) -> Substrate:
    """Make the substrate that a spec describes.

    Parameters
    ----------
    spec : Spec

    Returns
    -------
    Substrate
        It has the spec's name, and describes itself in a sentence and a formula. Where an integer invariant carries
        x_c, it has a twin.

    Examples
    --------
    >>> ring = build(Spec(continuous=Channel(carrier="phase", spread="adds"), k=16))
    >>> ring.variables, ring.feature_count, ring.k
    (('cont',), 2, 16)
    >>> build(Spec(formulas=["1*x_c + 0", "sin(j*spread)"], points=3)).formula
    'x_c, sin(j*spread) for j = 1…3'
    """
    program, names = spec.program, spec.names
    own, shared = (_count(names, draws) for draws in (OWN_DRAWS, SHARED_DRAWS))

    def subunit(units: Units) -> Array:
        # Each value has a column for each sub-unit, and a row for each feature if those differ.
        values = {
            **{name: getattr(units, name) for name in ("x_c", "x_d", "spread", "lam")},
            **dict(zip(OWN_DRAWS, units.draws.T[:own], strict=False)),
            **dict(zip(SHARED_DRAWS, units.shared.T, strict=False)),
            "K": float(spec.k),
            "j": np.arange(1.0, spec.points + 1)[:, None],
            "draw_j": units.draws.T[own:],
        }
        if spec.carried or spec.nuisance:
            values["field"] = _channels(spec, units)
        blocks = [values["field"] if tree == "field" else _rows(tree, values) for tree in program]
        features = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
        return np.asarray(_rotation(len(features)) @ features if spec.rotated else features).T

    twin = twin_of(spec)
    return Substrate(
        spec.name,
        subunit,
        x_c=(-1, 1) if "cont" in spec.variables else None,
        x_d=tuple(np.linspace(-1, 1, spec.classes)) if "disc" in spec.variables else None,
        noise=spec.noise,
        k=spec.k,
        population=spec.population,
        draws=own + spec.points * ("draw_j" in names),
        shared=shared,
        description=describe.sentence(spec),
        formula=describe.formula(spec),
        twin=build(twin) if twin else None,
        # A true invariant is deaf to a turn of phase, and a spec may switch the spread off on purpose.
        ignores_spread=True,
    )


def twin_of(spec: Spec) -> Spec | None:
    """The same field and spread, with x_c in the phase and not in an integer invariant."""
    if spec.continuous is None or not CARRIERS[spec.continuous.carrier].invariant or "x_c" in spec.names:
        return None
    return spec.model_copy(update={"continuous": spec.continuous.model_copy(update={"carrier": "phase", "rate": 1.0})})


def _count(names: set[str], draws: Sequence[str]) -> int:
    return max((number for number, name in enumerate(draws, start=1) if name in names), default=0)


def _rows(tree: Tree, values: dict[str, Any]) -> Array:
    rows = np.atleast_2d(np.clip(evaluate(tree, values), -LOUDEST, LOUDEST))
    return np.broadcast_to(rows, (len(rows), len(values["spread"])))


@cache
def _rotation(size: int) -> Array:
    """The discrete cosine transform, which spreads each feature over the others and needs no seed."""
    return np.asarray(scipy.fft.dct(np.eye(size), axis=0, norm="ortho"))


def _channels(spec: Spec, units: Units) -> Array:
    spread, values = units.spread.astype(np.float32), {"cont": units.x_c, "disc": units.x_d}
    fields = [_field(channel, values[hidden].astype(np.float32), spread) for hidden, channel in spec.carried.items()]
    if len(fields) == 2:
        fields = MIXINGS[spec.channels].combine(*fields)
    if spec.nuisance:
        fields.append(np.sin(np.arange(1, spec.nuisance + 1, dtype=np.float32)[:, None] * spread))
    return np.concatenate(
        [part for field in fields for part in ((field.real, field.imag) if np.iscomplexobj(field) else (field,))]
    )


def _field(channel: Channel, value: Array, spread: Array) -> Array:
    carrier, action, s = CARRIERS[channel.carrier], ACTIONS[channel.spread], channel.strength * spread
    tuning = Tuning(channel.rate, channel.points, channel.offset)
    field = action.on_field(carrier.field(action.on_value(value, s), tuning), s)
    return channel.gain * (carrier.readout(field) if carrier.readout else field)
