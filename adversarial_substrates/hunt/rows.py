"""One judged substrate. The rows in a hunt's log are its whole state."""

import re
from typing import Literal, Self

from pydantic import Field

from adversarial_substrates.spec import Spec
from law_core.claims import Judgement, Outcome
from law_core.claims.claim import ID_PATTERN
from law_core.documents import Model
from law_core.findings import Finding

Stage = Literal["unguided", "guided", "confirm", "recheck", "shrink"]
Failure = Literal["crashed", "hung", "nan"]
FAILURES: tuple[Failure, ...] = ("crashed", "hung", "nan")

# A fact's margin is infinite, and JSON has no such number.
WIDEST_MARGIN = 1e6
LONGEST_EVIDENCE = 2000
MOST_SECONDS = 1e10


class Row(Model):
    claim: str = Field(pattern=ID_PATTERN)
    # `Quarry.code` when the row was judged.
    code: str = ""
    # The later stages repeat the episode and step of the screen that they follow up.
    episode: int = Field(ge=0)
    step: int = Field(ge=0)
    stage: Stage
    outcome: Outcome | Failure = "crashed"
    margin: float | None = None
    # These two are at the ends of their brackets that lie farthest from a counterexample.
    premise_margin: float | None = None
    # None unless the substrate is in scope.
    conclusion_margin: float | None = None
    # The scores that a failed conclusion quotes, which tell the halves of a conjunction apart.
    fails_on: tuple[str, ...] = ()
    evidence: str = ""
    seconds: float = Field(default=0.0, ge=0, le=MOST_SECONDS)
    # The hunt's own clock, which stands still between runs.
    elapsed: float = Field(default=0.0, ge=0, le=MOST_SECONDS)
    spec: Spec

    @property
    def place(self) -> tuple[int, int]:
        return self.episode, self.step

    @property
    def is_screen(self) -> bool:
        return self.stage in ("unguided", "guided")

    @property
    def is_find(self) -> bool:
        return self.outcome == "violated" and not self.is_screen

    @property
    def in_scope(self) -> bool:
        return self.conclusion_margin is not None

    @property
    def looks_violated(self) -> bool:
        """A slight violation is undecided on the screen, though its whole bracket lies on the wrong side."""
        return self.outcome == "violated" or (self.outcome == "undecided" and (self.conclusion_margin or 0) < 0)

    def judged(self, judgement: Judgement, seconds: float) -> Self:
        conclusion = judgement.conclusion
        margins = {
            "margin": judgement.margin,
            "premise_margin": -_far_end(~judgement.premise),
            "conclusion_margin": None if conclusion is None else _far_end(conclusion),
        }
        finite = {
            name: min(max(float(margin), -WIDEST_MARGIN), WIDEST_MARGIN)
            for name, margin in margins.items()
            if margin is not None
        }
        failed = conclusion.evidence if conclusion is not None and conclusion.truth is False else ""
        fails_on = tuple(sorted(set(re.findall(r"\b(cont|disc)\(", failed))))
        measured = self.model_copy(update={**finite, "fails_on": fails_on})
        return measured.ended(judgement.outcome, judgement.evidence, seconds)

    def ended(self, outcome: Outcome | Failure, evidence: str, seconds: float) -> Self:
        text = str(evidence)[:LONGEST_EVIDENCE].encode(errors="replace").decode()
        return self.model_copy(update={"outcome": outcome, "evidence": text, "seconds": round(seconds, 4)})


def _far_end(finding: Finding) -> float:
    """The margin at the top of its bracket, which must fall below zero for the statement to be shown false.

    A search that followed the other end would be drawn to wide brackets, where the reader is weakest.
    """
    return finding.margin + {True: finding.width, None: finding.width / 2, False: 0.0}[finding.truth]
