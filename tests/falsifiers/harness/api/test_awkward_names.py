"""A substrate's name stays text in a test id, a receipt and a report, and never becomes part of a path."""

import shlex
from pathlib import Path

import pytest

from falsifiers.harness.cli import main
from tests.support.own_substrates import CLASSES, GATE, SIGN, SMALL, checked, report_in, source
from tests.support.report_samples import AWKWARD_NAMES


def named(name):
    return source(SIGN, CLASSES).replace("'mine'", ascii(name))


def test_from_freeze_to_its_printed_command(own_folder, capsys):
    name = " ".join(AWKWARD_NAMES[:-1])
    Path(file := "$(it's) «mine».py").write_text(named(name))
    assert main(["freeze", f"{file}:mine", *SMALL, "--jobs", "1"]) == 0
    _, _, *command = shlex.split(capsys.readouterr().out.splitlines()[-1])
    code, report = checked(*command, "--reader", "frozen")
    assert (code, report["substrates"][name]["exploratory"]) == (0, False)
    assert name in capsys.readouterr().out
    made = {path.name for path in own_folder.rglob("*") if path.suffix != ".lock"}
    assert made == {file, "law-receipt.json", "report.json"}


@pytest.mark.parametrize("name", [*AWKWARD_NAMES, "a::b[0] @c"], ids=range(len(AWKWARD_NAMES) + 1))
def test_under_pytest(pytester, name):
    pytester.makepyfile(named(name) + GATE.format("lambdas=(0, 2), reader='ideal', claims=()"))
    result = pytester.runpytest_inprocess("-p", "falsifiers.harness.plugin", "--law-json=report.json")
    report = report_in(pytester.path)
    assert (result.ret, report["complete"], list(report["substrates"])) == (0, True, [name])
