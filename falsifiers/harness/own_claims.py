"""`claim_checks`: a user's own claim as pytest tests."""

from functools import partial

import pytest
from hypothesis import given
from hypothesis.strategies import SearchStrategy

from adversarial_substrates.spec import Spec
from adversarial_substrates.strategies import specs_for
from falsifiers.harness.claim_tests import SearchTest, replay_checks
from falsifiers.harness.law_tests import marks_for, parameters
from falsifiers.harness.targets import claims_named
from law_core.claims import Claim
from law_core.errors import InvalidInput


def claim_checks(
    *claims: Claim | str, specs: SearchStrategy[Spec] | None = None, search: bool = True
) -> pytest.MarkDecorator:
    """Parametrise `check` with a search of each claim, and a strict xfail for each of its banked counterexamples.

    A claim is a `Claim`, a built-in id or `file.py:name`. `specs` takes the default strategy's place, and
    `search=False` leaves the replays alone.
    """
    if not claims:
        raise InvalidInput("claim_checks needs at least one claim.")
    if specs is not None and not isinstance(specs, SearchStrategy):
        raise InvalidInput(f"specs={specs!r}: give a Hypothesis strategy of Spec objects.")
    chosen = claims_named(claims)
    searches = [SearchTest(claim, specs_for(claim) if specs is None else specs) for claim in chosen if search]
    tests = [
        pytest.param(partial(_run, test), id=f"search-{test.check.subject}", marks=marks_for(test.check))
        for test in searches
    ]
    return pytest.mark.parametrize("check", [*tests, *parameters(replay_checks(chosen))])


def _run(search: SearchTest) -> None:
    __tracebackhide__ = True

    @given(search.specs)
    def claim_holds(spec: Spec) -> None:
        search.judge(spec)

    search.run(claim_holds)
