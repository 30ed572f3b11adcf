"""`law_checks`: every check of a user's substrates, as one pytest test each."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pytest

from falsifiers.harness import planning, plugin
from falsifiers.harness.claim_names import claims_named
from falsifiers.harness.law_tests import parameters, without_plugin
from falsifiers.harness.planning import ReaderChoice
from falsifiers.harness.session import law_session
from falsifiers.harness.targets import Target, substrate_named
from law_core.checks import Check
from law_core.claims import Claim
from law_core.errors import InvalidInput
from law_core.study import Study


def law_checks(
    *substrates: Target,
    lambdas: Sequence[float] | None = None,
    n: int | None = None,
    k: int | None = None,
    seed: int | None = None,
    reader: ReaderChoice = "both",
    receipt: str | Path | None = None,
    claims: Iterable[Claim | str] | None = None,
    expected: Mapping[str, str] | None = None,
) -> pytest.MarkDecorator:
    """Parametrise a test's `check` argument with every cell, void gate, gate, audit and claim.

    `lambdas`, `n` and `seed` default to the receipt's or else the paper's, and `k` to the substrate's own.
    A relative `receipt` is read from the project's root. `claims` defaults to the built-in ones.
    `expected` maps a check, such as "resists" or "ideal-resists", to the reason why it fails; it then must fail.
    """
    __tracebackhide__ = True
    chosen = [substrate_named(substrate, k) for substrate in substrates]
    if not chosen or len({substrate.name for substrate in chosen}) < len(chosen):
        raise InvalidInput("law_checks needs one or more substrates, each with a name of its own.")
    judged = None if claims is None else claims_named(claims)
    receipt = planning.file_option("receipt", receipt)

    if not plugin.ACTIVE:
        # A notebook or `shadowlaw freeze` wants the module's substrate, perhaps before there is a receipt to read.
        protocol = planning.protocol_of(lambdas, n, seed, None)
        planned = [check for own in chosen for check in planning.plan(Study(own, protocol), reader, judged)]
        planning.declared_failures(expected, planned, also=["void_not_frozen"])
        return without_plugin()

    session = law_session()
    checks: list[Check] = []
    for substrate in chosen:
        entry = planning.entry_in(receipt and session.root / receipt, substrate)
        protocol = planning.protocol_of(lambdas, n, seed, entry)
        study = session.share(planning.study_of(substrate, protocol, entry, session.fits, session.run))
        checks += planning.plan(study, reader, judged, "all" if session.deep else "last")
    declared = planning.declared_failures(expected, checks)
    return pytest.mark.parametrize(
        "check", [test for check in checks for test in parameters([check], declared=declared[check.subject])]
    )
