"""`shadowlaw freeze`: write the receipt that pre-registers a run."""

import argparse
import shlex
from pathlib import Path

from falsifiers.harness.api.loading import file_of
from falsifiers.harness.api.preregistration import freeze
from falsifiers.harness.cli.run_options import add_run_arguments, planned_run
from falsifiers.harness.exit_codes import NOTHING_NEW
from falsifiers.harness.report.files import require_writable
from falsifiers.harness.report.tables import paragraph, table
from law_core.checks.prediction import half_life_text

PROJECT_RECEIPT = "law-receipt.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    add = parser.add_argument
    add("--receipt", type=Path, default=PROJECT_RECEIPT, metavar="F", help="add to this receipt (default %(default)s)")
    add("--overwrite", action="store_true", help="replace the entry that the receipt has for this substrate")


def run(arguments: argparse.Namespace) -> int:
    path = arguments.receipt
    require_writable([path], [file_of(arguments.target)])
    substrate, planned = planned_run(arguments)
    entry, pilot = freeze(
        substrate, planned, path, overwrite=arguments.overwrite, jobs=arguments.jobs, cache=not arguments.no_cache
    )
    rows = [
        (variable, f"{shape.first:.2f}", f"{shape.last:.2f}", half_life_text(shape.half_life))
        for variable, shape in entry.prediction.items()
    ]
    lines = [
        f"{substrate.name} {'is now' if pilot else 'was already'} frozen in {path}: "
        f"{len(planned.lambdas)} λ, n = {planned.n}, K = {substrate.k}, data seed {planned.seed}.",
        "",
        *table([("predicted", "at λ = 0", f"at λ = {planned.lambdas[-1]:g}", "half-life"), *rows], right=(1, 2, 3)),
        "",
    ]
    if pilot and pilot.voids:
        lines += paragraph(
            f"Warning: the pilot at n = {pilot.n} tripped {', '.join(pilot.voids)}. "
            "`shadowlaw calibrate` tells whether the planned run would be void too."
        )
    size = [] if arguments.k is None else ["--k", str(arguments.k)]
    command = shlex.join(["shadowlaw", "check", arguments.target, *size, "--receipt", str(path)])
    print(*lines, "The data seed was not scored. Commit the receipt, then run:", f"  {command}", sep="\n")
    return NOTHING_NEW
