"""From what a user names to the substrate or the claim: a built-in's name, a spec file or `file.py:name`.

The last is the one way in which a user's own code is run.
"""

import os
import runpy
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from adversarial_substrates.build import build
from adversarial_substrates.member import Member, load_subject
from adversarial_substrates.spec import Spec
from falsifiers.catalogue import CLAIMS
from law_core._support import limits
from law_core._support.errors import InvalidInput, at_most, blaming, whole_number
from law_core.catalogue import BUILT_IN
from law_core.claims import Claim, Trial
from law_core.claims.predicates import Predicate, parts_of
from law_core.findings import Finding
from law_core.model.substrate import Substrate
from law_core.recorded.layout import DATA_FILES, format_of

SubstrateSource = Substrate | Spec | str | Path
Wanted = TypeVar("Wanted")

MAX_CLAIMS = 1000


def split(text: str) -> tuple[str, str]:
    """The file and the name in `file.py:name`. Any other text, such as a path with a colon in it, is all file."""
    file, _, name = text.rpartition(":")
    return (file, name) if file.endswith(".py") and not text.endswith(".py") else (text, "")


def is_reference(text: str) -> bool:
    return split(text)[0].endswith(".py")


def file_of(text: str) -> Path:
    """The file that a TARGET or a CLAIM is read from, if it is read from one."""
    return Path(split(text)[0])


def load(reference: str, *wanted: type[Wanted]) -> Wanted:
    """The object that `file.py:name` names. With no name, the file's only object of the first wanted type that it has.

    The file runs under a name that is no module's, so cloudpickle sends its functions to workers by value.
    """
    if not is_reference(reference):
        raise InvalidInput(f"{reference!r} names no Python file. Give file.py:name.")
    file, name = split(reference)
    # Unlike Path.is_file, this also answers for a name that is too long.
    if not os.path.isfile(file):  # noqa: PTH113
        raise InvalidInput(f"there is no file {file}.")
    # As `python file.py` would, so that the file can import its neighbours.
    if (folder := str(Path(file).resolve().parent)) not in sys.path:
        sys.path.insert(0, folder)
    try:
        names = runpy.run_path(file, run_name="shadowlaw_user_code")
    except (Exception, SystemExit) as error:
        raise InvalidInput(f"{file} raised {type(error).__name__}: {error}") from error
    found = {key: value for key, value in names.items() if isinstance(value, wanted)}
    first_kind = next((own for kind in wanted if (own := [key for key in found if isinstance(found[key], kind)])), [])
    if name in found or (not name and len(first_kind) == 1):
        return found[name or first_kind[0]]
    kind = " or ".join(kind.__name__ for kind in wanted)
    problem = f"{name} in {file} is not a {kind}" if name in names else f"{file} defines no {kind} named {name!r}"
    choices = f"Choose from {', '.join(f'{file}:{key}' for key in found)}." if found else f"It defines no {kind}."
    raise InvalidInput(f"{problem if name else f'name one {kind} of {file}'}. {choices}")


def is_data(target: object) -> bool:
    if not isinstance(target, str | Path):
        # Whoever holds a DataFrame has imported pandas, and no one else should pay for it.
        return "pandas" in sys.modules and isinstance(target, sys.modules["pandas"].DataFrame)
    return str(target) not in ("", *BUILT_IN) and format_of(Path(target)) is not None


def substrate_named(target: object, k: int | None = None) -> Substrate:
    """`k` replaces the target's own ensemble size."""
    return substrate_at_each(target, [None if k is None else whole_number("k", k, 1, limits.MAX_K)])[0]


def substrate_at_each(target: object, ks: Sequence[int | None]) -> list[Substrate]:
    """The target at each ensemble size, where None is its own. A user's file is run once."""
    found = _substrate_in(str(target)) if isinstance(target, str | Path) else target
    return [_at_size(found, k) for k in ks]


def _at_size(found: object, k: int | None) -> Substrate:
    if isinstance(found, Spec):
        # A spec's name and description state its K, so it is the spec that changes.
        return build(found if k is None else Spec.parse({**found.model_dump(), "k": k}, f"spec with k={k!r}"))
    if not isinstance(found, Substrate):
        raise InvalidInput(f"{found!r} is not a substrate. Give Substrate(name, function, x_c=..., x_d=...).")
    return found if k is None or k == found.k else _resized(found, k)


def _resized(substrate: Substrate, k: int) -> Substrate:
    return replace(substrate, k=k, twin=substrate.twin and replace(substrate.twin, k=k))


def _substrate_in(text: str) -> Substrate | Spec:
    if text in BUILT_IN:
        return BUILT_IN[text]
    if is_reference(text):
        return load(text, Substrate)
    if text.lower().endswith(".json"):
        saved = load_subject(Path(text))
        if isinstance(saved, Member):
            raise InvalidInput(
                f"{text} holds parameters for {saved.family!r}, and no code. Give `shadowlaw check` its "
                "--family file.py:name or, in Python, use your_family.load(path)."
            )
        return saved
    if is_data(text):
        raise InvalidInput(f"{text} is recorded data, which has no generator. Only `check` takes it.")
    raise InvalidInput(
        f"unknown target {text!r}. Give a built-in name ({', '.join(BUILT_IN)}), file.py:name, "
        f"a spec file (.json), {DATA_FILES}."
    )


def claims_named(names: Iterable[Claim | str]) -> list[Claim]:
    """Each is a claim, the id of a built-in one, or `file.py:name`."""
    listed = [names] if isinstance(names, str) or not isinstance(names, Iterable) else names
    chosen: dict[str, Claim] = {}
    # A file makes a new claim each time that it is run, so a repeated name is read once.
    read = cache(_claim_in)
    for claim in (read(name) if isinstance(name, str) else name for name in at_most("claims", listed, MAX_CLAIMS)):
        if not isinstance(claim, Claim):
            raise InvalidInput(f"{claim!r} is not a claim. Give a Claim, a built-in claim's id or file.py:name.")
        if CLAIMS.get(claim.id, claim) is not claim or chosen.setdefault(claim.id, claim) is not claim:
            raise InvalidInput(f"two different claims have the id {claim.id!r}. Give yours an id of its own.")
    return [claim if claim.id in CLAIMS else _guarded(claim) for claim in chosen.values()]


def _claim_in(name: str) -> Claim:
    if is_reference(name):
        return load(name, Claim)
    if name not in CLAIMS:
        raise InvalidInput(f"unknown claim {name!r}. Give file.py:name or one of {', '.join(CLAIMS)}.")
    return CLAIMS[name]


def _guarded(claim: Claim) -> Claim:
    return replace(
        claim,
        premise=Predicate(partial(_finding, f"{claim.id}: the premise", claim.premise), parts_of(claim.premise)),
        conclusion=partial(_finding, f"{claim.id}: the conclusion", claim.conclusion),
    )


def _finding(what: str, word: Callable[[Trial], object], trial: Trial) -> Finding:
    with blaming(what):
        finding = word(trial)
    if not isinstance(finding, Finding):
        raise InvalidInput(f"{what} returned {finding!r}. Return a law_core.findings.Finding.")
    return finding
