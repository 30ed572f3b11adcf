"""A spec in a sentence, in a formula and as Python."""

from adversarial_substrates.grammar.carriers import CARRIERS
from adversarial_substrates.grammar.mixing import MIXINGS
from adversarial_substrates.grammar.spreads import ACTIONS
from adversarial_substrates.spec import Channel, Spec
from law_core.claims.claim import VARIABLE_NAMES


def sentence(spec: Spec) -> str:
    names = {"cont": "x_c", "disc": f"x_d ({spec.classes} classes)"}
    parts = [
        f"{names[variable]} is {CARRIERS[channel.carrier].words} and the spread {ACTIONS[channel.spread].words}"
        for variable, channel in spec.carried.items()
    ]
    if len(parts) == 2:
        parts.append(f"the two are {MIXINGS[spec.channels].words}")
    if spec.nuisance:
        parts.append(f"the spread alone fills {spec.nuisance} of the features")
    population = spec.population.replace("_", " ")
    return "; ".join([*parts, f"K = {spec.k} from a {population} population, with noise {spec.noise:g}."])


def formula(spec: Spec) -> str:
    """One sub-unit. A complex field gives its real and imaginary parts as features."""
    fields = [_field(VARIABLE_NAMES[variable], channel) for variable, channel in spec.carried.items()]
    mixed = MIXINGS[spec.channels].formula.format(*fields) if len(fields) == 2 else fields[0]
    return f"{mixed}, sin(mλξ) for m = 1…{spec.nuisance}" if spec.nuisance else mixed


def code(part: Spec | Channel) -> str:
    """The call that makes it, without the defaults."""
    given = {name: getattr(part, name) for name in part.model_dump(exclude_defaults=True)}
    arguments = (
        f"{name}={code(value) if isinstance(value, Channel) else repr(value)}" for name, value in given.items()
    )
    return f"{type(part).__name__}({', '.join(arguments)})"


def _field(label: str, channel: Channel) -> str:
    carrier, action = CARRIERS[channel.carrier], ACTIONS[channel.spread]
    s = f"{channel.strength:g}λξ"
    value = action.value_formula.format(u=label, s=s)
    field = carrier.formula.format(
        u=value, rate=f"{channel.rate:g}", offset=f"{channel.offset:g}", points=channel.points
    )
    field = carrier.readout_formula.format(field=action.field_formula.format(field=field, s=s))
    gain = "" if channel.gain == 1 else f"{channel.gain:g}·"
    count = channel.points | 1 if carrier.readout else channel.points
    return f"{gain}{field}" + (f" at {count} points" if count > 1 and "points" in carrier.tuned_by else "")
