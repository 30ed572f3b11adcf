"""The benchmarks run by hand, so a change that breaks one would otherwise go unseen."""

import numpy as np
import pytest

from benchmarks import goals, hunt_rare, interfaces, tables
from benchmarks.measuring import ROOT
from benchmarks.teeth import FAULTS, planted
from falsifiers.catalogue import CLAIMS
from tests.support.recorded_tables import load


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_each_planted_fault_still_fits_the_source(fault):
    source = (ROOT / fault.file).read_text("utf-8")
    assert compile(planted(source, fault), fault.file, "exec") != compile(source, fault.file, "exec")


@pytest.mark.parametrize("method", hunt_rare.METHODS)
def test_each_search_finds_a_common_violation(method):
    assert 0 < hunt_rare.METHODS[method](hunt_rare.problem_of(CLAIMS["lossy-resists"], 0)) < hunt_rare.CAP


@pytest.mark.slow
@pytest.mark.parametrize(
    ("feature", "interface", "code"), [("ideal", "pytest", 0), ("ideal", "Python", 0), ("data", "command", 2)]
)
def test_each_interface_can_be_timed(feature, interface, code):
    assert interfaces.cost_of(interfaces.FEATURES[feature], interface, interfaces.SMALL).code == code


@pytest.mark.parametrize("suffix", tables.FORMS)
def test_each_form_that_is_timed_holds_the_same_table(tmp_path, suffix):
    tables.write(80, 4, 2, str(path := tmp_path / f"table{suffix}"))
    table, (labels, features) = load(path), tables.waves(80, 4, 2)
    np.testing.assert_allclose(table.features[table.x_c.argsort()], features[labels["x_c"].argsort()])


def test_a_figure_on_the_wrong_side_of_its_goal_is_missed():
    shown = [goals.at_most(12, 12), goals.at_most(12.1, 12), goals.at_least(3.5, 3.5), goals.at_least(3.4, 3.5)]
    assert [goals.MISSED in text for text in shown] == [False, True, False, True]
