"""Deliberately over-stated claims, each broken by about one unguided draw in a thousand, or fewer."""

from functools import partial

from law_core.claims import Claim
from law_core.claims.floor_words import FAINT_SHARE, faint, fine_grained
from law_core.claims.signature import linear
from law_core.claims.words import resists
from law_core.findings import compare

# Small ensembles keep an evaluation to a few milliseconds.
MOST_K = 16


def moment(measure, threshold, *, at_least):
    """A premise on the sub-unit's moments at the largest spread."""

    def premise(trial):
        value = measure(trial.signature(trial.protocol.lambdas[-1]))
        return compare(measure.__name__, value, threshold, at_least=at_least, scale=abs(value) + threshold)

    return premise


def recovers(variable, threshold, *, at_least, one_unit=False, lam=2.0):
    def word(trial):
        reader = trial.one_unit if one_unit else trial.ideal
        return reader.compare(variable, lam, threshold, at_least=at_least)

    return word


# The search was tuned on these.
TUNING = (
    Claim(
        "barely-visible-survives",
        "a linear reader's share is at least 0.083 ⇒ does not resist",
        moment(linear.share, 0.083, at_least=True),
        ~resists,
        needs=("cont",),
    ),
    Claim(
        "narrow-gap-survives",
        "a straight cut leaves 3.55 floor-widths between the classes ⇒ disc ≥ 0.89",
        moment(linear.gap, 3.55, at_least=True),
        recovers("disc", 0.89, at_least=True),
        needs=("disc",),
    ),
    Claim(
        "averaging-gains-little",
        "one sub-unit gives cont ≤ 0.2 ⇒ the average gives cont ≤ 0.8",
        recovers("cont", 0.2, at_least=False, one_unit=True),
        recovers("cont", 0.8, at_least=False),
        needs=("cont",),
        averaging=True,
    ),
    Claim(
        "spread-helps-little",
        "cont(0) ≤ 0.3 ⇒ cont(2) ≤ 0.8",
        recovers("cont", 0.3, at_least=False, lam=0.0),
        recovers("cont", 0.8, at_least=False),
        needs=("cont",),
    ),
    Claim(
        "stable-leaves-a-trace",
        "one sub-unit gives disc ≥ 0.95 ⇒ the average gives disc ≥ 0.2",
        recovers("disc", 0.95, at_least=True, one_unit=True),
        recovers("disc", 0.2, at_least=True),
        needs=("disc",),
        averaging=True,
    ),
    Claim(
        "dim-resists",
        "x_c's share of a fine-grained floor is at most 0.112 ⇒ resists",
        fine_grained & partial(faint, slack=0.112 / FAINT_SHARE),
        resists,
        needs=("cont",),
    ),
)


def implies(claim_id, variable, premise, conclusion):
    """Each side is (λ, "≥" or "≤", a recovery), with "one" for the λ of one sub-unit at the largest spread."""

    def word(lam, sign, level):
        return recovers(variable, level, at_least=sign == "≥", one_unit=lam == "one", lam=2.0 if lam == "one" else lam)

    says = " ⇒ ".join(f"{variable}({lam}) {sign} {level}" for lam, sign, level in (premise, conclusion))
    return Claim(claim_id, says, word(*premise), word(*conclusion), needs=(variable,))


# Written once the search was fixed. Each conclusion's level leaves at most 2 of 2,500 unguided draws beyond it.
HELD_OUT = (
    implies("lost-early-stays-low", "cont", (0.5, "≤", 0.3), (2.0, "≤", 0.8)),
    implies("sharp-units-leave-a-trace", "cont", ("one", "≥", 0.8), (2.0, "≥", 0.12)),
    implies("slight-spread-costs-little", "cont", (0.0, "≥", 0.9), (0.1, "≥", 0.55)),
    implies("lost-classes-stay-lost", "disc", (0.5, "≤", 0.3), (2.0, "≤", 0.7)),
    implies("mute-units-vote-poorly", "disc", ("one", "≤", 0.15), (2.0, "≤", 0.22)),
    implies("classes-fade-slowly", "disc", (1.0, "≥", 0.95), (2.0, "≥", 0.06)),
)
