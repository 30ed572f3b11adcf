"""Claims about shadows. Each is written once; the test modules, the hunt and `check` all judge it."""

from law_core.claims import repaired, worded
from law_core.claims.claim import Claim, Judgement, Outcome, judge, screen_and_confirm
from law_core.claims.trial import Trial

CLAIMS: dict[str, Claim] = {claim.id: claim for claim in (*worded.CLAIMS, *repaired.CLAIMS)}

__all__ = ["CLAIMS", "Claim", "Judgement", "Outcome", "Trial", "judge", "screen_and_confirm"]
