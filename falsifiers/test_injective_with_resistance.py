"""§5.4. Is lossiness what makes a variable resist, and is it enough?

    six-widths-determine          clean shadows lie well apart        ⇒ readable
    injective-determines          its repair: and are not crowded     ⇒ readable
    injective-determines-probes   the same, by the frozen probes; its fall faults the metric, not the law
    lossy-resists                 one sub-unit loses half of x_c      ⇒ resists

Three repairs in a row, each closing the hole in the one before.

    faded-mean-resists            the mean signature is gone          ⇒ resists
    faint-resists                 and the floor does not vary either  ⇒ resists
    buried-continuous-resists     and the floor is fine-grained       ⇒ resists
"""

from hypothesis import given

from adversarial_substrates.spec import Spec
from falsifiers.harness.claim_tests import SearchTest, claims_of, known_substrates, searches
from falsifiers.harness.law_tests import LawTest

CLAIMS = claims_of("injective_with_resistance")


@searches(CLAIMS)
def test_lossiness_decides_resistance(search: SearchTest) -> None:
    @given(search.specs)
    def resistance_follows_lossiness(spec: Spec) -> None:
        search.judge(spec)

    search.run(resistance_follows_lossiness)


@known_substrates(CLAIMS)
def test_lossiness_decides_resistance_on(check: LawTest) -> None:
    check()
