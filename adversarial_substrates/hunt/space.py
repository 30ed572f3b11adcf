"""Specs as points in a box, so that a numerical optimiser can move them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from adversarial_substrates.grammar.carriers import CARRIERS
from adversarial_substrates.spec import Channel, Spec
from law_core.arrays import Array, Floats

SIDES = ("continuous", "discrete")
# A gene is a field of the spec (side "") or of one of its channels.
CHOICES = [("", "population"), ("", "channels"), *((side, name) for side in SIDES for name in ("carrier", "spread"))]
NUMBERS = [
    *(("", name) for name in ("k", "noise", "nuisance", "classes")),
    *((side, name) for side in SIDES for name in ("gain", "strength", "rate", "points", "offset")),
]
GENES = [*CHOICES, *NUMBERS]
WHOLE = {"k", "nuisance", "classes", "points"}
# These may be zero; the other numbers are searched on a log scale.
LINEAR = {"nuisance", "offset"}


def _genes(spec: Spec) -> dict[tuple[str, str], Any]:
    """The fields that make a difference to this spec."""
    genes = {("", name): getattr(spec, name) for name in ("population", "k", "noise", "nuisance")}
    if spec.discrete:
        genes["", "classes"] = spec.classes
        if spec.continuous:
            genes["", "channels"] = spec.channels
    for side in SIDES:
        if channel := getattr(spec, side):
            genes |= {(side, name): getattr(channel, name) for name in _fields(channel.carrier, channel.spread)}
    return genes


def _fields(carrier: str, spread: str) -> tuple[str, ...]:
    return ("carrier", "spread", "gain", *CARRIERS[carrier].tuned_by, *(() if spread == "none" else ("strength",)))


class Space:
    """The box that some draws of a strategy span: the choices among them, and the range of each number.

    A point holds the index of each choice (−1 where it has no part), then each number's place in its range.
    """

    def __init__(self, survey: Sequence[Spec]) -> None:
        drawn = [_genes(spec) for spec in survey]
        seen = {gene: sorted({genes[gene] for genes in drawn if gene in genes}) for gene in GENES}
        self.options: list[list[str]] = [seen[gene] for gene in CHOICES]
        self._ranges = {gene: (seen[gene][0], seen[gene][-1]) for gene in NUMBERS if seen[gene]}
        self.survey = np.array([self.point(spec) for spec in survey])
        # By side and carrier, whether each of that side's numbers tunes it.
        self._tunes = {
            (side, name): np.array(
                [name in _fields(carrier, "any") for carrier in self._options(side, "carrier")] + [0]
            )
            for side, name in NUMBERS
            if side
        }

    def _options(self, side: str, name: str) -> list[str]:
        return self.options[CHOICES.index((side, name))]

    def point(self, spec: Spec) -> Floats:
        genes = _genes(spec)
        choices = [
            options.index(genes[gene]) if genes.get(gene) in options else -1
            for gene, options in zip(CHOICES, self.options, strict=True)
        ]
        return np.array([*choices, *(self._place(gene, genes.get(gene)) for gene in NUMBERS)], float)

    def _place(self, gene: tuple[str, str], value: float | None) -> float:
        low, high = self._ranges.get(gene, (0, 0))
        if value is None or low == high:
            return 0.5
        return float((value - low) / (high - low) if gene[1] in LINEAR else np.log(value / low) / np.log(high / low))

    def spec(self, point: Floats) -> Spec | None:
        """None where the point has no carrier at all."""
        fields: dict[str, dict[str, Any]] = {side: {} for side in ("", *SIDES)}
        for (side, name), options, index in zip(CHOICES, self.options, point, strict=False):
            if options and (index >= 0 or name != "carrier"):
                fields[side][name] = options[max(int(index), 0)]
        for (side, name), place in zip(NUMBERS, point[len(CHOICES) :], strict=True):
            if (side, name) in self._ranges:
                low, high = self._ranges[side, name]
                value = low + place * (high - low) if name in LINEAR else low * (high / low) ** place
                fields[side][name] = min(max(round(value) if name in WHOLE else float(f"{value:.3g}"), low), high)
        channels = {side: _channel(fields[side]) for side in SIDES if "carrier" in fields[side]}
        if len(channels) < 2:
            fields[""].pop("channels", None)
        if "discrete" not in channels:
            fields[""].pop("classes", None)
        return Spec(**fields[""], **channels) if channels else None

    def active(self, points: Floats) -> Array:
        """Which genes make a difference to each point."""
        column = {gene: points[:, index].astype(int) for index, gene in enumerate(CHOICES)}
        has = {side: column[side, "carrier"] >= 0 for side in SIDES}
        active = np.ones(points.shape, bool)
        for index, (side, name) in enumerate(GENES):
            if name == "channels":
                active[:, index] = has["continuous"] & has["discrete"]
            elif name == "classes":
                active[:, index] = has["discrete"]
            elif (side, name) in self._tunes:
                active[:, index] = self._tunes[side, name][column[side, "carrier"]]
            elif side:
                active[:, index] = has[side]
            if name == "strength" and "none" in (spreads := self._options(side, "spread")):
                active[:, index] &= column[side, "spread"] != spreads.index("none")
        return active

    def features(self, points: Floats) -> tuple[Floats, Floats]:
        """The choices as indicators, and the numbers centred on 0; a gene with no part is all zeros."""
        active, split = self.active(points), len(CHOICES)
        indicators = [
            (points[:, [index]] == np.arange(len(options))) & active[:, [index]]
            for index, options in enumerate(self.options)
        ]
        return np.hstack(indicators, dtype=float), (points[:, split:] - 0.5) * active[:, split:]


def _channel(fields: dict[str, Any]) -> Channel:
    kept = {name: fields[name] for name in _fields(fields["carrier"], fields["spread"]) if name in fields}
    return Channel(**kept | {"points": max(kept.get("points", 1), CARRIERS[fields["carrier"]].least_points)})
