"""§5.3. As the spread grows, does the continuous variable fade while the discrete one stays?

A violation names the half that failed: the continuous survives, the discrete decays, or both.

    crossover         x_d is stable and x_c is lossy in one sub-unit         ⇒ resists and determined

The repaired claim places both variables against the floor.

    floor-crossover   x_c is buried in it and the classes stand clear of it  ⇒ resists and determined
"""

from hypothesis import given

from adversarial_substrates.spec import Spec
from falsifiers.harness.claim_tests import SearchTest, claims_of, known_substrates, searches
from falsifiers.harness.law_tests import LawTest

CLAIMS = claims_of("no_crossover")


@searches(CLAIMS)
def test_crossover(search: SearchTest) -> None:
    @given(search.specs)
    def curves_cross(spec: Spec) -> None:
        search.judge(spec)

    search.run(curves_cross)


@known_substrates(CLAIMS)
def test_crossover_on(check: LawTest) -> None:
    check()
