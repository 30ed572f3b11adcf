"""The tables that the terminal, Markdown and the page share, as rows under a header, and their plain-text form."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from falsifiers.harness.report.schema import ClaimReport, FrozenCurves, IdealCurves, Report, SubstrateReport
from falsifiers.harness.report.wording import READER_NAMES
from law_core.model.substrate import Variable
from law_core.readers import READERS, Interval
from law_core.recorded.result import RecordedResult

WIDTH = 110

# The first row is the header.
Rows = list[tuple[object, ...]]


class ClaimRow(NamedTuple):
    """One claim in a table of standings. A count of None was not taken."""

    claim: str
    standing: str = ""
    tried: int | None = None
    in_scope: int | None = None
    undecided: int | None = None
    scope_unclear: int | None = None
    mechanisms: int | None = None
    no_answer: int | None = None
    news: str = ""
    falsifier: str = ""
    says: str = ""

    @classmethod
    def of(cls, claim_id: str, claim: ClaimReport) -> "ClaimRow":
        counts = (claim.examples, claim.in_scope, claim.undecided, claim.scope_unclear) if claim.examples else ()
        row = cls(claim_id, claim.standing, *counts)
        return row._replace(mechanisms=len(claim.hunt.mechanisms) if claim.hunt else None, news=claim.news or "")


def standings(claims: Iterable[ClaimRow], *fields: str) -> Rows:
    """Each claim's id, and these fields of its row."""
    fields = ("claim", *fields)
    header = tuple("" if field == "news" else field.replace("_", " ") for field in fields)
    return [
        header,
        *(tuple("-" if (cell := getattr(row, field)) is None else cell for field in fields) for row in claims),
    ]


def slate_verdicts(report: Report) -> Rows:
    header = ("", *(READER_NAMES[reader].lower() for reader in READERS))
    return [header, *((slate, *verdicts.values()) for slate, verdicts in report.verdicts_by_slate.items())]


def curves(substrate: SubstrateReport, *, families: bool = False) -> Rows:
    """Recovery at each λ. With `families`, each probe family's own too, where † marks a fit that did not converge."""
    columns, frozen = {"λ": [f"{lam:g}" for lam in substrate.lambdas]}, substrate.frozen
    for variable in ("cont", "disc"):
        if frozen and (scores := getattr(frozen, variable)):
            columns[f"{variable}, probes"] = [f"{score:.3f}" for score in scores]
            for name, family in frozen.families.get(variable, {}).items() if families else ():
                fits = zip(family.scores, family.converged, strict=True)
                columns[f"{variable}, {name}"] = [f"{score:.3f}{'' if done else '†'}" for score, done in fits]
        if brackets := getattr(substrate.ideal, variable, None):
            columns[f"{variable}, ideal"] = list(map(str, brackets))
        if variable == "cont" and (errors := typical_errors(substrate.ideal or frozen)):
            columns[f"x_c's error, {'ideal' if substrate.ideal else 'probes'}"] = errors
    return [tuple(columns), *zip(*columns.values(), strict=True)]


def typical_errors(curves: FrozenCurves | IdealCurves | None) -> list[str]:
    """In x_c's own units, to two digits."""

    def shown(error: float | Interval | None) -> str:
        if not isinstance(error, Interval):
            return f"{float(f'{error:.2g}'):g}"
        return " to ".join(dict.fromkeys(map(shown, error))) if error.low else f"at most {shown(error.high)}"

    return [shown(error) for error in (curves.typical_error if curves else None) or ()]


def readouts(result: RecordedResult, variable: Variable) -> Rows:
    """What the estimators found of one variable in recorded data, at each λ."""
    rows: Rows = [("λ", variable, f"{result.confidence:.0%} interval", "shuffled", "estimator", "rows", "groups")]
    for one in result.readouts[variable]:
        best = one.best
        scores = f"{best.score:.3f}", Interval(best.low, best.high), f"{one.null.score:.3f}"
        rows.append((f"{one.lam:g}", *scores, best.estimator, f"{one.rows:,}", f"{one.groups:,}"))
    return rows


def in_parts(rows: Rows, columns: int) -> list[Rows]:
    """A wide table as several, each with its first column and up to so many more."""
    return [[(row[0], *row[first : first + columns]) for row in rows] for first in range(1, len(rows[0]), columns)]


def table(rows: Sequence[Sequence[object]], *, right: Sequence[int] = ()) -> list[str]:
    """Columns padded to fit. Those that hold whole numbers, and those that `right` lists, are set to the right."""
    formats = [
        f"{'>' if place in right or int in map(type, column) else '<'}{max(len(str(cell)) for cell in column)}"
        for place, column in enumerate(zip(*rows, strict=True))
    ]
    return ["  ".join(map(format, map(str, row), formats)).rstrip() for row in rows]


def paragraph(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(text, WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)
