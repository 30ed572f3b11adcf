"""The verdict tree (§3.8, §3.12.5) and the status gate (§3.9). The first match wins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from law_core.findings import Truth, conjunction, disjunction, negation

VOIDS = (
    "void_not_frozen",
    "void_label_leak",
    "void_underpowered",
    "void_class_imbalance",
    "void_probe_nonconverge",
    "void_nondeterministic",
    "void_size_floor",
)
# The measurements did not settle which branch it is.
UNDECIDED = "undecided"
# They settled that it is none of them, as when x_d fails its gate and does not halve.
NO_BRANCH = "no_branch"
INCOMPLETE = "incomplete"

# Only measured-sky evidence and a review could lift this, and a simulation gives neither.
STATUS = "A synthetic and forward-model result: NOT Phase-5-complete, NOT public-eligible (§3.9)."
RECORDED_STATUS = (
    "A result on recorded data: recovery is bounded from below only, so no loss of information is certified."
)


@dataclass(frozen=True)
class Leg:
    """One substrate's answers under one reader; None is undecided. A gate that it lacks counts as passed."""

    tripped: Mapping[str, Truth] = field(default_factory=dict)
    resists: Truth = True
    determined: Truth = True
    continuous_survives: Truth = False
    discrete_decays: Truth = False

    @property
    def passes(self) -> Truth:
        return conjunction([self.resists, self.determined])


Branches = list[tuple[str, Truth]]


def _first_match(legs: Sequence[Leg], branches: Branches) -> str:
    voids = [(void, disjunction(leg.tripped.get(void, False) for leg in legs)) for void in VOIDS]
    # A void that surely tripped voids the run, whatever is still open about the others.
    for name, matches in [*sorted(voids, key=lambda void: not void[1]), *branches]:
        if matches is not False:
            return name if matches else UNDECIDED
    return NO_BRANCH


def _decay(legs: Sequence[Leg]) -> Branches:
    return [("law_falsified_discrete_decays", disjunction(leg.discrete_decays for leg in legs))]


def _falsified(legs: Sequence[Leg]) -> Branches:
    return [*_decay(legs), ("law_falsified_continuous_survives", disjunction(leg.continuous_survives for leg in legs))]


def single(leg: Leg) -> str:
    """The tree for one substrate alone, which can refute but never confirm the operator."""
    return _first_match([leg], [*_falsified([leg]), ("gates_hold", leg.passes)])


def synthetic(s0: Leg, s1: Leg) -> str:
    partial = s0.passes and negation(s1.passes)
    confirmed = s0.passes and s1.passes
    return _first_match(
        [s0, s1], [*_falsified([s0, s1]), ("operator_partial", partial), ("operator_confirmed_synthetic", confirmed)]
    )


def physical(size: Leg, ice_phase: Leg, handedness: Leg) -> str:
    """An illegible size leg does not void the run: it leaves the continuous half owed."""
    owed = size.tripped.get("void_underpowered", False)
    size_leg = replace(size, tripped={**size.tripped, "void_underpowered": False})
    discrete_holds = ice_phase.passes and handedness.passes
    return _first_match(
        [size_leg, ice_phase, handedness],
        [
            *_decay([ice_phase, handedness]),
            ("partial_physical_leg", discrete_holds and disjunction([owed, size.continuous_survives])),
            ("operator_confirmed_physical", discrete_holds and size.resists),
        ],
    )
