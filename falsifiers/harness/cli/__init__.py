"""The `shadowlaw` command.

Each command is a module with `add_arguments(parser)` and `run(arguments) -> exit code`. Only the chosen one is
imported, so that `--help` answers at once.
"""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from falsifiers.harness.exit_codes import CLOSED_PIPE, INTERRUPTED, NO_ANSWER

COMMANDS = {
    "check": "measure a substrate, a spec or a data file against the gates and the claims",
    "hunt": "search for substrates that break claims",
    "claims": "list the claims and how they stand",
    "bank": "confirm a counterexample and record it in the ledger",
    "calibrate": "report the power at each gate, on the throwaway seed",
    "freeze": "write the receipt that pre-registers a run",
}


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    # Apple's Accelerate cannot be limited once NumPy has loaded it.
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Not every console can show λ or ⇒, and a result must not be lost for that.
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(
        prog="shadowlaw",
        description="Try to falsify the Shadow-Invertibility Law.",
        epilog="Exit codes: 0 nothing new, 1 a finding, 2 bad input, a void run, an undecided gate or nothing tested.",
    )
    if argv[:1] and argv[0] not in COMMANDS:
        # Reading the package's metadata takes longer than all else here, and no command needs it.
        parser.add_argument("--version", action="version", version=f"shadowlaw {_version()}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = {name: commands.add_parser(name, help=summary, description=summary) for name, summary in COMMANDS.items()}
    if not argv or argv[0] not in COMMANDS:
        parser.parse_args(argv[:1])
    try:
        return _run(argv[0], parsers[argv[0]], argv[1:])
    except KeyboardInterrupt:
        _complain("shadowlaw: interrupted")
        return INTERRUPTED
    finally:
        _drop_what_cannot_be_written()


def _version() -> str:
    from importlib import metadata

    try:
        return metadata.version("shadowlaw")
    except metadata.PackageNotFoundError:
        return "(not installed)"


def _run(name: str, parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    from law_core._support.errors import InvalidInput

    command = import_module(f"falsifiers.harness.cli.{name}")
    command.add_arguments(parser)
    arguments = parser.parse_args(argv)
    try:
        code: int = command.run(arguments)
        sys.stdout.flush()
        return code
    except BrokenPipeError:
        return CLOSED_PIPE
    except (InvalidInput, OSError) as error:
        # Files are refused by name where they are used, so an OSError is the system's: a full disk under `>`, say.
        _complain(f"shadowlaw: error: {error}")
    except MemoryError:
        _complain("shadowlaw: error: out of memory. Lower n, the number of features or --jobs.")
    except (Exception, SystemExit):
        # Python would exit with 1, or with whatever a user's code passed to sys.exit, and either reads as a verdict.
        import traceback

        _complain(traceback.format_exc().rstrip())
    return NO_ANSWER


def _complain(message: str) -> None:
    with suppress(OSError):
        print(message, file=sys.stderr)


def _drop_what_cannot_be_written() -> None:
    """Python flushes again on its way out, and a failure there would replace the exit code."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
