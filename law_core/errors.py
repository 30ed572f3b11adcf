"""The one exception type for a user's mistake, and the argument checks that raise it."""

import math
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from numbers import Integral, Real
from typing import Any


class InvalidInput(ValueError):
    """An argument, a file or a user's function is wrong. The message names the cause and the remedy."""


class NotFinite(InvalidInput):
    """A function or a measurement gave NaN or an infinite value."""


def whole_number(name: str, value: object, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InvalidInput(f"{name}={value!r}: give a whole number from {least:,} to {most:,}.")
    return int(value)


def finite_number(name: str, value: object, least: float = -math.inf) -> float:
    number = math.nan
    with suppress(OverflowError):
        number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else number
    if not math.isfinite(number):
        raise InvalidInput(f"{name}={value!r}: give a finite number.")
    if number < least:
        raise InvalidInput(f"{name}={value!r}: give a number of at least {least:g}.")
    return number


def at_most(name: str, values: Iterable[Any], most: int) -> list[Any]:
    """Reads no further than the limit, since `values` may be huge or endless."""
    listed = list(islice(values, most + 1))
    if len(listed) > most:
        raise InvalidInput(f"{name} has more than {most:,} values, which is the limit.")
    return listed
