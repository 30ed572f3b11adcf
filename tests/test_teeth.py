import pytest

from benchmarks.measuring import ROOT
from benchmarks.teeth import FAULTS, planted


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_each_fault_can_still_be_planted(fault):
    source = (ROOT / fault.file).read_text("utf-8")
    assert compile(planted(source, fault), fault.file, "exec") != compile(source, fault.file, "exec")
