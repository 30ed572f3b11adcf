"""`shadowlaw hunt`: search for substrates that break claims."""

import secrets
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

from joblib import cpu_count

import law_core.claims
from adversarial_substrates.hunt.crews import dask_crew, local_crew
from adversarial_substrates.hunt.folder import LOG, PLAN, REPORT, Folder, FolderInUse, Plan, open_folder
from adversarial_substrates.hunt.hunter import Budget, Hunter
from adversarial_substrates.hunt.quarry import Quarry
from adversarial_substrates.ledger import Ledger
from adversarial_substrates.strategies import RANGES
from falsifiers.harness import user_code
from falsifiers.harness.cli import FINDING, NO_ANSWER, NOTHING_NEW
from falsifiers.harness.hunt_progress import progress
from falsifiers.harness.own_strategies import portable_strategy
from falsifiers.harness.report.files import write_report
from falsifiers.harness.report.hunt import hunt_report, hunt_summary, was_tested
from falsifiers.harness.report.paths import require_writable
from falsifiers.harness.report.schema import Report
from falsifiers.harness.targets import claims_named, file_of
from law_core import limits, thresholds
from law_core.claims import CLAIMS, Claim
from law_core.errors import InvalidInput, finite_number, whole_number
from law_core.store import digest, state_folder

MOST_JOBS = 4096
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
    add("--strategy", metavar="FILE.py:NAME", help="draw specs from a Hypothesis strategy of your own")
    add("--max-k", type=int, default=64, metavar="K", help="largest ensemble of the default strategy (default 64)")
    add("--timeout", type=float, default=60.0, metavar="SECONDS", help="when a screen counts as hung (default 60)")
    add("--scheduler", metavar="ADDRESS", help="run on the workers of this Dask scheduler")
    add("--ledger", type=Path, metavar="FILE", help="the ledger that says which finds are news")
    add("--json", type=Path, metavar="FILE", help="also write the report here")


def run(args: Namespace) -> int:
    budget = _checked_budget(args)
    names = list(dict.fromkeys(args.claims)) or [claim.id for claim in CLAIMS.values() if claim.reader == "ideal"]
    claims = claims_named(names)
    if len(claims) < len(names):
        raise InvalidInput(f"two of {', '.join(names)} are the same claim. Name it once.")
    named = {claim.id: name for claim, name in zip(claims, names, strict=True)}
    # As from an unset shell variable. The default in its place would be another hunt than the one asked for.
    for option in ("strategy", "scheduler"):
        if getattr(args, option) == "":
            raise InvalidInput(f"--{option} is empty. Give it a value, or leave it out.")
    strategy = portable_strategy(args.strategy) if args.strategy else None
    if strategy is None and args.max_k < thresholds.AVERAGING_K and any(claim.averaging for claim in claims):
        raise InvalidInput(f"--max-k={args.max_k}: claims about averaging need at least {thresholds.AVERAGING_K}.")
    ledger = Ledger.find(Path.cwd(), args.ledger)
    wanted = Plan(
        seed=secrets.randbits(32) if args.seed is None else args.seed,
        claims={claim.id: digest(claim.says, _source(named[claim.id]))[:16] for claim in claims},
        strategy=digest(args.strategy.rpartition(":")[2], _source(args.strategy))[:16] if args.strategy else None,
        max_k=args.max_k,
    )
    inputs = [ledger.path, *(file_of(name) for name in [*names, args.strategy] if name)]
    require_writable([args.json, *(args.out / name for name in (PLAN, LOG) if args.out)], inputs)

    with ExitStack() as stack:
        folder = stack.enter_context(open_folder(args.out)) if args.out else _own_folder(stack, wanted, args)
        # Only now can it be seen that --json names the new folder itself.
        require_writable([args.json])
        seed = folder.adopt(wanted, any_seed=args.seed is None).seed
        quarries = [Quarry(claim, seed, args.max_k, strategy) for claim in claims]
        hunter = Hunter(quarries, folder, budget, args.timeout)
        folder.reopen()
        start = f"resuming after {hunter.examples:,} substrates" if hunter.examples else "hunting"
        print(f"{start} in {folder.path}, seed {seed}", file=sys.stderr)
        try:
            _hunt(hunter, args)
        finally:
            report = _close(hunter, claims, named, ledger, seed, args)
    return _exit_code(report)


def _checked_budget(args: Namespace) -> Budget:
    whole_number("--max-k", args.max_k, 1, int(RANGES["k"].most))
    if args.seed is not None:
        whole_number("--seed", args.seed, 0, limits.MAX_SEED)
    if args.jobs is not None:
        whole_number("--jobs", args.jobs, 1, MOST_JOBS if args.scheduler else 8 * cpu_count())
    if finite_number("--timeout", args.timeout, 0.01) > LONGEST_TIMEOUT:
        raise InvalidInput(f"--timeout={args.timeout:g}: the limit is {LONGEST_TIMEOUT:,} seconds.")
    if args.examples is None:
        return Budget(seconds=60 * finite_number("--minutes", args.minutes, 0.001))
    return Budget(examples=whole_number("--examples", args.examples, 1, 10**12))


def _source(name: str) -> bytes:
    """The code that defines a claim or a strategy. Rows that other code judged must not be resumed."""
    built_in = sorted(Path(law_core.claims.__file__).parent.glob("*.py"))
    return b"".join(file.read_bytes() for file in ([file_of(name)] if user_code.is_reference(name) else built_in))


def _own_folder(stack: ExitStack, wanted: Plan, args: Namespace) -> Folder:
    """The folder in which this same command was left unfinished, or else a new one."""
    command = digest(sorted(wanted.claims.items()), wanted.strategy, args.max_k, args.seed, args.minutes, args.examples)
    for number in count(1):
        path = state_folder(Path()) / "hunts" / f"{command[:8]}-{number}"
        if not (path / REPORT).exists():
            with suppress(FolderInUse):
                return stack.enter_context(open_folder(path))
    raise AssertionError


def _hunt(hunter: Hunter, args: Namespace) -> None:
    crew = dask_crew(args.scheduler, args.jobs) if args.scheduler else local_crew(args.jobs or cpu_count())
    with ExitStack() as stack:
        # A CI runner or a batch system asks with SIGTERM, and gets the same orderly end as Ctrl-C.
        with suppress(ValueError):
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
        hunter.run(stack.enter_context(crew), stack.enter_context(progress(hunter)))


def _close(
    hunter: Hunter, claims: Sequence[Claim], named: dict[str, str], ledger: Ledger, seed: int, args: Namespace
) -> Report:
    report = hunt_report(hunter, claims, ledger, seed)
    # A closed pipe must not cost the files, nor a full disk the summary.
    try:
        if hunter.examples:
            options = ["--ledger", str(args.ledger)] if args.ledger else []
            print(*hunt_summary(report, named, ledger, options), sep="\n")
            print(f"\n{hunter.examples:,} substrates in {hunter.elapsed:.0f} s, all in {hunter.folder.path / LOG}")
    finally:
        _save(report, hunter, args.json)
    return report


def _save(report: Report, hunter: Hunter, json: Path | None) -> None:
    if hunter.finished:
        write_report(report, json, None)
        write_report(report, hunter.folder.path / REPORT, None)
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
    doubted = any(
        part.standing == "incomplete" and part.hunt and (not part.hunt.held or part.hunt.unsettled) for part in parts
    )
    return NOTHING_NEW if any(map(was_tested, parts)) and not doubted else NO_ANSWER
