"""The `shadowlaw` command. Only the chosen command is imported, so that `--help` answers at once."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

COMMANDS = {
    "check": "measure a substrate, a spec or a data file against the gates and the claims",
    "hunt": "search for substrates that break claims",
    "claims": "list the claims and how they stand",
    "bank": "confirm a counterexample and record it in the ledger",
    "calibrate": "report the power at each gate, on the throwaway seed",
    "freeze": "write the receipt that pre-registers a run",
}

NOTHING_NEW, FINDING, NO_ANSWER = 0, 1, 2
INTERRUPTED, CLOSED_PIPE = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Not every console can show λ or ⇒, and a result must not be lost for that.
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(
        prog="shadowlaw",
        description="Try to falsify the Shadow-Invertibility Law.",
        epilog="Exit codes: 0 nothing new, 1 a finding, 2 bad input, a void run or nothing tested.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = {name: commands.add_parser(name, help=summary, description=summary) for name, summary in COMMANDS.items()}
    if not argv or argv[0] not in COMMANDS:
        parser.parse_args(argv[:1])
    try:
        return _run(argv[0], parsers[argv[0]], argv[1:])
    except KeyboardInterrupt:
        print("shadowlaw: interrupted", file=sys.stderr)
        return INTERRUPTED


def _run(name: str, parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    from law_core.errors import InvalidInput

    command = import_module(f"falsifiers.harness.commands.{name}")
    command.add_arguments(parser)
    try:
        code: int = command.run(parser.parse_args(argv))
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes again on its way out, and would complain of the same pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    except InvalidInput as error:
        print(f"shadowlaw: error: {error}", file=sys.stderr)
        return NO_ANSWER
    except Exception:
        # Python would exit with 1, which a script would take for a finding.
        import traceback

        traceback.print_exc()
        return NO_ANSWER
    return code
