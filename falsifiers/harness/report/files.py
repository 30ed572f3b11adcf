"""Writing the report's files."""

from pathlib import Path

from falsifiers.harness.report.schema import Report
from law_core.documents import write_text


def write_report(report: Report, json: Path | None, html: Path | None) -> None:
    if json:
        write_text(json, report.to_json())
