import io
import json
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.stats

from falsifiers import CheckResult, check
from falsifiers.harness.api.check_result import unexpected_voids
from falsifiers.harness.api.loading import substrate_named
from falsifiers.harness.cli import main
from falsifiers.harness.report.schema import Report
from law_core import InvalidInput, Substrate
from law_core._support.progress import shown_progress
from law_core.claims import Claim, words
from tests.support.own_substrates import QUICK, checked, phase, position, write

pytestmark = pytest.mark.usefixtures("own_folder")


def test_the_call_gives_the_commands_result(capsys):
    code, report = checked(write(), "--lambdas", "0,2", "--reader", "ideal", "--claim", "crossover")
    result = check("mine.py:mine", **{**QUICK, "claims": ["crossover"]})
    assert (result.exit_code, json.loads(result.report.to_json())) == (code, report)
    assert f"{result!r}\n" == capsys.readouterr().out


def test_the_curves_are_a_table_and_a_plot():
    result = check(phase(), **{**QUICK, "reader": "both"}, n=60, jobs=1)
    curves = result.curves
    assert list(curves) == ["frozen_cont", "ideal_cont_low", "ideal_cont_high"]
    assert (curves.index.name, list(curves.index)) == ("lambda", [0, 2])
    assert curves.ideal_cont_low[0] > 0.9 > 0.1 > curves.ideal_cont_high[2]
    lines = [list(line.get_ydata()) for line in result.plot().axes[0].lines]
    assert list(curves.frozen_cont) in lines
    assert result.plot()._repr_png_().startswith(b"\x89PNG")


def test_with_no_noise_model_resistance_is_undecided_and_says_so():
    result = check(phase(noise=0), **QUICK)
    assert (result.exit_code, result.substrate.verdicts) == (2, {"ideal": "undecided"})
    assert result.curves.ideal_cont_high.isna().all()
    assert "An undecided check confirms nothing" in repr(result)


@pytest.mark.parametrize("population", ["laplace", scipy.stats.logistic(), lambda rng, shape: rng.random(shape)])
def test_three_named_classes_and_any_population(population):
    def subunit(units):
        return (units.x_d[:, None] == np.array(["a", "b", "c"])) + units.spread[:, None]

    result = check(Substrate("three", subunit, x_d=("a", "b", "c"), k=4, population=population), **QUICK)
    assert (result.exit_code, result.substrate.verdicts) == (0, {"ideal": "gates_hold"})


def test_an_expected_failure_must_happen():
    expected = {"resists": "a mean keeps a position"}
    assert check(position(), **QUICK).exit_code == 1
    assert check(position(), **QUICK, expected=expected).exit_code == 0
    assert check(phase(), **QUICK, expected=expected).exit_code == 1


def test_a_built_in_name_does_not_inherit_its_known_failures():
    assert check(position("S1"), **QUICK).exit_code == 1


def test_another_k_reaches_the_twin():
    resized = substrate_named(phase(twin=phase("twin")), 256)
    assert (resized.k, resized.twin.k) == (256, 256)


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        (np.cos, {}, "is not a substrate"),
        (phase(), {"reader": "best"}, "'frozen', 'ideal' or 'both'"),
        (phase(), {"lamdas": (0, 1)}, "do not apply: lamdas"),
        (phase(), {"jobs": 0}, "jobs=0"),
        (phase(), {"k": np.array([[1, 2]])}, "give a whole number"),
        (phase(), {"reader": np.array(["frozen", "ideal"])}, "'frozen', 'ideal' or 'both'"),
        (phase(), {"claims": 3}, "3 is not a claim"),
        (phase(), {"claims": [["crossover"]]}, "is not a claim"),
        (phase(), {"receipt": True}, "receipt=True: give the path"),
        (phase(), {"ledger": 1}, "ledger=1: give the path"),
        (pd.DataFrame(), {"receipt": "r.json"}, "do not apply: receipt"),
    ],
)
def test_mistakes_are_refused(target, options, message):
    with pytest.raises(InvalidInput, match=message):
        check(target, **options)


@pytest.mark.parametrize("files", [{"json": 3}, {"html": True}, {"json": "a\0b"}])
def test_a_result_is_saved_only_to_a_path(files):
    with pytest.raises(InvalidInput, match="give the path of a file"):
        CheckResult(Report(complete=False)).save(**files)


def test_a_claim_named_after_a_void_has_no_say_in_whether_it_was_expected():
    namesake = Claim("no-void_underpowered", "", ~words.injective, words.readable)
    options = {**QUICK, "claims": [namesake], "expected": {"void_underpowered": "loud", "resists": "nothing fades"}}
    result = check(phase(noise=5), **options)
    assert (result.substrate.voids, unexpected_voids(result.report)) == (["void_underpowered"], [])


def test_recorded_data_takes_the_same_road(capsys):
    rng = np.random.default_rng(0)
    x_c = rng.uniform(-1, 1, 2000)
    table = pd.DataFrame({"lambda": np.repeat([0, 1], 1000), "x_c": x_c, "f": x_c + rng.normal(0, 0.1, 2000)})
    table.to_csv("table.csv", index=False)
    result = check(table, independent_rows=True, quiet=True, jobs=1)
    assert result.curves.ideal_cont_low.min() > 0.5
    assert main(["check", "table.csv", "--independent-rows", "--jobs", "1"]) == result.exit_code == 1
    assert "Finding" in capsys.readouterr().out


def test_a_terminal_gets_a_bar_in_which_a_name_stays_text(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with shown_progress("[/bold] {0}") as progress:
        progress(3, 7)
    assert "[/bold] {0}" in terminal.getvalue()
    assert "3/7" in terminal.getvalue()
