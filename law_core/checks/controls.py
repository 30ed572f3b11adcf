"""Controls: runs whose answer is known, to show that the measurement can say no."""

import math
from dataclasses import replace

from law_core import verdicts
from law_core._support.streams import spawned
from law_core.checks.checklist import Answer, checks_of
from law_core.checks.records import leg_of
from law_core.checks.study import Study
from law_core.findings import compare, fact
from law_core.readers.frozen.reader import score_cell

# Under the null, disc has a standard error of about 1/√n.
NULL_STANDARD_ERRORS = 4.5


def shuffled_label_null(study: Study, lam: float) -> Answer:
    """With x_d shuffled against the shadows, the probes must find nothing (§3.13)."""
    cell = study.draw(lam)
    shuffled = replace(cell, classes=spawned(study.protocol.seed, "null", lam).permutation(cell.classes))
    disc = score_cell(study.substrate, shuffled, study.fits, ["disc"]).best("disc")
    chance = NULL_STANDARD_ERRORS / math.sqrt(study.protocol.n)
    return Answer.of(compare("|disc| on shuffled labels", abs(disc), chance, at_least=False), disc=disc)


def gives_verdict(study: Study, expected: str) -> Answer:
    """The whole frozen protocol on one substrate must end in the expected branch."""
    leg = leg_of([check.run() for check in checks_of(study, ["frozen"], (), "none") if check.kind != "audit"], "frozen")
    verdict = verdicts.single(leg) if leg else verdicts.INCOMPLETE
    last = study.scores(study.protocol.lambdas[-1])
    shown = ", ".join(f"{variable}(λ_max) = {last.best(variable):.3f}" for variable in study.substrate.variables)
    return Answer.of(fact(verdict == expected, f"{verdict}, expected {expected} ({shown})"), verdict=verdict)
