"""`check`, the Python call behind `shadowlaw check`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from adversarial_substrates.ledger import Ledger, packaged_ledger
from falsifiers.harness.api import planning
from falsifiers.harness.api.check_result import CheckResult
from falsifiers.harness.api.loading import SubstrateSource, claims_named, is_data, substrate_at_each
from falsifiers.harness.api.planning import ReaderChoice
from falsifiers.harness.api.running import run_checks, stores
from falsifiers.harness.expectations import expectation, result_of
from falsifiers.harness.report.assemble import assemble
from falsifiers.harness.report.schema import Report
from law_core._support import limits
from law_core._support.errors import InvalidInput, flag, whole_number
from law_core._support.progress import shown_progress
from law_core.checks.records import Record
from law_core.checks.study import Study
from law_core.claims import Claim
from law_core.model import arguments
from law_core.model.protocol import FROZEN
from law_core.recorded.layout import Layout, stem_of

if TYPE_CHECKING:
    from pandas import DataFrame

DATA_OPTIONS = (*(field.name for field in fields(Layout)), "encoding", "decimal", "sheet")


def check(
    target: "SubstrateSource | DataFrame",
    *,
    lambdas: Sequence[float] | None = None,
    n: int | None = None,
    k: int | Iterable[int] | None = None,
    seed: int | None = None,
    reader: ReaderChoice | None = None,
    effort: float | None = None,
    receipt: str | Path | None = None,
    claims: Iterable[Claim | str] | None = None,
    expected: Mapping[str, str] | None = None,
    ledger: str | Path | None = None,
    jobs: int | None = None,
    cache: bool = True,
    quiet: bool = False,
    **columns: Any,
) -> CheckResult:
    """Measure a substrate or a table against the law's gates and claims, as `shadowlaw check` does.

    A violation is a result. Only a mistake raises.

    Parameters
    ----------
    target : Substrate, Spec, DataFrame, str or Path
        What to measure. Text is a built-in name such as "S1", `file.py:name`, a spec file or a data file.
    lambdas : sequence of float, optional
        The spreads, 0 among them. Like `n` and `seed`, it defaults to the receipt's, or else the paper's.
    n : int, optional
        Shadows at each λ for the frozen probes. The ideal reader draws what it needs.
    k : int or sequence of int, optional
        Sub-units in one ensemble, in place of the substrate's own. Several give the map of recovery over K and λ, with
        the smallest K that keeps each variable. A map judges no gate or claim, and its default reader is "ideal".
    seed : int, optional
        The data seed. For a table it deals the folds.
    reader : {"both", "frozen", "ideal"}, default "both"
        The paper's probes, a bracket on the best possible reader, or both. Each gives its own verdict.
    effort : float, default 1
        Multiplies the most that the ideal reader spends on one question, which is about a minute of processor time.
    receipt : str or Path, optional
        A pre-registration from `shadowlaw freeze`. Without one the run is exploratory.
    claims : iterable of Claim or str, optional
        Claims, built-in ids or `file.py:name`. The default is every built-in claim that the readers can judge.
    expected : dict, optional
        Maps a check, such as "resists" or "ideal-resists", to the reason why it fails. It then must fail.
    ledger : str or Path, optional
        Known failures and refuted claims, in place of the project's ledger.
    jobs : int, optional
        Processes, or for a table threads. The default follows the cores.
    cache : bool, default True
        Keep the probes' fits in `.shadowlaw/cache`.
    quiet : bool, default False
        Show no progress.
    **columns
        For a table, which takes `seed`, `jobs` and `quiet` and none of the other options above. It needs one of
        `group_column`, `group_rows` and `independent_rows`, and may have `name`, `lambda_column`, `x_c_column`,
        `x_d_column`, `ensemble_column`, `ignore`, `circular`, `encoding`, `decimal` and `sheet`. See docs/data.md.

    Returns
    -------
    CheckResult
        The verdicts, the curves and the evidence.

    Raises
    ------
    InvalidInput
        If an argument, a file or the substrate's function is wrong, or an option does not apply to the target.

    Notes
    -----
    The ideal reader's brackets and a table's lower bounds are 99% confidence bounds from tests by betting [1]_. They
    assume nothing of the errors' distribution, only that the rows, or the declared groups, are independent.

    References
    ----------
    .. [1] I. Waudby-Smith and A. Ramdas (2024), "Estimating means of bounded random variables by betting",
       Journal of the Royal Statistical Society B 86.

    Examples
    --------
    The mean of a position is the position, so averaging does not hide it:

    >>> from falsifiers import check
    >>> from law_core import Substrate
    >>> drift = Substrate("drift", lambda units: (units.x_c + units.spread)[:, None], x_c=(-1, 1))
    >>> result = check(drift, lambdas=(0, 2), n=100, reader="ideal", claims=[], quiet=True)
    >>> result.substrate.verdicts
    {'ideal': 'law_falsified_continuous_survives'}

    It takes more sub-units to keep it as they spread:

    >>> check(drift, lambdas=(0, 1, 2), k=(4, 16, 64), quiet=True).substrate.smallest_k
    {'cont': [4, 16, 64]}

    A table shows that it survives, too:

    >>> import numpy as np
    >>> import pandas as pd
    >>> x_c, noise = np.random.default_rng(0).normal(size=(2, 400))
    >>> runs = pd.DataFrame({"lambda": [0, 2] * 200, "x_c": x_c, "reading": x_c + 0.1 * noise})
    >>> check(runs, independent_rows=True, quiet=True).substrate.gates
    {'ideal': {'resists': 'violated'}}
    """
    cache, quiet = flag("cache", cache), flag("quiet", quiet)
    if is_data(target):
        _refuse(
            "recorded data has no generator",
            lambdas=lambdas,
            n=n,
            reader=reader,
            effort=effort,
            receipt=receipt,
            claims=claims,
            expected=expected,
            ledger=ledger,
            k=k,
            cache=None if cache else False,
        )
        source: Any = Path(target) if isinstance(target, str) else target
        return CheckResult(_check_data(source, seed, jobs, quiet, columns))

    substrate, *larger = substrate_at_each(target, planning.sizes_of(k))
    _refuse(f"{substrate.name} is no recorded data", **columns)
    judged = None if claims is None else claims_named(claims)
    if larger:
        why = "a map over several K judges no gate or claim, as a check at one K does"
        _refuse(why, receipt=receipt, claims=judged or None, expected=expected or None, ledger=ledger)
        protocol, effort = planning.protocol_of(lambdas, n, seed, None), planning.effort_of(effort, reader)
        with stores(cache) as (fits, run):
            studies = [Study(own, protocol, fits=fits, run=run, effort=effort) for own in (substrate, *larger)]
            checks = planning.plan_map(studies, "ideal" if reader is None else reader)
            return CheckResult(_with_nothing_expected(run_checks(checks, checks[0].subject, jobs, quiet)))

    known = Ledger.find(Path.cwd(), planning.file_option("ledger", ledger))
    entry = planning.entry_in(planning.file_option("receipt", receipt), substrate)
    protocol = planning.protocol_of(lambdas, n, seed, entry)
    with stores(cache) as (fits, run):
        study = planning.study_of(substrate, protocol, entry, fits, run, planning.effort_of(effort, reader))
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
    name, *saved_as = (options.pop(key, None) for key in ("name", "encoding", "decimal", "sheet"))
    stem = stem_of(source) if isinstance(source, Path) else "data"
    name = "".join(sign if sign.isprintable() else "?" for sign in stem) if name is None else arguments.name(name)
    layout = Layout(**{key: value for key, value in options.items() if value is not None})
    with shown_progress(name, quiet=quiet) as progress:
        records = records_of(name, table_of(read(source, layout, *saved_as), layout), seed, jobs, progress)
    return _with_nothing_expected(records)


def _with_nothing_expected(records: Iterable[Record]) -> Report:
    return assemble([result_of(record, None) for record in records], packaged_ledger())


def _refuse(why: str, /, **options: object) -> None:
    if given := [name for name, value in options.items() if value is not None]:
        raise InvalidInput(f"{why}, so these options do not apply: {', '.join(given)}.")
