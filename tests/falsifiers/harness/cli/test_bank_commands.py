"""`shadowlaw bank` and `shadowlaw claims` in a project of one's own, and `claim_checks` on what they record."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from adversarial_substrates.ledger import PACKAGED, Ledger, bank
from adversarial_substrates.spec import Channel, Spec
from falsifiers.harness.cli import main
from falsifiers.harness.cli.bank import default_ledger
from tests.support.hunt_helpers import SUBJECTS, contents, own, restricted
from tests.support.manual import ROOT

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
def _packaged_ledger_is_left_alone(own_folder):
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
    capsys.readouterr()
    assert main(["claims"]) == 0
    standings = {tuple(line.split()[:2]) for line in capsys.readouterr().out.splitlines()}
    assert {("two-ways", "refuted"), ("crossover", "refuted"), ("injective-determines", "stands")} <= standings


def test_every_claim_that_is_named_is_tried(tmp_path, capsys):
    assert main(["bank", saved(DROPS, tmp_path / "find.json"), "--claim", own("two_ways"), "--claim", own("true")]) == 0
    assert Ledger.find(tmp_path).standing("two-ways") == "refuted"
    assert re.search(r"not banked against these.*\n  \S+: holds", capsys.readouterr().out)


def test_a_find_banked_from_a_subfolder_goes_where_pytest_reads(tmp_path, monkeypatch):
    (tmp_path / "pytest.ini").touch()
    find = saved(DROPS, tmp_path / "experiments" / "find.json")
    monkeypatch.chdir("experiments")
    assert main(["bank", find, "--claim", own("two_ways")]) == 0
    assert Ledger.open(tmp_path / "law-ledger.json").standing("two-ways") == "refuted"
    assert Ledger.find(tmp_path / "experiments").path == tmp_path / "law-ledger.json"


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


@pytest.mark.parametrize("command", [["claims"], ["bank", "find.json", "--claim", own("two_ways")], ["hunt"]])
@pytest.mark.parametrize(
    ("text", "complaint"),
    [('{"version": 1, "cla', "cannot read"), ('{"version": 2}', "Upgrade"), ('{"version": 1, "claims": 3}', "claims")],
)
def test_a_damaged_ledger_is_named_and_left_alone(tmp_path, capsys, command, text, complaint):
    saved(DROPS, tmp_path / "find.json")
    (tmp_path / "law-ledger.json").write_text(text)
    assert main(command) == 2
    assert re.fullmatch(f"shadowlaw: error: .*{complaint}.*\n", capsys.readouterr().err)
    assert (tmp_path / "law-ledger.json").read_text() == text


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["read-only", "full"])
def test_a_disk_that_takes_no_more_leaves_the_ledger_whole(tmp_path, fault):
    saved(DROPS, tmp_path / "find.json")
    for number in range(12):
        bank(tmp_path / "law-ledger.json", f"mine-{number}", SHIFTED)
    before, command = contents(tmp_path), ("bank", "find.json", "--claim", own("two_ways"))
    tmp_path.chmod(0o555 if fault == "read-only" else 0o755)
    # There is room for the spec, and not for the ledger.
    process = restricted(*command, room=1000)
    assert process.returncode == 2
    assert re.fullmatch(r"shadowlaw: error: cannot write .*law-ledger.json: .*\n", process.stderr)
    assert before.items() <= contents(tmp_path).items()
    assert restricted("claims").returncode == 0


def test_banks_at_the_same_time_lose_no_find(tmp_path):
    specs = [SHIFTED.model_copy(update={"k": k}) for k in range(16, 24)]
    with ThreadPoolExecutor(len(specs)) as threads:
        list(threads.map(partial(bank, tmp_path / "law-ledger.json", "mine"), specs))
    assert set(map(Spec.load, Ledger.find(tmp_path).banked("mine"))) == set(specs)


def test_only_a_checkout_writes_the_packaged_ledger(tmp_path, monkeypatch):
    installed = tmp_path / "adversarial_substrates" / "ledger.json"
    monkeypatch.setattr("falsifiers.harness.cli.bank.PACKAGED", installed)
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
