"""The claims and the strategy that a user names, in a form that a hunt can send to its workers."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from hypothesis.strategies import SearchStrategy

from adversarial_substrates.hunt.quarry import Quarry
from falsifiers.harness import user_code
from falsifiers.harness.claim_names import claims_named
from falsifiers.harness.targets import file_of
from law_core import thresholds
from law_core.claims import CLAIMS
from law_core.errors import InvalidInput
from law_core.store import digest


def quarries_named(names: Sequence[str], strategy: str | None, seed: int, max_k: int) -> dict[str, Quarry]:
    """By the name that the user gave. With no names, every claim that the ideal reader judges."""
    names = list(dict.fromkeys(names)) or [claim.id for claim in CLAIMS.values() if claim.reader == "ideal"]
    claims = claims_named(names)
    if len(claims) < len(names):
        raise InvalidInput(f"two of {', '.join(names)} are the same claim. Name it once.")
    if strategy is None and max_k < thresholds.AVERAGING_K and any(claim.averaging for claim in claims):
        raise InvalidInput(f"--max-k={max_k}: claims about averaging need at least {thresholds.AVERAGING_K}.")
    make_strategy = portable_strategy(strategy) if strategy else None
    return {
        name: Quarry(claim, seed, max_k, make_strategy, digest(_own_code(name), _own_code(strategy)))
        for name, claim in zip(names, claims, strict=True)
    }


def portable_strategy(reference: str) -> Callable[[], SearchStrategy[Any]]:
    """Strategies do not pickle, so it is the text of `file.py` that travels."""
    user_code.load(reference, SearchStrategy)
    file = file_of(reference)
    return partial(_load, file.resolve(), file.read_bytes(), _name_in_file(reference))


def _own_code(reference: str | None) -> tuple[bytes, str] | None:
    if reference and user_code.is_reference(reference):
        return file_of(reference).read_bytes(), _name_in_file(reference)
    return None


def _name_in_file(reference: str) -> str:
    return "" if reference.endswith(".py") else reference.rpartition(":")[2]


def _load(file: Path, source: bytes, name: str) -> SearchStrategy[Any]:
    with tempfile.TemporaryDirectory() as folder:
        # Where the file itself is at hand, it keeps its neighbours.
        if not (file.is_file() and file.read_bytes() == source):
            (file := Path(folder, file.name)).write_bytes(source)
        return user_code.load(f"{file}:{name}", SearchStrategy)
