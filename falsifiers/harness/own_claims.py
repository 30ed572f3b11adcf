"""`claim_checks`: a user's own claim as pytest tests."""

import pytest
from hypothesis.strategies import SearchStrategy

from adversarial_substrates.spec import Spec
from falsifiers.harness.claim_names import claims_named
from falsifiers.harness.claim_tests import replay_checks, search_parameters
from falsifiers.harness.law_tests import parameters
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
    searches = search_parameters(chosen, specs=specs) if search else []
    return pytest.mark.parametrize("check", [*searches, *parameters(replay_checks(chosen))])
