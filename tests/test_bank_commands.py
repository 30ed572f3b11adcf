"""`shadowlaw bank` and `shadowlaw claims` in a project of one's own, and `claim_checks` on what they record."""

import shutil

import pytest
from hunt_helpers import ROOT, SUBJECTS, own

from adversarial_substrates.ledger import PACKAGED, Ledger
from adversarial_substrates.spec import Channel, Spec
from falsifiers.harness.cli import main
from falsifiers.harness.commands.bank import default_ledger

DROPS = Spec(continuous=Channel(carrier="phase", spread="drops"))
HARMLESS = Spec(continuous=Channel(carrier="phase"))
SHIFTED = Spec(continuous=Channel(carrier="amplitude", spread="adds"))

TEST = """
from mine import two_ways
from falsifiers import claim_checks

@claim_checks(two_ways)
def test_claim(check):
    check()
"""


@pytest.fixture(autouse=True)
def _in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    packaged = PACKAGED.read_bytes()
    yield
    assert PACKAGED.read_bytes() == packaged


def saved(spec, path):
    spec.save(path)
    return str(path)


def test_a_find_goes_into_the_projects_own_ledger_once(tmp_path, capsys):
    for _ in range(2):
        assert main(["bank", saved(DROPS, tmp_path / "find.json"), "--claim", own("two_ways")]) == 0
    ledger = Ledger.find(tmp_path)
    assert [Spec.load(path) for path in ledger.banked("two-ways")] == [DROPS]
    assert ledger.standing("crossover") == "refuted"
    assert all(path.is_relative_to(tmp_path) and path.exists() for path in ledger.banked("crossover"))
    capsys.readouterr()
    assert main(["claims"]) == 0
    standings = {tuple(line.split()[:2]) for line in capsys.readouterr().out.splitlines()}
    assert {("two-ways", "refuted"), ("crossover", "refuted"), ("injective-determines", "stands")} <= standings


def test_the_folder_of_a_find_names_its_claim(tmp_path):
    ledger = tmp_path / "elsewhere.json"
    ledger.write_text('{"version": 1}')
    assert main(["bank", saved(SHIFTED, tmp_path / "finds/lossy-resists/a.json"), "--ledger", str(ledger)]) == 0
    assert list(Ledger.open(ledger).content.claims) == ["lossy-resists"]
    assert not (tmp_path / "law-ledger.json").exists()


def test_a_loose_spec_is_banked_against_all_that_it_breaks(tmp_path):
    (tmp_path / "law-ledger.json").write_text('{"version": 1}')
    assert main(["bank", saved(SHIFTED, tmp_path / "a.json")]) == 0
    assert list(Ledger.find(tmp_path).content.claims) == ["lossy-resists"]


@pytest.mark.parametrize(
    ("spec", "place", "options", "complaint"),
    [
        (HARMLESS, "a.json", ["--claim", own("two_ways")], "two-ways: holds"),
        (DROPS, "a.json", ["--claim", own("fluke")], "fluke: holds"),
        (DROPS, "a.json", ["--claim", own("vacuous")], "vacuous: out of scope"),
        (DROPS.model_copy(update={"noise": 0.3}), "a.json", ["--claim", own("unruly")], "NaN"),
        (DROPS, "finds/two-ways/a.json", [], "Add --claim"),
        (DROPS, "a.json", ["--claim", "nonsense"], "unknown claim"),
        (DROPS, "a.json", ["--claim", own("two_ways"), "--ledger", "a.json"], "already uses that file"),
        (DROPS, "a.json", ["--claim", own("two_ways"), "--ledger", "a.json/ledger.json"], "cannot write"),
    ],
)
def test_nothing_else_is_banked(tmp_path, capsys, spec, place, options, complaint):
    assert main(["bank", saved(spec, tmp_path / place), *options]) == 2
    assert complaint in capsys.readouterr().err
    assert list(tmp_path.rglob("*.json")) == [tmp_path / place]


def test_only_a_checkout_writes_the_packaged_ledger(tmp_path, monkeypatch):
    installed = tmp_path / "adversarial_substrates" / "ledger.json"
    monkeypatch.setattr("falsifiers.harness.commands.bank.PACKAGED", installed)
    assert default_ledger(tmp_path) == tmp_path / "law-ledger.json"
    assert default_ledger(ROOT) == ROOT / "law-ledger.json"
    (tmp_path / "pyproject.toml").touch()
    assert default_ledger(tmp_path) == installed


@pytest.mark.slow
def test_pytest_holds_a_banked_find_of_ones_own_claim(pytester, monkeypatch):
    monkeypatch.chdir(pytester.path)
    mine = shutil.copy(SUBJECTS, pytester.path / "mine.py")
    pytester.makepyfile(test_mine=TEST)
    pytester.runpytest_subprocess().assert_outcomes(failed=1)

    assert main(["bank", saved(DROPS, pytester.path / "find.json"), "--claim", "mine.py:two_ways"]) == 0
    banked = pytester.runpytest_subprocess()
    banked.assert_outcomes(xfailed=2)
    assert banked.ret == 0

    mine.write_text(mine.read_text().replace('spread_does_not("drops", "flips")', "always"))
    repaired = pytester.runpytest_subprocess()
    repaired.assert_outcomes(passed=1, failed=1)
    repaired.stdout.fnmatch_lines(["*XPASS(strict)*"])
