"""One figure for each cell: the evidence of a study's checks quotes its table, or no figure at all.

A comparison stops as soon as its side is known, so the estimate that it ends on is rough, and another at each
threshold. Beside the table's bracket, those would read as several measurements of one cell.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property

from law_core.claims.trial import Trial
from law_core.findings import Finding
from law_core.model.substrate import Variable
from law_core.readers import Interval
from law_core.readers.ideal.reader import IdealReader

Table = Callable[[float], Mapping[Variable, Interval]]


@dataclass(frozen=True)
class TabledReader(IdealReader):
    """Decides as any ideal reader does. Only the evidence on the table's own cells differs."""

    # Gives the table's row at a λ. It is quoted at the two ends of the grid, which the gates' process reads anyway.
    table: Table | None = None

    @classmethod
    def over(cls, reader: IdealReader, table: Table | None = None) -> "TabledReader":
        """It shares the other reader's readings."""
        return cls(**{field.name: getattr(reader, field.name) for field in fields(IdealReader)}, table=table)

    def compare(self, variable: Variable, lam: float, threshold: float, *, at_least: bool, shares: int = 1) -> Finding:
        finding = super().compare(variable, lam, threshold, at_least=at_least, shares=shares)
        if self.k not in (None, self.substrate.k) or lam not in self.lambdas:
            return finding
        side = "is not separated from" if finding.truth is None else ">" if finding.truth == at_least else "<"
        figure = ""
        if self.table and lam in (0, self.lambdas[-1]):
            low, high = bracket = self.table(lam)[variable]
            spans = finding.truth is not None and low < threshold < (1 if high is None else high)
            figure = f"= {bracket}, and by the gate's own test " if spans else f"= {bracket} "
        return replace(finding, evidence=f"{variable}(λ={lam:g}) {figure}{side} {threshold:.3g}")


@dataclass(frozen=True)
class TabledTrial(Trial):
    # The reader of the substrate that has the table.
    tabled: IdealReader | None = None

    @cached_property
    def ideal(self) -> IdealReader:
        # The trial of a twin is a copy of this one. A twin has no table, and keeps its estimates.
        if self.tabled and self.tabled.substrate is self.substrate:
            return TabledReader.over(self.tabled)
        return super().ideal
