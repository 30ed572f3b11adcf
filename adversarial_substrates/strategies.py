"""Hypothesis strategies over the grammar. Every choice shrinks towards the first, simplest one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from hypothesis import strategies as st

from adversarial_substrates.grammar.carriers import CARRIERS, MAX_POINTS
from adversarial_substrates.grammar.mixing import MIXINGS
from adversarial_substrates.grammar.spreads import ACTIONS
from adversarial_substrates.spec import Channel, Spec
from law_core import thresholds
from law_core.claims import Claim
from law_core.populations import POPULATIONS
from law_core.substrate import Variable


@dataclass(frozen=True)
class Range:
    """A positive number that is searched on a log scale."""

    least: float
    simplest: float
    most: float

    def ladder(self, rungs_per_doubling: int = 4) -> list[float]:
        """Round values, ordered outwards from the simplest. Hypothesis moves floats too coarsely."""
        first, last = (round(rungs_per_doubling * math.log2(end / self.simplest)) for end in (self.least, self.most))
        rungs = sorted(range(first, last + 1), key=abs)
        return [float(f"{self.simplest * 2 ** (rung / rungs_per_doubling):.3g}") for rung in rungs]


RANGES = {
    "rate": Range(0.5, 1, 8),
    "gain": Range(0.25, 1, 4),
    "strength": Range(0.125, 1, 8),
    "noise": Range(0.025, 0.1, 0.8),
    "k": Range(1, 64, 4096),
}
# With no spread to smear them, far faster carriers are worth trying.
SINGLE_UNIT_RATES = Range(0.5, 1, 1024)
OFFSETS = (0.0, 0.6, 1.2, 2.4)
CLASS_COUNTS = (2, 3, 4, 5)
NUISANCE_COUNTS = (0, 1, 2, 4)


@cache
def _numbers(numbers: Range) -> st.SearchStrategy[float]:
    return st.sampled_from(numbers.ladder())


def channels(carriers: Sequence[str], actions: Sequence[str], rates: Range) -> st.SearchStrategy[Channel]:
    """Only the numbers that matter to the carrier and the spread are drawn, so equal substrates look equal."""

    def of(name: str) -> st.SearchStrategy[dict[str, Any]]:
        carrier = CARRIERS[name]
        tunings = {
            "rate": _numbers(rates),
            "points": st.sampled_from(range(carrier.least_points, MAX_POINTS + 1)),
            "offset": st.sampled_from(OFFSETS),
        }
        return st.fixed_dictionaries({"carrier": st.just(name), **{key: tunings[key] for key in carrier.tuned_by}})

    by_carrier = {name: of(name) for name in carriers}

    @st.composite
    def channel(draw: st.DrawFn) -> Channel:
        fields = draw(by_carrier[draw(st.sampled_from(carriers))])
        spread = draw(st.sampled_from(actions))
        strength = 1.0 if spread == "none" else draw(_numbers(RANGES["strength"]))
        return Channel(**fields, spread=spread, strength=strength, gain=draw(_numbers(RANGES["gain"])))

    return channel()


def specs(
    *,
    needs: Sequence[Variable] = (),
    least_k: int = 1,
    most_k: int = 4096,
    encoded: bool = False,
    single_unit: bool = False,
) -> st.SearchStrategy[Spec]:
    """The whole grammar, or the part of it that carries `needs` and fits the other limits."""
    actions, rates = (["none"], SINGLE_UNIT_RATES) if single_unit else (list(ACTIONS), RANGES["rate"])
    for_x_c = [name for name, part in CARRIERS.items() if "cont" in part.carries and (part.invariant or not encoded)]
    continuous = channels(for_x_c, actions, rates)
    discrete = channels([name for name, part in CARRIERS.items() if "disc" in part.carries], actions, RANGES["rate"])
    required = {*needs, "cont"} if encoded else set(needs)
    variables = [carried for carried in ({"cont"}, {"disc"}, {"cont", "disc"}) if required <= carried]
    sizes = [round(k) for k in sorted({2**power for power in range(13)}, key=lambda k: abs(math.log2(k / 64)))]
    sizes = [k for k in sizes if least_k <= k <= most_k] or [least_k]

    @st.composite
    def spec(draw: st.DrawFn) -> Spec:
        carried = draw(st.sampled_from(variables))
        fields: dict[str, Any] = {"k": 1}
        if "cont" in carried:
            fields["continuous"] = draw(continuous)
        if "disc" in carried:
            fields |= {"discrete": draw(discrete), "classes": draw(st.sampled_from(CLASS_COUNTS))}
        if len(carried) == 2:
            fields["channels"] = draw(st.sampled_from(list(MIXINGS)))
        if not single_unit:
            fields["population"] = draw(st.sampled_from(list(POPULATIONS)))
            fields["nuisance"] = draw(st.sampled_from(NUISANCE_COUNTS))
            fields["k"] = draw(st.sampled_from(sizes))
        return Spec(**fields, noise=draw(_numbers(RANGES["noise"])))

    return spec()


def specs_for(claim: Claim, most_k: int = 4096) -> st.SearchStrategy[Spec]:
    """The part of the grammar that a claim can be about."""
    return specs(
        needs=claim.needs,
        least_k=thresholds.AVERAGING_K if claim.averaging else 1,
        most_k=most_k,
        encoded=claim.encoded,
        single_unit=claim.single_unit,
    )
