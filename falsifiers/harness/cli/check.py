"""`shadowlaw check`: measure a substrate, a spec or a data file against the gates and the claims."""

import argparse
from dataclasses import replace
from pathlib import Path

from falsifiers.harness.api.checking import DATA_OPTIONS, check
from falsifiers.harness.cli.run_options import add_run_arguments
from falsifiers.harness.report.files import require_report_paths
from law_core.model.substrate import Substrate
from law_core.recorded.layout import USUAL_NAMES, column_option

MEANINGS = {
    "lam": "the spread",
    "x_c": "the continuous variable",
    "x_d": "the discrete variable",
    "ensemble": "the ensemble that a row is a sub-unit of",
    "group": "rows that share it are related, such as a subject's",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser, for_check=True)
    add = parser.add_argument
    add("--reader", choices=("frozen", "ideal", "both"), help="who reads the shadows (default: both; for a map, ideal)")
    add("--effort", type=float, metavar="X", help="give the ideal reader X times as long for a question")
    add("--claim", action="append", help="judge this claim, an id or file.py:name; repeatable (default: all built-in)")
    add("--family", metavar="FILE.py:NAME", help="the code for a TARGET that was found in a family of your own")
    add("--receipt", type=Path, metavar="F", help="hold the run to this receipt, whose grid, n and seed it takes")
    add("--ledger", type=Path, metavar="F", help="use this ledger")
    add("--json", type=Path, metavar="F", help="write the report as JSON")
    add("--html", type=Path, metavar="F", help="write the report as one web page")
    add("-v", "--verbose", action="store_true", help="also list each void, out-of-scope claim and fallen repair")
    group = parser.add_argument_group(
        "recorded data", "A table needs one of a group column, --group-rows and --independent-rows."
    )
    for part, meaning in MEANINGS.items():
        group.add_argument(column_option(part), metavar="NAME", help=f"{meaning} (default: {USUAL_NAMES[part]})")
    group.add_argument("--group-rows", type=int, metavar="N", help="each N consecutive rows at one λ are related")
    group.add_argument("--independent-rows", action="store_true", default=None, help="no rows are related")
    group.add_argument("--ignore", action="append", metavar="NAME", help="a column to leave out; may be repeated")
    group.add_argument("--circular", type=float, metavar="PERIOD", help="x_c is an angle with this period, such as 360")
    group.add_argument("--sheet", metavar="NAME", help="of a workbook that has several tables")
    group.add_argument("--encoding", metavar="NAME", help="of a text file (default: utf-8)")
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ',', where a file leaves it open")


def _target(arguments: argparse.Namespace) -> str | Substrate:
    if arguments.family is None:
        return str(arguments.target)
    # Only a family needs Hypothesis, which is slow to load.
    from falsifiers.harness.api.families import family_named

    return family_named(arguments.family).load(arguments.target)


def run(arguments: argparse.Namespace) -> int:
    require_report_paths([arguments.json, arguments.html])
    result = check(
        _target(arguments),
        lambdas=arguments.lambdas,
        n=arguments.n,
        k=arguments.k,
        seed=arguments.seed,
        reader=arguments.reader,
        effort=arguments.effort,
        receipt=arguments.receipt,
        claims=arguments.claim,
        ledger=arguments.ledger,
        jobs=arguments.jobs,
        cache=not arguments.no_cache,
        **{name: getattr(arguments, name) for name in DATA_OPTIONS},
    )
    try:
        result.save(json=arguments.json, html=arguments.html)
    finally:
        # A full disk must not cost the printed result, nor a closed pipe the files.
        is_replay = bool(arguments.claim) and Path(arguments.target).suffix.lower() == ".json"
        print(replace(result, is_replay=is_replay).text(verbose=arguments.verbose))
    return result.exit_code
