"""One substrate at one λ and K, read in fresh, growing blocks for as long as a question needs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from law_core._support.arrays import Floats
from law_core._support.errors import CrossedBounds
from law_core._support.streams import spawned
from law_core._support.threads import single_threaded
from law_core.findings import Finding
from law_core.model.cells import Ensembles
from law_core.model.substrate import Substrate, Variable
from law_core.readers import Interval
from law_core.readers.ideal import betting, targets
from law_core.readers.ideal.betting import Bet, Losses, recovery
from law_core.readers.ideal.effort import Effort
from law_core.readers.ideal.posterior import posterior_means
from law_core.readers.ideal.regressions import Estimator

# A bank counts as sparse, and regressions are called, when its two ends lie this far apart.
SPARSE_GAP = 0.08
# Witnesses learn from this many blocks, and are scored on the later ones.
TRAINING_BLOCKS = 2


@dataclass(frozen=True)
class Ends:
    """A block's losses for a real reader, and for the one who knows more (None with no noise model)."""

    real: Losses
    informed: Losses | None


class Reading:
    """Every question walks the same blocks from the first, so its answer does not depend on earlier ones."""

    def __init__(self, substrate: Substrate, lam: float, k: int, effort: Effort, seed: int) -> None:
        self._substrate, self._lam, self._k, self._effort, self._seed = substrate, lam, k, effort, seed
        self._plan = effort.plan(k)
        self._blocks: list[dict[Variable, Ends]] = []
        self._witnesses: dict[Variable, Estimator] = {}

    def compare(self, variable: Variable, threshold: float, alpha: float) -> Finding:
        """Whether recovery is above the threshold. Each side is claimed wrongly with probability at most α."""
        goal = -math.log(alpha)
        above, below = Bet(threshold, above=True), Bet(threshold, above=False)
        seen: list[Ends] = []
        truth = None
        for ends in self._walk(variable):
            seen.append(ends)
            is_above = above.play(ends.real) >= goal
            is_below = ends.informed is not None and below.play(ends.informed) >= goal
            if is_above and is_below:
                raise self._crossed(variable, f"both above and below {threshold:.3g}")
            truth = True if is_above else False if is_below else None
            if truth is not None or self._is_futile(above, below, seen, goal):
                break
        recent = seen[len(seen) // 2 :]
        low = max(0.0, recovery([ends.real for ends in recent]))
        high = max(low, recovery([ends.informed for ends in recent if ends.informed])) if seen[0].informed else 1.0
        estimate = {True: low, False: high, None: (low + high) / 2}[truth]
        shown = f"{low:.2f}" if high - low < 0.015 else f"{low:.2f} to {high:.2f}"
        side = {True: ">", False: "<", None: "is not separated from"}[truth]
        return Finding(truth, estimate - threshold, f"≈ {shown} {side} {threshold:.3g}", high - low)

    def interval(self, variable: Variable, alpha: float, width: float, most_blocks: int) -> Interval:
        """Bounds that both hold with probability 1 − α, refined until they are `width` apart."""
        seen: list[Ends] = []
        for ends in self._walk(variable):
            seen.append(ends)
            low = betting.bound([ends.real for ends in seen], alpha / 2, lower=True)
            informed = [ends.informed for ends in seen if ends.informed]
            high = betting.bound(informed, alpha / 2, lower=False) if informed else None
            if high is not None and high < low:
                raise self._crossed(variable, f"at least {low:.3f} and at most {high:.3f}")
            if (1.0 if high is None else high) - low <= width or len(seen) == most_blocks:
                break
        return Interval(low, high)

    def _crossed(self, variable: Variable, bounds: str) -> CrossedBounds:
        return CrossedBounds(
            f"{self._substrate.name}: the ideal reader's bounds cross: it finds {variable}(λ={self._lam:g}) to be "
            f"{bounds}. They need independent ensembles, so look for a draw or a state that the population or the "
            "sub-unit function shares between ensembles."
        )

    def _is_futile(self, above: Bet, below: Bet, seen: list[Ends], goal: float) -> bool:
        # Until banks stop growing and the regressions have spoken, one block says little about the next.
        settled = seen[max(TRAINING_BLOCKS, self._plan.index(max(self._plan))) :]
        if not settled:
            return False
        rows_left, informed = sum(self._plan[len(seen) :]), [ends.informed for ends in settled if ends.informed]
        return above.is_hopeless([ends.real for ends in settled], rows_left, goal) and (
            not informed or below.is_hopeless(informed, rows_left, goal)
        )

    def _walk(self, variable: Variable) -> Iterator[Ends]:
        for index in range(len(self._plan)):
            if index == len(self._blocks):
                with single_threaded():
                    self._blocks.append(self._score_block(index))
            yield self._blocks[index][variable]

    def _score_block(self, index: int) -> dict[Variable, Ends]:
        substrate, noise = self._substrate, self._substrate.noise
        if index == TRAINING_BLOCKS:
            self._call_witnesses()
        clean, observed, truth = self._draw_block(index)
        # With no noise the kernel narrows to the nearest neighbour, which is still a real reader.
        width = noise or 1e-4 * (float(np.std(clean, axis=0).max()) or 1.0)
        real, informed = posterior_means(clean, observed, truth, width)
        return {
            variable: Ends(
                targets.losses(substrate, variable, truth, witness(observed) if witness else real),
                targets.losses(substrate, variable, truth, informed) if noise else None,
            )
            for variable in substrate.variables
            for witness in [self._witnesses.get(variable)]
        }

    def _draw_block(self, index: int) -> tuple[Floats, Floats, Floats]:
        substrate = self._substrate
        purpose = (self._effort.name, float(self._lam), self._k, index)
        rng = spawned(self._seed, "bank", *purpose)
        x_c, classes = substrate.draw_labels(rng, self._plan[index])
        unit_rng = spawned(self._seed, "bank units", *purpose)
        clean = substrate.coordinates(Ensembles(substrate, self._lam, self._k, x_c, classes, rng, unit_rng).average())
        return (clean, clean + rng.normal(0, substrate.noise, clean.shape), targets.encode(substrate, x_c, classes))

    def _call_witnesses(self) -> None:
        """Put a witness in the bank's place where it did better on past rows; later rows stay unseen."""
        to_beat = {
            variable: recovery([ends.real])
            for variable, ends in self._blocks[-1].items()
            if (recovery([ends.informed]) if ends.informed else 1.0) - recovery([ends.real]) > SPARSE_GAP
        }
        if not to_beat:
            return
        # Drawn again and not kept, since most readings never come to this.
        past = (self._draw_block(index)[1:] for index in range(TRAINING_BLOCKS))
        shadows, truth = (np.concatenate(parts) for parts in zip(*past, strict=True))
        split = 3 * len(shadows) // 4
        for witness in self._effort.regressions:
            estimate = witness(shadows[:split], truth[:split])
            held_out = estimate(shadows[split:])
            for variable, best in to_beat.items():
                score = recovery([targets.losses(self._substrate, variable, truth[split:], held_out)])
                if score > best:
                    to_beat[variable], self._witnesses[variable] = score, estimate
