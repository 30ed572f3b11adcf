"""§5.4. Is lossiness what makes a variable resist, and is it enough?

The law says that an injective shadow hides nothing, and that a lossy average hides x_c. Each half has its repairs here,
and each repair closes the hole that was found in the one before.
"""

from falsifiers.properties import AnySpec, Substrates, claim
from law_core.claims.floor_words import faded, faint, fine_grained, mirrored
from law_core.claims.words import (
    injective,
    lossy,
    readable,
    readable_by_probes,
    readable_from_one_unit,
    resists,
    six_widths_apart,
)


@claim(
    "lossy-resists",
    "readable and lossy ⇒ resists (§5.4)",
    given=Substrates(needs=("cont",), averaging=True, smeared=("cont",), spared=("disc",)),
    refutation="The average keeps a continuous variable that single sub-units blur.",
)
def test_lossy_resists(spec: AnySpec) -> None:
    """If the spread costs one sub-unit half of x_c, the average loses x_c altogether."""
    spec.assume(readable & lossy)
    spec.expect(resists)


@claim(
    "six-widths-determine",
    "clean shadows six noise widths apart ⇒ readable (§0, §5.4; its fall faults our threshold, not the law)",
    given=Substrates(single_unit=True),
)
def test_six_widths_determine(spec: AnySpec) -> None:
    """With no spread, states whose shadows lie well apart can be read. The paper says "injective"; six is ours."""
    spec.assume(six_widths_apart)
    spec.expect(readable_from_one_unit)


@claim(
    "injective-determines",
    "clean shadows six noise widths apart, and not crowded ⇒ readable",
    given=Substrates(single_unit=True),
    repair=True,
)
def test_injective_determines(spec: AnySpec) -> None:
    """The limit on crowding bounds the errors on x_d, so this premise holds half of its conclusion already."""
    spec.assume(injective)
    spec.expect(readable_from_one_unit)


@claim(
    "injective-determines-probes",
    "injective ⇒ readable by the frozen probes (a claim about the paper's metric, not the law)",
    given=Substrates(single_unit=True),
    reader="frozen",
)
def test_injective_determines_probes(spec: AnySpec) -> None:
    """What can be read, the paper's probes read. Its verdicts rest on that."""
    spec.assume(injective)
    spec.expect(readable_by_probes)


@claim(
    "faded-mean-resists",
    "x_c's mean signature sinks under the floor ⇒ resists",
    given=Substrates(needs=("cont",), averaging=True, smeared=("cont",), floor=True),
    repair=True,
)
def test_faded_mean_resists(spec: AnySpec) -> None:
    """x_c is lost once it no longer moves the mean of a sub-unit."""
    spec.assume(faded)
    spec.expect(resists)


@claim(
    "faint-resists",
    "neither the mean signature nor the floor varies with x_c ⇒ resists",
    given=Substrates(needs=("cont",), smeared=("cont",), coarse=True, floor=True),
    repair=True,
)
def test_faint_resists(spec: AnySpec) -> None:
    """The size of the fluctuations can give x_c away, so it must not move the covariance either."""
    spec.assume(faint)
    spec.expect(resists)


@claim(
    "buried-continuous-resists",
    "neither the mean signature nor a fine-grained floor varies with x_c ⇒ resists",
    given=Substrates(needs=("cont",), smeared=("cont",), floor=True),
    repair=True,
)
def test_buried_continuous_resists(spec: AnySpec) -> None:
    """x_c can show between the teeth of a floor that is a comb, so the noise must blur each sub-unit's step."""
    spec.assume(fine_grained & faint)
    spec.expect(resists)


@claim(
    "mirrored-continuous-resists",
    "the sub-units at x_c can pass for those at its mirror image ⇒ resists",
    given=Substrates(needs=("cont",), smeared=("cont",), floor=True),
    repair=True,
    proved=True,
)
def test_mirrored_continuous_resists(spec: AnySpec) -> None:
    """x_c can hide in any moment of the floor, so it must leave a sub-unit's whole distribution almost unchanged."""
    spec.assume(mirrored)
    spec.expect(resists)
