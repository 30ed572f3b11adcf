"""The built-in claims by id, gathered from the four falsifier modules that state them."""

from falsifiers import (
    test_discrete_unstable,
    test_hidden_topological_encoding,
    test_injective_with_resistance,
    test_no_crossover,
)
from falsifiers.properties import claims_in
from law_core.claims import Claim

FALSIFIERS = (
    test_discrete_unstable,
    test_hidden_topological_encoding,
    test_no_crossover,
    test_injective_with_resistance,
)

_STATED = [claim for module in FALSIFIERS for claim in claims_in(module)]
# The law as it is worded comes before its repairs.
CLAIMS: dict[str, Claim] = {claim.id: claim for claim in sorted(_STATED, key=lambda claim: claim.repair)}
