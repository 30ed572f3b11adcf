"""Random streams that can never coincide with the frozen cells' plain integer seeds."""

import zlib

import numpy as np


def spawned(seed: int, *purpose: object) -> np.random.Generator:
    """The stream that belongs to this seed and this purpose, whatever else was drawn before."""
    key = tuple(zlib.crc32(str(part).encode()) for part in purpose)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(len(key), *key)))


def seed_from(rng: np.random.Generator) -> int:
    """A seed for a run of its own, such as a search's protocol."""
    return int(rng.integers(2**62))


def position_of(rng: np.random.Generator) -> object:
    """It changes when the generator is drawn from, or a stream is spawned from it."""
    return rng.bit_generator.state, repr(rng.bit_generator.seed_seq)
