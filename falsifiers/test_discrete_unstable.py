"""§5.1. Does stability decide whether the average keeps a class?

The law says that a discrete variable survives when single sub-units keep its classes apart, and only then.

    stable-discrete-survives    one sub-unit always shows the class     ⇒ so does the average
    unstable-discrete-is-lost   one sub-unit confuses the classes       ⇒ so does the average

The repaired claims ask instead how far apart the mean signatures of the classes stand.

    distant-classes-survive     clear of the floor at every λ           ⇒ determined
    separated-classes-survive   and the floor is fine-grained           ⇒ determined
    merged-classes-are-lost     sunk into a fine-grained floor          ⇒ not determined
"""

from hypothesis import given

from adversarial_substrates.spec import Spec
from falsifiers.harness.claim_tests import SearchTest, claims_of, known_substrates, searches
from falsifiers.harness.law_tests import LawTest

CLAIMS = claims_of("discrete_unstable")


@searches(CLAIMS)
def test_stability_decides_the_discrete(search: SearchTest) -> None:
    @given(search.specs)
    def class_behaves_as_claimed(spec: Spec) -> None:
        search.judge(spec)

    search.run(class_behaves_as_claimed)


@known_substrates(CLAIMS)
def test_stability_decides_the_discrete_on(check: LawTest) -> None:
    check()
