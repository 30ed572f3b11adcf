"""The tests of a claim: search for a counterexample, replay the banked ones, and try the paper's legs."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial, wraps
from pathlib import Path
from typing import Any

import pytest
from pydantic import JsonValue

from adversarial_substrates import describe
from adversarial_substrates.family import Family, substrate_of
from adversarial_substrates.ledger import CONSTRUCTED
from adversarial_substrates.member import Subject, family_of, load_subject
from adversarial_substrates.search.bounded import LEAST_IN_SCOPE, Counterexample, Search, SearchBudget
from adversarial_substrates.search.sources import Searchable
from adversarial_substrates.search.strategies import specs_for
from adversarial_substrates.search.undecided import OPEN_CASES
from falsifiers.catalogue import CLAIMS
from falsifiers.harness.expectations import expectation
from falsifiers.harness.plugin.law_tests import LawTest, Violation, marks_for, parameters
from falsifiers.harness.plugin.session import law_session
from law_core._support.errors import InvalidInput
from law_core._support.store import state_folder
from law_core.checks.checklist import Answer, Check, checks_of
from law_core.claims import Claim, confirm
from law_core.paper.slate import SLATE

GATE_BUDGET = SearchBudget(in_scope=40, examples=2000)
DEEP_BUDGET = SearchBudget(in_scope=1000, examples=25_000)
# Each substrate in scope costs seconds of probe fits.
PROBES_BUDGET = SearchBudget(in_scope=LEAST_IN_SCOPE, examples=500)


class SearchTest:
    """The `check` of a claim's search."""

    def __init__(self, claim: Claim, specs: Searchable) -> None:
        self._session = session = law_session()
        budget = PROBES_BUDGET if claim.reader == "frozen" else DEEP_BUDGET if session.deep else GATE_BUDGET
        self.search = Search(claim, specs, budget, session.seed, session.fits)
        self.check = Check("search", claim.id, "search", self._answer)
        self._found: Counterexample | None = None

    def __call__(self) -> None:
        __tracebackhide__ = True
        try:
            record = LawTest(self.check, self._session)()
        except Violation as violation:
            for note in getattr(self._found, "__notes__", ()):
                violation.add_note(note)
            raise
        if record.outcome == "undecided":
            pytest.fail(record.evidence, pytrace=False)

    @property
    def _stands(self) -> bool:
        return self._session.ledger.standing(self.search.claim.id) == "stands"

    def _file(self, subject: Subject, folder: str) -> Path:
        return state_folder(self._session.root) / folder / self.search.claim.id / f"{subject.name}.json"

    def _saved_open_cases(self) -> list[str]:
        saved = []
        for subject in self.search.open_cases:
            # They decide nothing, so a folder that cannot be written must not fail the search.
            with suppress(InvalidInput):
                subject.save(path := self._file(subject, OPEN_CASES))
                saved.append(str(path))
        return saved

    def _answer(self) -> Answer:
        # A rerun never drops a find.
        self._found = self._found or self.search.run(may_stand=self._stands)
        counts, share, open_cases = self.search.counts, self.search.undecided_share, self._saved_open_cases()
        data: dict[str, JsonValue] = {
            "says": self.search.claim.says,
            **counts,
            "undecided_share": share.model_dump() if share else None,
            "open_cases": [*open_cases],
        }
        kept = f". Open cases: {len(open_cases)}, in {Path(open_cases[0]).parent}" if open_cases else ""
        tried = f"{counts['in_scope']} of {counts['examples']} substrates were in scope"
        if self._found:
            return self._violated(self._found, data)
        if share and share.is_too_large:
            return Answer("undecided", share.words + kept, data)
        if counts["in_scope"] - counts["undecided"] < LEAST_IN_SCOPE:
            why = f"{tried} and {counts['undecided']} of them undecided; a search must decide {LEAST_IN_SCOPE}"
            return Answer("undecided", why + kept, data)
        return Answer("holds", f"{tried}, and none was confirmed to break the claim{kept}", data)

    def _violated(self, found: Counterexample, data: dict[str, JsonValue]) -> Answer:
        search, claim, spec, judgement = self.search, self.search.claim, found.spec, found.judgement
        if self._stands:
            # A user's claim may raise on a simpler spec, which must not cost the find.
            with suppress(InvalidInput):
                spec, judgement = search.source.shrink(claim, spec, judgement, search.protocol, search.fits)
        lines = [
            f"a confirmed counterexample to “{claim.says}”",
            f"  substrate: {describe.sentence(spec)}",
            f"  sub-unit:  {describe.formula(spec)}",
            f"  measured:  {judgement.evidence}",
            f"  paste it:  @example(spec={describe.code(spec)})",
        ]
        path = self._file(spec, "finds")
        try:
            spec.save(path)
        except InvalidInput as error:
            # With nowhere to save it, the find lives on in the message.
            return Answer("violated", "\n".join([*lines, f"  spec:      {spec.model_dump_json()} ({error})"]), data)
        named = claim.id if claim.id in CLAIMS else "FILE.py:NAME"
        named += " --family FILE.py:NAME" if family_of(spec) else ""
        lines += [f"  spec:      {path}", f"  bank it:   shadowlaw bank {shlex.quote(str(path))} --claim {named}"]
        return Answer("violated", "\n".join(lines), {**data, "spec": str(path), "measured": judgement.evidence})


def search_parameters(claims: Iterable[Claim], *parts: str, specs: Searchable | None = None) -> list[Any]:
    tests = [SearchTest(claim, specs_for(claim) if specs is None else specs) for claim in claims]
    return [
        pytest.param(test, id=f"search-{test.check.subject}", marks=marks_for(test.check, parts, expected))
        for test in tests
        for expected in [expectation(test.check, law_session().ledger)]
    ]


def _replay(claim: Claim, path: Path, families: Sequence[Family]) -> Answer:
    spec = load_subject(path)
    # Of two families with one name, the last counts: the test's own.
    judgement = confirm(claim, substrate_of(spec, [*law_session().families, *families]), fits=law_session().fits)
    measured = judgement.evidence
    if law_session().ledger.is_constructed(claim.id, path):
        measured += f". This substrate was {CONSTRUCTED}"
    data = {"says": claim.says, "spec": str(path), "measured": measured}
    return Answer(judgement.outcome, f"{describe.sentence(spec)} {measured}", data)


def replay_checks(claims: Sequence[Claim], families: Sequence[Family] = ()) -> list[Check]:
    return [
        Check("replay", claim.id, path.stem, partial(_replay, claim, path, families))
        for claim in claims
        for path in law_session().ledger.banked(claim.id)
    ]


def falsifier_parameters(claim: Claim) -> list[Any]:
    """All the tests of a built-in claim. Only the deep profile searches with the slow probes, or a fallen repair."""
    is_fallen_repair = claim.repair and law_session().ledger.standing(claim.id) == "refuted"
    searched = [claim] if (claim.reader == "ideal" and not is_fallen_repair) or law_session().deep else []
    on_legs = (check for leg in SLATE for check in checks_of(law_session().slate(leg), claims=[claim]))
    known = [*replay_checks([claim]), *(check for check in on_legs if check.kind == "claim")]
    return [*search_parameters(searched, "falsifier"), *parameters(known, "falsifier")]


def show_to_hypothesis(items: Sequence[pytest.Function]) -> None:
    """Make the search among one function's tests a Hypothesis test, which gets its statistics and its `@example`s."""
    checks = [item.callspec.params.get("check") for item in items]
    if any(isinstance(check, SearchTest) for check in checks):
        for item, check in zip(items, checks, strict=True):
            function, item.obj = item.obj, _without_examples(item.obj)
            if isinstance(check, SearchTest):
                check.search = replace(check.search, like=function)
                vars(item.obj).update(vars(check.search.test))


def _without_examples(function: Callable[..., object]) -> Callable[..., object]:
    @wraps(function, updated=())
    def test(**arguments: object) -> object:
        __tracebackhide__ = True
        return function(**arguments)

    return test
