"""One substrate's checks without pytest: from the plan to the report, and from any report to its exit code."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from adversarial_substrates.ledger import Ledger
from falsifiers.harness import planning
from falsifiers.harness.cli import FINDING, NO_ANSWER, NOTHING_NEW
from falsifiers.harness.expectations import expectation, result_of
from falsifiers.harness.planning import ReaderChoice
from falsifiers.harness.progress import shown_progress
from falsifiers.harness.report.assemble import assemble
from falsifiers.harness.report.schema import Report
from falsifiers.harness.targets import claims_named
from falsifiers.harness.workers import run_all
from law_core.checks import Check
from law_core.claims import Claim
from law_core.records import Record
from law_core.store import Store, state_folder
from law_core.substrate import Substrate


def check_substrate(
    substrate: Substrate,
    *,
    lambdas: Sequence[float] | None = None,
    n: int | None = None,
    seed: int | None = None,
    reader: ReaderChoice = "both",
    receipt: str | Path | None = None,
    claims: Iterable[Claim | str] | None = None,
    expected: Mapping[str, str] | None = None,
    ledger: str | Path | None = None,
    jobs: int | None = None,
    cache: bool = True,
    quiet: bool = False,
) -> Report:
    known = Ledger.find(Path.cwd(), None if ledger is None else Path(ledger))
    entry = planning.entry_in(None if receipt is None else Path(receipt), substrate)
    protocol = planning.protocol_of(lambdas, n, seed, entry)
    judged = None if claims is None else claims_named(claims)
    with stores(cache) as (fits, run):
        checks = planning.plan(planning.study_of(substrate, protocol, entry, fits, run), reader, judged)
        declared = planning.declared_failures(expected, checks)[substrate.name]
        records = run_checks(checks, substrate.name, jobs, quiet)
    report = assemble(
        [result_of(record, expectation(check, known, declared)) for check, record in zip(checks, records, strict=True)],
        known,
    )
    worded = {claim.id: report.claims[claim.id].model_copy(update={"says": claim.says}) for claim in judged or ()}
    return report.model_copy(update={"claims": {**report.claims, **worded}})


@contextmanager
def stores(cache: bool) -> Iterator[tuple[Store, Store]]:
    """The store of probe fits, and the one through which the processes of this run share their cells."""
    with ExitStack() as stack:
        shared = None
        with suppress(OSError):
            shared = Path(stack.enter_context(TemporaryDirectory(prefix="shadowlaw-", ignore_cleanup_errors=True)))
        yield Store(state_folder(Path.cwd()) / "cache" if cache else None), Store(shared)


def run_checks(checks: Sequence[Check], label: str, jobs: int | None, quiet: bool) -> list[Record]:
    """The records, in the order of the checks."""
    for check in checks:
        # A faulty function is refused before any worker is paid for.
        _ = check.study and check.study.identity
    order = sorted(range(len(checks)), key=lambda index: _STAGES.index(_stage(checks[index])))
    shareable = [place for place, index in enumerate(order) if _stage(checks[index]) in _SHAREABLE]
    with shown_progress(label, quiet=quiet) as progress:
        records = run_all([checks[index].run for index in order], shareable, jobs, progress)
    by_index = dict(zip(order, records, strict=True))
    return [by_index[index] for index in range(len(checks))]


# Long fits come before short cells, so that the processes finish together.
_SHAREABLE = ("fits of its own", "frozen cell", "ideal cell")
_STAGES = ("ideal question", *_SHAREABLE, "reuses the cells")


def _stage(check: Check) -> str:
    if check.kind == "cell":
        return f"{check.reader} cell"
    if check.lam is not None:
        return "fits of its own"
    # These share the ideal reader's banks, which stay in one process's memory.
    return "ideal question" if check.reader == "ideal" or check.kind == "claim" else "reuses the cells"


def unexpected_voids(report: Report) -> list[str]:
    def is_expected(subject: str, void: str) -> bool:
        own = [check for check in report.checks if check.subject == subject and void in check.key]
        return {check.status for check in own if check.outcome == "violated"} == {"xfailed"}

    return [void for name, own in report.substrates.items() for void in own.voids if not is_expected(name, void)]


def exit_code(report: Report) -> int:
    voids = unexpected_voids(report)
    failed = {check.kind for check in report.checks if check.status == "failed"}
    # A failed preflight voids the gates alone: each claim is judged on a premise of its own.
    if "claim" in failed and set(voids) <= {"void_underpowered"}:
        return FINDING
    if voids or not report.complete or not report.checks:
        return NO_ANSWER
    return FINDING if failed else NOTHING_NEW
