"""From a spec to the substrate that it describes."""

import numpy as np

from adversarial_substrates import describe
from adversarial_substrates.grammar.carriers import CARRIERS, Tuning
from adversarial_substrates.grammar.mixing import MIXINGS
from adversarial_substrates.grammar.spreads import ACTIONS
from adversarial_substrates.spec import Channel, Spec
from law_core._support.arrays import Array
from law_core.model.substrate import Substrate, Units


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
    """
    carried = spec.carried

    def subunit(units: Units) -> Array:
        spread = units.spread.astype(np.float32)
        values = {"cont": units.x_c, "disc": units.x_d}
        fields = [_field(channel, values[variable].astype(np.float32), spread) for variable, channel in carried.items()]
        if len(fields) == 2:
            fields = MIXINGS[spec.channels].combine(*fields)
        if spec.nuisance:
            fields.append(np.sin(np.arange(1, spec.nuisance + 1, dtype=np.float32)[:, None] * spread))
        parts = [
            part for field in fields for part in ((field.real, field.imag) if np.iscomplexobj(field) else (field,))
        ]
        return np.concatenate(parts).T

    twin = twin_of(spec)
    return Substrate(
        spec.name,
        subunit,
        x_c=(-1, 1) if spec.continuous else None,
        x_d=tuple(np.linspace(-1, 1, spec.classes)) if spec.discrete else None,
        noise=spec.noise,
        k=spec.k,
        population=spec.population,
        description=describe.sentence(spec),
        formula=describe.formula(spec),
        twin=build(twin) if twin else None,
        # A true invariant is deaf to a turn of phase, and a spec may switch the spread off on purpose.
        ignores_spread=True,
    )


def twin_of(spec: Spec) -> Spec | None:
    """The same field and spread, with x_c in the phase and not in an integer invariant."""
    if spec.continuous is None or not CARRIERS[spec.continuous.carrier].invariant:
        return None
    return spec.model_copy(update={"continuous": spec.continuous.model_copy(update={"carrier": "phase", "rate": 1.0})})


def _field(channel: Channel, value: Array, spread: Array) -> Array:
    carrier, action, s = CARRIERS[channel.carrier], ACTIONS[channel.spread], channel.strength * spread
    tuning = Tuning(channel.rate, channel.points, channel.offset)
    field = action.on_field(carrier.field(action.on_value(value, s), tuning), s)
    return channel.gain * (carrier.readout(field) if carrier.readout else field)
