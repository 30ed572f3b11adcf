"""The report as one web page, with no script and nothing to fetch."""

from collections import defaultdict

from jinja2 import Environment, PackageLoader, StrictUndefined

from falsifiers.harness.report import images, plots, wording
from falsifiers.harness.report.counterexamples import counterexamples_of
from falsifiers.harness.report.schema import CheckReport, Report, SubstrateReport
from law_core import thresholds
from law_core.claims import CLAIMS
from law_core.claims.claim import VARIABLE_NAMES
from law_core.readers import READERS

# The kinds of check whose subject is a substrate. A claim or a control may share a substrate's name.
ABOUT_A_SUBSTRATE = ("cell", "void", "gate", "claim", "audit")


def render(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["g"] = "{:g}".format
    environment.filters["thousands"] = "{:,}".format
    environment.globals.update(wording=wording, thresholds=thresholds, READERS=READERS, BUILT_IN_CLAIMS=CLAIMS)

    checks_by_substrate: dict[str, list[CheckReport]] = defaultdict(list)
    other_checks = []
    for check in report.checks:
        owned = check.kind in ABOUT_A_SUBSTRATE and check.subject in report.substrates
        (checks_by_substrate[check.subject] if owned else other_checks).append(check)

    substrates = report.substrates
    return environment.get_template("page.html").render(
        report=report,
        curve_columns=curve_columns,
        # Anchors are numbered, so that no name has to be fit for a URL.
        anchors={name: f"substrate-{place}" for place, name in enumerate(substrates, 1)},
        checks_by_substrate=checks_by_substrate,
        other_checks=other_checks,
        recovery={
            name: images.figure_uri(plots.recovery_figure, "", substrate)
            for name, substrate in substrates.items()
            if substrate.frozen or substrate.ideal
        },
        shadows={name: images.shadow_uris(substrate.shadows) for name, substrate in substrates.items()},
        counterexamples={
            claim_id: counterexamples_of(claim_id, report)
            for claim_id, claim in report.claims.items()
            if claim.counterexamples
        },
    )


def curve_columns(substrate: SubstrateReport) -> dict[str, list[str]]:
    """The plotted figures, and each probe family's own, under their headings."""
    columns = {}
    for variable in VARIABLE_NAMES:
        if substrate.frozen and (scores := getattr(substrate.frozen, variable)):
            columns[f"{variable}, probes"] = [f"{score:.3f}" for score in scores]
            for name, family in substrate.frozen.families.get(variable, {}).items():
                fits = zip(family.scores, family.converged, strict=True)
                columns[f"{variable}, {name}"] = [f"{score:.3f}{'' if done else '†'}" for score, done in fits]
        if brackets := getattr(substrate.ideal, variable, None):
            columns[f"{variable}, {'best witness' if substrate.recorded else 'ideal'}"] = list(map(str, brackets))
    return columns
