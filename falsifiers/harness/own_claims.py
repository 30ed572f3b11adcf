"""`claim_checks`: a user's own claim as pytest tests."""

import pytest
from hypothesis.strategies import SearchStrategy

from adversarial_substrates.spec import Spec
from falsifiers.harness import plugin
from falsifiers.harness.claim_names import claims_named
from falsifiers.harness.claim_tests import replay_checks, search_parameters
from falsifiers.harness.law_tests import parameters, without_plugin
from falsifiers.harness.session import law_session
from law_core.claims import Claim
from law_core.errors import InvalidInput, flag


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
    if not flag("search", search) and specs is not None:
        raise InvalidInput("specs is the strategy of the search, which search=False leaves out. Give one or the other.")
    chosen = claims_named(claims)
    if not plugin.ACTIVE:
        return without_plugin()
    searches = search_parameters(chosen, specs=specs) if search else []
    tests = [*searches, *parameters(replay_checks(chosen))]
    if not tests:
        # pytest would skip a test that has no parameters, and exit with 0.
        raise InvalidInput(
            f"search=False leaves nothing to test, since {law_session().ledger.path} has no spec banked against "
            f"{', '.join(claim.id for claim in chosen)}. Bank one, or let the search run."
        )
    return pytest.mark.parametrize("check", tests)
