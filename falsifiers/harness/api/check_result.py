"""What `check` returns: a report that can be printed, plotted, saved and turned into an exit code."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from falsifiers.harness.api.planning import file_option
from falsifiers.harness.exit_codes import FINDING, NO_ANSWER, NOTHING_NEW
from falsifiers.harness.report import maps, own_answer
from falsifiers.harness.report.files import require_report_paths, write_report
from falsifiers.harness.report.schema import Recovery, Report, SubstrateReport
from falsifiers.harness.report.tables import paragraph
from falsifiers.harness.report.text import substrate_lines
from falsifiers.harness.report.wording import listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


@dataclass(frozen=True, repr=False)
class CheckResult:
    """What one `check` found. It prints as the command does.

    Parameters
    ----------
    report : Report
        What `--json` writes, with one substrate in it.
    is_replay : bool, default False
        A saved spec was checked against claims that were named, so a violation is its counterexample reproduced.

    Examples
    --------
    >>> from falsifiers import check
    >>> from law_core import Substrate
    >>> drift = Substrate("drift", lambda units: (units.x_c + units.spread)[:, None], x_c=(-1, 1))
    >>> result = check(drift, lambdas=(0, 2), n=100, reader="ideal", claims=[], quiet=True)
    >>> result.name, result.exit_code
    ('drift', 1)
    >>> print(result)
    x_c is kept ...
    Finding: x_c does not resist, by the ideal reader (ideal-resists).
    >>> list(result.curves)
    ['ideal_cont_low', 'ideal_cont_high']
    >>> result.plot().axes[0].get_xlabel()
    'spread λ'
    >>> result.save(json="drift.json", html="drift.html")
    """

    report: Report
    is_replay: bool = False

    @property
    def name(self) -> str:
        """The substrate's or the table's name, which is its key in `report.substrates`."""
        return next(iter(self.report.substrates))

    @property
    def substrate(self) -> SubstrateReport:
        """The report's one substrate: its `verdicts`, `voids`, `gates`, `claims`, `survives` and `smallest_k`."""
        return self.report.substrates[self.name]

    @property
    def exit_code(self) -> int:
        """0 for nothing new, 1 for a finding, 2 for no answer: a void run or an undecided gate."""
        return exit_code(self.report)

    @property
    def curves(self) -> "DataFrame":
        """Recovery against spread, as a table.

        Returns
        -------
        pandas.DataFrame
            One row for each λ, or on a map for each K and λ. Of `frozen_cont`, `ideal_cont_low`, `ideal_cont_high` and
            the same for `disc`, it has those that were measured. The high end is NaN where there is no noise model.
        """
        import pandas as pd

        def frame(own: Recovery) -> "DataFrame":
            return pd.DataFrame(_columns(own), index=pd.Index(self.substrate.lambdas, name="lambda"), dtype=float)

        by_k = {k: frame(own) for k, own in self.substrate.by_k.items()}
        return pd.concat(by_k, names=["k"]) if by_k else frame(self.substrate)

    def plot(self) -> "Figure":
        """Draw recovery against spread, with the gates, or the map over K and λ.

        Returns
        -------
        matplotlib.figure.Figure
            A figure that pyplot does not know of. A notebook shows it, and its `savefig` writes it.
        """
        from falsifiers.harness.report.plots import figure_of

        figure = figure_of(self.name, self.substrate)
        # Until pyplot has drawn something, a notebook shows a figure only if it offers its own picture.
        vars(figure)["_repr_png_"] = partial(_png, figure)
        return figure

    def save(self, *, json: str | Path | None = None, html: str | Path | None = None) -> None:
        """Write the report. The JSON goes first, so that it is kept even if the page cannot be made.

        Parameters
        ----------
        json, html : str or Path, optional
            Where to write the JSON report and the web page.

        Raises
        ------
        InvalidInput
            If a file cannot be written, or would replace anything but an earlier report.
        """
        paths = [file_option("json", json), file_option("html", html)]
        require_report_paths(paths)
        write_report(self.report, *paths)

    def text(self, *, verbose: bool = False) -> str:
        """Give the result as the command prints it.

        Parameters
        ----------
        verbose : bool, default False
            Also list each void, each claim that is out of scope and each repair that has fallen.

        Returns
        -------
        str
            The answer first, and at the end what the exit code stands for.
        """
        return "\n".join([*substrate_lines(self.report, verbose=verbose), *self._closing(), *self._replayed()])

    def __repr__(self) -> str:
        return self.text()

    def _replayed(self) -> Iterator[str]:
        own = self.substrate
        if set(own.voids) - {"void_underpowered"}:
            return
        violated = [claim_id for claim_id, outcome in own.claims.items() if outcome == "violated"]
        if again := [claim_id for claim_id in violated if self.is_replay or claim_id in own.banked_against]:
            yield from paragraph(f"The counterexample reproduced: it breaks {listed(again)}.")
        if gone := [claim_id for claim_id in own.banked_against if claim_id not in violated]:
            yield from paragraph(f"The counterexample did not reproduce: it is not shown to break {listed(gone)}.")

    def _closing(self) -> Iterator[str]:
        checks, voids = self.report.checks, ", ".join(unexpected_voids(self.report))
        undecided = ", ".join(check.label for check in checks if check.is_unanswered)
        # What a table lacks is in the opening lines.
        for _, why in () if self.substrate.recorded else self.report.unanswered:
            yield from paragraph(why)
        if any(check.outcome == "undecided" for check in checks):
            yield "An undecided check confirms nothing."
        if voids == "void_underpowered" and not self.substrate.recorded:
            yield "A failed preflight voids the law's verdict. What is kept and lost, above, stands for each variable."
        if self.exit_code == NO_ANSWER and undecided and not voids:
            yield from paragraph(f"No answer: {undecided} could not be decided.")
        elif self.exit_code == NO_ANSWER:
            yield f"No answer: the run is {f'void ({voids})' if voids else 'incomplete'}."
        elif self.substrate.by_k:
            yield from paragraph(maps.closing(self.substrate))
        elif self.exit_code == NOTHING_NEW:
            yield "Nothing new: no check failed unexpectedly."
        elif self.substrate.recorded:
            yield "Finding: the data fail a gate."
        else:
            yield from paragraph(f"Finding: {'; '.join(map(own_answer.finding, self.report.findings))}.")


def _columns(own: Recovery) -> dict[str, Sequence[float | None]]:
    columns: dict[str, Sequence[float | None]] = {}
    for variable in ("cont", "disc"):
        if scores := getattr(own.frozen, variable, None):
            columns[f"frozen_{variable}"] = scores
        if brackets := getattr(own.ideal, variable, None):
            columns[f"ideal_{variable}_low"], columns[f"ideal_{variable}_high"] = zip(*brackets, strict=True)
    return columns


def _png(figure: "Figure") -> bytes:
    figure.savefig(stream := BytesIO(), format="png", dpi=130)
    return stream.getvalue()


def exit_code(report: Report) -> int:
    voids = unexpected_voids(report)
    failed = {check.kind for check in report.findings}
    # A failed preflight voids the gates alone: each claim is judged on a premise of its own.
    if (failed and not voids) or ("claim" in failed and set(voids) == {"void_underpowered"}):
        return FINDING
    return NO_ANSWER if voids or not report.complete or not report.checks else NOTHING_NEW


def unexpected_voids(report: Report) -> list[str]:
    tripped = [check for check in report.checks if check.kind == "void" and check.outcome == "violated"]

    def is_expected(subject: str, void: str) -> bool:
        statuses = {check.status for check in tripped if (check.subject, check.name) == (subject, void)}
        return statuses == {"xfailed"}

    return [void for name, own in report.substrates.items() for void in own.voids if not is_expected(name, void)]
