"""A hunt's report: for each claim, the ways it breaks or how close it came."""

from contextlib import suppress

from adversarial_substrates import describe
from adversarial_substrates.hunt.chase import Chase
from adversarial_substrates.hunt.folder import Folder
from adversarial_substrates.hunt.hunter import Hunter
from adversarial_substrates.hunt.mechanisms import distinct
from adversarial_substrates.hunt.quarry import Quarry
from adversarial_substrates.hunt.rows import FAILURES, Row
from adversarial_substrates.hunt.tally import CONFIDENCE, Tally, rate_bound
from adversarial_substrates.ledger import Ledger
from adversarial_substrates.search import COUNTS, LEAST_IN_SCOPE
from falsifiers.harness.report.hunt_schema import Exhibit, HuntReport, MechanismReport, UnguidedRate
from falsifiers.harness.report.schema import ClaimReport, Report
from law_core.errors import InvalidInput
from law_core.frozen.scores import library_versions


def hunt_report(hunter: Hunter, ledger: Ledger) -> Report:
    """This also writes the spec files of the closest calls and of the first failure."""
    parts = {
        claim_id: _claim_report(quarry, hunter.chases[claim_id], hunter.folder, ledger)
        for claim_id, quarry in hunter.quarries.items()
    }
    complete = hunter.finished and all(part.standing != "incomplete" and was_tested(part) for part in parts.values())
    return Report(complete=complete, claims=parts, versions=library_versions())


def was_tested(claim: ClaimReport) -> bool:
    """By this hunt, whatever the ledger says of the claim."""
    return bool(claim.hunt and (claim.hunt.mechanisms or claim.hunt.held >= LEAST_IN_SCOPE))


def _claim_report(quarry: Quarry, chase: Chase, folder: Folder, ledger: Ledger) -> ClaimReport:
    claim, tally, unsettled = quarry.claim, chase.tally, len(chase.candidates) + len(chase.doubts)
    mechanisms = [
        MechanismReport(
            **dict(_exhibit(found.find, folder)),
            mechanism=found.words,
            shrunk=found.find.stage == "shrink",
            alike=found.alike,
        )
        for found in distinct(chase.finds)
    ]
    survived = len(tally.held) >= LEAST_IN_SCOPE and not unsettled
    # Failing to find a counterexample again does not bring a refuted claim back.
    banked = [str(path) for path in ledger.banked(claim.id) if ledger.standing(claim.id) == "refuted"]
    return ClaimReport(
        says=claim.says,
        standing="refuted" if mechanisms or banked else "stands" if survived else "incomplete",
        **{name: getattr(tally, name) for name in COUNTS},
        counterexamples=[found.spec for found in mechanisms if found.spec] or banked,
        news="NEW COUNTEREXAMPLE" if mechanisms and ledger.standing(claim.id) == "stands" else None,
        hunt=HuntReport(
            seed=quarry.seed,
            mechanisms=mechanisms,
            closest_calls=[] if mechanisms else [_exhibit(row, folder, "closest") for row in tally.closest_calls],
            unguided=_unguided_rate(tally),
            held=len(tally.held),
            unsettled=unsettled,
            failures={failure: tally.failures[failure] for failure in FAILURES},
            first_failure=_exhibit(tally.first_failure, folder, "failed") if tally.first_failure else None,
        ),
    )


def _exhibit(row: Row, folder: Folder, shelf: str | None = None) -> Exhibit:
    path = folder.spec_file(row, shelf)
    with suppress(InvalidInput):
        if not path.exists():
            row.spec.save(path)
    return Exhibit(
        spec=str(path) if path.exists() else None,
        substrate=describe.sentence(row.spec),
        formula=describe.formula(row.spec),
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
        at_most=rate_bound(violations, draws),
        at_most_if_unknown_violate=rate_bound(violations + unknown, draws),
    )
