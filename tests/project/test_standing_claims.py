"""The long search of the standing claims, at a size that a test can afford."""

from dataclasses import replace

import pytest

from adversarial_substrates.ledger import PACKAGED, Ledger
from adversarial_substrates.spec import Spec
from benchmarks import standing_claims, surveying
from falsifiers.catalogue import CLAIMS
from law_core.claims import judge
from law_core.findings import Finding, fact
from tests.support.stubs import Curves, trial

CLAIM = "injective-determines"


def test_a_resumed_search_ends_where_an_unbroken_one_does(tmp_path):
    whole = standing_claims.search([CLAIM], 6, 1, tmp_path / "whole", batch=4)
    assert standing_claims.search([CLAIM], 2, 1, tmp_path / "parts", batch=4) != whole
    assert standing_claims.search([CLAIM], 6, 1, tmp_path / "parts", batch=4) == whole
    with pytest.raises(SystemExit, match="a run on seed 1"):
        standing_claims.search([CLAIM], 6, 2, tmp_path / "parts")


@pytest.mark.parametrize(
    ("truth", "outcome", "folder"), [(None, "undecided", "open"), (False, "violated", "violations")]
)
def test_what_counts_against_a_claim_is_saved(tmp_path, monkeypatch, truth, outcome, folder):
    rigged = replace(CLAIMS[CLAIM], premise=lambda _: fact(True, ""), conclusion=lambda _: Finding(truth, 0, ""))
    monkeypatch.setitem(CLAIMS, CLAIM, rigged)
    assert standing_claims.search([CLAIM], 3, 1, tmp_path, batch=3)[CLAIM] == {"judged": 3, "in_scope": 3, outcome: 3}
    assert len({Spec.load(path) for path in (tmp_path / folder / CLAIM).iterdir()}) == 3


def test_every_standing_conjecture_can_be_loosened():
    ledger = Ledger.open(PACKAGED)
    conjectures = {name for name, claim in CLAIMS.items() if ledger.standing(name) == "stands" and not claim.proved}
    assert conjectures == set(standing_claims.LOOSENED)


@pytest.mark.parametrize("cont", [0.05, (0, 1), 0.5])
@pytest.mark.parametrize("disc", [1, (0.9, 1), 0.5])
def test_a_crossover_has_the_same_outcome_by_halves(cont, disc):
    claim = replace(CLAIMS["mirrored-and-sortable-cross-over"], premise=lambda _: fact(True, ""))
    asked = trial(Curves((1, 1, cont), (1, 1, disc)))
    assert surveying._judged_by_halves(claim, [asked, asked]).outcome == judge(claim, asked).outcome
