"""The verdicts: the law's falsifiers as pytest modules, and the calls that test a substrate of your own."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from falsifiers.harness.check_result import CheckResult
    from falsifiers.harness.checking import check
    from falsifiers.harness.decorators import law_checks
    from falsifiers.harness.own_claims import claim_checks

__all__ = ["CheckResult", "check", "claim_checks", "law_checks"]

_HOMES = {"CheckResult": "check_result", "check": "checking", "claim_checks": "own_claims", "law_checks": "decorators"}


def __getattr__(name: str) -> object:
    # The pytest plugin lives in this package and loads in every pytest run, so nothing heavy loads with it.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"falsifiers.harness.{_HOMES[name]}"), name)
