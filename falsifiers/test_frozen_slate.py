"""§3. The paper's five legs: every cell, void gate and gate, under its own probes and under the ideal reader.

The two verdicts are read from these outcomes. A cell fails when its figure has moved from the receipt's.
"""

from falsifiers.harness.plugin.law_tests import LawTest, each_of
from falsifiers.harness.plugin.session import law_session
from law_core.checks.checklist import Refits, checks_of
from law_core.model.substrate import Substrate
from law_core.paper.slate import SLATE
from law_core.paper.synthetic import S1


def _refits(leg: Substrate) -> Refits:
    # The gate refits the one cell on which the synthetic verdict turns.
    return "all" if law_session().deep else "last" if leg is S1 else "none"


CHECKS = [check for leg in SLATE for check in checks_of(law_session().slate(leg), refits=_refits(leg))]


@each_of((check for check in CHECKS if check.reader is None), "frozen", "ideal")
def test_slate_is_sound(check: LawTest) -> None:
    check()


@each_of((check for check in CHECKS if check.reader == "frozen" and check.kind != "audit"), "frozen")
def test_slate_by_frozen_probes(check: LawTest) -> None:
    check()


# The audits of both readers' "resists" are made with the ideal reader.
@each_of((check for check in CHECKS if check.reader == "ideal" or check.kind == "audit"), "ideal")
def test_slate_by_ideal_reader(check: LawTest) -> None:
    check()
