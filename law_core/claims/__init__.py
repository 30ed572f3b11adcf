"""What a claim about shadows is made of. The built-in claims are stated in the falsifier modules."""

from law_core.claims.claim import Claim, Judgement, Outcome, confirm, judge, screen, screen_and_confirm
from law_core.claims.predicates import Predicate
from law_core.claims.trial import Trial

__all__ = ["Claim", "Judgement", "Outcome", "Predicate", "Trial", "confirm", "judge", "screen", "screen_and_confirm"]
