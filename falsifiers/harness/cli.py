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
    arguments = parser.parse_args(argv)
    try:
        code: int = command.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        _abandon_stdout()
        return CLOSED_PIPE
    except InvalidInput as error:
        return _no_answer(str(error))
    except MemoryError:
        return _no_answer("out of memory. Lower n, the number of features or --jobs.")
    except OSError as error:
        # Files are refused by name where they are used, so this is the system's fault: a full disk under `>`, say.
        _abandon_stdout()
        return _no_answer(str(error))
    except (Exception, SystemExit):
        # Python would exit with 1, or with whatever a user's code passed to sys.exit, and either reads as a verdict.
        import traceback

        traceback.print_exc()
        return NO_ANSWER
    return code


def _no_answer(message: str) -> int:
    print(f"shadowlaw: error: {message}", file=sys.stderr)
    return NO_ANSWER


def _abandon_stdout() -> None:
    """Python flushes again on its way out, and would complain of the same failure."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
