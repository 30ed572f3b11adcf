"""`law_checks`: every check of a user's substrates, as one pytest test each."""

from collections.abc import Mapping

import pytest

from falsifiers.harness.law_tests import parameters
from falsifiers.harness.session import law_session
from law_core.checks import checks_of
from law_core.study import Study
from law_core.substrate import Substrate


def law_checks(*substrates: Substrate, expected: Mapping[str, str] | None = None) -> pytest.MarkDecorator:
    session = law_session()
    studies = [session.share(Study(substrate, fits=session.fits, run=session.run)) for substrate in substrates]
    checks = [check for study in studies for check in checks_of(study)]
    return pytest.mark.parametrize("check", parameters(checks, declared=expected))
