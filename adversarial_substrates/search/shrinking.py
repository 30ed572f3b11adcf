"""Shrinking a counterexample while it keeps a clear margin.

Hypothesis's own shrinker drifts to the threshold, where noise decides, and may take minutes.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from adversarial_substrates.build import build
from adversarial_substrates.spec import Channel, Spec
from law_core._support.errors import InvalidInput
from law_core._support.store import Store
from law_core.claims import Claim, Judgement
from law_core.claims.claim import confirm, screen
from law_core.model.protocol import FROZEN, Protocol

# The most that a gate at 0.95 can be beaten by is 0.05, so a clear margin has to be less than that.
CLEAR_MARGIN = 0.04


def shrink(
    claim: Claim, spec: Spec, judgement: Judgement, protocol: Protocol = FROZEN, fits: Store | None = None
) -> tuple[Spec, Judgement]:
    """The simplest spec within reach that is still confirmed. `judgement` is the confirmation of `spec`."""
    needed = max(-CLEAR_MARGIN, judgement.margin)
    trail, tried = [spec], {spec}

    def still_breaks(candidate: Spec) -> bool:
        tried.add(candidate)
        with suppress(InvalidInput):
            screened = screen(claim, build(candidate), protocol, fits)
            return screened.outcome == "violated" and screened.margin <= needed
        return False

    while simpler := next((s for s in simplifications(trail[-1]) if s not in tried and still_breaks(s)), None):
        trail.append(simpler)
    for candidate in trail[:0:-1]:
        confirmed = confirm(claim, build(candidate), protocol, fits)
        if confirmed.outcome == "violated":
            return candidate, confirmed
    return spec, judgement


def simplifications(spec: Spec) -> Iterator[Spec]:
    """Specs one step simpler, boldest first. Every step moves towards the defaults, so a walk ends."""
    fields = spec.model_dump()
    edits: list[dict[str, Any]] = []
    if len(spec.carried) == 2:
        edits += [
            {"continuous": None, "channels": "separate"},
            {"discrete": None, "classes": 2, "channels": "separate"},
        ]
    for name in ("nuisance", "population", "channels", "classes", "k", "noise"):
        edits += [{name: value} for value in _simpler(fields[name], Spec.model_fields[name].default)]
    for side in ("continuous", "discrete"):
        if channel := fields[side]:
            edits.append({side: channel | {"spread": "none", "strength": 1.0}})
            for name in ("points", "offset", "gain", "rate", "strength"):
                default = Channel.model_fields[name].default
                edits += [{side: channel | {name: value}} for value in _simpler(channel[name], default)]
    for edit in edits:
        with suppress(ValidationError):
            if (candidate := Spec(**fields | edit)) != spec:
                yield candidate


def _simpler(value: Any, default: Any) -> list[Any]:
    if value == default:
        return []
    if isinstance(value, int):
        halfway = round((value * max(default, 1)) ** 0.5)
        return (
            [default, halfway, value - 1] if default < value <= 16 else [default, 1 << max(halfway.bit_length() - 1, 0)]
        )
    if isinstance(value, float):
        return [default, float(f"{value:.1g}"), float(f"{value:.2g}")]
    return [default]
