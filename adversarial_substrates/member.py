"""One substrate of a user's family, as data: the family's name and the parameters. The code is never in it."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag

from adversarial_substrates.spec import Spec
from law_core._support.documents import Document, read_json
from law_core._support.errors import InvalidInput
from law_core._support.store import digest
from law_core.model import arguments

MOST_VALUES, DEEPEST, MOST_CHARACTERS = 256, 8, 8192
# Hypothesis's unbounded integers reach this far.
INTEGER_BITS = 128
LONGEST_STEM = 40

Parameters = dict[str, Any]
# The keys and indices that lead to a value.
Place = tuple[str | int, ...]


def plain(parameters: object) -> Parameters:
    """A copy that is just as JSON will give it back, so that a replay gets the very arguments that a search did."""
    counted = 0

    def copied(value: object, where: str, depth: int) -> Any:
        nonlocal counted
        counted += depth > 0
        if counted > MOST_VALUES or depth > DEEPEST:
            raise InvalidInput(f"the parameters pass the limit of {MOST_VALUES} values, nested {DEEPEST} deep.")
        value = value.item() if isinstance(value, np.generic) else value
        match value:
            case Mapping() if all(type(key) is str and key.isprintable() for key in value):
                return {key: copied(part, f"{where}[{key!r}]", depth + 1) for key, part in value.items()}
            case list() | tuple():
                return [copied(part, f"{where}[{index}]", depth + 1) for index, part in enumerate(value)]
            case float() if not math.isfinite(value):
                raise InvalidInput(f"{where} is {value}. Give finite numbers, as st.floats does with both bounds.")
            case int() if value.bit_length() > INTEGER_BITS:
                raise InvalidInput(f"{where} has more than {INTEGER_BITS} bits, which is the limit.")
        if value is None or type(value) in (bool, int, float) or (type(value) is str and value.isprintable()):
            return value
        raise InvalidInput(
            f"{where} is a {type(value).__name__} that is not plain data. Parameters are numbers, printable text, "
            "True, False, None, lists, and dicts with text for keys. Make anything else inside the family's function."
        )

    if not isinstance(parameters, Mapping):
        raise InvalidInput(
            f"the parameters are a {type(parameters).__name__}. Give a dict of the function's arguments."
        )
    copy: Parameters = copied(parameters, "parameters", 0)
    if len(json.dumps(copy)) > MOST_CHARACTERS:
        raise InvalidInput(f"the parameters pass the limit of {MOST_CHARACTERS:,} characters as JSON.")
    return copy


def _leaves(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    if not isinstance(value, dict | list):
        yield place, value
        return
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _leaves(part, (*place, key))


class Member(Document):
    """Two members are equal if their family and parameters are, however they were drawn."""

    kind_of_file: ClassVar[str] = "member of a family"

    family: Annotated[str, AfterValidator(arguments.name)]
    parameters: Annotated[Parameters, BeforeValidator(plain)] = Field(default_factory=dict)
    # In hexadecimal, the bytes from which the strategy drew it. A search varies these, and a file leaves them out.
    drawn_from: str = Field("", pattern="^([0-9a-f]{2})*$", repr=False)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Member) and (self.family, self.text) == (other.family, other.text)

    def __hash__(self) -> int:
        return hash((self.family, self.text))

    @property
    def text(self) -> str:
        return json.dumps(self.parameters, sort_keys=True)

    @property
    def leaves(self) -> dict[Place, Any]:
        return dict(_leaves(self.parameters))

    @property
    def name(self) -> str:
        """The family and a hash of the parameters. It is safe as a file name."""
        stem = re.sub("[^A-Za-z0-9]+", "-", self.family)[:LONGEST_STEM].strip("-") or "member"
        return f"{stem}-{digest(self.family, self.text)[:8]}"

    def to_json(self) -> str:
        return self.model_dump_json(indent=2, exclude={"drawn_from"}) + "\n"


def _is_member(data: object) -> bool:
    return isinstance(data, Member) or (isinstance(data, dict) and "family" in data)


# What a search draws, judges, saves and banks.
Subject = Spec | Member
EitherSubject = Annotated[
    Annotated[Spec, Tag("spec")] | Annotated[Member, Tag("member")],
    Discriminator(lambda data: "member" if _is_member(data) else "spec"),
]


def load_subject(path: Path) -> Subject:
    data = read_json(path, f"{Spec.kind_of_file} {path}")
    kind = Member if _is_member(data) else Spec
    return kind.parse(data, f"{kind.kind_of_file} {path}")


def family_of(subject: Subject) -> str | None:
    """The name of the code that it needs. A spec needs none."""
    return subject.family if isinstance(subject, Member) else None
