"""§3.12 and §3.14. The corona leg, the measured polarimetry of the 22° halo, and the ±V target.

All of it runs on the optics of S2, and all of it is a forward model.
"""

from dataclasses import replace
from functools import partial

from falsifiers.catalogue import CLAIMS
from falsifiers.harness.plugin.law_tests import LawTest, each_of
from falsifiers.harness.plugin.session import law_session
from law_core.checks.checklist import Answer, Check, checks_of
from law_core.checks.receipt import FAMILY_TOLERANCE
from law_core.checks.study import Study
from law_core.findings import fact
from law_core.paper.corona import CORONA
from law_core.portfolio.measured_sky import circle_checks, halo_checks

STUDY = law_session().share(Study(CORONA, fits=law_session().fits, run=law_session().run))
# cont by the frozen probes, of which the linear one is the better.
PUBLISHED = {0.0: 0.934, 2.0: 0.181}


def _reproduces(lam: float) -> Answer:
    cont = STUDY.scores(lam).best("cont")
    close = abs(cont - PUBLISHED[lam]) <= FAMILY_TOLERANCE["linear"]
    return Answer.of(fact(close, f"cont(λ={lam:g}) = {cont:.3f}, published as {PUBLISHED[lam]}"))


def _corona_checks() -> list[Check]:
    checks = checks_of(STUDY, claims=CLAIMS.values(), refits="last" if law_session().deep else "none")
    if law_session().deep:
        return checks
    # The gate fits the probes only at the two ends of the grid, so the curve that it reports is the ideal reader's.
    kept = [check for check in checks if check.kind != "audit" and (check.kind, check.reader) != ("cell", "frozen")]
    about, keys = kept[0].about, {check.key for check in kept}
    assert about
    plan = {reader: [key for key in planned if key in keys] for reader, planned in about.plan.items()}
    return [replace(check, about=about.model_copy(update={"plan": plan})) for check in kept]


@each_of(
    (Check("control", CORONA.name, "figure", partial(_reproduces, lam), lam=lam) for lam in PUBLISHED), "portfolio"
)
def test_corona_gives_its_published_figures(check: LawTest) -> None:
    check()


@each_of(_corona_checks(), "portfolio")
def test_corona_leg(check: LawTest) -> None:
    check()


@each_of(halo_checks(), "portfolio")
def test_halo_matches_konnen_and_tinbergen(check: LawTest) -> None:
    check()


@each_of(circle_checks(), "portfolio")
def test_v_is_antisymmetric_on_the_parhelic_circle(check: LawTest) -> None:
    check()
