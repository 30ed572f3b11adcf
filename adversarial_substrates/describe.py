"""A subject in a sentence, in a formula and as Python."""

import re

from adversarial_substrates.grammar.carriers import CARRIERS
from adversarial_substrates.grammar.formulas import INDEXED, parse, show
from adversarial_substrates.grammar.mixing import MIXINGS
from adversarial_substrates.grammar.spreads import ACTIONS
from adversarial_substrates.member import Member, Subject
from adversarial_substrates.spec import Channel, Spec
from law_core.claims.claim import VARIABLE_NAMES

# A factor or a divisor of 1, and a term of 0.
NEUTRAL = r"(?<![\d.])(1·|1(?=λ)|0 \+ )|/1(?![\d.])"


def sentence(subject: Subject) -> str:
    if isinstance(subject, Spec):
        return _sentence(subject)
    return f"{subject.family}, with {_arguments(subject)}." if subject.parameters else f"{subject.family}."


def formula(subject: Subject) -> str:
    return _formula(subject) if isinstance(subject, Spec) else f"{subject.family}({_arguments(subject)})"


def code(subject: Subject) -> str:
    return _code(subject) if isinstance(subject, Spec) else f"YOUR_FAMILY.member({_arguments(subject)})"


def _arguments(member: Member) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in member.parameters.items())


def _sentence(spec: Spec) -> str:
    names = {"cont": "x_c", "disc": f"x_d ({spec.classes} classes)"}
    parts = [
        f"{names[variable]} is {CARRIERS[channel.carrier].words} and the spread {ACTIONS[channel.spread].words}"
        for variable, channel in spec.carried.items()
    ]
    if len(parts) == 2:
        parts.append(f"the two are {MIXINGS[spec.channels].words}")
    if spec.nuisance:
        parts.append(f"the spread alone fills {spec.nuisance} of the features")
    if written := [names[variable] for variable in spec.variables if VARIABLE_NAMES[variable] in spec.names]:
        parts.append(f"{' and '.join(written)} {'is' if len(written) == 1 else 'are'} hidden in {_program(spec)}")
    elif spec.formulas:
        parts.append(f"the features include {_program(spec)}")
    if spec.rotated:
        parts.append("the features are rotated")
    population = spec.population.replace("_", " ")
    return "; ".join([*parts, f"K = {spec.k} from a {population} population, with noise {spec.noise:g}."])


def _formula(spec: Spec) -> str:
    """One sub-unit. A complex field gives its real and imaginary parts as features."""
    fields = [_field(VARIABLE_NAMES[variable], channel) for variable, channel in spec.carried.items()]
    if len(fields) == 2:
        fields = [MIXINGS[spec.channels].formula.format(*fields)]
    if spec.nuisance:
        fields.append(f"sin(mλξ) for m = 1…{spec.nuisance}")
    if "field" in spec.names:
        whole = f"{_program(spec)}, where field is {', '.join(fields)}"
    else:
        whole = ", ".join([*fields, _program(spec)] if spec.formulas else fields)
    return f"a rotation of [{whole}]" if spec.rotated else whole


def _program(spec: Spec) -> str:
    formulas = ", ".join(show(parse(formula)) for formula in spec.formulas)
    return f"{formulas} for j = 1…{spec.points}" if spec.names & {*INDEXED} else formulas


def _code(part: Spec | Channel) -> str:
    """The call that makes it, without the defaults."""
    given = {name: getattr(part, name) for name in part.model_dump(exclude_defaults=True)}
    arguments = (
        f"{name}={_code(value) if isinstance(value, Channel) else repr(value)}" for name, value in given.items()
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
    field = re.sub(NEUTRAL, "", f"{channel.gain:g}·{field}")
    field = re.sub(r"(?<!\w)\((x_[cd]|\([^()]*\))\)", r"\1", field)
    count = channel.points | 1 if carrier.readout else channel.points
    return field + (f" at {count} points" if count > 1 and "points" in carrier.tuned_by else "")
