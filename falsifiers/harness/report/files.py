"""The files that a run writes: their paths are tried before it starts, and written when it ends."""

import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from falsifiers.harness.report.schema import Report
from law_core._support.documents import write_text
from law_core._support.errors import InvalidInput

# How a page, a JSON report and a calibration begin.
REPORT_OPENING = re.compile(rb'\s*(<!doctype html|\{\s*("schema"|"version": \d+,\s*"name")|\Z)', re.IGNORECASE)


def require_writable(outputs: Iterable[Path | None], inputs: Iterable[Path | None] = ()) -> None:
    """Refuse an output that cannot be written, or that would replace an input or another output."""
    taken = {os.path.realpath(path) for path in inputs if path and os.path.isfile(path)}  # noqa: PTH113
    for path in filter(None, outputs):
        target = Path(os.path.realpath(path))
        if str(target) in taken:
            raise InvalidInput(f"cannot write {path}: this command already uses that file. Choose another name.")
        taken.add(str(target))
        try:
            if target.is_dir():
                raise InvalidInput(f"cannot write {path}: it is a folder. Name a file.")
            # A pipe or a device is written to in place; a file is made anew in its folder.
            if path.is_file() or not path.exists():
                tempfile.TemporaryFile(dir=next(folder for folder in target.parents if folder.exists())).close()
        except OSError as error:
            raise InvalidInput(f"cannot write {path}: {error.strerror or error}") from error


def require_report_paths(reports: Sequence[Path | None]) -> None:
    """A report may replace an earlier report and nothing else, since `--law-html test_mine.py` is an easy slip."""
    require_writable(reports)
    for path in filter(Path.is_file, filter(None, reports)):
        opening = b"unreadable"
        with suppress(OSError), path.open("rb") as stream:
            opening = stream.read(256)
        if not REPORT_OPENING.match(opening):
            raise InvalidInput(
                f"cannot write {path}: that file is not a report, and would be lost. Choose another name."
            )


def write_report(report: Report, json: Path | None, html: Path | None) -> None:
    """The JSON goes first, so that the results are kept even if the page cannot be made."""
    if json:
        report.save(json)
    if html:
        # matplotlib and Jinja take most of a second to import, which only a page should cost.
        from falsifiers.harness.report.html import render

        write_text(html, render(report))
