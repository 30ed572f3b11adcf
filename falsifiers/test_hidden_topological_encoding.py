"""§5.2. Can a continuous variable get through the average by riding on an integer?

The law says that the kind of a variable decides its fate, so a winding number should not save it.

    encoded-continuous-resists    x_c is read through an invariant, and would wash out in a phase ⇒ resists

The repaired claim says that the carrier decides, whatever the kind.

    visible-continuous-survives   the mean signature of x_c stands above the floor ⇒ does not resist
"""

from hypothesis import given

from adversarial_substrates.spec import Spec
from falsifiers.harness.claim_tests import SearchTest, claims_of, known_substrates, searches
from falsifiers.harness.law_tests import LawTest

CLAIMS = claims_of("hidden_topological_encoding")


@searches(CLAIMS)
def test_encoding_decides_the_continuous(search: SearchTest) -> None:
    @given(search.specs)
    def magnitude_behaves_as_claimed(spec: Spec) -> None:
        search.judge(spec)

    search.run(magnitude_behaves_as_claimed)


@known_substrates(CLAIMS)
def test_encoding_decides_the_continuous_on(check: LawTest) -> None:
    check()
