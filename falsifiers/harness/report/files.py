"""Writing the report's files."""

from pathlib import Path

from falsifiers.harness.report.schema import Report
from law_core._support.documents import write_text


def write_report(report: Report, json: Path | None, html: Path | None) -> None:
    """The JSON goes first, so that the results are kept even if the page cannot be made."""
    if json:
        report.save(json)
    if html:
        # matplotlib and Jinja take most of a second to import, which only a page should cost.
        from falsifiers.harness.report.html import render

        write_text(html, render(report))
