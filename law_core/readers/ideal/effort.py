"""How hard the ideal reader tries: quickly to screen a substrate, thoroughly to confirm."""

from dataclasses import dataclass

from law_core.readers.ideal.regressions import Regression, kernel, ridge, trees


@dataclass(frozen=True)
class Effort:
    """`name` selects the random streams, so a confirmation never reuses a draw of the screen."""

    name: str
    alpha: float
    blocks: tuple[int, ...]
    # Large ensembles get fewer blocks, so that no reading draws more sub-units than this.
    most_units: int
    regressions: tuple[Regression, ...]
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


SCREEN = Effort("screen", 0.01, (320, 640, 1280, 2048, 2048), 2**23, (ridge,), 1)
CONFIRM = Effort("confirm", 1e-6, (1024, 2048, *[4096] * 38), 2**26, (ridge, kernel, trees), 3)
