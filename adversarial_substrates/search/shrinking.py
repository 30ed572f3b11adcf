"""Shrinking a counterexample while it keeps a clear margin.

Hypothesis's own shrinker drifts to the threshold, where noise decides, and may take minutes.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

from pydantic import ValidationError

from adversarial_substrates.build import build
from adversarial_substrates.grammar.formulas import parse, replaced, show, subtrees
from adversarial_substrates.spec import Channel, Spec
from law_core._support.errors import InvalidInput
from law_core._support.store import Store
from law_core.claims import Claim, Judgement
from law_core.claims.claim import confirm, screen
from law_core.model.protocol import FROZEN, Protocol
from law_core.model.substrate import Substrate

# The most that a gate at 0.95 can be beaten by is 0.05, so a clear margin has to be less than that.
CLEAR_MARGIN = 0.04

Shrunk = TypeVar("Shrunk")


def simplifications(spec: Spec) -> Iterator[Spec]:
    """Specs one step simpler, boldest first. Every step nears the defaults or shortens a formula, so a walk ends."""
    fields = spec.model_dump()
    edits: list[dict[str, Any]] = []
    edits += [{side: None, "channels": "separate"} for side in ("continuous", "discrete")]
    edits += [{"formulas": spec.formulas[:place] + spec.formulas[place + 1 :]} for place in range(len(spec.formulas))]
    for name in ("rotated", "points", "nuisance", "population", "channels", "classes", "k", "noise"):
        edits += [{name: value} for value in _simpler(fields[name], Spec.model_fields[name].default)]
    for side in ("continuous", "discrete"):
        if channel := fields[side]:
            edits.append({side: channel | {"spread": "none", "strength": 1.0}})
            for name in ("points", "offset", "gain", "rate", "strength"):
                default = Channel.model_fields[name].default
                edits += [{side: channel | {name: value}} for value in _simpler(channel[name], default)]
    for place, formula in enumerate(spec.formulas):
        edits += [
            {"formulas": (*spec.formulas[:place], shorter, *spec.formulas[place + 1 :])}
            for shorter in _shorter(formula)
        ]
    for edit in edits:
        with suppress(ValidationError):
            candidate = Spec(**fields | edit)
            if candidate != spec:
                yield candidate if "disc" in candidate.variables else candidate.edited(classes=2)


def _shorter(formula: str) -> list[str]:
    """Shortest first: with a part left out, an operation replaced by an operand, or a number rounded."""
    tree, found = parse(formula), set()
    for place, part in enumerate(subtrees(tree)):
        simpler = _simpler(part, 1.0) if isinstance(part, float) else [1.0, *list(subtrees(part))[1:]]
        found |= {show(replaced(tree, place, new)) for new in (0.0, *simpler)}
    return sorted((text for text in found if len(text) < len(formula)), key=lambda text: (len(text), text))


def _simpler(value: Any, default: Any) -> list[Any]:
    if value == default:
        return []
    if isinstance(value, int) and not isinstance(value, bool):
        halfway = round((value * max(default, 1)) ** 0.5)
        return (
            [default, halfway, value - 1] if default < value <= 16 else [default, 1 << max(halfway.bit_length() - 1, 0)]
        )
    if isinstance(value, float):
        return [default, float(f"{value:.1g}"), float(f"{value:.2g}")]
    return [default]


def shrink(
    claim: Claim,
    subject: Shrunk,
    judgement: Judgement,
    protocol: Protocol = FROZEN,
    fits: Store | None = None,
    *,
    simpler: Callable[[Any], Iterator[Any]] = simplifications,
    build: Callable[[Any], Substrate] = build,
    most_screens: int | None = None,
) -> tuple[Shrunk, Judgement]:
    """The simplest subject within reach that is still confirmed. `judgement` is the confirmation of `subject`."""
    needed = max(-CLEAR_MARGIN, judgement.margin)
    trail, tried = [subject], {subject}

    def still_breaks(candidate: Shrunk) -> bool:
        tried.add(candidate)
        with suppress(InvalidInput):
            screened = screen(claim, build(candidate), protocol, fits)
            return screened.outcome == "violated" and screened.margin <= needed
        return False

    def next_step() -> Shrunk | None:
        untried = (candidate for candidate in simpler(trail[-1]) if candidate not in tried)
        return next(filter(still_breaks, islice(untried, most_screens and most_screens + 1 - len(tried))), None)

    while step := next_step():
        trail.append(step)
    for candidate in trail[:0:-1]:
        confirmed = confirm(claim, build(candidate), protocol, fits)
        if confirmed.outcome == "violated":
            return candidate, confirmed
    return subject, judgement
