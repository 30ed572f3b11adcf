"""Controls: the measurement must find nothing in shuffled labels, and must reject the paper's discarded S0."""

from functools import partial

from falsifiers.harness.plugin.law_tests import LawTest, each_of
from falsifiers.harness.plugin.session import law_session
from law_core.checks import controls
from law_core.checks.checklist import Check
from law_core.checks.study import Study
from law_core.model.protocol import CALIBRATION, FROZEN
from law_core.paper.physical import S2HH, S2HP
from law_core.paper.synthetic import S0_V1

NULLS = [
    Check(
        "control", leg.name, "shuffled", partial(controls.shuffled_label_null, law_session().slate(leg), lam), lam=lam
    )
    for leg in (S2HP, S2HH)
    for lam in (FROZEN.lambdas[0], FROZEN.lambdas[-1])
]

# On the calibration seed, where the paper met it (§3.2).
FIRST_CAUSTIC = Study(S0_V1, CALIBRATION, fits=law_session().fits)
SURVIVES = partial(controls.gives_verdict, FIRST_CAUSTIC, "law_falsified_continuous_survives")


@each_of([Check("control", S0_V1.name, "verdict", SURVIVES)], "controls")
def test_a_fringe_on_the_central_envelope_survives(check: LawTest) -> None:
    check()


@each_of(NULLS, "controls")
def test_shuffled_labels_show_nothing(check: LawTest) -> None:
    check()
