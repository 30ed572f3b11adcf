"""From a file or a data frame to its report."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from falsifiers.harness.api.recorded.options import OPTIONS
from falsifiers.harness.report.schema import CheckReport, IdealCurves, Report, SubstrateReport
from law_core import verdicts
from law_core._support import limits
from law_core._support.errors import InvalidInput, whole_number
from law_core.checks.records import Kind, check_key
from law_core.claims.claim import outcome_of
from law_core.findings import Finding
from law_core.model.arguments import name as checked_name
from law_core.model.protocol import FROZEN
from law_core.readers import Interval
from law_core.readers.frozen.reader import library_versions
from law_core.recorded.layout import Layout

if TYPE_CHECKING:
    import pandas as pd

    from law_core.recorded.analysis import TableAnalysis

STATUS = "A result on recorded data: recovery is bounded from below only, so no loss of information is certified."


def check_data(
    source: "Path | str | pd.DataFrame",
    *,
    seed: int | None = None,
    progress: Callable[[int, int], None] | None = None,
    name: str | None = None,
    jobs: int | None = None,
    **options: Any,
) -> Report:
    # DuckDB and pandas take a second to load, which a check of a substrate need not pay.
    import pandas as pd

    from law_core.recorded.analysis import analyse
    from law_core.recorded.files import read
    from law_core.recorded.table import table_of

    if unknown := sorted(set(options) - set(OPTIONS)):
        raise InvalidInput(f"{unknown[0]} is no option for recorded data. The options are {', '.join(OPTIONS)}.")
    if not isinstance(source, str | os.PathLike | pd.DataFrame):
        raise InvalidInput(f"recorded data is a {type(source).__name__}: give a file's path or a pandas DataFrame.")
    seed = whole_number("seed", FROZEN.seed if seed is None else seed, 0, limits.MAX_SEED)
    jobs = None if jobs is None else whole_number("jobs", jobs, 1, 1024)
    name = None if name is None else checked_name(name)
    source = source if isinstance(source, pd.DataFrame) else Path(source)
    encoding, decimal = options.pop("encoding", None), options.pop("decimal", None)
    layout = Layout(**options)
    checked = table_of(read(source, layout, encoding, decimal), layout)
    name = name or (_printable(source.stem) if isinstance(source, Path) else "data")
    return _report(name, analyse(checked, seed, jobs, progress), checked.k, seed)


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)


def _report(name: str, analysis: "TableAnalysis", k: int | None, seed: int) -> Report:
    result = analysis.result
    bands = {variable: [Interval(one.best.low, None) for one in own] for variable, own in result.readouts.items()}
    substrate = SubstrateReport(
        description=f"Recorded data: {result.rows:,} rows of {result.features:,} features.",
        lambdas=analysis.reader.lambdas,
        n=min(readout.rows for readouts in result.readouts.values() for readout in readouts),
        k=k,
        seed=seed,
        verdicts={"ideal": verdicts.single(analysis.leg)},
        voids=[void for void, finding in analysis.voids.items() if finding.truth is False],
        gates={"ideal": {gate: outcome_of(finding) for gate, finding in analysis.gates.items()}},
        ideal=IdealCurves(cont=bands.get("cont"), disc=bands.get("disc")),
        notes=analysis.notes,
        shadows=analysis.samples,
        recorded=result,
    )

    def check(kind: Kind, key: str, finding: Finding) -> CheckReport:
        return CheckReport(
            kind=kind,
            subject=name,
            key=check_key(key, None if key == "void_label_leak" else "ideal", None),
            outcome=outcome_of(finding),
            status="failed" if finding.truth is False or key in analysis.unanswered else "passed",
            evidence=finding.evidence,
        )

    checks = [
        *(check("void", *void) for void in analysis.voids.items()),
        *(check("gate", *gate) for gate in analysis.gates.items()),
    ]
    return Report(
        complete=not analysis.unanswered,
        status=STATUS,
        substrates={name: substrate},
        checks=checks,
        versions=library_versions(),
    )
