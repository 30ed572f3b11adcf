"""What a claim is, and how it is judged on one substrate."""

import re
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from law_core import thresholds
from law_core._support.errors import InvalidInput, flag
from law_core._support.store import Store
from law_core.claims.signature.moments import other_model
from law_core.claims.trial import Trial
from law_core.findings import Finding, fact
from law_core.model.protocol import FROZEN, Protocol
from law_core.model.substrate import Substrate, Variable
from law_core.readers import READERS, ReaderName
from law_core.readers.ideal.effort import CONFIRM, SCREEN

Outcome = Literal["holds", "violated", "out_of_scope", "undecided"]

VARIABLE_NAMES: dict[Variable, str] = {"cont": "x_c", "disc": "x_d"}
# An id also names files, so it is kept to characters that are safe in any of them.
ID_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,79}$"


@dataclass(frozen=True)
class Claim:
    """A conjecture about shadows: wherever the premise holds, so does the conclusion.

    `check` judges a claim on one substrate, and `hunt` and `claim_checks` search for a substrate that breaks it.

    Parameters
    ----------
    id : str
        Up to 80 letters, digits, "-" and "_". It names the claim in reports and ledgers, so a changed statement needs a
        new one.
    says : str
        The claim in words.
    premise, conclusion : callable
        Each maps a `Trial` to a `Finding`. The premise must not use the measurement that the conclusion is about.
    needs : tuple of {"cont", "disc"}, optional
        The variables that a substrate must hide to be in scope.
    averaging : bool, default False
        The claim is about averaging, so K must be at least 16.
    encoded : bool, default False
        The claim is about an x_c that is read through an integer invariant, so a substrate must have a twin.
    floor : bool, default False
        The claim uses `floor_words`, which need noise of one width, equally likely classes, and no circle.
    single_unit : bool, default False
        The claim is about one sub-unit with no spread, and its searches draw only those.
    smeared, spared : tuple of {"cont", "disc"}, optional
        Variables on which searches should mostly draw a strong spread, or a weak one. The scope is unchanged.
    coarse : bool, default False
        Searches should mostly draw small ensembles. The scope is unchanged.
    reader : {"ideal", "frozen"}, default "ideal"
        The reader that the claim uses. A run without that reader leaves the claim out.
    repair : bool, default False
        The claim is an attempt to make the law quantitative, and not the paper's own.
    proved : bool, default False
        The claim is a theorem, so its searches test only the numerics, and a hunt gives it less time.
    refutation : str, optional
        What a counterexample shows, in plain words. Only a built-in claim whose fall refutes the law itself has one,
        and only such a claim can fire a falsifier.
    module : str, optional
        The falsifier that a built-in claim belongs to, such as "no_crossover".

    Raises
    ------
    InvalidInput
        If an argument is wrong.

    References
    ----------
    Sundog Research Lab, *Phase 5 — Cross-Substrate Sameness*, §5. docs/law.md states its falsifiers as claims.

    Examples
    --------
    Averaging is how a position is measured, so a position does not wash out:

    >>> from law_core import Substrate
    >>> from law_core.claims.words import readable, resists
    >>> washes_out = Claim("washes-out", "readable ⇒ resists", readable, resists, needs=("cont",))
    >>> position = Substrate("position", lambda units: (units.x_c + units.spread)[:, None], x_c=(-1, 1))
    >>> confirm(washes_out, position).outcome
    'violated'
    """

    id: str
    says: str
    premise: Callable[[Trial], Finding]
    conclusion: Callable[[Trial], Finding]
    _: KW_ONLY
    needs: tuple[Variable, ...] = ()
    averaging: bool = False
    encoded: bool = False
    floor: bool = False
    single_unit: bool = False
    smeared: tuple[Variable, ...] = ()
    spared: tuple[Variable, ...] = ()
    coarse: bool = False
    reader: ReaderName = "ideal"
    repair: bool = False
    proved: bool = False
    refutation: str = ""
    module: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.id, str) or not re.fullmatch(ID_PATTERN, self.id):
            raise InvalidInput(f"claim id {self.id!r}: use up to 80 letters, digits, '-' and '_'.")
        if not (callable(self.premise) and callable(self.conclusion)):
            raise InvalidInput(f"{self.id}: give the premise and the conclusion as functions of a trial.")
        if not isinstance(self.says, str):
            raise InvalidInput(f"{self.id}: says={self.says!r}. Give the claim in words.")
        for name in ("needs", "smeared", "spared"):
            scores = getattr(self, name)
            if not isinstance(scores, tuple | list | set) or any(score not in (*VARIABLE_NAMES,) for score in scores):
                raise InvalidInput(f"{self.id}: {name}={scores!r}. Give a tuple of 'cont' and 'disc'.")
        if set(self.smeared) & set(self.spared):
            raise InvalidInput(f"{self.id}: a variable cannot be both smeared and spared.")
        for name in ("averaging", "encoded", "floor", "single_unit", "coarse", "repair", "proved"):
            flag(f"{self.id}: {name}", getattr(self, name))
        if self.single_unit and (self.smeared or self.spared or self.coarse):
            raise InvalidInput(f"{self.id}: single_unit draws no spread, so smeared, spared and coarse have no effect.")
        if self.reader not in READERS:
            raise InvalidInput(f"{self.id}: reader={self.reader!r}. Give 'ideal' or 'frozen'.")

    def exclusion(self, substrate: Substrate) -> str | None:
        """Why the claim cannot be about this substrate, whatever is measured."""
        for variable in self.needs:
            if variable not in substrate.variables:
                return f"there is no {VARIABLE_NAMES[variable]}"
        if self.averaging and substrate.k < thresholds.AVERAGING_K:
            return f"K = {substrate.k} is under {thresholds.AVERAGING_K}"
        if self.encoded and substrate.twin is None:
            return "x_c is not declared to be read through an integer invariant"
        return other_model(substrate) if self.floor else None


@dataclass(frozen=True)
class Judgement:
    """The conclusion is measured only where the premise was shown to hold."""

    premise: Finding
    conclusion: Finding | None = None

    @property
    def in_scope(self) -> bool:
        return self.conclusion is not None

    @property
    def outcome(self) -> Outcome:
        if self.conclusion is None:
            return "out_of_scope" if self.premise.truth is False else "undecided"
        return outcome_of(self.conclusion)

    @property
    def margin(self) -> float:
        """How far the substrate is from breaking the claim; negative where it seems to."""
        if self.conclusion is None:
            return max(0.0, -self.premise.margin)
        return max(-self.premise.margin, self.conclusion.margin)

    @property
    def evidence(self) -> str:
        if self.conclusion is None:
            return self.premise.evidence
        link = "but" if self.conclusion.truth is False else "and"
        return f"{self.premise.evidence}; {link} {self.conclusion.evidence}"


def outcome_of(finding: Finding) -> Outcome:
    return "undecided" if finding.truth is None else "holds" if finding.truth else "violated"


def judge(claim: Claim, trial: Trial) -> Judgement:
    """Measure the premise and, where it is shown to hold, the conclusion."""
    excluded = claim.exclusion(trial.substrate)
    premise = fact(False, excluded) if excluded else claim.premise(trial)
    return Judgement(premise, claim.conclusion(trial) if premise.truth else None)


def screen(claim: Claim, substrate: Substrate, protocol: Protocol = FROZEN, fits: Store | None = None) -> Judgement:
    """A quick look, at an error rate of 1%. What it calls violated is only a candidate."""
    return judge(claim, Trial(substrate, protocol, SCREEN, fits or Store()))


def confirm(claim: Claim, substrate: Substrate, protocol: Protocol = FROZEN, fits: Store | None = None) -> Judgement:
    """A thorough look, on streams that no screen has used, at an error rate of one in a million."""
    return judge(claim, Trial(substrate, protocol, CONFIRM, fits or Store()))


def screen_and_confirm(
    claim: Claim, substrate: Substrate, protocol: Protocol = FROZEN, fits: Store | None = None
) -> Judgement:
    """A candidate is confirmed. An undecided conclusion may hide one, and gets the thorough look too."""
    return judge_twice(claim, *(Trial(substrate, protocol, effort, fits or Store()) for effort in (SCREEN, CONFIRM)))


def judge_twice(claim: Claim, quick: Trial, thorough: Trial) -> Judgement:
    """As `screen_and_confirm`, on trials that several claims can share."""
    judgement = judge(claim, quick)
    if not judgement.in_scope or judgement.outcome == "holds":
        return judgement
    conclusion = claim.conclusion(thorough)
    # Only what counts against the claim needs its premise measured again.
    premise = judgement.premise if conclusion.truth else claim.premise(thorough)
    return Judgement(premise, conclusion if premise.truth else None)
