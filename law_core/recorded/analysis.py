"""From a checked table to the records of its checks. Recovery is shown above a level, never below.

The estimators' lower bounds make the table a `Reader`, which the paper's gates question as they do any other. With no
upper bound, the gate on x_c can fail and never hold, so here it is called `fades` and not `resists`. An undecided gate
is an answer, unless the table is too small to have shown the variable even if it were kept.
"""

import math
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from law_core import gates, thresholds
from law_core._support.progress import Progress
from law_core.checks import voids
from law_core.checks.records import About, Kind, Record
from law_core.claims.claim import VARIABLE_NAMES, outcome_of
from law_core.findings import Finding, fact
from law_core.model.cell_facts import sample_of
from law_core.model.cells import Cell
from law_core.model.substrate import Variable
from law_core.readers import Interval
from law_core.recorded.bounds import groups_for_classes, groups_for_x_c
from law_core.recorded.columns import BLANKS_AMONG_NUMBERS
from law_core.recorded.folds import Folds, Labels, folds_of
from law_core.recorded.gaps import at_worst
from law_core.recorded.layout import column_option, listed
from law_core.recorded.neighbours import refuse_dependent_neighbours
from law_core.recorded.result import Detection, Readout, RecordedResult
from law_core.recorded.scoring import ALPHA, read_out
from law_core.recorded.table import Table, copied_labels

# For each variable: its gate's name, the gate, and the way of failing it that falsifies the law.
GATES = {
    "cont": ("fades", gates.washed_out, gates.continuous_survives),
    "disc": ("determined", gates.determined, gates.discrete_decays),
}
# A learning curve that gains this much over its last tripling of rows has not levelled off.
STILL_RISING = 0.05
# A table that is too small for its score needs at least so many times its groups.
LEAST_GROWTH = 1.5


@dataclass(frozen=True)
class RecordedReader:
    """The table as a `Reader`. The smallest λ stands in for 0.

    With `trusting`, the complete rows stand for the table, and a score that falls short counts against the threshold.
    """

    readouts: Mapping[Variable, Sequence[Readout]]
    # At each λ, a lower bound that holds whatever the rows with a missing value held.
    surest: Mapping[Variable, Mapping[float, float]]
    trusting: bool = False

    @property
    def variables(self) -> Sequence[Variable]:
        return list(self.readouts)

    @property
    def lambdas(self) -> Sequence[float]:
        return [readout.lam for readout in self.readouts[self.variables[0]]]

    def compare(self, variable: Variable, lam: float, threshold: float, *, at_least: bool, shares: int = 1) -> Finding:
        # Only "above at every λ" is ever concluded, and that is wrong no more often than one of its parts.
        readout = self._at(variable, lam)
        best = readout.best
        low = best.low if self.trusting else self.surest[variable][readout.lam]
        truth = True if low > threshold else False if self.trusting and best.score < threshold else None
        side = "is above" if truth else "is not shown to be above"
        evidence = f"{variable}(λ={readout.lam:g}) {side} {threshold:.3g}: {_scored(readout)}"
        if low < best.low:
            evidence += f", or at least {_down(low)} whatever the rows that were left out held"
        above = Finding(truth, best.score - threshold, evidence, scores=frozenset([variable]))
        return above if at_least else ~above

    def bounds(self, variable: Variable, lam: float) -> Interval:
        return Interval(self.surest[variable][self._at(variable, lam).lam], None)

    def _at(self, variable: Variable, lam: float) -> Readout:
        return self.readouts[variable][self.lambdas.index(lam) if lam else 0]


def records_of(name: str, table: Table, seed: int, jobs: int | None, progress: Progress) -> list[Record]:
    """Measure the table: a cell for each λ, the voids and the gates."""
    cells = folds_of(table, seed)
    refuse_dependent_neighbours(table)
    readouts, detection = read_out(cells, table.variables, seed, jobs, progress)
    reader = RecordedReader(readouts, {v: _surest(v, own, cells, table) for v, own in readouts.items()})
    doubts = dict(_doubts_from_gaps(reader))
    result = _result(table, cells, readouts, detection, doubts)
    # That x_c survives would be a finding, so to be unable to say is no answer.
    unanswered = result.groups_needed.keys() | (doubts.keys() & {"cont"})
    records = [*_cells(name, table, reader), *_voids_and_gates(name, table, reader, unanswered)]
    cautions = (note for variable, own in result.readouts.items() for note in _cautions(variable, own))
    about = About(
        description=f"Recorded data: {result.rows:,} rows of {result.features:,} features.",
        formula="",
        variables=table.variables,
        lambdas=reader.lambdas,
        n=min(len(folds.groups) for folds in cells),
        k=table.k,
        noise=None,
        seed=seed,
        prediction=None,
        plan={"recorded": [record.key for record in records]},
        notes=[*table.notes, *_notes(table, cells), *cautions],
        recorded=result.model_dump(mode="json"),
    )
    return [record.model_copy(update={"about": about}) for record in records]


def _surest(
    variable: Variable, readouts: Sequence[Readout], cells: Sequence[Folds], table: Table
) -> dict[float, float]:
    surest = {}
    for readout, folds in zip(readouts, cells, strict=True):
        blind_loss, share = Labels.of(variable, folds).blind_loss, table.shares_touched.get(folds.lam, 0)
        if variable == "cont":
            blind_loss /= folds.farthest_target**2
        surest[folds.lam] = at_worst(variable, readout.best.low, blind_loss, share, scored=table.is_averaged)
    return surest


def _doubts_from_gaps(reader: RecordedReader) -> Iterator[tuple[Variable, str]]:
    """For each gate that the complete rows decide and the whole table does not."""
    lows = {v: {readout.lam: readout.best.low for readout in own} for v, own in reader.readouts.items()}
    for variable in reader.variables:
        gate = GATES[variable][1]
        if gate(reader).truth is None and gate(replace(reader, surest=lows)).truth is not None:
            doubt = (
                f"The complete rows show that {_kept(variable)}, but those that were left out could account for it. "
                "If they are missing for reasons unrelated to their values, remove them and run this again."
            )
            yield variable, doubt


def _kept(variable: Variable) -> str:
    return f"{VARIABLE_NAMES[variable]} {'survives' if variable == 'cont' else 'is determined'}"


def _cells(subject: str, table: Table, reader: RecordedReader) -> Iterator[Record]:
    for lam, rows in table.rows_by_lambda().items():
        bounds = {variable: reader.bounds(variable, lam) for variable in table.variables}
        data: dict[str, Any] = {"figures": {variable: list(bound) for variable, bound in bounds.items()}}
        if lam in (reader.lambdas[0], reader.lambdas[-1]):
            cell = Cell(table.features[rows], table.x_c[rows], table.classes[rows])
            data["sample"] = sample_of(cell, lam).model_dump(mode="json")
        shown = ", ".join(f"{variable} at least {_down(bound.low)}" for variable, bound in bounds.items())
        yield Record(
            kind="cell",
            subject=subject,
            name="cell",
            reader="recorded",
            lam=lam,
            outcome="holds",
            evidence=shown,
            data=data,
        )


def _voids_and_gates(
    subject: str, table: Table, reader: RecordedReader, unanswered: Container[Variable]
) -> Iterator[Record]:
    def record(kind: Kind, name: str, finding: Finding, **fields: Any) -> Record:
        return Record(
            kind=kind, subject=subject, name=name, outcome=outcome_of(finding), evidence=finding.evidence, **fields
        )

    yield record("void", "void_label_leak", _no_label_leak(table))
    # The preflight asks about the estimators and not about the data, so here their failure does count.
    preflight = gates.readable(replace(reader, trusting=True))
    yield record("void", "void_underpowered", preflight, reader="recorded", must_decide=False)
    for variable in table.variables:
        name, gate, falsifier = GATES[variable]
        data = {"falsifies": falsifier(reader).truth}
        yield record("gate", name, gate(reader), reader="recorded", data=data, must_decide=variable in unanswered)


def _no_label_leak(table: Table) -> Finding:
    clear = voids.clear_of(copied_labels(table), "no feature is a copy of a label")
    return clear if clear.truth else fact(False, f"{clear.evidence}. Leave such columns out with --ignore.")


def _result(
    table: Table,
    cells: Sequence[Folds],
    readouts: Mapping[Variable, Sequence[Readout]],
    detection: Mapping[Variable, Detection],
    doubts: Mapping[Variable, str],
) -> RecordedResult:
    needed = {}
    for variable, own in readouts.items():
        if (
            count := _needed_for_x_c(own[-1], detection[variable])
            if variable == "cont"
            else _needed_for_x_d(own, cells)
        ):
            needed[variable] = count
    statements = {v: _statement(v, own[-1], detection[v], needed.get(v)) for v, own in readouts.items()}
    return RecordedResult(
        rows=table.rows_given,
        rows_left_out=table.rows_left_out,
        period=table.period,
        features=len(table.feature_names),
        classes=table.class_names,
        confidence=1 - ALPHA,
        readouts=readouts,
        detection=detection,
        statements={v: f"{said} {doubts[v]}" if v in doubts else said for v, said in statements.items()},
        groups_needed=needed,
    )


def _needed_for_x_c(last: Readout, detection: Detection) -> int | None:
    """The groups that it would take to show that x_c survives; None where the table is large enough to say."""
    gate = thresholds.CONT_RESISTS
    if last.best.low > gate:
        return None
    if last.best.score > gate:
        return _rounded_up(max(groups_for_x_c(last.best.score, gate, ALPHA / 2), LEAST_GROWTH * last.groups))
    # "Not detected" says little unless an x_c that was still half recovered would have been shown to survive.
    if last.groups < (least := _rounded_up(groups_for_x_c(thresholds.HALF_LIFE_SHARE, gate, ALPHA / 2))):
        return least
    return None if detection.weakest_caught else _rounded_up(2 * last.groups)


def _needed_for_x_d(readouts: Sequence[Readout], cells: Sequence[Folds]) -> int | None:
    """The groups that it would take to show that x_d is determined; None where more of them are not what it lacks."""
    gate = thresholds.DISC_DETERMINED
    looks_determined = all(readout.best.score > gate for readout in readouts)
    needs = []
    for readout, folds in zip(readouts, cells, strict=True):
        blind_errors = Labels.of("disc", folds).blind_loss
        need = groups_for_classes(readout.best.score if looks_determined else 1, gate, blind_errors, ALPHA / 2)
        if readout.best.low <= gate and (looks_determined or readout.groups < need):
            needs.append(max(need, LEAST_GROWTH * readout.groups) if looks_determined else need)
    return _rounded_up(max(needs)) if needs else None


def _rounded_up(count: float) -> int:
    """To two digits."""
    unit: int = 10 ** max(len(str(int(count))) - 2, 0)
    return math.ceil(count / unit) * unit


def _statement(variable: Variable, readout: Readout, detection: Detection, needed: int | None) -> str:
    name, where, best = VARIABLE_NAMES[variable], f"at λ = {readout.lam:g}", readout.best
    if needed:
        return (
            f"The table is too small to show that {_kept(variable)}: "
            f"that needs about {needed:,} {'independent rows' if readout.rows == readout.groups else 'groups of rows'} "
            f"at each λ. There are {readout.groups:,} {where}, where {_scored(readout)}."
        )
    if best.low > 0:
        return f"{name} is detected {where}: recovery is at least {_down(best.low)} ({_scored(readout)})."
    if detection.weakest_caught is None:
        return f"{name} is not detected {where}, but nor was any planted signal, so this rules nothing out."
    # A score that is too uncertain to count as a detection must not be ruled out either.
    ceiling = max(detection.weakest_caught, best.score)
    return (
        f"{name} is not detected above {ceiling:.3f} {where}: a planted linear signal of "
        f"{detection.weakest_caught:.3f} was caught in {detection.trials} of {detection.trials} trials. "
        "Another reader might find more."
    )


def _notes(table: Table, cells: Sequence[Folds]) -> Iterator[str]:
    for variable, name in VARIABLE_NAMES.items():
        # A column whose name is misspelt passes for a feature, and half of the law then goes untested.
        if variable not in table.variables:
            option = column_option(name)
            yield f"there is no {name}, so it is not checked; if a column holds it, name that with {option}"
    if table.period is not None:
        # The span gives away a period that is in other units than x_c.
        yield (
            f"x_c is an angle of period {table.period:g}, and its values span {np.ptp(table.x_c) / table.period:.2g} "
            "of that; cont is the R² of its cosine and sine"
        )
    if unsure := [name for name in table.class_names if name in BLANKS_AMONG_NUMBERS]:
        yield f"x_d has the class {listed(unsure)}; if that marks a missing value, leave those cells empty"
    if table.block_length == 1:
        yield "the rows were declared to be independent, and every bound rests on that"
    elif table.block_length:
        yield f"blocks of {table.block_length:,} rows were declared to be independent, and every bound rests on that"
    if cells[0].lam > 0:
        yield f"no row has λ = 0, so the preflight is taken at λ = {cells[0].lam:g}"
    if confounded := [f"{folds.lam:g}" for folds in cells if folds.is_confounded]:
        yield f"x_c differs between the classes at λ = {', '.join(confounded)}, so there it is scored within each class"
    if "disc" in table.variables:
        shares = np.bincount(table.classes) / len(table.classes)
        if uneven := voids.imbalance(shares.tolist(), [1 / len(shares)] * len(shares), len(table.classes)):
            yield f"the classes are uneven ({uneven}); x_d is scored against always guessing the commonest"


def _cautions(variable: Variable, readouts: Sequence[Readout]) -> Iterator[str]:
    name, last = VARIABLE_NAMES[variable], readouts[-1]
    for readout in readouts:
        if readout.null.low > 0:
            yield f"shuffled labels of {name} were read at λ = {readout.lam:g}, so the groups may be related"
    before, after = last.learning_curve[-3], last.learning_curve[-1]
    if after.score - max(before.score, 0) > STILL_RISING:
        yield (
            f"the learning curve of {name} at λ = {last.lam:g} still rises, from {before.score:.2f} with "
            f"{before.rows:,} rows to {after.score:.2f} with {after.rows:,}: more rows may recover more"
        )


def _scored(readout: Readout) -> str:
    best = readout.best
    return f"the {best.estimator} estimator scores {best.score:.3f} in [{_down(best.low)}, {_up(best.high)}]"


def _down(bound: float) -> str:
    return f"{math.floor(bound * 1000) / 1000:.3f}"


def _up(bound: float) -> str:
    return f"{math.ceil(bound * 1000) / 1000:.3f}"
