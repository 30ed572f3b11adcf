"""What the user names: a TARGET to measure, and the claims to judge on it."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from adversarial_substrates.build import build
from adversarial_substrates.spec import Spec
from falsifiers.harness import user_code
from falsifiers.harness.recorded.options import DATA_SUFFIXES
from law_core.catalogue import BUILT_IN
from law_core.claims import CLAIMS, Claim, Trial
from law_core.errors import InvalidInput
from law_core.findings import Finding
from law_core.substrate import Substrate

Target = Substrate | Spec | str | Path


def is_data(target: object) -> bool:
    if not isinstance(target, str | Path):
        # Whoever holds a DataFrame has imported pandas, and no one else should pay for it.
        return "pandas" in sys.modules and isinstance(target, sys.modules["pandas"].DataFrame)
    return str(target).lower().endswith(DATA_SUFFIXES)


def file_of(reference: str) -> Path:
    """The file that a TARGET or a CLAIM is read from, if it is read from one."""
    return Path(reference.rpartition(":")[0] if ".py:" in reference else reference)


def substrate_named(target: object, k: int | None = None) -> Substrate:
    """`k` replaces the target's own ensemble size."""
    found = _read(str(target)) if isinstance(target, str | Path) else target
    if isinstance(found, Spec):
        # A spec's name and description state its K, so it is the spec that changes.
        return build(found if k is None else Spec.parse({**found.model_dump(), "k": k}, f"spec with k={k!r}"))
    if not isinstance(found, Substrate):
        raise InvalidInput(f"{found!r} is not a substrate. Give Substrate(name, function, x_c=..., x_d=...).")
    return found if k in (None, found.k) else _resized(found, k)


def _resized(substrate: Substrate, k: int) -> Substrate:
    return replace(substrate, k=k, twin=substrate.twin and replace(substrate.twin, k=k))


def _read(text: str) -> Substrate | Spec:
    if text in BUILT_IN:
        return BUILT_IN[text]
    if user_code.is_reference(text):
        return user_code.load(text, Substrate)
    if text.lower().endswith(".json"):
        return Spec.load(Path(text))
    if is_data(text):
        raise InvalidInput(f"{text} is recorded data, which has no generator. Only `check` takes it.")
    raise InvalidInput(
        f"unknown target {text!r}. Give a built-in name ({', '.join(BUILT_IN)}), file.py:name, "
        f"a spec file (.json) or a data file ({', '.join(DATA_SUFFIXES)})."
    )


def claims_named(names: Iterable[Claim | str]) -> list[Claim]:
    """Each is a claim, the id of a built-in one, or `file.py:name`."""
    chosen: dict[str, Claim] = {}
    for name in [names] if isinstance(names, str | Claim) else dict.fromkeys(names):
        claim = _claim(name)
        if CLAIMS.get(claim.id, claim) is not claim or chosen.setdefault(claim.id, claim) is not claim:
            raise InvalidInput(f"two different claims have the id {claim.id!r}. Give yours an id of its own.")
    return [claim if claim.id in CLAIMS else _guarded(claim) for claim in chosen.values()]


def _claim(name: object) -> Claim:
    if isinstance(name, Claim):
        return name
    if isinstance(name, str) and user_code.is_reference(name):
        return user_code.load(name, Claim)
    if not isinstance(name, str) or name not in CLAIMS:
        raise InvalidInput(f"unknown claim {name!r}. Give file.py:name or one of {', '.join(CLAIMS)}.")
    return CLAIMS[name]


def _guarded(claim: Claim) -> Claim:
    return replace(
        claim,
        premise=partial(_finding, f"{claim.id}: the premise", claim.premise),
        conclusion=partial(_finding, f"{claim.id}: the conclusion", claim.conclusion),
    )


def _finding(what: str, word: Callable[[Trial], object], trial: Trial) -> Finding:
    try:
        finding = word(trial)
    except (InvalidInput, MemoryError):
        raise
    except Exception as error:
        raise InvalidInput(f"{what} raised {type(error).__name__}: {error}") from error
    if not isinstance(finding, Finding):
        raise InvalidInput(f"{what} returned {finding!r}. Return a law_core.findings.Finding.")
    return finding
