"""Variations of the bytes from which a strategy drew a member of a family.

Whatever bytes a strategy is fed, it gives one of its own values or none. So these functions decide only how good the
candidates are, and can never lead out of the family.
"""

import struct
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from adversarial_substrates.member import Member

# Hypothesis reads a float from this many bytes, and most other things from one.
FLOAT_BYTES = 9
# Each of a byte's lowest values is tried, since a filter may reject most of them.
LOW_VALUES = 16
MANTISSA_BITS, EXPONENT_BIAS = 52, 1023


def varied(data: bytes, donors: Sequence[bytes], rng: np.random.Generator) -> bytes:
    """With a few bytes nudged, redrawn or taken from another draw. A number's bytes move it on every scale."""
    changed = bytearray(data)
    for place in rng.integers(len(data), size=rng.geometric(0.35)) if data else ():
        span, kind = slice(place, place + rng.integers(1, FLOAT_BYTES + 1)), rng.random()
        if kind < 0.6:
            changed[place] = (changed[place] + int(rng.choice([-1, 1]) * 2 ** rng.uniform(0, 6))) % 256
        elif kind < 0.8:
            changed[span] = rng.bytes(len(changed[span]))
        else:
            donated = donors[int(rng.integers(len(donors)))][span]
            changed[place : place + len(donated)] = donated
    return bytes(changed)


def simpler_members(member: Member, decode: Callable[[bytes], Member | None]) -> Iterator[Member]:
    """Each is shorter to write, or as short and from lower bytes, so a walk ends."""
    for data in _simpler_bytes(member, decode):
        if (candidate := decode(data)) and candidate != member and _size(candidate) < _size(member):
            yield candidate


def _size(member: Member) -> tuple[int, int, str]:
    return len(member.text), len(member.drawn_from), member.drawn_from


def _simpler_bytes(member: Member, decode: Callable[[bytes], Member | None]) -> Iterator[bytes]:
    """Boldest first. Zeros give a strategy's simplest value."""
    data = bytes.fromhex(member.drawn_from)

    def written(place: int, new: bytes) -> bytes:
        return data[:place] + new + data[place + len(new) :]

    places = range(len(data))
    yield from (data[:place] for place in places)
    # An item of a list follows a byte that says that there is one.
    yield from (data[:place] + data[place + size :] for size in (FLOAT_BYTES + 1, 2, 1) for place in places)
    yield from (written(place, bytes(size)) for size in (FLOAT_BYTES, 1) for place in places)
    floats = {key: value for key, value in member.leaves.items() if type(value) is float}
    for place in places if floats else ():
        # Where the middle of a float is disturbed, that float moves.
        middle = min(place + FLOAT_BYTES // 2, len(data) - 1)
        moved = probe.leaves if (probe := decode(written(middle, bytes([data[middle] ^ 1])))) else {}
        for value in (value for key, value in floats.items() if moved.get(key) != value):
            for rounded in dict.fromkeys([1.0, *(float(f"{value:.{digits}g}") for digits in (1, 2, 3, 4, 6))]):
                candidate = written(place, _spelt(rounded))
                if (drawn := decode(candidate)) and rounded in drawn.leaves.values():
                    yield candidate
    # What is left are whole numbers and choices. A float that moved would only drift to the threshold.
    for place, byte in enumerate(data):
        for lower in sorted({*range(LOW_VALUES), byte // 2, byte - 1} & {*range(byte)}):
            candidate = written(place, bytes([lower]))
            if (drawn := decode(candidate)) and floats.items() <= drawn.leaves.items():
                yield candidate


def _spelt(number: float) -> bytes:
    """The bytes that Hypothesis reads as this float: a sign, a tag, the exponent, and the fraction's bits reversed."""
    biased, mantissa = divmod(int.from_bytes(struct.pack(">d", abs(number))), 1 << MANTISSA_BITS)
    exponent, bits = biased - EXPONENT_BIAS, f"{mantissa:0{MANTISSA_BITS}b}"
    whole = max(exponent, 0)
    rank = exponent if exponent >= 0 else EXPONENT_BIAS - exponent
    return int(f"{number < 0:d}1{rank:011b}{bits[:whole]}{bits[whole:][::-1]}", 2).to_bytes(FLOAT_BYTES)
