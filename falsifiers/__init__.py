"""The verdicts: the law's falsifiers as pytest modules, and the calls that test a substrate of your own."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from falsifiers.harness.api.check_result import CheckResult
    from falsifiers.harness.api.checking import check
    from falsifiers.harness.api.decorators import claim_checks, law_checks

__all__ = ["CheckResult", "check", "claim_checks", "law_checks"]

_HOMES = {"CheckResult": "check_result", "check": "checking", "claim_checks": "decorators", "law_checks": "decorators"}


def __getattr__(name: str) -> object:
    # The pytest plugin lives in this package and loads in every pytest run, so nothing heavy loads with it.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"falsifiers.harness.api.{_HOMES[name]}"), name)
