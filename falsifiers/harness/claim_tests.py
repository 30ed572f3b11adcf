"""The three tests of a claim: search for a counterexample, replay the banked ones, try the paper's legs."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pytest
from hypothesis import given
from hypothesis.errors import Unsatisfiable
from hypothesis.strategies import SearchStrategy

from adversarial_substrates import describe
from adversarial_substrates.build import build
from adversarial_substrates.ledger import CONSTRUCTED
from adversarial_substrates.search import COUNTS, LEAST_IN_SCOPE, Budget, Search
from adversarial_substrates.shrinking import shrink
from adversarial_substrates.spec import Spec
from adversarial_substrates.strategies import specs_for
from falsifiers.harness.law_tests import LawTest, each_of, marks_for
from falsifiers.harness.session import law_session
from law_core.checks import Answer, Check, checks_of
from law_core.claims import CLAIMS, Claim
from law_core.claims.claim import confirm
from law_core.errors import InvalidInput
from law_core.paper.slate import SLATE
from law_core.store import state_folder

GATE_BUDGET = Budget(in_scope=40, examples=2000)
DEEP_BUDGET = Budget(in_scope=1000, examples=25_000)
# Each substrate in scope costs seconds of probe fits.
PROBES_BUDGET = Budget(in_scope=LEAST_IN_SCOPE, examples=500)


def claims_of(module: str) -> list[Claim]:
    return [claim for claim in CLAIMS.values() if claim.module == module]


class SearchTest:
    """The `search` that a test receives: `specs` to draw from, `judge` for each, and `run` for the verdict."""

    def __init__(self, claim: Claim, specs: SearchStrategy[Spec]) -> None:
        self._session = session = law_session()
        budget = PROBES_BUDGET if claim.reader == "frozen" else DEEP_BUDGET if session.deep else GATE_BUDGET
        self._new_search = partial(Search, claim, specs, budget, session.seed, session.fits)
        self._search, self.specs = self._new_search(), specs
        self.check = Check("search", claim.id, "search", self._answer)

    def judge(self, spec: Spec) -> None:
        self._search.judge(spec)

    def __call__(self) -> None:
        """The whole search, for a test that only calls its `check`."""
        __tracebackhide__ = True

        @given(self.specs)
        def claim_holds(spec: Spec) -> None:
            self.judge(spec)

        self.run(claim_holds)

    def run(self, test: Callable[[], None]) -> None:
        __tracebackhide__ = True
        record = LawTest(replace(self.check, answer=partial(self._search_with, test)), self._session)()
        if record.outcome == "undecided":
            pytest.fail(record.evidence, pytrace=False)

    def _search_with(self, test: Callable[[], None]) -> Answer:
        # A rerun must start afresh, or it would meet only specs that it has seen and stop. A find is never dropped.
        if not self._search.counterexample:
            self._search = self._new_search()
        try:
            self._search.run(test)
        except Unsatisfiable:
            raise InvalidInput("the strategy rejected every draw. Loosen its filters.") from None
        except InvalidInput as error:
            if not self._search.counterexample:
                raise
            raise InvalidInput(f"{error}\nBefore that, the search found {self._answer().evidence}") from error
        return self._answer()

    def _answer(self) -> Answer:
        search = self._search
        data = {"says": search.claim.says, **{name: getattr(search, name) for name in COUNTS}}
        tried = f"{search.in_scope} of {search.examples} substrates were in scope"
        if search.counterexample:
            evidence, paths = self._report_counterexample()
            return Answer("violated", evidence, {**data, "counterexamples": list(paths)})
        if search.in_scope - search.undecided < LEAST_IN_SCOPE:
            return Answer(
                "undecided",
                f"{tried} and {search.undecided} of them undecided; a search must decide {LEAST_IN_SCOPE}",
                data,
            )
        return Answer("holds", f"{tried}, and none was confirmed to break the claim", data)

    def _report_counterexample(self) -> tuple[str, list[str]]:
        search, claim = self._search, self._search.claim
        assert search.counterexample
        spec, judgement = search.counterexample
        if self._session.ledger.standing(claim.id) == "stands":
            # A user's claim may raise on a simpler spec, which must not cost the find.
            with suppress(InvalidInput):
                spec, judgement = shrink(claim, spec, judgement, search.protocol, search.fits)
        path = state_folder(self._session.root) / "finds" / claim.id / f"{spec.name}.json"
        named = claim.id if claim.id in CLAIMS else "FILE.py:NAME"
        try:
            spec.save(path)
            saved, paths = (
                f"{path}\n  bank it:   shadowlaw bank {shlex.quote(str(path))} --claim {named}",
                [str(path)],
            )
        except InvalidInput as error:
            # With nowhere to save it, the find lives on in the message.
            saved, paths = f"{spec.model_dump_json()} ({error})", []
        lines = [
            f"a confirmed counterexample to “{claim.says}”",
            f"  substrate: {describe.sentence(spec)}",
            f"  sub-unit:  {describe.formula(spec)}",
            f"  measured:  {judgement.evidence}",
            f"  spec:      {saved}",
        ]
        return "\n".join(lines), paths


def search_parameters(claims: Iterable[Claim], *parts: str, specs: SearchStrategy[Spec] | None = None) -> list[Any]:
    tests = [SearchTest(claim, specs_for(claim) if specs is None else specs) for claim in claims]
    return [pytest.param(test, id=f"search-{test.check.subject}", marks=marks_for(test.check, parts)) for test in tests]


def searches(claims: Sequence[Claim]) -> pytest.MarkDecorator:
    """One search per claim. A claim that needs the slow probes is searched in the deep profile only."""
    affordable = [claim for claim in claims if claim.reader == "ideal" or law_session().deep]
    return pytest.mark.parametrize("search", search_parameters(affordable, "falsifier"))


def _replay(claim: Claim, path: Path) -> Answer:
    spec = Spec.load(path)
    judgement = confirm(claim, build(spec), fits=law_session().fits)
    evidence = f"{describe.sentence(spec)} {judgement.evidence}"
    if law_session().ledger.is_constructed(claim.id, path):
        evidence += f". This substrate was {CONSTRUCTED}"
    return Answer(judgement.outcome, evidence, {"says": claim.says, "spec": str(path)})


def replay_checks(claims: Sequence[Claim]) -> list[Check]:
    return [
        Check("replay", claim.id, path.stem, partial(_replay, claim, path))
        for claim in claims
        for path in law_session().ledger.banked(claim.id)
    ]


def known_substrates(claims: Sequence[Claim]) -> pytest.MarkDecorator:
    """Each claim on its banked counterexamples, and on each of the paper's five legs."""
    legs = [
        check for leg in SLATE for check in checks_of(law_session().slate(leg), claims=claims) if check.kind == "claim"
    ]
    return each_of([*replay_checks(claims), *legs], "falsifier")
