"""`shadowlaw hunt`: search for substrates that break claims."""

import secrets
import signal
import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from loky import cpu_count

from adversarial_substrates.hunt import (
    LOG,
    REPORT,
    SETTINGS,
    HuntBudget,
    HuntController,
    HuntSettings,
    dask_pool,
    local_pool,
    open_folder,
    open_unfinished,
)
from adversarial_substrates.ledger import Ledger
from falsifiers.harness.api.hunt_problems import problems_named
from falsifiers.harness.api.loading import file_of
from falsifiers.harness.cli.hunt_progress import announce, progress
from falsifiers.harness.exit_codes import FINDING, NO_ANSWER, NOTHING_NEW
from falsifiers.harness.report.files import require_report_paths, require_writable, write_report
from falsifiers.harness.report.hunt import hunt_report, hunt_summary, was_tested
from falsifiers.harness.report.schema import Report
from falsifiers.harness.report.wording import as_argument
from law_core._support import limits
from law_core._support.errors import InvalidInput, finite_number, whole_number
from law_core._support.store import digest, state_folder

MOST_JOBS = 4096
USUAL_MAX_K = 4096
# In the names of default folders this stands for no --max-k, as it has since it was the default.
UNSET_MAX_K = 64
LONGEST_TIMEOUT = 86_400


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("claims", nargs="*", metavar="CLAIM", help="an id or file.py:name (default: every ideal-reader claim)")
    budget = parser.add_mutually_exclusive_group().add_argument
    budget("--minutes", type=float, default=1.0, metavar="M", help="search for this long (default 1)")
    budget("--examples", type=int, metavar="N", help="screen this many substrates for each claim")
    add("--jobs", type=int, metavar="J", help="worker processes (default: every core)")
    add("--seed", type=int, metavar="S", help="with --examples, fixes the finds (default: a new one)")
    add("--out", type=Path, metavar="DIR", help="the hunt's folder; a used one is resumed")
    add("--strategy", metavar="FILE.py:NAME", help="search a Family of your own, or a Hypothesis strategy of specs")
    add("--max-k", type=int, metavar="K", help=f"largest ensemble of the default strategy (default {USUAL_MAX_K})")
    add("--timeout", type=float, default=60.0, metavar="SECONDS", help="when a screen counts as hung (default 60)")
    add("--scheduler", metavar="ADDRESS", help="run on the workers of this Dask scheduler")
    add("--ledger", type=Path, metavar="FILE", help="the ledger that says which finds are news")
    add("--json", type=Path, metavar="FILE", help="also write the report here")


def run(args: Namespace) -> int:
    max_k = USUAL_MAX_K if args.max_k is None else whole_number("--max-k", args.max_k, 1, USUAL_MAX_K)
    if args.max_k and args.strategy:
        raise InvalidInput("--max-k limits the default strategy only. Leave it out, and bound k in your own.")
    budget = _checked_budget(args)
    # As from an unset shell variable. The default in its place would be another hunt than the one asked for.
    for option in ("strategy", "scheduler"):
        if getattr(args, option) == "":
            raise InvalidInput(f"--{option} is empty. Give it a value, or leave it out.")
    wanted = HuntSettings(seed=secrets.randbits(32) if args.seed is None else args.seed, max_k=max_k)
    named = problems_named(args.claims, args.strategy, wanted.seed, max_k)
    ledger = Ledger.find(Path.cwd(), args.ledger)
    inputs = [ledger.path, *(file_of(name) for name in [*named, args.strategy] if name)]
    require_writable([args.json, *(args.out / name for name in (SETTINGS, LOG) if args.out)], inputs)

    with open_folder(args.out) if args.out else open_unfinished(_default_stem(args)) as folder:
        # Only now can it be seen that --json names the new folder itself.
        require_report_paths([args.json])
        kept = folder.adopt(wanted, any_seed=args.seed is None, any_max_k=args.max_k is None)
        controller = HuntController(
            [replace(problem, seed=kept.seed, most_k=kept.max_k) for problem in named.values()],
            folder,
            budget,
            args.timeout,
        )
        folder.reopen()
        announce(controller, kept.seed)
        try:
            _hunt(controller, args)
        finally:
            report = hunt_report(controller, ledger)
            # A closed pipe must not cost the files, nor a full disk the summary.
            try:
                _show(report, controller, {problem.claim.id: name for name, problem in named.items()}, ledger, args)
            finally:
                _save(report, controller, args.json)
    return _exit_code(report)


def _checked_budget(args: Namespace) -> HuntBudget:
    if args.seed is not None:
        whole_number("--seed", args.seed, 0, limits.MAX_SEED)
    if args.jobs is not None:
        whole_number("--jobs", args.jobs, 1, MOST_JOBS if args.scheduler else 8 * cpu_count())
    if finite_number("--timeout", args.timeout, 0.01) > LONGEST_TIMEOUT:
        raise InvalidInput(f"--timeout={args.timeout:g}: the limit is {LONGEST_TIMEOUT:,} seconds.")
    if args.examples is None:
        return HuntBudget(seconds=60 * finite_number("--minutes", args.minutes, 0.001))
    return HuntBudget(examples=whole_number("--examples", args.examples, 1, 10**12))


def _default_stem(args: Namespace) -> Path:
    """Named after the command as it was typed, so that the same command finds it after an upgrade too."""
    max_k = args.max_k or UNSET_MAX_K
    command = digest(sorted(args.claims), args.strategy, max_k, args.seed, args.minutes, args.examples)
    return state_folder(Path()) / "hunts" / command[:8]


def _hunt(controller: HuntController, args: Namespace) -> None:
    pool = dask_pool(args.scheduler, args.jobs) if args.scheduler else local_pool(args.jobs or cpu_count())
    with ExitStack() as stack:
        # A CI runner or a batch system asks with SIGTERM, and gets the same orderly end as Ctrl-C.
        with suppress(ValueError):
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
        controller.run(stack.enter_context(pool), stack.enter_context(progress(controller)))


def _show(report: Report, controller: HuntController, names: dict[str, str], ledger: Ledger, args: Namespace) -> None:
    if controller.examples or any(state.finds or state.unresolved for state in controller.states.values()):
        options = ["--ledger", as_argument(args.ledger)] if args.ledger else []
        if any(problem.family for problem in controller.problems.values()):
            options += ["--family", args.strategy]
        print(*hunt_summary(report, names, ledger, options), sep="\n")
        print(
            f"\n{controller.examples:,} substrates in {controller.elapsed:.0f} s, all in {controller.folder.path / LOG}"
        )


def _save(report: Report, controller: HuntController, json: Path | None) -> None:
    if controller.finished:
        write_report(report, json, None)
        write_report(report, controller.folder.path / REPORT, None)
    else:
        # What stopped the hunt is the error to show, and it may well be a full disk.
        with suppress(InvalidInput):
            write_report(report, json, None)
        print("The hunt is unfinished. The same command resumes it.", file=sys.stderr)


def _exit_code(report: Report) -> int:
    parts = report.claims.values()
    if any(part.news for part in parts):
        return FINDING
    # A short hunt of many claims may leave some with little evidence, but none with no evidence or with a loose end.
    inconclusive = any(
        part.standing == "incomplete" and part.hunt and (not part.hunt.held or part.hunt.unsettled or part.is_too_open)
        for part in parts
    )
    return NOTHING_NEW if any(map(was_tested, parts)) and not inconclusive else NO_ANSWER
