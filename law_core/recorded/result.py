"""What the estimators found in recorded data, as it stands in the report."""

from collections.abc import Mapping, Sequence

from law_core._support.documents import Model
from law_core.model.substrate import Variable


class BestScore(Model):
    """The best estimator's recovery on unseen rows. `low` bounds the best of all readers; `high`, this one alone."""

    # The estimator's name, under the key that stored reports give it.
    witness: str
    # Negative where it does worse than a blind guess.
    score: float
    low: float
    high: float

    @property
    def estimator(self) -> str:
        return self.witness


class LearningPoint(Model):
    rows: int
    score: float


class Readout(Model):
    """One variable at one λ."""

    lam: float
    rows: int
    # The independent units among those rows.
    groups: int
    best: BestScore
    # The same estimators on shuffled labels.
    null: BestScore
    # The best estimator's score against the rows that it learnt from.
    learning_curve: Sequence[LearningPoint]


class Detection(Model):
    """The weakest planted signal, as a recovery, that was caught in every trial; None if none was."""

    lam: float
    trials: int
    weakest_caught: float | None


class RecordedResult(Model):
    # Of the table as it was given, before any averaging.
    rows: int
    # Those of them that had a missing value.
    rows_left_out: int = 0
    features: int
    # Of an x_c that is an angle.
    period: float | None = None
    classes: Sequence[str]
    confidence: float
    # One for each λ.
    readouts: Mapping[Variable, Sequence[Readout]]
    # These two are about the largest λ.
    detection: Mapping[Variable, Detection]
    statements: Mapping[Variable, str]
    # Only where the table is too small to show that a variable is kept: the independent rows or groups at each λ.
    groups_needed: Mapping[Variable, int] = {}
