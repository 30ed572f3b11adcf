"""What `check` prints: the verdict, the curves, and each gate and claim with its evidence."""

from collections.abc import Iterator, Sequence

from falsifiers.harness.report import maps
from falsifiers.harness.report.schema import CheckReport, Report, SubstrateReport
from falsifiers.harness.report.tables import WIDTH, curves, in_parts, paragraph, readouts, table
from falsifiers.harness.report.wording import READER_NAMES, sweeps_of
from law_core.checks.prediction import half_life_text
from law_core.recorded.result import RecordedResult


def substrate_lines(report: Report) -> Iterator[str]:
    for name, substrate in report.substrates.items():
        checks = [check for check in report.checks if check.subject == name]
        sections = [
            _heading(name, substrate),
            *(_estimates(substrate.recorded) if substrate.recorded else _recovery(substrate)),
            _outcomes("void gate", [c for c in checks if c.kind == "void" and _is_news(c)]),
            _outcomes("figure", [c for c in checks if c.kind == "cell" and _is_news(c)]),
            _outcomes("gate", [c for c in checks if c.kind == "gate"]),
            _outcomes("claim", [c for c in checks if c.kind == "claim"]),
            _remarks(substrate),
            table(
                [
                    (f"verdict by {READER_NAMES[by].lower()}", verdict)
                    for by, verdict in substrate.verdicts_given.items()
                ]
            ),
        ]
        for lines in filter(None, map(list, sections)):
            yield from [*lines, ""]
        if substrate.recorded:
            yield report.status
    if report.cached_fits:
        yield f"{report.cached_fits} probe fits came from the cache; --no-cache (or cache=False) refits them."


def _is_news(check: CheckReport) -> bool:
    return check.outcome != "holds" or check.status != "passed"


def _heading(name: str, substrate: SubstrateReport) -> Iterator[str]:
    standing = "exploratory, with no receipt" if substrate.exploratory else "held to its receipt"
    k = ", ".join(map(str, substrate.by_k)) or substrate.k
    sizes = {"n =": substrate.n, "K =": k, "noise": substrate.noise, "seed": substrate.seed}
    shown = (f"{what} {size:{'g' if what == 'noise' else ''}}" for what, size in sizes.items() if size is not None)
    yield f"{name}: {', '.join(shown)}; {standing}"
    for text in (substrate.description, substrate.formula):
        yield from paragraph(text)


def _recovery(substrate: SubstrateReport) -> Iterator[list[str]]:
    yield [line for text in (*maps.answers(substrate), maps.key(substrate)) for line in paragraph(text)]
    if not substrate.by_k:
        yield curve_lines(substrate)
        return
    yield table(maps.smallest_k(substrate), right=(0,))
    for title, rows in maps.recovery_maps(substrate):
        label, *widths = (2 + max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True))
        for part in in_parts(rows, max(1, (WIDTH + 2 - label) // max(widths))):
            yield [title, *table(part, right=(0,))]


def curve_lines(substrate: SubstrateReport) -> list[str]:
    rows = curves(substrate)
    return table(rows, right=range(len(rows[0])))


def _estimates(result: RecordedResult) -> Iterator[list[str]]:
    for variable, (*_, last) in result.readouts.items():
        curve = ", ".join(f"{point.score:.3f} from {point.rows:,}" for point in last.learning_curve)
        weakest = result.detection[variable].weakest_caught
        yield [
            *table(readouts(result, variable), right=(0, 1, 3, 5, 6)),
            f"Learning curve at λ = {last.lam:g}: {curve} rows.",
            f"Weakest planted signal caught there: {'none' if weakest is None else f'{weakest:.3f}'}.",
            # Where the table is too small, the closing lines say so.
            *([] if variable in result.groups_needed else [result.statements[variable]]),
        ]


def _outcomes(title: str, checks: Sequence[CheckReport]) -> Iterator[str]:
    if not checks:
        return
    header, *rows = table([(title, "outcome"), *((check.label, _outcome(check)) for check in checks)])
    yield header
    for check, row in zip(checks, rows, strict=True):
        yield row
        yield from paragraph(check.evidence, "    ")


def _outcome(check: CheckReport) -> str:
    word = "tripped" if (check.kind, check.outcome) == ("void", "violated") else check.outcome.replace("_", " ")
    if check.status == "xfailed":
        return f"{word}, as expected: {check.expected_because}"
    if check.status == "failed" and check.outcome != "violated" and not check.is_unanswered:
        return f"{word}, BUT WAS EXPECTED TO FAIL: {check.expected_because}"
    return word.upper() if check.status == "failed" else word


def _remarks(substrate: SubstrateReport) -> Iterator[str]:
    if (frozen := substrate.frozen) and not substrate.by_k:
        halves = ", ".join(f"{variable} {half_life_text(lam)}" for variable, lam in frozen.half_lives.items())
        yield f"Half-lives by the probes: {halves}" + (f"; crossover {frozen.crossover}." if frozen.crossover else ".")
    for against, sweep in sweeps_of(substrate).items():
        shown = ", ".join(f"{bracket} at {setting}" for setting, bracket in sweep.items())
        yield from paragraph(f"Ideal cont({substrate.lambdas[-1]:g}) against {against}: {shown}.")
    for note in substrate.notes:
        yield from paragraph(f"Note: {note}.")
    if substrate.exploratory:
        return
    if not frozen:
        yield "The prediction is about the frozen probes, which did not run."
    elif substrate.deviations:
        yield from ["Deviations from the prediction:", *(f"    {deviation}" for deviation in substrate.deviations)]
    else:
        yield "No deviation from the prediction."
