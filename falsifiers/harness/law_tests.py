"""From checks to pytest tests: ids, marks, and the one exception that an xfail may absorb."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pytest

from falsifiers.harness.expectations import expectation
from falsifiers.harness.plugin import MARKER
from falsifiers.harness.session import LawSession, law_session
from law_core.checks import Check
from law_core.errors import InvalidInput
from law_core.records import Record


class Violation(AssertionError):
    """A check was violated. Nothing else raises this, so an xfail cannot hide a crash."""


@dataclass(frozen=True)
class LawTest:
    """The `check` that a test receives. Calling it measures, publishes the record and raises if violated."""

    check: Check
    session: LawSession

    def __call__(self) -> Record:
        __tracebackhide__ = True
        try:
            record = self.check.run()
        except InvalidInput as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        self.session.publish(record)
        if record.outcome == "violated":
            raise Violation(f"{record.subject}, {record.key}: {record.evidence}")
        return record


def marks_for(
    check: Check, parts: Iterable[str], declared: Mapping[str, str] | None = None
) -> list[pytest.MarkDecorator]:
    marks = [getattr(pytest.mark, MARKER)(stage=check.stage), *(getattr(pytest.mark, part) for part in parts)]
    if expected := expectation(check, law_session().ledger, declared):
        marks.append(pytest.mark.xfail(reason=expected.reason, strict=expected.strict, raises=Violation))
    return marks


def parameters(checks: Iterable[Check], *parts: str, declared: Mapping[str, str] | None = None) -> list[Any]:
    """One pytest parameter per check, marked with the parts of the suite that it belongs to."""
    return [
        pytest.param(
            LawTest(check, law_session()), id=f"{check.subject}-{check.key}", marks=marks_for(check, parts, declared)
        )
        for check in checks
    ]


def without_plugin() -> pytest.MarkDecorator:
    """Lets a command load a test module. Under a pytest that lacks the plugin, the one test fails with the remedy."""
    return pytest.mark.parametrize("check", [law_session], ids=["plugin"])


def each_of(checks: Iterable[Check], *parts: str) -> pytest.MarkDecorator:
    return pytest.mark.parametrize("check", parameters(checks, *parts))
