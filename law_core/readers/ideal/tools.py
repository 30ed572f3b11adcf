"""The ideal reader's tools for one simulator, and what each may spend at each level of effort.

A tool gives blocks of losses on fresh rows. Blocks are kept, and every question walks them from the first, so its
answer does not depend on the questions before it. Effort is counted in simulated numbers, so a seed fixes every result.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, partial
from typing import Generic, TypeVar

import numpy as np

from law_core._support.parallel import run_together
from law_core._support.threads import single_threaded
from law_core.model.substrate import Variable
from law_core.readers.ideal import informed
from law_core.readers.ideal.bank import Ends, read_block
from law_core.readers.ideal.betting import Losses
from law_core.readers.ideal.chains import Chains
from law_core.readers.ideal.effort import Effort
from law_core.readers.ideal.learning import Learnt, learn
from law_core.readers.ideal.simulator import Shadows, Simulator

Block = TypeVar("Block")

# The bank's blocks from which readers are first trained.
FIRST_BLOCKS = 2
# Levels from this one on are worth other cores.
LONG_LEVEL = 2
# Trained readers level off long before chains do.
LONG_TRAINING_SHARE = 0.35
SCORED_ROWS, SCORING_SHARE, MOST_SCORED_BLOCKS = 2048, 0.3, 48
MOST_COUPLED_BLOCKS = 32
# A level pays for one wave of blocks of chains, and a gate that is nearly decided may spend as much again.
WAVE, MOST_WAVES = 8, 16
LEAST_CHAIN_ROWS, LEAST_SWEEPS = 768, 4
# Chains that mix soon need not spend all. A wave has at most this many rows, or one for so much work if that is more.
MOST_CHAIN_ROWS, WORK_PER_ROW = 2048, 3e6


class Blocks(Generic[Block]):
    """A tool's blocks, each made when it is first asked for."""

    def __init__(self, count: int, make: Callable[[int], Mapping[Variable, Block]]) -> None:
        self.count, self._make = count, make
        self._made: list[Mapping[Variable, Block]] = []

    def make_ahead(self, count: int, meanwhile: Callable[[], object] = bool) -> None:
        """On any cores that there are, while this process starts on `meanwhile`."""
        if wanted := [partial(self._make, index) for index in range(len(self._made), count)]:
            self._made += run_together([meanwhile, *wanted])[1:]

    def walk(self, variable: Variable, *, in_waves: bool = False) -> Iterator[Block]:
        for index in range(self.count):
            # The first block comes alone, since it often shows that a bet is hopeless.
            if index == len(self._made) > 0 and in_waves:
                self.make_ahead((index // WAVE + 1) * WAVE)
            elif index == len(self._made):
                with single_threaded():
                    self._made.append(self._make(index))
            yield self._made[index][variable]


class Tools:
    def __init__(self, simulator: Simulator, effort: Effort) -> None:
        self._simulator, self._effort, self.plan = simulator, effort, effort.plan(simulator.k)
        self.bank = Blocks(len(self.plan), self._read_bank)
        # The shadows of the bank's latest block, by its index.
        self._latest: dict[int, Shadows] = {}
        # Each by level.
        self.learnt, self.trained, self.chains = cache(self._learn), cache(self._score), cache(self._run_chains)

    @cached_property
    def coupled(self) -> Blocks[Losses]:
        return Blocks(self.coupled_blocks(-1), partial(informed.coupled, self._simulator))

    def upper_ends(self, level: int) -> Iterator[Blocks[Losses]]:
        """The tools for the upper end that are new at this level. Each is set up only when it is reached."""
        if self._simulator.has_upper_bound:
            if not level:
                yield self.coupled
            yield self.chains(level)

    def coupled_blocks(self, level: int) -> int:
        return min(int(self._effort.levels[level] / informed.coupled_cost(self._simulator)), MOST_COUPLED_BLOCKS)

    def _read_bank(self, index: int) -> dict[Variable, Ends]:
        # A block that was interrupted is read again, and must not then be weighed against itself.
        before = (self._latest.get(index - 1) or self._bank_shadows(index - 1)) if index else None
        self._latest = {index: self._bank_shadows(index)}
        return read_block(self._simulator, self._latest[index], before, index)

    def _bank_shadows(self, index: int) -> Shadows:
        return self._simulator.shadows(self.plan[index], "bank", index)

    def _training_work(self, level: int) -> float:
        return self._effort.levels[level] * (1 if level < LONG_LEVEL else LONG_TRAINING_SHARE)

    def _learn(self, level: int) -> Learnt:
        before, work = self.learnt(level - 1) if level else None, self._training_work(level)
        with single_threaded():
            return learn(self._simulator, self._first_shadows, self._effort.regressions, work, before)

    def _first_shadows(self) -> Shadows:
        # Drawn again and not kept, since most readings never come to this.
        past = map(self._bank_shadows, range(FIRST_BLOCKS))
        return Shadows(*(np.concatenate(parts) for parts in zip(*past, strict=True)))

    def _score(self, level: int) -> Blocks[Losses]:
        simulator, learnt = self._simulator, self.learnt(level)

        def block(index: int) -> dict[Variable, Losses]:
            _, observed, targets = simulator.shadows(SCORED_ROWS, "scored", level, index)
            return {v: simulator.losses(v, targets, read(observed)) for v, read in learnt.estimators.items()}

        affordable = SCORING_SHARE * self._training_work(level) / (SCORED_ROWS * learnt.row_cost)
        return Blocks(int(np.clip(affordable, 2, MOST_SCORED_BLOCKS)), block)

    @cached_property
    def _walker(self) -> Chains:
        return Chains(self._simulator)

    def _run_chains(self, level: int) -> Blocks[Losses]:
        """Chains get the length that they need, and the rest of the work goes into more of them."""
        work, cost = self._effort.levels[level], self._walker.sweep_cost
        sweeps, rows, waves = int(work / (LEAST_CHAIN_ROWS * cost)), 0, 0
        if sweeps >= LEAST_SWEEPS and self._walker.can_move:
            with single_threaded():
                sweeps = self._walker.length(self.learnt(min(level, LONG_LEVEL - 1)).squared_errors, sweeps)
            rows = int(min(work / (sweeps * cost), max(MOST_CHAIN_ROWS, work / WORK_PER_ROW)))
            waves = min(int(2 * work / (rows * sweeps * cost)), MOST_WAVES)
        return Blocks(waves * WAVE, partial(self._walker.losses, rows // WAVE, sweeps, level))
