"""From a checked table to everything that the report says about it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from law_core import voids
from law_core.arrays import Indices
from law_core.cells import Cell
from law_core.recorded import judging
from law_core.recorded.confounding import is_confounded
from law_core.recorded.folds import Folds, folds_of, refuse_unreadable
from law_core.recorded.ids import without_ids
from law_core.recorded.layout import flag
from law_core.recorded.leaks import leaks
from law_core.recorded.reading import Progress, read_out
from law_core.recorded.relatives import SAY_WHICH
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
    table = without_ids(table)
    rows_at = table.rows_by_lambda()
    cells = [folds_of(table, lam, rows, seed) for lam, rows in rows_at.items()]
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
        judgement=judging.judge(readouts, leaks(table)),
        lambdas=list(rows_at),
        samples=[_sample(table, lam, rows_at[lam]) for lam in (min(rows_at), max(rows_at))],
        notes=[
            *table.notes,
            *_notes(table, cells),
            *(note for variable in table.variables for note in judging.cautions(variable, readouts[variable])),
        ],
    )


def _sample(table: Table, lam: float, rows: Indices) -> ShadowSample:
    return sample_of(Cell(table.features[rows], table.x_c[rows], table.classes[rows]), lam)


def _notes(table: Table, cells: Sequence[Folds]) -> list[str]:
    # A column whose name is misspelt passes for a feature, and half of the law then goes untested.
    notes = [
        f"there is no {name}, so it is not checked; if a column holds it, name that with {flag(name)}"
        for variable, name in judging.NAMES.items()
        if variable not in table.variables
    ]
    if cells[0].lam > 0:
        notes.append(f"no row has λ = 0, so the preflight is taken at λ = {cells[0].lam:g}")
    if repeated := sum(folds.relatives.duplicates for folds in cells):
        notes.append(f"{repeated:,} rows are duplicates; each stays in its original's fold, and they count once")
    if found := sorted({kind for folds in cells for kind in folds.relatives.found}):
        notes.append(f"rows that {' or '.join(found)} stay in one fold, and count once. {SAY_WHICH}")
    if confounded := [f"{folds.lam:g}" for folds in cells if is_confounded(folds)]:
        notes.append(
            f"x_c differs between the classes at λ = {', '.join(confounded)}, so there it is scored within each class"
        )
    if "disc" in table.variables:
        shares = np.bincount(table.classes) / len(table.classes)
        if uneven := voids.imbalance(shares.tolist(), [1 / len(shares)] * len(shares), len(table.classes)):
            notes.append(f"the classes are uneven ({uneven}); x_d is scored against always guessing the commonest")
    return notes
