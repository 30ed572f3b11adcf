"""`check`, the Python call behind `shadowlaw check`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from adversarial_substrates.ledger import Ledger
from falsifiers.harness.api import planning
from falsifiers.harness.api.check_result import CheckResult
from falsifiers.harness.api.loading import SubstrateSource, claims_named, is_data, substrate_named
from falsifiers.harness.api.planning import ReaderChoice
from falsifiers.harness.api.running import run_checks, stores
from falsifiers.harness.expectations import expectation, packaged_ledger, result_of
from falsifiers.harness.report.assemble import assemble
from falsifiers.harness.report.schema import Report
from law_core._support import limits
from law_core._support.errors import InvalidInput, flag, whole_number
from law_core._support.progress import shown_progress
from law_core.claims import Claim
from law_core.model import arguments
from law_core.model.protocol import FROZEN
from law_core.recorded.layout import Layout

if TYPE_CHECKING:
    from pandas import DataFrame

DATA_OPTIONS = (*(field.name for field in fields(Layout)), "encoding", "decimal")


def check(
    target: "SubstrateSource | DataFrame",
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
        return CheckResult(_check_data(source, seed, jobs, quiet, columns))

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


def _check_data(
    source: "Path | DataFrame", seed: int | None, jobs: int | None, quiet: bool, options: dict[str, Any]
) -> Report:
    # DuckDB and pandas take a second to load, which a check of a substrate need not pay.
    from law_core.recorded.analysis import records_of
    from law_core.recorded.files import read
    from law_core.recorded.table import table_of

    if unknown := sorted(set(options) - {"name", *DATA_OPTIONS}):
        raise InvalidInput(f"{unknown[0]} is no option for recorded data. The options are {', '.join(DATA_OPTIONS)}.")
    seed = whole_number("seed", FROZEN.seed if seed is None else seed, 0, limits.MAX_SEED)
    jobs = None if jobs is None else whole_number("jobs", jobs, 1, 1024)
    name, encoding, decimal = (options.pop(key, None) for key in ("name", "encoding", "decimal"))
    stem = source.stem if isinstance(source, Path) else "data"
    name = "".join(sign if sign.isprintable() else "?" for sign in stem) if name is None else arguments.name(name)
    layout = Layout(**options)
    with shown_progress(name, quiet=quiet) as progress:
        records = records_of(name, table_of(read(source, layout, encoding, decimal), layout), seed, jobs, progress)
    return assemble([result_of(record, None) for record in records], packaged_ledger())


def _refuse(why: str, /, **options: object) -> None:
    if given := [name for name, value in options.items() if value is not None]:
        raise InvalidInput(f"{why}, so these options do not apply: {', '.join(given)}.")
