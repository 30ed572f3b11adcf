"""The options that describe a run, which `check`, `calibrate` and `freeze` share."""

import argparse
from collections.abc import Callable

from falsifiers.harness.api.loading import substrate_named
from falsifiers.harness.api.planning import protocol_of
from law_core.catalogue import BUILT_IN
from law_core.model.protocol import FROZEN, Protocol
from law_core.model.substrate import Substrate


def add_run_arguments(parser: argparse.ArgumentParser, *, for_check: bool = False) -> None:
    files = "a spec file or a data file" if for_check else "or a spec file"
    add = parser.add_argument
    add("target", metavar="TARGET", help=f"a built-in name ({', '.join(BUILT_IN)}), file.py:name, {files}")
    add(
        "--lambdas",
        type=_listed(float, "numbers", "0,1,2"),
        metavar="0,1,2",
        help="the grid of spreads (default: the paper's 12)",
    )
    add("--n", type=int, help=f"shadows per λ for the frozen probes (default {FROZEN.n})")
    size = "sub-units per shadow (default: the substrate's own)"
    if for_check:
        sizes = _listed(int, "whole numbers", "16,64,256")
        add("--k", type=sizes, help=f"{size}; several, as in 16,64,256, map recovery over K and λ")
    else:
        add("--k", type=int, help=size)
    add("--seed", type=int, metavar="S", help=f"the data seed (default {FROZEN.seed}), which only `check` scores")
    add("--jobs", type=int, metavar="J", help="processes to use (default: one per core)")
    add("--no-cache", action="store_true", help="fit every probe afresh")


def _listed(number: Callable[[str], float], what: str, example: str) -> Callable[[str], list[float]]:
    def parse(text: str) -> list[float]:
        try:
            return [number(part) for part in text.split(",")]
        except ValueError:
            raise argparse.ArgumentTypeError(f"{text!r}: give {what} with commas between, such as {example}") from None

    return parse


def planned_run(arguments: argparse.Namespace) -> tuple[Substrate, Protocol]:
    protocol = protocol_of(arguments.lambdas, arguments.n, arguments.seed, None)
    return substrate_named(arguments.target, arguments.k), protocol
