"""`check`, the Python call behind `shadowlaw check`, and the result that it returns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from falsifiers.harness.checking import check_substrate, exit_code, unexpected_voids
from falsifiers.harness.cli import NO_ANSWER, NOTHING_NEW
from falsifiers.harness.planning import ReaderChoice
from falsifiers.harness.progress import shown_progress
from falsifiers.harness.recorded.checking import check_data
from falsifiers.harness.recorded.summary import data_summary
from falsifiers.harness.report.files import write_report
from falsifiers.harness.report.paths import require_writable
from falsifiers.harness.report.plain_text import paragraph
from falsifiers.harness.report.schema import Report, SubstrateReport
from falsifiers.harness.report.text import substrate_lines
from falsifiers.harness.targets import Target, is_data, substrate_named
from law_core.claims import Claim
from law_core.errors import InvalidInput

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


@dataclass(frozen=True, repr=False)
class CheckResult:
    """What one check found. It prints as the command does, and `report` is what `--json` writes."""

    report: Report

    @property
    def name(self) -> str:
        return next(iter(self.report.substrates))

    @property
    def substrate(self) -> SubstrateReport:
        """The report's one substrate: its `verdicts`, `voids`, `gates`, `claims`, `deviations` and `notes`."""
        return self.report.substrates[self.name]

    @property
    def exit_code(self) -> int:
        """0 for nothing new, 1 for a finding, 2 for a void run."""
        return exit_code(self.report)

    @property
    def curves(self) -> "DataFrame":
        """One row per λ: `frozen_cont`, `ideal_cont_low`, `ideal_cont_high` and the same for `disc`, as measured."""
        import pandas as pd

        substrate = self.substrate
        columns: dict[str, Sequence[float | None]] = {}
        for variable in ("cont", "disc"):
            if scores := getattr(substrate.frozen, variable, None):
                columns[f"frozen_{variable}"] = scores
            if brackets := getattr(substrate.ideal, variable, None):
                columns[f"ideal_{variable}_low"], columns[f"ideal_{variable}_high"] = zip(*brackets, strict=True)
        return pd.DataFrame(columns, index=pd.Index(substrate.lambdas, name="lambda"), dtype=float)

    def plot(self) -> "Figure":
        """Recovery against λ, with the gates."""
        from falsifiers.harness.report.plots import recovery_figure

        figure = recovery_figure(self.name, self.substrate)
        # Until pyplot has drawn something, a notebook shows a figure only if it offers its own picture.
        vars(figure)["_repr_png_"] = partial(_png, figure)
        return figure

    def save(self, *, json: str | Path | None = None, html: str | Path | None = None) -> None:
        paths = [None if path is None else Path(path) for path in (json, html)]
        require_writable(paths)
        write_report(self.report, *paths)

    def __repr__(self) -> str:
        lines = [*data_summary(self.report), ""] if self.substrate.recorded else substrate_lines(self.report)
        return "\n".join([*lines, *self._closing()])

    def _closing(self) -> Iterator[str]:
        checks, voids = self.report.checks, ", ".join(unexpected_voids(self.report))
        failed = [check.key for check in checks if check.status == "failed"]
        if any(check.outcome == "undecided" for check in checks):
            yield "An undecided check confirms nothing."
        if self.exit_code == NO_ANSWER:
            yield f"No answer: the run is {f'void ({voids})' if voids else 'incomplete'}."
        elif self.exit_code == NOTHING_NEW:
            yield "Nothing new: no check failed unexpectedly."
        elif self.substrate.recorded:
            yield "Finding: the data fail a gate."
        else:
            yield from paragraph(f"Finding: {', '.join(failed)} did not come out as expected.")


def _png(figure: "Figure") -> bytes:
    figure.savefig(stream := BytesIO(), format="png", dpi=130)
    return stream.getvalue()


def check(
    target: "Target | DataFrame",
    *,
    lambdas: Sequence[float] | None = None,
    n: int | None = None,
    k: int | None = None,
    seed: int | None = None,
    reader: ReaderChoice | None = None,
    receipt: str | Path | None = None,
    claims: Iterable[Claim | str] | None = None,
    expected: Mapping[str, str] | None = None,
    ledger: str | Path | None = None,
    jobs: int | None = None,
    cache: bool = True,
    quiet: bool = False,
    **columns: Any,
) -> CheckResult:
    """Measure a `Substrate`, a `DataFrame` of recorded data, or any TARGET of `shadowlaw check`.

    The options are the command's, and `expected` is that of `law_checks`. Recorded data takes only `seed`,
    `jobs`, `quiet`, `name` and the names of its columns.

    A violation is a result; only a mistake raises, as `InvalidInput`.
    """
    options: dict[str, Any] = {"lambdas": lambdas, "n": n, "reader": reader, "receipt": receipt, "claims": claims}
    options |= {"expected": expected, "ledger": ledger, "k": k}
    given = {name: value for name, value in options.items() if value is not None}
    if is_data(target):
        if given:
            raise InvalidInput(f"recorded data has no generator, so these options do not apply: {', '.join(given)}.")
        source: Any = Path(target) if isinstance(target, str) else target
        with shown_progress(source.name if isinstance(source, Path) else "data", quiet=quiet) as progress:
            return CheckResult(check_data(source, seed=seed, jobs=jobs, progress=progress, **columns))
    substrate = substrate_named(target, given.pop("k", None))
    if columns:
        raise InvalidInput(
            f"{substrate.name} is no recorded data, so these options do not apply: {', '.join(columns)}."
        )
    return CheckResult(check_substrate(substrate, seed=seed, jobs=jobs, cache=cache, quiet=quiet, **given))
