"""The options that only recorded data takes."""

import argparse
from dataclasses import fields
from typing import Any

from law_core.recorded.layout import USUAL_NAMES, Layout, flag

DATA_SUFFIXES = (".csv", ".tsv", ".parquet", ".npz")
MEANINGS = {
    "lam": "the spread",
    "x_c": "the continuous variable",
    "x_d": "the discrete variable",
    "ensemble": "the ensemble that a row is a sub-unit of",
    "group": "rows that share it are related, such as a subject's",
}
OPTIONS = (*(field.name for field in fields(Layout)), "encoding", "decimal")


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "recorded data", "A table needs one of a group column, --group-rows and --independent-rows."
    )
    for part, meaning in MEANINGS.items():
        group.add_argument(flag(part), metavar="NAME", help=f"{meaning} (default: {USUAL_NAMES[part]})")
    group.add_argument("--group-rows", type=int, metavar="N", help="each N consecutive rows at one λ are related")
    group.add_argument("--independent-rows", action="store_true", default=None, help="no rows are related")
    group.add_argument("--ignore", action="append", metavar="NAME", help="a column to leave out; may be repeated")
    group.add_argument("--encoding", metavar="NAME", help="of a CSV or TSV file (default: utf-8)")
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ',', where a file leaves it open")


def data_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The options that were given, as keywords for `check_data`."""
    return {name: value for name in OPTIONS if (value := getattr(arguments, name)) is not None}
