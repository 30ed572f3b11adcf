"""Hypothesis strategies over the grammar. Every choice shrinks towards the first, simplest one."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from hypothesis import strategies as st

from adversarial_substrates.grammar.carriers import CARRIERS, MAX_POINTS
from adversarial_substrates.grammar.spreads import ACTIONS
from adversarial_substrates.search.composing import programs
from adversarial_substrates.spec import Channel, Spec
from law_core import thresholds
from law_core.claims import Claim
from law_core.claims.claim import VARIABLE_NAMES
from law_core.model.populations import POPULATIONS
from law_core.model.substrate import Variable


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
        return [float(f"{self.simplest * 2 ** (rung / rungs_per_doubling):.4g}") for rung in rungs]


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
# Of every so many draws for a claim, one ignores its usual region, so that no corner of the grammar is out of reach.
DRAWS_PER_WILD_ONE = 5
# A substrate costs in proportion to K, and larger ensembles differ mostly by a lower floor.
USUAL_KS, SMEARING_KS, COARSE_KS = (1, 256), (8, 256), (1, 4)
CHEAP_K_WEIGHT = 3
KINDS = (*["channels"] * 5, *["formulas"] * 4, "both")


@dataclass(frozen=True)
class Region:
    """The part of the grammar from which one channel is drawn."""

    actions: Sequence[str] = tuple(ACTIONS)
    ranges: Mapping[str, Range] = field(default_factory=dict)
    class_counts: Sequence[int] = CLASS_COUNTS
    # Crossed fields have hundreds of features, which a search cannot afford.
    mixings: Sequence[str] = ("separate", "summed", "multiplied")


ANY = Region()
UNSPREAD = Region(["none"], {"rate": SINGLE_UNIT_RATES})
SMEARED = Region([name for name, action in ACTIONS.items() if action.smears], {"strength": Range(1, 2, 8)})
# A product would hand the other channel's spread on to this one.
SPARED = Region(
    ranges={"strength": Range(0.125, 0.125, 0.25), "gain": Range(1, 1, 4)},
    class_counts=(2, 3),
    mixings=("separate", "summed"),
)


@cache
def _numbers(numbers: Range) -> st.SearchStrategy[float]:
    return st.sampled_from(numbers.ladder())


def _channels(carriers: Sequence[str], region: Region = ANY) -> st.SearchStrategy[Channel]:
    """Only the numbers that matter to the carrier and the spread are drawn, so equal substrates look equal."""
    numbers = {name: _numbers(span) for name, span in {**RANGES, **region.ranges}.items()}
    names, actions = st.sampled_from(carriers), st.sampled_from(region.actions)
    tunings: dict[str, dict[str, st.SearchStrategy[Any]]] = {
        name: {
            "rate": numbers["rate"],
            "points": st.sampled_from(range(CARRIERS[name].least_points, MAX_POINTS + 1)),
            "offset": st.sampled_from(OFFSETS),
        }
        for name in carriers
    }

    @st.composite
    def channel(draw: st.DrawFn) -> Channel:
        name, spread = draw(names), draw(actions)
        tuning = {key: draw(tunings[name][key]) for key in CARRIERS[name].tuned_by}
        strength = 1.0 if spread == "none" else draw(numbers["strength"])
        return Channel(carrier=name, **tuning, spread=spread, strength=strength, gain=draw(numbers["gain"]))

    return channel()


def specs(
    *,
    needs: Sequence[Variable] = (),
    least_k: int = 1,
    most_k: int = 4096,
    encoded: bool = False,
    single_unit: bool = False,
    regions: Mapping[Variable, Region] | None = None,
    formulas: bool = True,
    short: bool = False,
) -> st.SearchStrategy[Spec]:
    """A Hypothesis strategy over the grammar of substrates, or over a part of it.

    Parameters
    ----------
    needs : sequence of {"cont", "disc"}, optional
        The variables that every spec must hide.
    least_k, most_k : int, default 1 and 4096
        The range of the ensemble size, which is drawn from the powers of two.
    encoded : bool, default False
        x_c is carried by an integer invariant.
    single_unit : bool, default False
        K is 1 and the spread has no effect.
    regions : dict, optional
        For "cont" or "disc", the `Region` from which its channel is drawn.
    formulas : bool, default True
        Half of the specs are composed of formulas, and a few of those have a channel too. False leaves the channels.
    short : bool, default False
        Draw only the shortest formulas, in the needed variables alone, with two classes and a Gaussian population.

    Returns
    -------
    hypothesis.strategies.SearchStrategy of Spec

    Examples
    --------
    >>> from hypothesis import given, settings
    >>> @settings(max_examples=5, database=None)
    ... @given(specs(needs=["disc"], most_k=8))
    ... def test_small(spec):
    ...     assert spec.k <= 8
    >>> test_small()
    """
    regions = {"cont": UNSPREAD, "disc": Region(["none"])} if single_unit else regions or {}
    for_x_c = [name for name, part in CARRIERS.items() if "cont" in part.carries and (part.invariant or not encoded)]
    for_x_d = [name for name, part in CARRIERS.items() if "disc" in part.carries]
    continuous, discrete = _channels(for_x_c, regions.get("cont", ANY)), _channels(for_x_d, regions.get("disc", ANY))
    required = {*needs, "cont"} if encoded else set(needs)
    choices: list[list[Variable]] = [["cont"], ["disc"], ["cont", "disc"]]
    variables = [carried for carried in choices if required <= set(carried)]
    variables = [carried for carried in variables if not short or len(carried) == len(variables[0])]
    sizes = [round(k) for k in RANGES["k"].ladder(1) if least_k <= k <= most_k] or [least_k]
    sizes += [k for k in sizes if k <= USUAL_KS[1]] * (CHEAP_K_WEIGHT - 1)
    # A formula in x_c would bypass the invariant.
    kinds = st.sampled_from(KINDS[:1] if encoded or not formulas else ["formulas"] if short else KINDS)
    written: dict[tuple[str, ...], st.SearchStrategy[dict[str, Any]]] = {
        names: programs(names, random=not single_unit, short=short) for names in [("x_c",), ("x_d",), ("x_c", "x_d")]
    }

    # Made once: Hypothesis validates each new strategy, which would cost as much as the draw.
    for_classes = regions.get("disc", ANY)
    hidden = st.sampled_from(variables)
    class_counts, mixings = st.sampled_from(for_classes.class_counts), st.sampled_from(for_classes.mixings)
    written_classes = st.sampled_from([2] if short else [2, 2, *for_classes.class_counts])
    ensemble: dict[str, st.SearchStrategy[Any]] = {
        "population": st.sampled_from(["gaussian"] if short else list(POPULATIONS)),
        "nuisance": st.sampled_from(NUISANCE_COUNTS),
        "k": st.sampled_from(sizes),
    }

    @st.composite
    def spec(draw: st.DrawFn) -> Spec:
        wanted, kind = draw(hidden), draw(kinds)
        carried = {"channels": wanted, "formulas": [], "both": wanted[:1]}[kind]
        fields: dict[str, Any] = {"k": 1}
        if kind != "channels":
            fields |= draw(written[tuple(VARIABLE_NAMES[variable] for variable in wanted[len(carried) :] or wanted)])
        if "cont" in carried:
            fields["continuous"] = draw(continuous)
        if "disc" in carried:
            fields["discrete"] = draw(discrete)
        if "disc" in wanted:
            fields["classes"] = draw(class_counts if carried else written_classes)
        if len(carried) == 2:
            fields["channels"] = draw(mixings)
        if not single_unit:
            fields |= {name: draw(options) for name, options in ensemble.items()}
        if any("draw" in formula for formula in fields.get("formulas", ())):
            # Draws are integrated by sampling, at a cost of 64 sub-units for each one of the ensemble.
            fields["k"] = min(fields["k"], max(least_k, USUAL_KS[1]))
        # Formulas have constants of every size, which leaves the noise and the nuisance nothing to add.
        return Spec(**fields, noise=draw(_numbers(RANGES["noise"]))) if carried else Spec(**fields | {"nuisance": 0})

    return spec()


def specs_for(
    claim: Claim, most_k: int = 4096, *, formulas: bool = True, short: bool = False
) -> st.SearchStrategy[Spec]:
    """The part of the grammar that a claim can be about, mostly from where its premise is likely."""
    least_k = thresholds.AVERAGING_K if claim.averaging else 1
    within = partial(
        specs, needs=claim.needs, encoded=claim.encoded, single_unit=claim.single_unit, formulas=formulas, short=short
    )
    regions = dict.fromkeys(claim.smeared, SMEARED) | dict.fromkeys(claim.spared, SPARED)
    # A premise that wants a variable smeared wants an ensemble to smear it over.
    low, high = COARSE_KS if claim.coarse else SMEARING_KS if claim.smeared else USUAL_KS
    usual = within(least_k=max(least_k, min(most_k, low)), most_k=min(most_k, high), regions=regions)
    wild = within(least_k=least_k, most_k=most_k)
    return st.sampled_from([*[usual] * (DRAWS_PER_WILD_ONE - 1), wild]).flatmap(lambda part: part)
