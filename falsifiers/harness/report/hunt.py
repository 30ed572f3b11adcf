"""A hunt's report and its printed summary: for each claim, the ways it breaks or how close it came."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from shlex import join

from adversarial_substrates import describe
from adversarial_substrates.hunt import (
    CONFIDENCE,
    FAILURES,
    ClaimState,
    Folder,
    HuntController,
    LogRow,
    SearchProblem,
    Tally,
    distinct,
)
from adversarial_substrates.ledger import Ledger
from adversarial_substrates.search.bounded import COUNTS, LEAST_IN_SCOPE
from adversarial_substrates.search.undecided import UndecidedShare, rate_bound
from falsifiers.harness.report.firing import with_falsifiers
from falsifiers.harness.report.schema import (
    ClaimReport,
    ExampleReport,
    HuntReport,
    MechanismReport,
    Report,
    UnguidedRate,
)
from falsifiers.harness.report.tables import ClaimRow, standings, table
from falsifiers.harness.report.wording import TOO_OFTEN_UNDECIDED, as_argument
from law_core._support.errors import InvalidInput
from law_core.readers.frozen.reader import library_versions

MOST_LISTED = 5


def hunt_report(controller: HuntController, ledger: Ledger) -> Report:
    """This also writes the spec files of the open cases, of the closest calls and of the first failure."""
    parts = {
        claim_id: _claim_report(problem, controller.states[claim_id], controller.folder, ledger)
        for claim_id, problem in controller.problems.items()
    }
    complete = controller.finished and all(
        part.standing != "incomplete" and was_tested(part) for part in parts.values()
    )
    return with_falsifiers(Report(complete=complete, claims=parts, versions=library_versions()))


def was_tested(claim: ClaimReport) -> bool:
    """By this hunt, whatever the ledger says of the claim."""
    return bool(claim.hunt and (claim.hunt.mechanisms or claim.hunt.held >= LEAST_IN_SCOPE))


def _claim_report(problem: SearchProblem, state: ClaimState, folder: Folder, ledger: Ledger) -> ClaimReport:
    claim, tally, unsettled = problem.claim, state.tally, len(state.candidates) + len(state.unresolved)
    mechanisms = [
        MechanismReport(
            **dict(_example_report(found.find, folder)),
            mechanism=found.words,
            shrunk=found.find.stage == "shrink",
            alike=found.alike,
        )
        for found in distinct(state.finds)
    ]
    share = UndecidedShare.of(state.sample.undecided, state.sample.in_scope)
    survived = len(tally.held) >= LEAST_IN_SCOPE and not unsettled and not share.is_too_large
    # Failing to find a counterexample again does not bring a refuted claim back.
    banked = [str(path) for path in ledger.banked(claim.id) if ledger.standing(claim.id) == "refuted"]
    return ClaimReport(
        says=claim.says,
        standing="refuted" if mechanisms or banked else "stands" if survived else "incomplete",
        proved=claim.proved if survived and not (mechanisms or banked) else None,
        **{name: getattr(tally, name) for name in COUNTS},
        undecided_share=None if mechanisms else share,
        open_cases=sorted(filter(None, (_saved(row, folder) for row in tally.open_cases.values()))),
        counterexamples=[found.spec for found in mechanisms if found.spec] or banked,
        news="NEW COUNTEREXAMPLE" if mechanisms and ledger.standing(claim.id) == "stands" else None,
        hunt=HuntReport(
            seed=problem.seed,
            mechanisms=mechanisms,
            closest_calls=[]
            if mechanisms
            else [_example_report(row, folder, "closest") for row in tally.closest_calls],
            unguided=_unguided_rate(tally),
            held=len(tally.held),
            unsettled=unsettled,
            failures={failure: tally.failures[failure] for failure in FAILURES},
            first_failure=_example_report(tally.first_failure, folder, "failed") if tally.first_failure else None,
        ),
    )


def _saved(row: LogRow, folder: Folder, subfolder: str | None = None) -> str | None:
    path = folder.spec_file(row, subfolder)
    with suppress(InvalidInput):
        if not path.exists():
            row.subject.save(path)
    return str(path) if path.exists() else None


def _example_report(row: LogRow, folder: Folder, subfolder: str | None = None) -> ExampleReport:
    return ExampleReport(
        spec=_saved(row, folder, subfolder),
        substrate=describe.sentence(row.subject),
        formula=describe.formula(row.subject),
        outcome=row.outcome,
        margin=row.conclusion_margin,
        evidence=row.evidence,
    )


def _unguided_rate(tally: Tally) -> UnguidedRate:
    draws, violations = tally.unguided.total(), tally.unguided["violated"]
    unknown = sum(tally.unguided[outcome] for outcome in ("undecided", *FAILURES))
    return UnguidedRate(
        draws=draws,
        violations=violations,
        unknown=unknown,
        confidence=CONFIDENCE,
        at_most=rate_bound(violations, draws, CONFIDENCE),
        at_most_if_unknown_violate=rate_bound(violations + unknown, draws, CONFIDENCE),
    )


def hunt_summary(report: Report, names: Mapping[str, str], ledger: Ledger, options: Sequence[str]) -> Iterator[str]:
    """`names` are the claims as the user named them, and `options` go on the end of each suggested command."""
    rows = []
    for claim_id, claim in report.claims.items():
        hunt = claim.hunt
        assert hunt
        yield f"\n{claim_id}: {claim.says}"
        yield from _mechanism_lines(hunt) if hunt.mechanisms else _closest_call_lines(claim, hunt)
        if hunt.mechanisms and claim.counterexamples:
            arguments = [as_argument(claim.counterexamples[0]), "--claim", names[claim_id], *options]
            yield f"  replay: {join(['shadowlaw', 'check', *arguments])}"
            if claim.news:
                yield f"  bank:   {join(['shadowlaw', 'bank', *arguments])}"
        if claim.open_cases and not hunt.mechanisms:
            arguments = [as_argument(claim.open_cases[0]), "--claim", names[claim_id], *options]
            yield f"  open cases: {len(claim.open_cases)}, in {Path(claim.open_cases[0]).parent}"
            yield f"  look closer: {join(['shadowlaw', 'check', *arguments])}"
        if hunt.first_failure:
            counts = ", ".join(f"{count} {failure}" for failure, count in hunt.failures.items() if count)
            yield f"  no answer: {counts}. The first: {hunt.first_failure.evidence} ({hunt.first_failure.spec})"
        note = claim.news or ("already in the ledger" if ledger.standing(claim_id) == "refuted" else "")
        note = note or (TOO_OFTEN_UNDECIDED if claim.is_too_open else "")
        rows.append(ClaimRow.of(claim_id, claim)._replace(news=note))
    yield ""
    yield from table(standings(rows, "standing", "tried", "in_scope", "mechanisms", "news"))


def _mechanism_lines(hunt: HuntReport) -> Iterator[str]:
    for number, found in enumerate(hunt.mechanisms[:MOST_LISTED], start=1):
        remarks = [*([f"{found.alike} more alike"] if found.alike else []), *([] if found.shrunk else ["not shrunk"])]
        yield f"  {number}. {found.mechanism}" + (f" ({', '.join(remarks)})" if remarks else "")
        if number == 1:
            yield f"     {found.substrate}"
            yield f"     {found.evidence}"
        yield f"     {found.spec}"
    if len(hunt.mechanisms) > MOST_LISTED:
        yield f"  … and {len(hunt.mechanisms) - MOST_LISTED} more in the report"


def _closest_call_lines(claim: ClaimReport, hunt: HuntReport) -> Iterator[str]:
    rate = hunt.unguided
    if not was_tested(claim):
        yield (
            f"  not tested: {claim.in_scope} substrates were in scope, the claim was shown to hold on "
            f"{hunt.held} distinct ones, and a test needs {LEAST_IN_SCOPE}"
        )
    else:
        cautious = f" ({rate.at_most_if_unknown_violate:.2g} if the {rate.unknown} unknown ones count)"
        yield (
            f"  none found. {rate.violations} of {rate.draws} unguided draws screened as violations: a rate of "
            f"at most {rate.at_most:.2g} at {rate.confidence:.0%} confidence{cautious if rate.unknown else ''}"
        )
    if claim.undecided_share and claim.undecided_share.in_scope:
        yield f"  {claim.undecided_share.words}"
    if hunt.unsettled:
        yield (
            f"  {hunt.unsettled} candidates have no confirmation either way. A hunt with this folder as its --out "
            "tries them again, and --timeout gives them longer"
        )
    for call in hunt.closest_calls:
        yield f"  close call, margin {call.margin:+.3f} ({call.outcome}): {call.spec}"
