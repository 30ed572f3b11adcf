"""The one exception type for a user's mistake, and the argument checks that raise it."""

import math
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from numbers import Integral, Real
from typing import Any


class InvalidInput(ValueError):
    """An argument, a file or a user's function is wrong. The message names the cause and the remedy.

    It is a `ValueError`. A violated gate or claim is a result, and never raises it.

    Examples
    --------
    >>> from law_core import InvalidInput, Protocol
    >>> try:
    ...     Protocol(lambdas=(1, 2))
    ... except InvalidInput as error:
    ...     print(error)
    lambdas=(1.0, 2.0): add 0, where the preflight is measured.
    """


class NotFinite(InvalidInput):
    """A function or a measurement gave NaN or an infinite value."""


class CrossedBounds(InvalidInput):
    """A lower bound passed its upper bound, so an assumption behind one of them is false."""


@contextmanager
def blaming(what: str) -> Iterator[None]:
    """Turn whatever a user's code raises into a message that names it. Even `sys.exit(0)` must not end a run."""
    try:
        yield
    except (InvalidInput, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise InvalidInput(f"{what} raised {type(error).__name__}: {error}") from error


def flag(name: str, value: object) -> bool:
    if not isinstance(value, Hashable) or value not in (True, False):
        raise InvalidInput(f"{name}={value!r}: give True or False.")
    return bool(value)


def whole_number(name: str, value: object, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InvalidInput(f"{name}={value!r}: give a whole number from {least:,} to {most:,}.")
    return int(value)


def finite_number(name: str, value: object, least: float = -math.inf, most: float = math.inf) -> float:
    number = math.nan
    with suppress(OverflowError):
        number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else number
    if not math.isfinite(number):
        raise InvalidInput(f"{name}={value!r}: give a finite number.")
    if number < least:
        raise InvalidInput(f"{name}={value!r}: give a number of at least {least:g}.")
    if number > most:
        raise InvalidInput(f"{name}={value!r}: give a number of at most {most:g}.")
    return number


def at_most(name: str, values: Iterable[Any], most: int) -> list[Any]:
    """Reads no further than the limit, since `values` may be huge or endless."""
    listed = list(islice(values, most + 1))
    if len(listed) > most:
        raise InvalidInput(f"{name} has more than {most:,} values, which is the limit.")
    return listed
