"""§2 and §4. Each system against the regime that the paper gives it, and the intervention on the marginal bodies.

The bare map is the control of both: it must earn no regime, and show no fall beyond its own.
"""

from functools import partial

from falsifiers.catalogue import CLAIMS
from falsifiers.harness.plugin.law_tests import LawTest, each_of
from falsifiers.harness.plugin.session import law_session
from law_core.catalogue import PORTFOLIO
from law_core.checks.checklist import Check, checks_of
from law_core.checks.study import Study
from law_core.portfolio.intervention import intervene
from law_core.portfolio.regimes import system_checks
from law_core.portfolio.system import BARE_MAP

STUDIES = {
    system: law_session().share(Study(system.substrate, run=law_session().run)) for system in (*PORTFOLIO, BARE_MAP)
}


@each_of((check for system, study in STUDIES.items() for check in system_checks(system, study)), "portfolio")
def test_system_is_as_the_paper_says(check: LawTest) -> None:
    check()


# Defined only here, since a test with no parameters would be skipped, and a skip makes a run incomplete.
if law_session().deep:
    INTERVENTIONS = [
        Check("intervention", system.substrate.name, "intervention", partial(intervene, system, study), study=study)
        for system, study in STUDIES.items()
        if system.paper == "marginal" or system is BARE_MAP
    ]

    @each_of(INTERVENTIONS, "portfolio")
    def test_more_spread_lowers_cont_and_spares_disc(check: LawTest) -> None:
        check()

    @each_of(
        (check for system in PORTFOLIO for check in checks_of(STUDIES[system], ["ideal"], CLAIMS.values())), "portfolio"
    )
    def test_system_under_the_gates_and_claims(check: LawTest) -> None:
        check()
