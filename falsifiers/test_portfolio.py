"""§2 and §4. Each system against the regime that the paper gives it, and the intervention on the marginal bodies."""

from functools import partial

from falsifiers.catalogue import CLAIMS
from falsifiers.harness.law_tests import LawTest, each_of
from falsifiers.harness.session import law_session
from law_core.catalogue import PORTFOLIO
from law_core.checks import Check, checks_of
from law_core.portfolio.intervention import intervene
from law_core.portfolio.regimes import row_checks
from law_core.study import Study

STUDIES = {row: law_session().share(Study(row.substrate, run=law_session().run)) for row in PORTFOLIO}


@each_of((check for row, study in STUDIES.items() for check in row_checks(row, study)), "portfolio")
def test_row_is_as_the_paper_says(check: LawTest) -> None:
    check()


# Defined only here, since a test with no parameters would be skipped, and a skip makes a run incomplete.
if law_session().deep:
    INTERVENTIONS = [
        Check("intervention", row.substrate.name, "intervention", partial(intervene, row, study), study=study)
        for row, study in STUDIES.items()
        if row.paper == "marginal"
    ]

    @each_of(INTERVENTIONS, "portfolio")
    def test_more_spread_lowers_cont_and_spares_disc(check: LawTest) -> None:
        check()

    @each_of(
        (check for study in STUDIES.values() for check in checks_of(study, ["ideal"], CLAIMS.values())), "portfolio"
    )
    def test_row_under_the_gates_and_claims(check: LawTest) -> None:
        check()
