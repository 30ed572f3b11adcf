"""How hard the ideal reader tries: quickly to screen a substrate, thoroughly to confirm, and longest for a gate."""

from dataclasses import dataclass, replace

from law_core.readers.ideal.regressions import Regression, kernel, ridge, trees


@dataclass(frozen=True)
class Effort:
    """`name` selects the random streams, so a confirmation never reuses a draw of the screen."""

    name: str
    alpha: float
    # The sizes of the bank's blocks.
    blocks: tuple[int, ...]
    # Large ensembles get fewer blocks, so that no bank draws more sub-units than this.
    most_units: int
    regressions: tuple[Regression, ...]
    # Where the bank is too sparse: what each end of the bracket may spend in turn, in simulated numbers.
    levels: tuple[float, ...]
    # Multiplies the quadrature nodes of a sub-unit's moments.
    refinement: int

    def plan(self, k: int) -> tuple[int, ...]:
        """The block sizes for ensembles of k. The first two always run."""
        planned = list(self.blocks[:2])
        for size in self.blocks[2:]:
            if (sum(planned) + size) * k > self.most_units:
                break
            planned.append(size)
        return tuple(planned)

    def times(self, factor: float) -> "Effort":
        """With the last level scaled, and no other above it."""
        most = factor * self.levels[-1]
        return replace(self, levels=(*(min(work, most) for work in self.levels[:-1]), most))


SCREEN = Effort("screen", 0.01, (448, 640, 1280, 2048, 2048), 2**23, (ridge,), (0,), 1)
CONFIRM = Effort("confirm", 1e-6, (1024, 2048, *[4096] * 38), 2**26, (ridge, kernel, trees), (2**26, 2**29), 3)
# It starts as a confirmation does, so a counterexample that was confirmed is confirmed by `check` too.
GATE = replace(CONFIRM, levels=(*CONFIRM.levels, 6e9))
