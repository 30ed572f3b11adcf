"""One substrate at one λ and K, read for as long as a question needs, with the cheap tools first.

Every tool gives blocks of fresh rows to a bet of its own, and the error rate is shared out between the bets beforehand.
The bank comes first, and settles most questions. Where it stays too sparse, trained readers raise the lower end, and
coupled candidates and chains lower the upper end, at one level of effort after another. A bet is dropped once it looks
hopeless, which can cost a decision but never cause a wrong one.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from law_core._support.errors import CrossedBounds
from law_core.findings import Finding
from law_core.model.substrate import Variable
from law_core.readers import Interval
from law_core.readers.ideal import betting
from law_core.readers.ideal.bank import Ends
from law_core.readers.ideal.betting import Bet, Losses, recovery
from law_core.readers.ideal.effort import Effort
from law_core.readers.ideal.simulator import Simulator
from law_core.readers.ideal.tools import FIRST_BLOCKS, LONG_LEVEL, WAVE, Blocks, Tools

# The bank's share of each end's error rate. The other tools split the rest.
BANK_SHARE = 2 / 3
# A bank whose ends lie this far apart after its first blocks will not close by growing.
HOPELESS_GAP = 0.25
# Ends that lie closer than this leave the other tools nothing to gain.
TIGHT_GAP = 0.03
# A bracket that is narrower than this is not worth the dearer tools.
USEFUL_WIDTH = 0.08
BRACKET_BLOCKS = 5


class Reading:
    def __init__(self, simulator: Simulator, effort: Effort) -> None:
        self._simulator, self._levels, self._tools = simulator, len(effort.levels), Tools(simulator, effort)

    def compare(self, variable: Variable, threshold: float, alpha: float) -> Finding:
        """Whether recovery is above the threshold. Each side is claimed wrongly with probability at most α."""
        truth, low, high = self._compare_by_bank(variable, threshold, -math.log(BANK_SHARE * alpha))
        bet = partial(_bet, variable, threshold, -math.log((1 - BANK_SHARE) * alpha / (self._levels + 1)))
        for level in range(self._levels if high - low > TIGHT_GAP else 0):
            if truth is None and high > threshold:
                won, reached = bet(self._tools.trained(level), above=True)
                truth, low = won or None, max(low, reached)
            uppers = self._tools.upper_ends(level)
            while truth is None and low < threshold and (blocks := next(uppers, None)):
                won, reached = bet(blocks, above=False, in_waves=level >= LONG_LEVEL)
                truth, high = False if won else None, min(high, reached)
        # These two are estimates and no bounds, so chance may put them the wrong way round.
        low, high = sorted((max(0.0, low), max(0.0, high)))
        estimate = {True: low, False: high, None: (low + high) / 2}[truth]
        shown = f"{estimate:.2f}" if high - low < 0.015 else f"{low:.2f} to {high:.2f}"
        side = {True: ">", False: "<", None: "is not separated from"}[truth]
        return Finding(truth, estimate - threshold, f"≈ {shown} {side} {threshold:.3g}", high - low)

    def _compare_by_bank(self, variable: Variable, threshold: float, goal: float) -> tuple[bool | None, float, float]:
        above, below = Bet(threshold, above=True), Bet(threshold, above=False)
        seen: list[Ends] = []
        for ends in self._tools.bank.walk(variable):
            seen.append(ends)
            is_above = above.play(ends.real) >= goal
            is_below = ends.informed is not None and below.play(ends.informed) >= goal
            if is_above and is_below:
                raise self._crossed(variable, f"both above and below {threshold:.3g}")
            low, high = _estimates(seen)
            if is_above or is_below:
                return is_above, low, high
            if len(seen) >= FIRST_BLOCKS and min(threshold - low, high - threshold) > 0 and high - low > HOPELESS_GAP:
                break
            # Until the blocks stop growing, one says little about the next.
            plan = self._tools.plan
            settled, rows_left = seen[plan.index(max(plan)) :], sum(plan[len(seen) :])
            bets = [(above, [own.real for own in settled]), (below, [own.informed for own in settled if own.informed])]
            if settled and all(bet.is_hopeless(blocks, rows_left, goal) for bet, blocks in bets if blocks):
                break
        return None, low, high

    def interval(
        self, variable: Variable, alpha: float, width: float, *, thorough: bool = False, blocks: int = BRACKET_BLOCKS
    ) -> Interval:
        """Bounds that both hold with probability 1 − α. They are refined until they are `width` apart, if they can be.

        A bank that stays sparse after so many `blocks` gets the least effort or, if `thorough`, the greatest too.
        """
        (low, high), gap = self._bank_interval(variable, BANK_SHARE * alpha / 2, width, blocks)
        passes = [(0, 0.2), (self._levels - 1, 0.8)] if thorough else [(0, 1.0)]
        for level, share in passes if self._levels and gap > max(width, 2 * TIGHT_GAP) else ():
            if (1.0 if high is None else high) - low > USEFUL_WIDTH:
                each_end = share * (1 - BANK_SHARE) * alpha / 2
                if high is not None:
                    high = min(high, self._upper(variable, each_end, level))
                trained = self._tools.trained(level).walk(variable)
                low = max(low, _refined(trained, each_end, width / 3, lower=True))
        return self._joined(variable, low, high)

    def _bank_interval(self, variable: Variable, alpha: float, width: float, blocks: int) -> tuple[Interval, float]:
        """The bounds, and the gap between the estimates behind them, which more rows would not close."""
        seen: list[Ends] = []
        for ends in self._tools.bank.walk(variable):
            seen.append(ends)
            gap = float(np.diff(_estimates(seen))[0])
            is_last = len(seen) == min(blocks, self._tools.bank.count)
            is_last |= len(seen) >= FIRST_BLOCKS and gap > HOPELESS_GAP
            if is_last or gap < width:
                uppers = [own.informed for own in seen if own.informed]
                low = betting.bound([own.real for own in seen], alpha, lower=True)
                bounds = self._joined(variable, low, betting.bound(uppers, alpha, lower=False) if uppers else None)
                if is_last or (1.0 if bounds.high is None else bounds.high) - low <= width:
                    break
        return bounds, gap

    def _upper(self, variable: Variable, alpha: float, level: int) -> float:
        """By one tool. The first block of coupled candidates chooses it, and is not scored."""
        tools = self._tools
        told = recovery([next(tools.coupled.walk(variable))]) if tools.coupled_blocks(level) else 1.0
        reached = tools.learnt(min(level, LONG_LEVEL - 1)).scores[variable]
        if told > reached + TIGHT_GAP and (chains := tools.chains(level)).count:
            if level >= LONG_LEVEL:
                chains.make_ahead(WAVE, meanwhile=lambda: list(tools.trained(level).walk(variable)))
            return betting.bound(list(islice(chains.walk(variable), WAVE)), alpha, lower=False)
        blocks = islice(tools.coupled.walk(variable), 1, max(3, tools.coupled_blocks(level)))
        return _refined(blocks, alpha, TIGHT_GAP / 2, lower=False) if told < 1 and tools.coupled.count > 1 else 1.0

    def _joined(self, variable: Variable, low: float, high: float | None) -> Interval:
        if high is not None and high < low:
            raise self._crossed(variable, f"at least {low:.3f} and at most {high:.3f}")
        return Interval(low, high)

    def _crossed(self, variable: Variable, bounds: str) -> CrossedBounds:
        simulator = self._simulator
        return CrossedBounds(
            f"{simulator.substrate.name}: the ideal reader's bounds cross: it finds {variable}(λ={simulator.lam:g}) to "
            f"be {bounds}. They need independent ensembles, so look for a draw or a state that the population or the "
            "sub-unit function shares between ensembles."
        )


def _estimates(seen: Sequence[Ends]) -> tuple[float, float]:
    """What the bank's two ends point to, from its later and larger blocks."""
    recent = seen[len(seen) // 2 :]
    uppers = [ends.informed for ends in recent if ends.informed]
    return max(0.0, recovery([ends.real for ends in recent])), recovery(uppers) if uppers else 1.0


def _bet(
    variable: Variable, threshold: float, goal: float, tool: Blocks[Losses], *, above: bool, in_waves: bool = False
) -> tuple[bool, float]:
    """Whether the bet on one tool is won, and the recovery that the tool points to."""
    bet, seen = Bet(threshold, above=above), []
    for block in tool.walk(variable, in_waves=in_waves):
        seen.append(block)
        if bet.play(block) >= goal:
            return True, recovery(seen)
        if bet.is_hopeless(seen, (tool.count - len(seen)) * len(block.blind), goal):
            break
    return False, recovery(seen) if seen else 1.0


def _refined(blocks: Iterator[Losses], alpha: float, margin: float, *, lower: bool) -> float:
    """A bound that is refined until it lies within `margin` of the estimate."""
    seen: list[Losses] = []
    for block in blocks:
        seen.append(block)
        # A bound costs a pass over all the blocks, so it is taken at every doubling.
        if len(seen).bit_count() == 1:
            bound = betting.bound(seen, alpha, lower=lower)
            if abs(bound - np.clip(recovery(seen), 0, 1)) <= margin:
                return bound
    return betting.bound(seen, alpha, lower=lower)
