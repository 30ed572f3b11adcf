"""The ways in which a sub-unit's spread s = strength·λξ acts on a carrier's value, or on its field."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from adversarial_substrates.grammar.carriers import phasor
from law_core._support.arrays import Array


@dataclass(frozen=True)
class Action:
    words: str
    value_formula: str = "{u}"
    field_formula: str = "{field}"
    on_value: Callable[[Array, Array], Array] = lambda u, s: u
    on_field: Callable[[Array, Array], Array] = lambda field, s: field
    # Whether a strong spread can wipe out the mean signature, and not only weaken it.
    smears: bool = False


def _disperse(field: Array, s: Array) -> Array:
    orders = 1 + np.arange(len(field), dtype=np.float32)[:, None] / 3
    return np.asarray(field * phasor(orders * s))


ACTIONS = {
    "none": Action("leaves it alone"),
    "adds": Action("adds to it", value_formula="({u} + {s})", on_value=lambda u, s: u + s, smears=True),
    "dephases": Action(
        "turns its phase", field_formula="{field}·exp(i·{s})", on_field=lambda field, s: field * phasor(s), smears=True
    ),
    "multiplies": Action("multiplies it", value_formula="({u}·(1 + {s}))", on_value=lambda u, s: u * (1 + s)),
    "flips": Action(
        "flips it in some sub-units",
        value_formula="(−{u} if {s} > 1 else {u})",
        on_value=lambda u, s: np.where(s > 1, -u, u),
    ),
    "drops": Action(
        "drops some sub-units", field_formula="{field}·[|{s}| ≤ 1]", on_field=lambda field, s: field * (np.abs(s) <= 1)
    ),
    "disperses": Action(
        "turns its phase at a different rate at each point",
        field_formula="{field}·exp(i·(1 + j/3)·{s})",
        on_field=_disperse,
        smears=True,
    ),
}
