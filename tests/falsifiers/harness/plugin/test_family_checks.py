"""`claim_checks` on a user's family, and on a claim that is too often undecided."""

import json
from pathlib import Path

import pytest

from adversarial_substrates.family import Family
from adversarial_substrates.ledger import bank
from adversarial_substrates.member import Member
from adversarial_substrates.spec import Spec
from falsifiers import claim_checks
from law_core import InvalidInput
from tests.support import own_families as own
from tests.support.manual import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture
def run(pytester, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))

    def run_tests(*arguments):
        tests = (
            f"@claim_checks({own})\ndef test_{number}(check):\n    check()" for number, own in enumerate(arguments)
        )
        header = "from falsifiers import claim_checks\nfrom tests.support import hunt_subjects, own_families as own"
        pytester.makepyfile(test_it="\n".join([header, *tests]))
        result = pytester.runpytest_subprocess("-p", "falsifiers.harness.plugin", "--law-json", "report.json")
        return result, json.loads((pytester.path / "report.json").read_text())["claims"]

    return run_tests


def test_a_find_is_shrunk_within_the_family_and_is_a_strict_xfail_once_banked(run, pytester):
    result, claims = run("own.narrow, specs=own.bands", "own.quiet, specs=own.bands")
    result.assert_outcomes(failed=1, passed=1)
    result.stdout.fnmatch_lines(["*bank it: *--family FILE.py:NAME"])
    find = Member.load(claims["narrow"]["counterexamples"][0])
    assert own.is_ordered(**find.parameters)
    assert (find.parameters["k"], find.parameters["taps"]) == (7, [])

    bank(ledger := pytester.path / "law-ledger.json", "narrow", find)
    bank(ledger, "quiet", Family.of(own.loud).member())
    result, _ = run("own.narrow, specs=own.bands", "own.quiet, families=[own.loud], search=False")
    result.assert_outcomes(xfailed=3)

    # One that no longer breaks its claim, and one whose code nobody gives.
    bank(ledger, "narrow", own.bands.member(high=2.0))
    result, _ = run("own.narrow, families=[own.bands], search=False", "own.quiet, search=False")
    result.assert_outcomes(xfailed=1, failed=2)
    result.stdout.fnmatch_lines_random(["*XPASS(strict)*", "*'drift', whose code was not given*"])


def test_a_claim_that_is_too_often_undecided_is_red_and_leaves_its_open_cases(run):
    result, claims = run("hunt_subjects.hazy, specs=hunt_subjects.sizes")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*at 99.9% confidence, and a claim stands only up to 1%. Open cases: *"])
    claim = claims["hazy"]
    assert (claim["standing"], claim["news"]) == ("incomplete", "TOO OFTEN UNDECIDED")
    assert len(claim["open_cases"]) == claim["undecided"]
    assert {Spec.load(Path(path)).k % 2 for path in claim["open_cases"]} == {1}


@pytest.mark.parametrize(
    ("families", "words"),
    [(own.bands, "give a list"), ([3], "neither a Family"), ([own.loud, own.drift()], "one name")],
)
def test_wrong_families_are_refused(families, words):
    with pytest.raises(InvalidInput, match=words):
        claim_checks(own.quiet, families=families)
