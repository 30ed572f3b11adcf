"""Readers with set answers, so that the logic above them can be tested exactly and at once."""

from dataclasses import dataclass, field
from types import SimpleNamespace

from law_core import Substrate
from law_core.findings import Finding, compare
from law_core.readers import Interval

GRID = (0.0, 1.0, 2.0)


def carrying(cont=True, disc=True, **fields):
    return Substrate(
        "stub", lambda u: u.spread[:, None], x_c=(0, 1) if cont else None, x_d=(0, 1) if disc else None, **fields
    )


@dataclass
class Curves:
    """Each point is a score, or a (low, high) bracket that is undecided about any threshold inside it."""

    cont: tuple | None = None
    disc: tuple | None = None
    lambdas: tuple = GRID
    shares: list = field(default_factory=list)

    @property
    def substrate(self):
        return carrying(self.cont is not None, self.disc is not None)

    @property
    def variables(self):
        return self.substrate.variables

    def bounds(self, variable, lam):
        point = getattr(self, variable)[self.lambdas.index(lam)]
        return Interval(*point) if isinstance(point, tuple) else Interval(point, point)

    def compare(self, variable, lam, threshold, *, at_least, shares=1):
        assert isinstance(at_least, bool)
        self.shares.append(shares)
        low, high = self.bounds(variable, lam)
        ends = [compare(f"{variable}({lam:g})", end, threshold, at_least=at_least) for end in (low, high or low)]
        return ends[0] if ends[0].truth == ends[1].truth else Finding(None, 0.0, f"{variable}({lam:g}) unsure")


def trial(ideal, one_unit=None, **fields):
    protocol = SimpleNamespace(lambdas=ideal.lambdas, seed=5)
    return SimpleNamespace(
        **{"substrate": ideal.substrate, "exclusion": lambda lam: None, **fields},
        ideal=ideal,
        one_unit=one_unit,
        protocol=protocol,
    )
