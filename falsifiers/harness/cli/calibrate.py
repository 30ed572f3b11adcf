"""`shadowlaw calibrate`: the power of a planned run at each gate, on the throwaway seed."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, stdev

from falsifiers.harness.api.preregistration import Calibration, calibrate
from falsifiers.harness.cli.run_options import add_run_arguments, planned_run
from falsifiers.harness.exit_codes import NO_ANSWER, NOTHING_NEW
from falsifiers.harness.report.files import require_report_paths
from falsifiers.harness.report.tables import paragraph, table
from falsifiers.harness.report.text import curve_lines
from law_core.checks.calibration import REHEARSALS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    parser.add_argument("--json", type=Path, metavar="F", help="write the pilot and the powers as JSON")


def run(arguments: argparse.Namespace) -> int:
    require_report_paths([arguments.json])
    calibration = calibrate(*planned_run(arguments), arguments.jobs, not arguments.no_cache)
    try:
        if arguments.json:
            calibration.save(arguments.json)
    finally:
        print(*_lines(calibration), sep="\n")
    return NO_ANSWER if calibration.likely_voids else NOTHING_NEW


def _lines(calibration: Calibration) -> Iterator[str]:
    pilot = calibration.pilot
    yield f"{calibration.name}: pilot on the throwaway seed {pilot.seed}, n = {pilot.n}, K = {pilot.k}"
    yield from ["", *curve_lines(pilot), ""]
    rows = [
        (
            own.criterion.gate,
            own.criterion,
            f"{mean(own.scores):.3f} ± {stdev(own.scores):.3f}",
            "> 0.99" if own.power > 0.99 else "< 0.01" if own.power < 0.01 else f"{own.power:.2f}",
            own.ideal,
        )
        for own in calibration.powers
    ]
    header = ("gate", "needs", f"probes at n = {calibration.planned_n}", "power", "any reader")
    yield from [*table([header, *rows], right=(3,)), ""]
    yield from paragraph(
        f"Power is the chance that the frozen probes pass the gate in the planned run, from {REHEARSALS} "
        "rehearsals on seeds spawned from the throwaway one. The data seed was not scored."
    )
    for note in pilot.notes:
        yield from paragraph(f"Note: in the pilot, {note}.")
    if calibration.likely_voids:
        yield f"As planned, the run would be void: {', '.join(calibration.likely_voids)}."
