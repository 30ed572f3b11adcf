"""`shadowlaw check`: measure a substrate, a spec or a data file against the gates and the claims."""

import argparse
from pathlib import Path

from falsifiers.harness.api.checking import check
from falsifiers.harness.api.recorded.options import add_data_arguments, data_options
from falsifiers.harness.cli.run_options import add_run_arguments
from falsifiers.harness.report.paths import require_report_paths


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser, data=True)
    add = parser.add_argument
    add("--reader", choices=("frozen", "ideal", "both"), help="who reads the shadows (default: both)")
    add("--claim", action="append", help="judge this claim, an id or file.py:name; repeatable (default: all built-in)")
    add("--receipt", type=Path, metavar="F", help="hold the run to this receipt, whose grid, n and seed it takes")
    add("--ledger", type=Path, metavar="F", help="use this ledger")
    add("--json", type=Path, metavar="F", help="write the report as JSON")
    add("--html", type=Path, metavar="F", help="write the report as one web page")
    add_data_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    require_report_paths([arguments.json, arguments.html])
    result = check(
        arguments.target,
        lambdas=arguments.lambdas,
        n=arguments.n,
        k=arguments.k,
        seed=arguments.seed,
        reader=arguments.reader,
        receipt=arguments.receipt,
        claims=arguments.claim,
        ledger=arguments.ledger,
        jobs=arguments.jobs,
        cache=not arguments.no_cache,
        **data_options(arguments),
    )
    try:
        result.save(json=arguments.json, html=arguments.html)
    finally:
        # A full disk must not cost the printed result, nor a closed pipe the files.
        print(result)
    return result.exit_code
