"""What only a hunt adds to a claim's report. docs/hunting.md describes each field."""

from collections.abc import Mapping, Sequence

from law_core._support.documents import Model


class ExampleReport(Model):
    # None where the file could not be written; the log has the spec.
    spec: str | None
    substrate: str
    formula: str
    outcome: str
    # The conclusion's, since a search keeps to the edge of the premise on purpose.
    margin: float | None
    evidence: str


class MechanismReport(ExampleReport):
    mechanism: str
    shrunk: bool
    # Further candidates with the same traits. Most were screened only.
    alike: int


class UnguidedRate(Model):
    draws: int
    # As screened.
    violations: int
    # Undecided, crashed, hung or NaN.
    unknown: int
    confidence: float
    at_most: float
    at_most_if_unknown_violate: float


class HuntReport(Model):
    seed: int
    mechanisms: Sequence[MechanismReport]
    closest_calls: Sequence[ExampleReport]
    unguided: UnguidedRate
    # Distinct substrates on which the claim was shown to hold, counted no further than it needs to stand.
    held: int
    # Candidates that have no confirmation either way.
    unsettled: int
    failures: Mapping[str, int]
    first_failure: ExampleReport | None
