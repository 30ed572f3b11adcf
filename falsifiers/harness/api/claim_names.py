"""The claims that a user names, with the mistakes in a claim of their own turned into messages."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial

from falsifiers.catalogue import CLAIMS
from falsifiers.harness.api import user_code
from law_core._support.errors import InvalidInput, at_most, blaming
from law_core.claims import Claim, Trial
from law_core.findings import Finding

MAX_CLAIMS = 1000


def claims_named(names: Iterable[Claim | str]) -> list[Claim]:
    """Each is a claim, the id of a built-in one, or `file.py:name`."""
    listed = [names] if isinstance(names, str) or not isinstance(names, Iterable) else names
    chosen: dict[str, Claim] = {}
    # A file makes a new claim each time that it is run, so a repeated name is read once.
    read = cache(_read)
    for claim in (read(name) if isinstance(name, str) else name for name in at_most("claims", listed, MAX_CLAIMS)):
        if not isinstance(claim, Claim):
            raise InvalidInput(f"{claim!r} is not a claim. Give a Claim, a built-in claim's id or file.py:name.")
        if CLAIMS.get(claim.id, claim) is not claim or chosen.setdefault(claim.id, claim) is not claim:
            raise InvalidInput(f"two different claims have the id {claim.id!r}. Give yours an id of its own.")
    return [claim if claim.id in CLAIMS else _guarded(claim) for claim in chosen.values()]


def _read(name: str) -> Claim:
    if user_code.is_reference(name):
        return user_code.load(name, Claim)
    if name not in CLAIMS:
        raise InvalidInput(f"unknown claim {name!r}. Give file.py:name or one of {', '.join(CLAIMS)}.")
    return CLAIMS[name]


def _guarded(claim: Claim) -> Claim:
    return replace(
        claim,
        premise=partial(_finding, f"{claim.id}: the premise", claim.premise),
        conclusion=partial(_finding, f"{claim.id}: the conclusion", claim.conclusion),
    )


def _finding(what: str, word: Callable[[Trial], object], trial: Trial) -> Finding:
    with blaming(what):
        finding = word(trial)
    if not isinstance(finding, Finding):
        raise InvalidInput(f"{what} returned {finding!r}. Return a law_core.findings.Finding.")
    return finding
