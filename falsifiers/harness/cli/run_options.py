"""The options that describe a run, which `check`, `calibrate` and `freeze` share."""

import argparse

from falsifiers.harness.api.loading import substrate_named
from falsifiers.harness.api.planning import protocol_of
from law_core.catalogue import BUILT_IN
from law_core.model.protocol import FROZEN, Protocol
from law_core.model.substrate import Substrate


def add_run_arguments(parser: argparse.ArgumentParser, *, data: bool = False) -> None:
    files = "a spec file or a data file" if data else "or a spec file"
    add = parser.add_argument
    add("target", metavar="TARGET", help=f"a built-in name ({', '.join(BUILT_IN)}), file.py:name, {files}")
    add("--lambdas", type=_numbers, metavar="0,1,2", help="the grid of spreads (default: the paper's 12)")
    add("--n", type=int, help=f"shadows per λ for the frozen probes (default {FROZEN.n})")
    add("--k", type=int, help="sub-units per shadow (default: the substrate's own)")
    add("--seed", type=int, metavar="S", help=f"the data seed (default {FROZEN.seed}), which only `check` scores")
    add("--jobs", type=int, metavar="J", help="processes to use (default: one per core)")
    add("--no-cache", action="store_true", help="fit every probe afresh")


def _numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r}: give numbers with commas between, such as 0,1,2") from None


def planned_run(arguments: argparse.Namespace) -> tuple[Substrate, Protocol]:
    protocol = protocol_of(arguments.lambdas, arguments.n, arguments.seed, None)
    return substrate_named(arguments.target, arguments.k), protocol
