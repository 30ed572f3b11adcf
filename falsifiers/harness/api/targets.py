"""From a TARGET, as the user names it, to the substrate to measure."""

import sys
from dataclasses import replace
from pathlib import Path

from adversarial_substrates.build import build
from adversarial_substrates.spec import Spec
from falsifiers.harness.api import user_code
from falsifiers.harness.api.recorded.options import DATA_SUFFIXES
from law_core._support import limits
from law_core._support.errors import InvalidInput, whole_number
from law_core.catalogue import BUILT_IN
from law_core.model.substrate import Substrate

Target = Substrate | Spec | str | Path


def is_data(target: object) -> bool:
    if not isinstance(target, str | Path):
        # Whoever holds a DataFrame has imported pandas, and no one else should pay for it.
        return "pandas" in sys.modules and isinstance(target, sys.modules["pandas"].DataFrame)
    return str(target).lower().endswith(DATA_SUFFIXES)


def substrate_named(target: object, k: int | None = None) -> Substrate:
    """`k` replaces the target's own ensemble size."""
    k = None if k is None else whole_number("k", k, 1, limits.MAX_K)
    found = _read(str(target)) if isinstance(target, str | Path) else target
    if isinstance(found, Spec):
        # A spec's name and description state its K, so it is the spec that changes.
        return build(found if k is None else Spec.parse({**found.model_dump(), "k": k}, f"spec with k={k!r}"))
    if not isinstance(found, Substrate):
        raise InvalidInput(f"{found!r} is not a substrate. Give Substrate(name, function, x_c=..., x_d=...).")
    return found if k is None or k == found.k else _resized(found, k)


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
