"""The report as one web page, with no script and nothing to fetch."""

from collections import defaultdict
from functools import partial
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from falsifiers.catalogue import CLAIMS
from falsifiers.harness.report import images, maps, overview, own_answer, plots, tables, terms, wording
from falsifiers.harness.report.counterexamples import counterexamples_of
from falsifiers.harness.report.schema import CheckReport, Report, Verdicts
from law_core import thresholds
from law_core.catalogue import BUILT_IN
from law_core.paper.slate import PHYSICAL, SYNTHETIC
from law_core.readers import ReaderName

# The kinds of check whose subject is a substrate. A claim or a control may share a substrate's name.
ABOUT_A_SUBSTRATE = ("cell", "void", "gate", "claim", "audit")
SLATES = {
    "synthetic": ("The synthetic legs, S0 and S1", SYNTHETIC),
    "physical": ("The physical legs, a simulated ice halo", PHYSICAL),
}


class SlateRow(NamedTuple):
    title: str
    verdicts: dict[ReaderName, str]
    # Both readers' answers at each gate that either of them did not pass.
    turning_points: list[CheckReport]


def render(report: Report) -> str:
    """Make a report into one web page, with no script and nothing to fetch.

    Parameters
    ----------
    report : Report
        Of pytest, `check` or `hunt`. Its counterexamples are read from their spec files, and sketched afresh.

    Returns
    -------
    str
        The page's HTML, to be saved as UTF-8.

    Examples
    --------
    >>> "Nothing was tested" in render(Report(complete=False))
    True
    """
    environment = Environment(
        loader=PackageLoader("falsifiers.harness.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    law = overview.overview(report) if overview.is_about_the_law(report) else None
    listed = _terms(report, has_falsifiers=bool(law))
    environment.filters.update(g="{:g}".format, thousands="{:,}".format, linked=partial(terms.linked, listed=listed))
    environment.globals.update(
        wording=wording,
        thresholds=thresholds,
        tables=tables,
        maps=maps,
        overview=overview,
        own_answer=own_answer,
        BUILT_IN_SUBSTRATES=BUILT_IN,
        BUILT_IN_CLAIMS=CLAIMS,
        PROVED=[claim.id for claim in CLAIMS.values() if claim.proved],
        REPAIRS=[claim.id for claim in CLAIMS.values() if claim.repair],
    )

    checks_by_substrate: dict[str, list[CheckReport]] = defaultdict(list)
    other_checks = []
    for check in report.checks:
        if check.kind in ABOUT_A_SUBSTRATE and check.subject in report.substrates:
            checks_by_substrate[check.subject].append(check)
        elif not _has_own_section(check):
            other_checks.append(check)

    substrates = report.substrates
    return environment.get_template("page.html").render(
        report=report,
        law=law,
        terms=listed,
        slate=_slate(report),
        # Anchors are numbered, so that no name has to be fit for a URL.
        anchors={name: f"substrate-{place}" for place, name in enumerate(substrates, 1)},
        checks_by_substrate=checks_by_substrate,
        other_checks=other_checks,
        recovery={
            name: images.figure_uri(plots.figure_of, "", substrate)
            for name, substrate in substrates.items()
            if substrate.frozen or substrate.ideal
        },
        learning={
            name: images.figure_uri(plots.learning_figure, substrate.recorded)
            for name, substrate in substrates.items()
            if substrate.recorded
        },
        shadows={name: images.shadow_uris(substrate.shadows) for name, substrate in substrates.items()},
        counterexamples={
            claim_id: counterexamples_of(claim_id, report)
            for claim_id, claim in report.claims.items()
            if claim.counterexamples
        },
    )


def _terms(report: Report, *, has_falsifiers: bool) -> list[str]:
    """Those that the page has a use for."""
    substrates = report.substrates.values()
    is_used = {
        "gates": not substrates or any(not own.by_k for own in substrates),
        "falsifier": has_falsifiers,
        "exploratory": any(own.exploratory for own in substrates),
        **dict.fromkeys(("probes", "ideal"), not substrates or any(not own.recorded for own in substrates)),
        **dict.fromkeys(("claim", "words"), bool(report.claims)),
    }
    return [term for term in terms.TERMS if is_used.get(term, True)]


def _has_own_section(check: CheckReport) -> bool:
    # A find that could not be saved lives only in its evidence, which must then be shown.
    return check.kind in ("regime", "intervention") or (check.kind == "search" and check.spec is not None)


def _slate(report: Report) -> list[SlateRow]:
    """Nothing, unless the run gave at least one of the four verdicts on the paper's slate."""
    if report.verdicts == Verdicts():
        return []
    rows = []
    for slate, verdicts in report.verdicts_by_slate.items():
        title, legs = SLATES[slate]
        names = [leg.name for leg in legs]
        gates = [check for check in report.checks if check.kind == "gate" and check.subject in names]
        unpassed = {(check.subject, check.name) for check in gates if check.outcome != "holds"}
        rows.append(SlateRow(title, verdicts, [check for check in gates if (check.subject, check.name) in unpassed]))
    return rows
