"""`shadowlaw check` on recorded data: its options, its report and its lines for the terminal."""

import argparse
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from falsifiers.harness.report.plain_text import table
from falsifiers.harness.report.schema import CheckReport, IdealCurves, Report, SubstrateReport
from law_core import limits, verdicts
from law_core.arguments import name as checked_name
from law_core.claims.claim import outcome_of
from law_core.errors import InvalidInput, whole_number
from law_core.findings import Finding
from law_core.frozen.scores import library_versions
from law_core.protocol import FROZEN
from law_core.readers import Interval
from law_core.recorded.layout import USUAL_NAMES, Layout, flag
from law_core.recorded.result import RecordedResult
from law_core.records import Kind, check_key

if TYPE_CHECKING:
    import pandas as pd

    from law_core.recorded.study import RecordedStudy

DATA_SUFFIXES = (".csv", ".tsv", ".parquet", ".npz")
STATUS = "A result on recorded data: recovery is bounded from below only, so no loss of information is certified."

PARTS = {
    "lam": "the spread",
    "x_c": "the continuous variable",
    "x_d": "the discrete variable",
    "ensemble": "the ensemble that a row is a sub-unit of",
    "group": "the group of related rows, which stay in one fold",
}
OPTIONS = (*(f"{name}_column" for name in USUAL_NAMES.values()), "ignore", "encoding", "decimal")


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("recorded data")
    for part, meaning in PARTS.items():
        group.add_argument(flag(part), metavar="NAME", help=f"{meaning} (default: {USUAL_NAMES[part]})")
    group.add_argument("--ignore", action="append", metavar="NAME", help="a column to leave out; may be repeated")
    group.add_argument("--encoding", metavar="NAME", help="of a CSV or TSV file (default: utf-8)")
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ',', where a file leaves it open")


def data_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The options that were given, as keywords for `check_data`."""
    return {name: value for name in OPTIONS if (value := getattr(arguments, name)) is not None}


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

    from law_core.recorded.sources import read
    from law_core.recorded.study import study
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
    return _report(name, study(checked, seed, jobs, progress), checked.k, seed)


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)


def _report(name: str, study: "RecordedStudy", k: int | None, seed: int) -> Report:
    result, judgement = study.result, study.judgement
    bands = {variable: [Interval(one.best.low, None) for one in own] for variable, own in result.readouts.items()}
    substrate = SubstrateReport(
        description=f"Recorded data: {result.rows:,} rows of {result.features:,} features.",
        lambdas=study.lambdas,
        n=min(readout.rows for readouts in result.readouts.values() for readout in readouts),
        k=k,
        seed=seed,
        verdicts={"ideal": verdicts.single(judgement.leg)},
        voids=[void for void, finding in judgement.voids.items() if finding.truth is False],
        gates={"ideal": {gate: outcome_of(finding) for gate, finding in judgement.gates.items()}},
        ideal=IdealCurves(cont=bands.get("cont"), disc=bands.get("disc")),
        notes=study.notes,
        shadows=study.samples,
        recorded=result,
    )

    def check(kind: Kind, key: str, finding: Finding) -> CheckReport:
        return CheckReport(
            kind=kind,
            subject=name,
            key=check_key(key, None if key == "void_label_leak" else "ideal", None),
            outcome=outcome_of(finding),
            status="failed" if finding.truth is False else "passed",
            evidence=finding.evidence,
        )

    checks = [
        *(check("void", *void) for void in judgement.voids.items()),
        *(check("gate", *gate) for gate in judgement.gates.items()),
    ]
    return Report(
        complete=True, status=STATUS, substrates={name: substrate}, checks=checks, versions=library_versions()
    )


def data_summary(report: Report) -> list[str]:
    return [line for name in report.substrates for line in _summary(report, name)]


# "Resists" is never said of recorded data.
SPOKEN = {"ideal-resists": "x_c fades", "ideal-determined": "x_d is determined", "ideal-void_underpowered": "preflight"}


def _summary(report: Report, name: str) -> Iterator[str]:
    substrate = report.substrates[name]
    result = substrate.recorded
    if not isinstance(result, RecordedResult):
        return
    yield f"{name} (exploratory): {substrate.verdicts['ideal']}"
    yield substrate.description
    for variable, readouts in result.readouts.items():
        header = ("λ", "rows", "groups", variable, f"{result.confidence:.0%} interval", "witness", "shuffled")
        rows = [
            (
                *(f"{one.lam:g}", f"{one.rows:,}", f"{one.groups:,}"),
                *(f"{one.best.score:.3f}", str(Interval(one.best.low, one.best.high)), one.best.witness),
                f"{one.null.score:.3f}",
            )
            for one in readouts
        ]
        curve = ", ".join(f"{point.score:.3f} from {point.rows:,}" for point in readouts[-1].learning_curve)
        weakest = result.detection[variable].weakest_caught
        yield ""
        yield from table([header, *rows], right=(0, 1, 2, 3, 6))
        yield f"Learning curve at λ = {readouts[-1].lam:g}: {curve} rows."
        yield f"Weakest planted signal caught there: {'none' if weakest is None else f'{weakest:.3f}'}."
        yield result.statements[variable]
    yield ""
    yield from (f"Note: {note}." for note in substrate.notes)
    for check in report.checks:
        if check.subject == name and (check.kind == "gate" or check.outcome != "holds"):
            yield f"{SPOKEN.get(check.key, 'no label among the features')}: {check.outcome}; {check.evidence}"
    yield report.status
