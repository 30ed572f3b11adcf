"""A project's ledger on top of the packaged one."""

import json
import shutil

import pytest

from adversarial_substrates.ledger import PACKAGED, Ledger, LedgerFile, bank
from adversarial_substrates.spec import Channel, Spec
from falsifiers.catalogue import CLAIMS
from law_core import InvalidInput
from tests.support.report_samples import STORED

SPEC = Spec(continuous=Channel(carrier="amplitude", spread="adds"))
OURS = Ledger.open(PACKAGED)
# What the first release's `bank` started a project's ledger from.
COPY = STORED / "copied-ledger.json"


def answers(ledger, *others):
    """All that a ledger says of what it, or one of the others, has an entry for."""
    files = [layer.content for source in (ledger, *others) for layer in source.layers]
    known = [part for file in files for part in (file.known_failures, file.known_undecided)]
    checks = {(name, key) for part in known for name in part for key in part[name]}
    return (
        {claim: (ledger.standing(claim), ledger.banked(claim)) for file in files for claim in file.claims},
        {check: (ledger.known_failure(*check), ledger.known_undecided(*check)) for check in checks},
    )


def test_banking_copies_nothing_of_ours_and_twice_changes_nothing(tmp_path):
    [saved] = {bank(tmp_path / "law-ledger.json", "crossover", SPEC) for _ in range(2)}
    ledger = Ledger.find(tmp_path)
    assert set(tmp_path.rglob("*.json")) == {ledger.path, saved}
    assert (list(ledger.content.claims), ledger.content.known_failures) == (["crossover"], {})
    assert ledger.banked("crossover") == [*OURS.banked("crossover"), saved]
    assert ledger.banked_against(SPEC.name) == ["crossover"]
    assert ledger.known_failure("S1", "ideal-resists")


def test_a_project_can_refute_what_stands_for_us(tmp_path):
    saved = bank(tmp_path / "law-ledger.json", "injective-determines", SPEC)
    ledger = Ledger.find(tmp_path)
    assert (ledger.standing("injective-determines"), ledger.banked("injective-determines")) == ("refuted", [saved])


def test_an_old_copy_of_the_packaged_ledger_says_what_todays_does():
    """Were we to withdraw an entry, the copies would still hold it, and would need a migration."""
    copy = Ledger.open(COPY)
    assert answers(copy) == answers(OURS, copy)
    assert copy.is_constructed("injective-determines-probes", *copy.banked("injective-determines-probes"))


def test_an_upgrade_reaches_a_copy_by_which_the_claim_stands(tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    upgraded = shutil.copy(PACKAGED, tmp_path / "site" / "ledger.json")
    monkeypatch.setattr("adversarial_substrates.ledger.PACKAGED", upgraded)
    saved = bank(upgraded, "injective-determines", SPEC)
    copy = Ledger.open(COPY)
    assert copy.content.claims["injective-determines"].standing == "stands"
    assert (copy.standing("injective-determines"), copy.banked("injective-determines")) == ("refuted", [saved])


def test_a_standalone_ledger_knows_only_its_own_entries(tmp_path):
    (path := tmp_path / "law-ledger.json").write_text(json.dumps({"version": 1, "standalone": True}))
    bank(path, "mine", SPEC)
    ledger = Ledger.find(tmp_path)
    assert (ledger.claim_ids, ledger.standing("crossover")) == (["mine"], "stands")
    assert ledger.known_failure("S1", "ideal-resists") is None


def test_the_packaged_ledger_names_only_real_claims_and_every_banked_file():
    assert set(OURS.claim_ids) <= set(CLAIMS)
    assert {path for claim in CLAIMS for path in OURS.banked(claim)} == set(PACKAGED.parent.glob("bank/*/*.json"))


def test_a_refutation_needs_evidence():
    with pytest.raises(InvalidInput, match="at least one banked spec"):
        LedgerFile.parse({"version": 1, "claims": {"crossover": {"standing": "refuted"}}}, "ledger")
