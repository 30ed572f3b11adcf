"""A claim's search is a Hypothesis test, with the options and the examples that Hypothesis's users expect."""

import re

import pytest

from falsifiers.catalogue import CLAIMS, FALSIFIERS
from falsifiers.properties import Substrates, claim
from law_core.claims import words
from tests.support.manual import ROOT

HEADER = """
from pathlib import Path
from hypothesis import example
from adversarial_substrates.spec import Channel, Spec
from falsifiers import claim_checks
from falsifiers.properties import Substrates, claim
from law_core.claims import Claim
from law_core.findings import fact

def has_x_c(trial):
    with Path("drawn.txt").open("a") as drawn:
        print(trial.substrate.name, file=drawn)
    return fact(trial.substrate.x_c is not None, "x_c")

def always(trial):
    return fact(True, "always")

def is_quiet(trial):
    return fact(trial.substrate.noise < 0.2, "quiet")

def is_not_odd(trial):
    return fact(trial.substrate.k != 77, "K is not 77")
"""
STATED = """
@claim("mine", "says", Substrates())
def test_mine(spec):
    spec.assume(has_x_c)
    spec.expect({})
"""
OWN = """
@claim_checks(Claim("mine", "says", has_x_c, {}))
def test_mine(check):
    check()
"""


@pytest.fixture(params=[STATED, OWN], ids=["built-in", "own"])
def search(request, pytester, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))

    def run(conclusion, *options, pasted=""):
        pytester.makepyfile(test_it=HEADER + pasted + request.param.format(conclusion))
        (drawn := pytester.path / "drawn.txt").write_text("")
        result = pytester.runpytest_subprocess("-p", "falsifiers.harness.plugin", "-k", "search", *options)
        return result, drawn.read_text().split()

    return run


@pytest.mark.slow
def test_the_statistics_count_the_substrates_in_scope_and_their_kinds(search):
    result, _ = search("always", "--hypothesis-show-statistics")
    result.stdout.fnmatch_lines_random(["*40 passing*", "*in scope, carrier of x_c: *", "*not in scope: the premise*"])


@pytest.mark.slow
def test_the_seed_of_hypothesis_is_obeyed(search):
    plain, seeded, same = (search("always", *option)[1] for option in ([], ["--hypothesis-seed=7"], ["--law-seed=7"]))
    assert plain != seeded == same


@pytest.mark.slow
def test_a_counterexample_ends_the_search_and_can_be_pasted_back(search):
    result, _ = search("is_quiet")
    assert result.ret == 1
    assert int(re.search(r"mine +refuted +\d+ +(\d+)", result.stdout.str())[1]) < 40
    assert re.search(r"test_mine\([\sE]+spec=Spec\(", result.stdout.str())
    pasted = re.search(r"paste it: +(@example\(.*)", result.stdout.str())[1]
    again, replayed = search("is_quiet", pasted=pasted)
    assert again.ret == 1
    assert f"{replayed[0]}.json" in result.stdout.str()


@pytest.mark.slow
def test_an_example_is_judged_though_no_strategy_draws_it(search):
    odd = "@example(spec=Spec(continuous=Channel(carrier='phase'), k=77))"
    assert [search("is_not_odd", pasted=pasted)[0].ret for pasted in ("", odd)] == [0, 1]


def test_each_claim_is_one_test_that_is_named_after_it():
    tests = [name for one in FALSIFIERS for name in vars(one.module) if name.startswith("test_")]
    assert sorted(tests) == sorted(f"test_{claim_id.replace('-', '_')}" for claim_id in CLAIMS)


def test_a_second_premise_is_refused_and_not_dropped():
    def twice(spec):
        spec.assume(words.readable)
        spec.assume(words.stable)

    with pytest.raises(TypeError, match="one premise"):
        claim("mine", "", Substrates())(twice)
