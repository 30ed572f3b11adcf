"""From a checked table to everything that the report says about it. Recovery is shown above a level, never below."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from law_core import gates, thresholds
from law_core.checks import voids
from law_core.findings import Finding, fact
from law_core.model.cell_facts import ShadowSample, sample_of
from law_core.model.cells import Cell
from law_core.model.substrate import Variable
from law_core.readers import Interval
from law_core.recorded.bounds import groups_for_classes, groups_for_x_c
from law_core.recorded.folds import Folds, Labels, folds_of
from law_core.recorded.layout import flag
from law_core.recorded.neighbours import refuse_dependent_neighbours
from law_core.recorded.result import Detection, Readout, RecordedResult
from law_core.recorded.scoring import ALPHA, Progress, read_out
from law_core.recorded.table import Table, copied_labels
from law_core.verdicts import Leg

NAMES: dict[Variable, str] = {"cont": "x_c", "disc": "x_d"}
GATE_NAMES: dict[Variable, str] = {"cont": "resists", "disc": "determined"}
# A learning curve that gains this much over its last tripling of rows has not levelled off.
STILL_RISING = 0.05
# A table that is too small for its score needs at least so many times its groups.
LEAST_GROWTH = 1.5


@dataclass(frozen=True)
class RecordedReader:
    """The table as a `Reader`. The smallest λ stands in for 0.

    With `trusting`, a score that falls short counts against the threshold.
    """

    readouts: Mapping[Variable, Sequence[Readout]]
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
        truth = True if best.low > threshold else False if self.trusting and best.score < threshold else None
        side = "is above" if truth else "is not shown to be above"
        evidence = f"{variable}(λ={readout.lam:g}) {side} {threshold:.3g}: {_scored(readout)}"
        above = Finding(truth, best.score - threshold, evidence, scores=frozenset([variable]))
        return above if at_least else ~above

    def bounds(self, variable: Variable, lam: float) -> Interval:
        return Interval(self._at(variable, lam).best.low, None)

    def _at(self, variable: Variable, lam: float) -> Readout:
        return self.readouts[variable][self.lambdas.index(lam) if lam else 0]


@dataclass(frozen=True)
class TableAnalysis:
    """What was measured on a table, and the voids and gates that follow from it."""

    result: RecordedResult
    copied_labels: Sequence[str]
    samples: Sequence[ShadowSample]
    notes: Sequence[str]

    @property
    def reader(self) -> RecordedReader:
        return RecordedReader(self.result.readouts)

    @property
    def voids(self) -> dict[str, Finding]:
        """A void's finding is true when the run may go on."""
        copies = self.copied_labels
        more = f"; and {len(copies) - 5} more" if len(copies) > 5 else ""
        leaked = f"{'; '.join(copies[:5])}{more}. Leave such columns out with --ignore."
        return {
            "void_label_leak": fact(not copies, leaked if copies else "no feature is a copy of a label"),
            # The preflight asks about the estimators and not about the data, so here their failure does count.
            "void_underpowered": gates.readable(replace(self.reader, trusting=True)),
        }

    @property
    def gates(self) -> dict[str, Finding]:
        judge = {"cont": gates.washed_out, "disc": gates.determined}
        return {GATE_NAMES[variable]: judge[variable](self.reader) for variable in self.reader.variables}

    @property
    def unanswered(self) -> list[str]:
        """The gates that the table is too small for. Any other may stay undecided, since no loss can be shown."""
        return [GATE_NAMES[variable] for variable in self.result.groups_needed]

    @property
    def leg(self) -> Leg:
        found, leg = self.gates, Leg({name: (~finding).truth for name, finding in self.voids.items()})
        if "resists" in found:
            survives = gates.continuous_survives(self.reader)
            leg = replace(leg, resists=found["resists"].truth, continuous_survives=survives.truth)
        if "determined" in found:
            decays = gates.discrete_decays(self.reader)
            leg = replace(leg, determined=found["determined"].truth, discrete_decays=decays.truth)
        return leg


def analyse(table: Table, seed: int, jobs: int | None = None, progress: Progress | None = None) -> TableAnalysis:
    cells = folds_of(table, seed)
    refuse_dependent_neighbours(table)
    readouts, detection = read_out(cells, table.variables, seed, jobs, progress)
    needed = {
        variable: count
        for variable, own in readouts.items()
        if (
            count := _needed_for_x_c(own[-1], detection[variable])
            if variable == "cont"
            else _needed_for_x_d(own, cells)
        )
    }
    rows_at = table.rows_by_lambda()
    return TableAnalysis(
        result=RecordedResult(
            rows=table.rows_given,
            features=len(table.feature_names),
            classes=table.class_names,
            confidence=1 - ALPHA,
            readouts=readouts,
            detection=detection,
            statements={v: _statement(v, own[-1], detection[v], needed.get(v)) for v, own in readouts.items()},
            groups_needed=needed,
        ),
        copied_labels=copied_labels(table),
        samples=[
            sample_of(Cell(table.features[rows], table.x_c[rows], table.classes[rows]), lam)
            for lam in (min(rows_at), max(rows_at))
            for rows in [rows_at[lam]]
        ],
        notes=[
            *table.notes,
            *_notes(table, cells),
            *(note for v, own in readouts.items() for note in _cautions(v, own)),
        ],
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
        classes = Labels.of("disc", folds)
        blind_errors = float(classes.losses(classes.blind_guess(0)).mean())
        need = groups_for_classes(readout.best.score if looks_determined else 1, gate, blind_errors, ALPHA / 2)
        if readout.best.low <= gate and (looks_determined or readout.groups < need):
            needs.append(max(need, LEAST_GROWTH * readout.groups) if looks_determined else need)
    return _rounded_up(max(needs)) if needs else None


def _rounded_up(count: float) -> int:
    """To two digits."""
    unit: int = 10 ** max(len(str(int(count))) - 2, 0)
    return math.ceil(count / unit) * unit


def _statement(variable: Variable, readout: Readout, detection: Detection, needed: int | None) -> str:
    name, where, best = NAMES[variable], f"at λ = {readout.lam:g}", readout.best
    if needed:
        return (
            f"The table is too small to show that {name} {'survives' if variable == 'cont' else 'is determined'}: "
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
    for variable, name in NAMES.items():
        # A column whose name is misspelt passes for a feature, and half of the law then goes untested.
        if variable not in table.variables:
            yield f"there is no {name}, so it is not checked; if a column holds it, name that with {flag(name)}"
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
    name, last = NAMES[variable], readouts[-1]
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
