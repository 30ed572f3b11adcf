"""`law_checks` and `claim_checks`: a user's substrates and claims as pytest tests."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis.strategies import SearchStrategy

from adversarial_substrates.family import Family
from adversarial_substrates.search.sources import Searchable
from falsifiers.harness.api import planning
from falsifiers.harness.api.loading import SubstrateSource, claims_named, substrate_at_each
from falsifiers.harness.api.planning import ReaderChoice
from falsifiers.harness.plugin import state
from falsifiers.harness.plugin.claim_tests import replay_checks, search_parameters
from falsifiers.harness.plugin.law_tests import parameters, without_plugin
from falsifiers.harness.plugin.session import law_session
from law_core._support.errors import InvalidInput, flag
from law_core.checks.checklist import Check
from law_core.checks.study import Study
from law_core.claims import Claim
from law_core.model.substrate import Substrate


def law_checks(
    *substrates: SubstrateSource,
    lambdas: Sequence[float] | None = None,
    n: int | None = None,
    k: int | Iterable[int] | None = None,
    seed: int | None = None,
    reader: ReaderChoice = "both",
    effort: float | None = None,
    receipt: str | Path | None = None,
    claims: Iterable[Claim | str] | None = None,
    expected: Mapping[str, str] | None = None,
) -> pytest.MarkDecorator:
    """Make a pytest test of every cell, void gate, gate, audit and claim of some substrates.

    The tests fail on the same things as `check`, and a run that skips one of them is red.

    Parameters
    ----------
    *substrates : Substrate, Spec, str or Path
        One or more, each with a name of its own. Text is a built-in name, `file.py:name` or a spec file.
    lambdas, n, seed, reader, effort, claims : optional
        As for `check`.
    k : int or sequence of int, optional
        Sub-units in one ensemble. With several, each substrate is tested at each, under a name such as "drift-k16".
    receipt : str or Path, optional
        A pre-registration from `shadowlaw freeze`. A relative path is read from the project's root.
    expected : dict, optional
        Maps a check, such as "resists", "ideal-resists" or "drift-ideal-resists", to the reason why it fails. Its
        test is then an XFAIL, which fails once the check holds.

    Returns
    -------
    pytest.MarkDecorator
        It parametrises the test's `check` argument, which the test must call.

    Raises
    ------
    InvalidInput
        If an argument is wrong, or `expected` names no check of the run.

    Examples
    --------
    >>> from falsifiers import law_checks
    >>> from law_core import Substrate
    >>> drift = Substrate("drift", lambda units: (units.x_c + units.spread)[:, None], x_c=(-1, 1))
    >>> @law_checks(drift, reader="ideal", expected={"resists": "the mean of a position is the position"})
    ... def test_a_position_survives(check):
    ...     check()
    """
    __tracebackhide__ = True
    sizes = planning.sizes_of(k)
    chosen = [own for substrate in substrates for own in substrate_at_each(substrate, sizes)]
    if len(sizes) > 1:
        if receipt is not None:
            raise InvalidInput("a receipt freezes one K. Give that K alone, or leave the receipt out.")
        chosen = [replace(own, name=f"{own.name}-k{own.k}") for own in chosen]
    if not chosen or len({substrate.name for substrate in chosen}) < len(chosen):
        raise InvalidInput("law_checks needs one or more substrates, each with a name of its own.")
    judged = None if claims is None else claims_named(claims)
    receipt, effort = planning.file_option("receipt", receipt), planning.effort_of(effort, reader)

    if not state.ACTIVE:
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
        study = session.share(planning.study_of(substrate, protocol, entry, session.fits, session.run, effort))
        checks += planning.plan(study, reader, judged, "all" if session.deep else "last")
    declared = planning.declared_failures(expected, checks)
    return pytest.mark.parametrize(
        "check", [test for check in checks for test in parameters([check], declared=declared[check.subject])]
    )


def claim_checks(
    *claims: Claim | str,
    specs: Searchable | None = None,
    families: Sequence[Family | Substrate] = (),
    search: bool = True,
) -> pytest.MarkDecorator:
    """Make pytest tests of some claims: a search of each, and a strict XFAIL for each banked counterexample.

    Only the claims are judged. The substrates owe nothing to the paper's gates.

    Parameters
    ----------
    *claims : Claim or str
        One or more claims, built-in ids or `file.py:name`.
    specs : Family or hypothesis.strategies.SearchStrategy, optional
        A family of your own, or a strategy of specs, to search in place of each claim's default strategy.
    families : list of Family or Substrate, optional
        The code for banked counterexamples of your own, besides the family in `specs`. One with no code fails.
    search : bool, default True
        With False, only the banked counterexamples are replayed.

    Returns
    -------
    pytest.MarkDecorator
        It parametrises the test's `check` argument, which the test must call.

    Raises
    ------
    InvalidInput
        If a claim is unknown, or the arguments leave nothing to test.

    Examples
    --------
    >>> from falsifiers import claim_checks
    >>> @claim_checks("lossy-resists", search=False)
    ... def test_the_counterexample_still_breaks_it(check):
    ...     check()
    """
    if not claims:
        raise InvalidInput("claim_checks needs at least one claim.")
    if specs is not None and not isinstance(specs, SearchStrategy | Family):
        raise InvalidInput(f"specs={specs!r}: give a Family, or a Hypothesis strategy of Spec objects.")
    if not isinstance(families, list | tuple):
        raise InvalidInput("families: give a list, even of one Family or Substrate.")
    given = [*families, specs] if isinstance(specs, Family) else families
    supplied = [Family.of(own) for own in given]
    if len({family.name for family in supplied}) < len(set(given)):
        raise InvalidInput("two different families have one name, by which their finds know them. Rename one.")
    if not flag("search", search) and specs is not None:
        raise InvalidInput("specs is the strategy of the search, which search=False leaves out. Give one or the other.")
    chosen = claims_named(claims)
    if not state.ACTIVE:
        return without_plugin()
    law_session().families += supplied
    searches = search_parameters(chosen, specs=specs) if search else []
    tests = [*searches, *parameters(replay_checks(chosen, supplied))]
    if not tests:
        # pytest would skip a test that has no parameters, and exit with 0.
        raise InvalidInput(
            f"search=False leaves nothing to test, since {law_session().ledger.path} has no spec banked against "
            f"{', '.join(claim.id for claim in chosen)}. Bank one, or let the search run."
        )
    return pytest.mark.parametrize("check", tests)
