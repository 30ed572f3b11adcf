"""From checks to pytest tests: ids, marks, and the only exceptions that an xfail may absorb."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pytest

from falsifiers.harness.expectations import Expectation, expectation, undecided_message
from falsifiers.harness.plugin.session import LawSession, law_session
from falsifiers.harness.plugin.state import MARKER
from law_core._support.errors import InvalidInput
from law_core.checks.checklist import Check
from law_core.checks.records import Record


class Violation(AssertionError):
    """A check was violated. Nothing else raises this, so an xfail cannot hide a crash."""


class UndecidedGate(AssertionError):
    """A gate was shown neither to hold nor to fail."""


@dataclass(frozen=True)
class LawTest:
    """The `check` that a test receives. Calling it measures, publishes the record and raises if it fails."""

    check: Check
    session: LawSession
    expected: Expectation | None = None

    def __call__(self) -> Record:
        __tracebackhide__ = True
        try:
            record = self.check.run()
        except InvalidInput as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        self.session.publish(record)
        if record.outcome == "violated":
            raise Violation(f"{record.subject}, {record.key}: {record.evidence}")
        if record.is_unanswered:
            message = undecided_message(record.key, record.evidence, self.expected.reason if self.expected else None)
            raise UndecidedGate(f"{record.subject}, {message}")
        return record


def marks_for(check: Check, parts: Iterable[str], expected: Expectation | None) -> list[pytest.MarkDecorator]:
    law_test = getattr(pytest.mark, MARKER)(
        stage=check.stage, claim_id=check.claim_id, expected_because=expected.reason if expected else None
    )
    marks = [law_test, *(getattr(pytest.mark, part) for part in parts)]
    if expected:
        absorbed = tuple(Violation if outcome == "violated" else UndecidedGate for outcome in expected.covers)
        marks.append(pytest.mark.xfail(reason=expected.reason, strict=expected.strict, raises=absorbed))
    return marks


def parameters(checks: Iterable[Check], *parts: str, declared: Mapping[str, str] | None = None) -> list[Any]:
    """One pytest parameter per check, marked with the parts of the suite that it belongs to."""
    session = law_session()
    return [
        pytest.param(
            LawTest(check, session, expected),
            id=f"{check.subject}-{check.key}",
            marks=marks_for(check, parts, expected),
        )
        for check in checks
        for expected in [expectation(check, session.ledger, declared)]
    ]


def without_plugin() -> pytest.MarkDecorator:
    """Lets a command load a test module. Under a pytest that lacks the plugin, the one test fails with the remedy."""
    return pytest.mark.parametrize("check", [law_session], ids=["plugin"])


def each_of(checks: Iterable[Check], *parts: str) -> pytest.MarkDecorator:
    return pytest.mark.parametrize("check", parameters(checks, *parts))
