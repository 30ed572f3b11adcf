"""Variations of the bytes from which a strategy drew a member of a family.

Whatever bytes a strategy is fed, it gives one of its own values or none. So these functions decide only how good the
candidates are, and can never lead out of the family.
"""

import struct
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from adversarial_substrates.member import Member, Place

# Hypothesis reads a float from this many bytes, and most other things from one.
FLOAT_BYTES = 9
# Each of a byte's lowest values is tried, since a filter may reject most of them.
LOW_VALUES = 16
MANTISSA_BITS, EXPONENT_BIAS = 52, 1023

Decode = Callable[[bytes], Member | None]


def varied(data: bytes, donors: Sequence[bytes], rng: np.random.Generator) -> bytes:
    """With a few bytes nudged, redrawn or taken from another draw."""
    changed = bytearray(data)
    for offset in rng.integers(len(data), size=rng.geometric(0.35)) if data else ():
        span, kind = slice(offset, offset + rng.integers(1, FLOAT_BYTES + 1)), rng.random()
        if kind < 0.6:
            changed[offset] = (changed[offset] + int(rng.choice([-1, 1]) * 2 ** rng.uniform(0, 6))) % 256
        elif kind < 0.8:
            changed[span] = rng.bytes(len(changed[span]))
        else:
            donated = donors[int(rng.integers(len(donors)))][span]
            changed[offset : offset + len(donated)] = donated
    return bytes(changed)


def float_offsets(member: Member, decode: Decode) -> dict[Place, int]:
    """Where in its bytes each float stands that the strategy drew as such, and did not compute."""
    data, floats, offsets = bytes.fromhex(member.drawn_from), _floats(member), dict[Place, int]()
    offset = 0
    while offset + FLOAT_BYTES <= len(data) and len(offsets) < len(floats):
        # A float moves where its middle is disturbed, and stays where it is spelt out again.
        middle = offset + FLOAT_BYTES // 2
        moved = probe.leaves if (probe := decode(_written(data, middle, bytes([data[middle] ^ 1])))) else {}
        suspects = (place for place, value in floats.items() if moved.get(place) != value and place not in offsets)
        place = next((own for own in suspects if decode(with_floats(data, {offset: floats[own]})) == member), None)
        if place is not None:
            offsets[place] = offset
        offset += 1 if place is None else FLOAT_BYTES
    return offsets


def with_floats(data: bytes, by_offset: Mapping[int, float]) -> bytes:
    for offset, number in by_offset.items():
        data = _written(data, offset, _spelt(number))
    return data


def _floats(member: Member) -> dict[Place, float]:
    return {place: value for place, value in member.leaves.items() if type(value) is float}


def _written(data: bytes, offset: int, new: bytes) -> bytes:
    return data[:offset] + new + data[offset + len(new) :]


def simpler_members(member: Member, decode: Decode) -> Iterator[Member]:
    """Each is shorter to write, or as short and from lower bytes, so a walk ends."""
    for data in _simpler_bytes(member, decode):
        if (candidate := decode(data)) and candidate != member and _size(candidate) < _size(member):
            yield candidate


def _size(member: Member) -> tuple[int, int, str]:
    return len(member.text), len(member.drawn_from), member.drawn_from


def _simpler_bytes(member: Member, decode: Decode) -> Iterator[bytes]:
    """Boldest first. Zeros give a strategy's simplest value."""
    data, floats = bytes.fromhex(member.drawn_from), _floats(member)
    offsets = range(len(data))
    yield from (data[:offset] for offset in offsets)
    # An item of a list follows a byte that says that there is one.
    yield from (data[:offset] + data[offset + size :] for size in (FLOAT_BYTES + 1, 2, 1) for offset in offsets)
    for place, offset in float_offsets(member, decode).items():
        yield _written(data, offset, bytes(FLOAT_BYTES))
        for rounded in dict.fromkeys([1.0, *(float(f"{floats[place]:.{digits}g}") for digits in (1, 2, 3, 4, 6))]):
            yield with_floats(data, {offset: rounded})
    # What is left are whole numbers, choices and computed floats. One that moved by a little would only drift.
    yield from (_written(data, offset, bytes(FLOAT_BYTES)) for offset in offsets)
    for offset, byte in enumerate(data):
        for lower in sorted({*range(LOW_VALUES), byte // 2, byte - 1} & {*range(byte)}):
            candidate = _written(data, offset, bytes([lower]))
            if (drawn := decode(candidate)) and (not lower or floats.items() <= drawn.leaves.items()):
                yield candidate


def _spelt(number: float) -> bytes:
    """The bytes that Hypothesis reads as this float: a sign, a tag, the exponent, and the fraction's bits reversed."""
    biased, mantissa = divmod(int.from_bytes(struct.pack(">d", abs(number))), 1 << MANTISSA_BITS)
    exponent, bits = biased - EXPONENT_BIAS, f"{mantissa:0{MANTISSA_BITS}b}"
    whole = max(exponent, 0)
    rank = exponent if exponent >= 0 else EXPONENT_BIAS - exponent
    return int(f"{number < 0:d}1{rank:011b}{bits[:whole]}{bits[whole:][::-1]}", 2).to_bytes(FLOAT_BYTES)
