"""From a checked table to everything that the report says about it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from law_core import voids
from law_core.cells import Cell
from law_core.recorded import judging, screening
from law_core.recorded.folds import LEAST_GROUPS, Folds, folds_of, refuse_unreadable
from law_core.recorded.layout import flag, listed
from law_core.recorded.reading import Progress, read_out
from law_core.recorded.result import RecordedResult
from law_core.recorded.scoring import ALPHA
from law_core.recorded.table import Table
from law_core.samples import ShadowSample, sample_of


@dataclass(frozen=True)
class RecordedStudy:
    result: RecordedResult
    judgement: judging.Judgement
    lambdas: Sequence[float]
    samples: Sequence[ShadowSample]
    notes: Sequence[str]


def study(table: Table, seed: int, jobs: int | None = None, progress: Progress | None = None) -> RecordedStudy:
    refuse_unreadable(table)
    table = screening.without_ids(table)
    rows_at = table.rows_by_lambda()
    cells = [folds_of(table, lam, rows, seed) for lam, rows in rows_at.items()]
    leaks = screening.leaks(table)
    readouts, detection = read_out(cells, table.variables, seed, jobs, progress)
    return RecordedStudy(
        result=RecordedResult(
            rows=table.rows_given,
            features=len(table.feature_names),
            classes=table.class_names,
            confidence=1 - ALPHA,
            readouts=readouts,
            detection=detection,
            statements={v: judging.statement(v, readouts[v][-1], detection[v]) for v in table.variables},
        ),
        judgement=judging.judge(readouts, leaks),
        lambdas=list(rows_at),
        samples=[
            sample_of(Cell(table.features[rows], table.x_c[rows], table.classes[rows]), lam)
            for lam in (cells[0].lam, cells[-1].lam)
            for rows in [rows_at[lam]]
        ],
        notes=[
            *table.notes,
            *_notes(table, cells),
            *(note for variable in table.variables for note in judging.cautions(variable, readouts[variable])),
        ],
    )


def _notes(table: Table, cells: Sequence[Folds]) -> list[str]:
    # A column whose name is misspelt passes for a feature, and half of the law then goes untested.
    notes = [
        f"there is no {name}, so it is not checked; if a column holds it, name that with {flag(name)}"
        for variable, name in judging.NAMES.items()
        if variable not in table.variables
    ]
    if cells[0].lam > 0:
        notes.append(f"no row has λ = 0, so the preflight is taken at λ = {cells[0].lam:g}")
    if repeated := sum(folds.repeated_rows for folds in cells):
        notes.append(f"{repeated:,} rows are duplicates; each stays in its original's fold, and they count once")
    last = cells[-1]
    if table.groups is None and LEAST_GROUPS <= (levels := len(np.unique(last.x_c))) <= last.group_count / 2:
        notes.append(
            f"{len(last.x_c):,} rows at λ = {last.lam:g} share {levels:,} values of x_c. If those that share one "
            f"measure the same thing, a witness can memorise it: give x_c's column as {flag('group')} too"
        )
    if "disc" in table.variables:
        if len({name.casefold() for name in table.class_names}) < len(table.class_names):
            notes.append(f"labels that differ only in case are separate classes: {listed(table.class_names)}")
        shares = np.bincount(table.classes) / len(table.classes)
        if uneven := voids.imbalance(shares.tolist(), len(table.classes)):
            notes.append(f"the classes are uneven ({uneven}); x_d is scored against always guessing the commonest")
    return notes
