"""§5.3. As the spread grows, does the continuous variable fade while the discrete one stays?

That is the crossover. A violation names the half that failed: the continuous survives, the discrete decays, or both.
"""

from falsifiers.properties import AnySpec, Substrates, claim
from law_core.claims.floor_words import faint, fine_grained, mirrored, separated, sortable
from law_core.claims.words import crosses_over, lossy, readable, stable


@claim(
    "crossover",
    "readable, stable and lossy ⇒ resists and determined (§5.3)",
    given=Substrates(needs=("cont", "disc"), averaging=True, smeared=("cont",), spared=("disc",)),
    refutation="The continuous variable does not fade, or the class fades too.",
)
def test_crossover(spec: AnySpec) -> None:
    """If the spread leaves one sub-unit its class and blurs its x_c, the average keeps x_d and loses x_c."""
    spec.assume(readable & stable & lossy)
    spec.expect(crosses_over)


@claim(
    "floor-crossover",
    "x_c is faint on a fine-grained floor and the classes stand clear of it ⇒ resists and determined",
    given=Substrates(needs=("cont", "disc"), smeared=("cont",), spared=("disc",), floor=True),
    repair=True,
)
def test_floor_crossover(spec: AnySpec) -> None:
    """The crossover happens where x_c sinks under the noise and the ensemble's scatter, and the classes do not."""
    spec.assume(fine_grained & faint & separated)
    spec.expect(crosses_over)


@claim(
    "mirrored-and-sortable-cross-over",
    "x_c's sub-units can pass for its mirror image's, and straight cuts sort the classes ⇒ resists and determined",
    given=Substrates(needs=("cont", "disc"), smeared=("cont",), spared=("disc",), floor=True),
    repair=True,
    proved=True,
)
def test_mirrored_and_sortable_cross_over(spec: AnySpec) -> None:
    """Each half is a theorem of its own, and neither asks which kind of variable the spread ought to spare."""
    spec.assume(mirrored & sortable)
    spec.expect(crosses_over)
