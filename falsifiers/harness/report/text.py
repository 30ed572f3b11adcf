"""What `check` prints: the answer, then the curves, each gate and claim with its evidence, and the verdicts."""

from collections.abc import Iterator, Sequence

from adversarial_substrates.ledger import packaged_ledger
from falsifiers.catalogue import CLAIMS
from falsifiers.harness.report import maps, overview, own_answer
from falsifiers.harness.report.schema import CheckReport, Report, SubstrateReport
from falsifiers.harness.report.tables import WIDTH, curves, in_parts, paragraph, readouts, table
from falsifiers.harness.report.wording import READER_NAMES, count, listed, outcome_of, sweeps_of
from law_core.checks.prediction import half_life_text
from law_core.recorded.result import RecordedResult

# So few claims were asked for by name, and each is shown whatever its outcome.
FEW_CLAIMS = 3


def substrate_lines(report: Report, *, verbose: bool = False) -> Iterator[str]:
    for name, substrate in report.substrates.items():
        checks = [check for check in report.checks if check.subject == name]
        sections = [
            [line for text in own_answer.opening(substrate) for line in paragraph(text)],
            _heading(name, substrate),
            *(_estimates(substrate.recorded) if substrate.recorded else _recovery(substrate)),
            _outcomes("void", [c for c in checks if c.kind == "void" and (verbose or _is_news(c))]),
            _outcomes("figure", [c for c in checks if c.kind == "cell" and _is_news(c)]),
            _outcomes("gate", [c for c in checks if c.kind == "gate"]),
            _claims(report, substrate, [c for c in checks if c.kind == "claim"], verbose=verbose),
            _remarks(substrate),
            _verdicts(report, name),
        ]
        for lines in filter(None, map(list, sections)):
            yield from [*lines, ""]
        if substrate.recorded:
            yield report.status
    if report.cached_fits:
        yield f"{report.cached_fits} probe fits came from the cache; --no-cache (or cache=False) refits them."


def _verdicts(report: Report, name: str) -> Iterator[str]:
    substrate = report.substrates[name]
    given = substrate.verdicts_given
    rows = table([(f"verdict by {READER_NAMES[by].lower()}", verdict) for by, verdict in given.items()])
    for row, reader in zip(rows, given, strict=True):
        yield row
        yield from paragraph(" ".join(own_answer.open_ends(report, name, reader)), "    ")


def _claims(
    report: Report, substrate: SubstrateReport, checks: Sequence[CheckReport], *, verbose: bool
) -> Iterator[str]:
    """Those that are out of scope, and the repairs that had fallen already, are only counted."""
    counted = [
        check
        for check in checks
        if not (verbose or len(checks) <= FEW_CLAIMS or check.status == "failed")
        and check.name not in substrate.banked_against
        and (check.outcome == "out_of_scope" or _is_fallen_repair(check.name))
    ]
    shown = [check for check in checks if check not in counted]
    yield from _outcomes("claim", shown)
    repairs = sum(_is_fallen_repair(check.name) for check in counted)
    counts = {"claim": (len(counted) - repairs, " out of scope"), "fallen repair": (repairs, "")}
    if parts := [count(number, noun) + rest for noun, (number, rest) in counts.items() if number]:
        yield f"Not shown: {listed(parts)}. --verbose shows them."
    if any(check.outcome == "undecided" for check in shown):
        yield from paragraph(f"Where a claim is undecided on a score: {own_answer.remedy(substrate)}")
    if fired := [row for row in overview.overview(report).rows if row.claim] if checks else []:
        yield from paragraph(
            f"This substrate fires {listed([f'{row.section} ({row.title.lower()})' for row in fired])}."
        )


def _is_fallen_repair(claim_id: str) -> bool:
    return claim_id in CLAIMS and CLAIMS[claim_id].repair and packaged_ledger().standing(claim_id) == "refuted"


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
    yield paragraph(maps.key(substrate))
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
    word = outcome_of(check)
    if check.status == "xfailed":
        return f"{word}, as expected: {check.expected_because}"
    if check.status == "failed" and check.outcome != "violated" and not check.is_unanswered:
        return f"{word}, BUT WAS EXPECTED TO FAIL: {check.expected_because}"
    return word.upper() if check.status == "failed" else word


def _remarks(substrate: SubstrateReport) -> Iterator[str]:
    if (frozen := substrate.frozen) and not substrate.by_k:
        halves = ", ".join(f"{variable} {half_life_text(lam)}" for variable, lam in frozen.half_lives.items())
        yield f"Half-lives by the paper's probes: {halves}" + (
            f"; crossover {frozen.crossover}." if frozen.crossover else "."
        )
    for against, sweep in sweeps_of(substrate).items():
        shown = ", ".join(f"{bracket} at {setting}" for setting, bracket in sweep.items())
        yield from paragraph(f"cont({substrate.lambdas[-1]:g}) against {against}, by the ideal reader: {shown}.")
    for note in substrate.notes:
        yield from paragraph(f"Note: {note}.")
    if substrate.exploratory:
        return
    if not frozen:
        yield "The prediction is about the paper's probes, which did not run."
    elif substrate.deviations:
        yield from ["Deviations from the prediction:", *(f"    {deviation}" for deviation in substrate.deviations)]
    else:
        yield "No deviation from the prediction."
