"""The paper's four falsifiers, and the built-in claims by id, gathered from the modules that state them."""

from types import ModuleType
from typing import NamedTuple

from falsifiers import (
    test_discrete_unstable,
    test_hidden_topological_encoding,
    test_injective_with_resistance,
    test_no_crossover,
)
from falsifiers.properties import claims_in
from law_core.claims import Claim


class Falsifier(NamedTuple):
    """One of the four observations that the paper says would refute its law."""

    section: str
    title: str
    module: ModuleType

    @property
    def name(self) -> str:
        return claims_in(self.module)[0].module

    @property
    def claims(self) -> list[Claim]:
        """Those whose fall refutes the law: no repair, and no claim about a threshold or about the probes."""
        return [claim for claim in claims_in(self.module) if claim.refutation]


FALSIFIERS = (
    Falsifier("§5.1", "Stability does not decide", test_discrete_unstable),
    Falsifier("§5.2", "A hidden encoding", test_hidden_topological_encoding),
    Falsifier("§5.3", "No crossover", test_no_crossover),
    Falsifier("§5.4", "Lossiness does not decide", test_injective_with_resistance),
)

_STATED = [claim for falsifier in FALSIFIERS for claim in claims_in(falsifier.module)]
# The law as it is worded comes before its repairs.
CLAIMS: dict[str, Claim] = {claim.id: claim for claim in sorted(_STATED, key=lambda claim: claim.repair)}
