"""The answer on one substrate or table: what is kept, why a verdict is open, and what was found."""

from collections.abc import Iterator

from falsifiers.harness.report import maps
from falsifiers.harness.report.schema import CheckReport, Report, SubstrateReport
from falsifiers.harness.report.wording import GATE_NAMES, READER_NAMES, VOID_CAUSES, explain_substrate
from law_core import verdicts
from law_core.checks.records import MeasuredBy

FAILED_GATES = {"resists": "x_c does not resist", "fades": "x_c does not fade", "determined": "x_d is not determined"}
NO_UPPER_BOUND = (
    "Some of the signal has no noise, so recovery has no upper bound and no loss can be shown. "
    "Giving the substrate the noise of its readout would settle it."
)
TOO_CLOSE = (
    "The best score may lie on either side of the threshold. A larger effort, such as --effort 4, narrows the "
    "bracket, and settles it unless the score lies at the threshold itself."
)


def opening(substrate: SubstrateReport) -> list[str]:
    """How far each variable is kept. A failed preflight leaves that standing, and any other void does not."""
    faults = [VOID_CAUSES.get(void, void) for void in substrate.voids if void != "void_underpowered"]
    warning = [f"This run is void, so do not rely on its figures. {' '.join(faults)}"] if faults else []
    return [*warning, *(substrate.recorded.statements.values() if substrate.recorded else maps.answers(substrate))]


def open_ends(report: Report, name: str, reader: MeasuredBy) -> list[str]:
    """If that reader's verdict names no branch of the tree: what was found, or why it is undecided."""
    substrate = report.substrates[name]
    if substrate.verdicts_given.get(reader) == verdicts.NO_BRANCH:
        return [explain_substrate(substrate, reader).sentence]
    return why_undecided(report, name, reader)


def why_undecided(report: Report, name: str, reader: MeasuredBy) -> list[str]:
    """If that reader's verdict is undecided: what is open, its cause, and what would settle it."""
    substrate = report.substrates[name]
    if substrate.verdicts_given.get(reader) != verdicts.UNDECIDED:
        return []
    if substrate.recorded:
        return [
            "Recorded data can show that a variable is kept, never that it is lost. More rows may show the first. "
            "The second needs the system as a Substrate, with its noise."
        ]
    checks = [check for check in report.checks if check.subject == name and check.reader == reader]
    questions = list(_open_questions(checks))
    return [*questions, remedy(substrate)] if questions else []


def _open_questions(checks: list[CheckReport]) -> Iterator[str]:
    undecided = [check for check in checks if check.kind in ("void", "gate") and check.outcome == "undecided"]
    for check in undecided:
        if check.kind == "void":
            yield f"A void is not ruled out ({check.label}): {check.evidence}."
        else:
            yield f"It is not settled whether {GATE_NAMES.get(check.name, check.name)}: {check.evidence}."
    if not undecided and any((check.name, check.outcome) == ("determined", "violated") for check in checks):
        yield "x_d fails its gate, but it is not settled whether disc halves, which the paper's tree also asks."


def remedy(substrate: SubstrateReport) -> str:
    """Why the ideal reader leaves a comparison open on this substrate, and what would settle it."""
    brackets = [*(substrate.ideal.cont or ()), *(substrate.ideal.disc or ())] if substrate.ideal else []
    return NO_UPPER_BOUND if any(bracket.high is None for bracket in brackets) else TOO_CLOSE


def finding(check: CheckReport) -> str:
    """A check that failed its run, in words."""
    if check.outcome != "violated":
        return f"{check.label} is on record as failing, and does not"
    if check.kind == "gate" and check.name in FAILED_GATES and check.reader:
        return f"{FAILED_GATES[check.name]}, by {READER_NAMES[check.reader].lower()} ({check.label})"
    if check.kind == "cell":
        return f"the figures of {check.label} differ from the receipt's"
    return f"{check.label} {'tripped' if check.kind == 'void' else 'is violated'}"
