"""A report on recorded data, as lines for the terminal."""

from collections.abc import Iterator

from falsifiers.harness.report.plain_text import table
from falsifiers.harness.report.schema import Report
from law_core.readers import Interval

# "Resists" is never said of recorded data.
SPOKEN = {"ideal-resists": "x_c fades", "ideal-determined": "x_d is determined", "ideal-void_underpowered": "preflight"}


def data_summary(report: Report) -> list[str]:
    return [line for name in report.substrates for line in _summary(report, name)]


def _summary(report: Report, name: str) -> Iterator[str]:
    substrate = report.substrates[name]
    result = substrate.recorded
    if result is None:
        return
    yield f"{name} (exploratory): {substrate.verdicts['ideal']}"
    yield substrate.description
    for variable, readouts in result.readouts.items():
        header = ("λ", "rows", "groups", variable, f"{result.confidence:.0%} interval", "estimator", "shuffled")
        rows = [
            (
                *(f"{one.lam:g}", f"{one.rows:,}", f"{one.groups:,}"),
                *(f"{one.best.score:.3f}", str(Interval(one.best.low, one.best.high)), one.best.estimator),
                f"{one.null.score:.3f}",
            )
            for one in readouts
        ]
        curve = ", ".join(f"{point.score:.3f} from {point.rows:,}" for point in readouts[-1].learning_curve)
        weakest = result.detection[variable].weakest_caught
        yield ""
        yield from table([header, *rows], right=(0, 1, 2, 3, 6))
        yield f"Learning curve at λ = {readouts[-1].lam:g}: {curve} rows."
        yield f"Weakest planted signal caught there: {'none' if weakest is None else f'{weakest:.3f}'}."
        # Where the table is too small, the closing lines say so.
        if variable not in result.groups_needed:
            yield result.statements[variable]
    yield ""
    yield from (f"Note: {note}." for note in substrate.notes)
    for check in report.checks:
        if check.subject == name and (check.kind == "gate" or check.outcome != "holds"):
            yield f"{SPOKEN.get(check.key, 'no label among the features')}: {check.outcome}; {check.evidence}"
    yield report.status
