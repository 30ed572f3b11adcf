"""`check`, the Python call behind `shadowlaw check`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from adversarial_substrates.ledger import Ledger
from falsifiers.harness.api import planning
from falsifiers.harness.api.check_result import CheckResult
from falsifiers.harness.api.claim_names import claims_named
from falsifiers.harness.api.planning import ReaderChoice
from falsifiers.harness.api.progress import shown_progress
from falsifiers.harness.api.recorded.checking import check_data
from falsifiers.harness.api.running import run_checks, stores
from falsifiers.harness.api.targets import Target, is_data, substrate_named
from falsifiers.harness.expectations import expectation, result_of
from falsifiers.harness.report.assemble import assemble
from law_core._support.errors import InvalidInput, flag
from law_core.claims import Claim

if TYPE_CHECKING:
    from pandas import DataFrame


def check(
    target: "Target | DataFrame",
    *,
    lambdas: Sequence[float] | None = None,
    n: int | None = None,
    k: int | None = None,
    seed: int | None = None,
    reader: ReaderChoice | None = None,
    receipt: str | Path | None = None,
    claims: Iterable[Claim | str] | None = None,
    expected: Mapping[str, str] | None = None,
    ledger: str | Path | None = None,
    jobs: int | None = None,
    cache: bool = True,
    quiet: bool = False,
    **columns: Any,
) -> CheckResult:
    """Measure a `Substrate`, a `DataFrame` of recorded data, or any TARGET of `shadowlaw check`.

    The options are the command's, and `expected` is that of `law_checks`. Recorded data takes only `seed`,
    `jobs`, `quiet`, `name`, the names of its columns, and one of `group_column`, `group_rows` and `independent_rows`.

    A violation is a result; only a mistake raises, as `InvalidInput`.
    """
    cache, quiet = flag("cache", cache), flag("quiet", quiet)
    if is_data(target):
        _refuse(
            "recorded data has no generator",
            lambdas=lambdas,
            n=n,
            reader=reader,
            receipt=receipt,
            claims=claims,
            expected=expected,
            ledger=ledger,
            k=k,
            cache=None if cache else False,
        )
        source: Any = Path(target) if isinstance(target, str) else target
        with shown_progress(source.name if isinstance(source, Path) else "data", quiet=quiet) as progress:
            return CheckResult(check_data(source, seed=seed, jobs=jobs, progress=progress, **columns))

    substrate = substrate_named(target, k)
    _refuse(f"{substrate.name} is no recorded data", **columns)
    known = Ledger.find(Path.cwd(), planning.file_option("ledger", ledger))
    entry = planning.entry_in(planning.file_option("receipt", receipt), substrate)
    protocol = planning.protocol_of(lambdas, n, seed, entry)
    judged = None if claims is None else claims_named(claims)
    with stores(cache) as (fits, run):
        study = planning.study_of(substrate, protocol, entry, fits, run)
        checks = planning.plan(study, "both" if reader is None else reader, judged)
        declared = planning.declared_failures(expected, checks)[substrate.name]
        records = run_checks(checks, substrate.name, jobs, quiet)
    results = [
        result_of(record, expectation(own, known, declared)) for own, record in zip(checks, records, strict=True)
    ]
    return CheckResult(assemble(results, known))


def _refuse(why: str, /, **options: object) -> None:
    if given := [name for name, value in options.items() if value is not None]:
        raise InvalidInput(f"{why}, so these options do not apply: {', '.join(given)}.")
