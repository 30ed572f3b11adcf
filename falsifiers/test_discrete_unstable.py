"""§5.1. Does stability decide whether the average keeps a class?

The law says that a discrete variable survives when single sub-units keep its classes apart, and only then. The repairs
ask instead how far the mean signatures of the classes stand apart, against the floor: the noise, plus the scatter of a
finite ensemble. Those that take the floor to be nearly Gaussian have fallen, and the last two hold for any floor.
"""

import math
from functools import partial

from falsifiers.properties import AnySpec, Substrates, claim
from law_core.claims import Predicate
from law_core.claims.floor_words import blended, fine_grained, merged, separated, sortable
from law_core.claims.words import determined, readable, stable, unstable


@claim(
    "unstable-discrete-is-lost",
    "readable and unstable ⇒ not determined (§5.1)",
    given=Substrates(needs=("disc",), averaging=True),
    refutation="The average keeps a class that single sub-units confuse.",
)
def test_unstable_discrete_is_lost(spec: AnySpec) -> None:
    """If the spread makes single sub-units confuse the classes, the average confuses them too."""
    spec.assume(readable & unstable)
    spec.expect(~determined)


@claim(
    "stable-discrete-survives",
    "readable and stable ⇒ determined (§1, §3.8)",
    given=Substrates(needs=("disc",), averaging=True),
    refutation="The average loses a class that every sub-unit shows.",
)
def test_stable_discrete_survives(spec: AnySpec) -> None:
    """If one sub-unit shows its class at every spread, so does the average."""
    spec.assume(readable & stable)
    spec.expect(determined)


@claim(
    "distant-classes-survive",
    "class signatures stand clear of the floor at every λ, however coarse it is ⇒ determined",
    given=Substrates(needs=("disc",), coarse=True, floor=True),
    repair=True,
)
def test_distant_classes_survive(spec: AnySpec) -> None:
    """Classes that a Gaussian floor would keep apart are kept apart by a floor of any shape."""
    spec.assume(partial(separated, most_grain=math.inf))
    spec.expect(determined)


@claim(
    "separated-classes-survive",
    "class signatures stand clear of a fine-grained floor, or far clear of any, at every λ ⇒ determined",
    given=Substrates(needs=("disc",), floor=True),
    repair=True,
)
def test_separated_classes_survive(spec: AnySpec) -> None:
    """A floor made of small steps is nearly Gaussian. A coarser one needs a gap that no shape could close."""
    spec.assume(Predicate(separated, parts=[fine_grained, partial(separated, most_grain=math.inf)]))
    spec.expect(determined)


@claim(
    "merged-classes-are-lost",
    "the classes sink into a fine-grained floor at some λ ⇒ not determined",
    given=Substrates(needs=("disc",), floor=True),
    repair=True,
)
def test_merged_classes_are_lost(spec: AnySpec) -> None:
    """A floor made of small steps has no gaps through which overlapping classes could still be told apart."""
    spec.assume(Predicate(merged, parts=[fine_grained, partial(merged, any_grain=True)]))
    spec.expect(~determined)


@claim(
    "sortable-classes-survive",
    "at every λ, straight cuts between each two classes are seldom crossed ⇒ determined",
    given=Substrates(needs=("disc",), spared=("disc",), floor=True),
    repair=True,
    proved=True,
)
def test_sortable_classes_survive(spec: AnySpec) -> None:
    """One sub-unit's distribution fixes how often the shadow crosses a cut, whatever the shape of the floor."""
    spec.assume(sortable)
    spec.expect(determined)


@claim(
    "blended-classes-are-lost",
    "at some λ the sub-units of one class can pass for those of another ⇒ not determined",
    given=Substrates(needs=("disc",), smeared=("disc",), floor=True),
    repair=True,
    proved=True,
)
def test_blended_classes_are_lost(spec: AnySpec) -> None:
    """Where two populations pair off closely enough, the noise hides what is left between their averages."""
    spec.assume(blended)
    spec.expect(~determined)
