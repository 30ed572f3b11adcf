"""One substrate under one protocol: its cells, readers and trial, each measured once."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, partial

import numpy as np

from law_core._support.documents import Model
from law_core._support.store import Store, digest
from law_core.checks import audits
from law_core.checks.prediction import Prediction
from law_core.checks.receipt import ReceiptEntry, constants_of
from law_core.checks.survival import is_settled
from law_core.checks.tabled import TabledReader, TabledTrial
from law_core.claims.trial import Trial
from law_core.model.cell_facts import CellFacts, cell_facts
from law_core.model.cells import Cell, draw_cell, limit_cell_size
from law_core.model.inspection import vet
from law_core.model.protocol import FROZEN, Protocol
from law_core.model.substrate import Substrate, Variable
from law_core.readers import Interval, Reader, ReaderName
from law_core.readers.frozen.reader import FrozenReader, Scores, library_versions, score_cell
from law_core.readers.ideal.effort import GATE
from law_core.readers.ideal.reader import BRACKET_ALPHA, BRACKET_WIDTH, IdealReader
from law_core.readers.ideal.reading import BRACKET_BLOCKS

# A map has dozens of cells, so one that is still open gets this share of a gate's effort, and this much of the bank.
MAP_EFFORT, MAP_WIDTH, MAP_BLOCKS = 0.05, 0.01, 12
# Its second look goes on with the same bets, but for one that adds 4/15 to the error rate.
MAP_ALPHA = 0.75 * BRACKET_ALPHA


class Brackets(Model):
    by_variable: Mapping[Variable, Interval]


class Sweep(Model):
    by_setting: Mapping[float, Interval]


@dataclass(frozen=True, eq=False)
class Study:
    """`fits` may outlive a run, since its keys are made from the data. `run` must not: its keys are names."""

    substrate: Substrate
    protocol: Protocol = FROZEN
    _: KW_ONLY
    receipt: ReceiptEntry | None = None
    fits: Store = field(default_factory=Store)
    run: Store = field(default_factory=Store)
    # The paper's own slate keeps the paper's balance gate, with no allowance for sampling error.
    is_paper_leg: bool = False
    # Multiplies the most that the ideal reader spends on one question.
    effort: float = 1.0

    @cached_property
    def identity(self) -> str:
        """Vets the substrate on first use, and tells it from others in the run's store."""
        substrate, lam = self.substrate, self.protocol.lambdas[-1]
        limit_cell_size(substrate, self.protocol)
        vet(substrate, lam)
        sample = substrate.evaluate(substrate.trial_units(lam))
        arrays = substrate.basis, substrate.noise, substrate.unit_noise
        return digest(substrate.name, constants_of(substrate, self.protocol), sample, *arrays)

    def facts(self, lam: float) -> CellFacts:
        return self._facts(lam, None)

    def _facts(self, lam: float, cell: Cell | None) -> CellFacts:
        return self.run.get(
            digest(self.identity, "facts", lam),
            CellFacts,
            lambda: cell_facts(self.substrate, lam, cell or self.draw(lam)),
        )

    def draw(self, lam: float) -> Cell:
        return draw_cell(self.substrate, lam, self.protocol)

    def scores(self, lam: float) -> Scores:
        def compute() -> Scores:
            cell = self.draw(lam)
            self._facts(lam, cell)
            return score_cell(self.substrate, cell, self.fits)

        return self.run.get(digest(self.identity, "scores", lam), Scores, compute)

    def brackets(self, lam: float) -> Mapping[Variable, Interval]:
        def compute() -> Brackets:
            # The gates turn on the largest spread, so that is where a narrow bracket is worth its cost.
            bracket = partial(self.ideal.bracket, lam=lam, thorough=lam == self.protocol.lambdas[-1])
            return Brackets(by_variable={variable: bracket(variable) for variable in self.substrate.variables})

        return self.run.get(digest(self.identity, "brackets", lam), Brackets, compute).by_variable

    def map_brackets(self, lam: float) -> Mapping[Variable, Interval]:
        """For a run with no gates. The effort goes to the cells where it could tell "kept" or "lost"."""
        # A reader of its own, so that memory does not grow with the map.
        effort = GATE.times(MAP_EFFORT * self.effort)
        reading = IdealReader(self.substrate, self.protocol.lambdas, effort, self.protocol.seed).reading(lam)
        blocks = max(BRACKET_BLOCKS, round(MAP_BLOCKS * self.effort))

        def bracket(variable: Variable) -> Interval:
            first = reading.interval(variable, MAP_ALPHA, BRACKET_WIDTH)
            if is_settled(variable, first):
                return first
            return reading.interval(variable, MAP_ALPHA, MAP_WIDTH, thorough=True, blocks=blocks)

        return {variable: bracket(variable) for variable in self.substrate.variables}

    def against_k(self) -> Mapping[float, Interval]:
        return self._sweep("K", lambda: audits.recovery_against_k(self.ideal))

    def against_noise(self) -> Mapping[float, Interval]:
        return self._sweep("noise", lambda: audits.recovery_against_noise(self.ideal, self._feature_deviation))

    def _feature_deviation(self) -> float:
        """To one digit, as it names the rows of a sweep."""
        deviation = np.sqrt(self.draw(self.protocol.lambdas[-1]).shadows.var(axis=0).mean())
        return float(f"{deviation:.1g}") or 1.0

    def _sweep(self, name: str, sweep: Callable[[], Mapping[float, Interval]]) -> Mapping[float, Interval]:
        return self.run.get(digest(self.identity, "against", name), Sweep, lambda: Sweep(by_setting=sweep())).by_setting

    @cached_property
    def trial(self) -> Trial:
        return Trial(self.substrate, self.protocol, GATE.times(self.effort), self.fits)

    @property
    def ideal(self) -> IdealReader:
        return self.trial.ideal

    @cached_property
    def tabled_trial(self) -> Trial:
        """For the claims. It shares the readings of `trial`."""
        return TabledTrial(self.substrate, self.protocol, self.trial.effort, self.fits, self.ideal)

    @property
    def frozen(self) -> FrozenReader:
        return FrozenReader(self.substrate, self.protocol.lambdas, self.scores)

    def reader(self, name: ReaderName) -> Reader:
        """For the gates, whose evidence quotes the table."""
        return self.frozen if name == "frozen" else TabledReader.over(self.ideal, self.brackets)

    def freeze(self, prediction: Prediction) -> ReceiptEntry:
        """A receipt entry for the study as it is now. It draws the cells but scores none of them."""
        return ReceiptEntry(
            constants=constants_of(self.substrate, self.protocol),
            versions=library_versions(),
            fingerprint=[self.facts(lam).projection for lam in self.protocol.lambdas],
            prediction=prediction,
        )
