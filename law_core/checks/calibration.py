"""Calibration (§3.7): what a planned run is likely to show, learnt without scoring its data seed.

A small pilot on the throwaway seed gives the curves, and so the λ at which each gate is decided. Those cells alone are
then rehearsed at the planned n. The power is the chance that one more score clears the gate, by Student's predictive
distribution for the rehearsals' scores.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field
from scipy.special import stdtr

from law_core import thresholds
from law_core._support.documents import Model
from law_core._support.errors import InvalidInput
from law_core._support.store import Store
from law_core._support.streams import seed_from, spawned
from law_core.checks.prediction import CurveOutline, Prediction
from law_core.gates import preflight_threshold
from law_core.model.cells import draw_cell
from law_core.model.protocol import CALIBRATION, Protocol
from law_core.model.substrate import Substrate, Variable
from law_core.readers import Interval
from law_core.readers.frozen.reader import score_cell

# Each costs a cell's fits at every gate, and four already tell a safe margin from a close one.
REHEARSALS = 4

Curves = Mapping[Variable, Sequence[float]]


def pilot_of(planned: Protocol) -> Protocol:
    """The planned grid on the throwaway seed. Refuses a plan with which it would share a random stream."""
    pilot = replace(planned, n=min(planned.n, CALIBRATION.n), seed=CALIBRATION.seed)
    thrown_away = {run.cell_seed(lam) for run in (pilot, *rehearsals_of(planned)) for lam in planned.lambdas}
    for lam in planned.lambdas:
        if planned.cell_seed(lam) in thrown_away:
            raise InvalidInput(
                f"seed={planned.seed}: its cell at λ = {lam:g} has the random stream of a calibration cell "
                f"(seed {pilot.seed}), so it would be scored before the run. Choose another data seed."
            )
    return pilot


def rehearsals_of(planned: Protocol) -> list[Protocol]:
    """The planned run, at its own n, on seeds spawned from the throwaway one."""
    rng = spawned(CALIBRATION.seed, "rehearsals")
    return [replace(planned, seed=seed_from(rng)) for _ in range(REHEARSALS)]


def prediction_from(lambdas: Sequence[float], curves: Curves) -> Prediction:
    return {variable: CurveOutline.of(lambdas, curve) for variable, curve in curves.items()}


@dataclass(frozen=True)
class Criterion:
    """One gate, at the λ where it is decided."""

    gate: str
    variable: Variable
    lam: float
    threshold: float
    at_least: bool

    def __str__(self) -> str:
        return f"{self.variable}({self.lam:g}) {'≥' if self.at_least else '≤'} {self.threshold:.2f}"

    def score(self, substrate: Substrate, rehearsal: Protocol, fits: Store) -> float:
        cell = draw_cell(substrate, self.lam, rehearsal)
        return score_cell(substrate, cell, fits, [self.variable]).best(self.variable)

    def power(self, scores: Sequence[float], n: int) -> float:
        """The chance that one more score clears the threshold, by Student's predictive distribution."""
        margin = (float(np.mean(scores)) - self.threshold) * (1 if self.at_least else -1)
        # Equal scores do not show that there is no scatter: one row in n moves a score by about 1/n.
        scatter = max(float(np.std(scores, ddof=1)), 1 / n)
        return float(stdtr(len(scores) - 1, margin / (scatter * math.sqrt(1 + 1 / len(scores)))))


def criteria(lambdas: Sequence[float], pilot: Curves, *, blind: bool = False) -> Iterator[Criterion]:
    """A substrate that is `blind` to x_c owes no preflight for it."""
    for variable in pilot:
        if not (blind and variable == "cont"):
            yield Criterion("readable", variable, 0.0, preflight_threshold(variable), at_least=True)
    if "cont" in pilot:
        yield Criterion("resists", "cont", lambdas[-1], thresholds.CONT_RESISTS, at_least=False)
    if "disc" in pilot:
        _, weakest = max((-score, lam) for score, lam in zip(pilot["disc"], lambdas, strict=True))
        yield Criterion("determined", "disc", weakest, thresholds.DISC_DETERMINED, at_least=True)


class Power(Model):
    # Under the key that a stored calibration gives it.
    criterion: Criterion = Field(alias="hurdle")
    # The frozen probes' score in each rehearsal.
    scores: Sequence[float]
    power: float
    # What any reader could recover there, whatever n is.
    ideal: Interval
