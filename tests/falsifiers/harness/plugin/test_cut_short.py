"""Real runs that lose a process, are interrupted or share a cache. None may leave a score that it did not earn."""

from pathlib import Path

import pytest

from tests.support.own_substrates import (
    GATE,
    PHASE,
    PYTEST,
    SHADOWLAW,
    SMALL,
    checked,
    finished,
    report_in,
    source,
    started,
    write,
)

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("own_folder")]

FROZEN = [*SMALL, "--reader", "frozen"]
CHECK = [*SHADOWLAW, "check", "test_gate.py:mine", *FROZEN, "--json", "report.json"]

# The first process to get this far acts, once.
ONCE = """
import os, pathlib, signal
def once(act):
    try:
        pathlib.Path("acted").touch(exist_ok=False)
    except FileExistsError:
        return
    act()
"""
CTRL_C = f"""{ONCE}
import time
from sklearn.neural_network import MLPRegressor
step = MLPRegressor._backprop
def interrupted(model, *batch):
    if model.n_iter_ == 3:
        once(lambda: (os.killpg(0, signal.SIGINT), time.sleep(60)))
    return step(model, *batch)
MLPRegressor._backprop = interrupted
"""
KILL = f"""{ONCE}
def killed(values, lam):
    if len(values) == 60 * 16 and lam == 2:
        once(lambda: os.kill(os.getpid(), signal.SIGKILL))
    return values
"""


def gate(body=PHASE, preamble=""):
    options = "lambdas=(0, 2), n=60, reader='frozen', claims=()"
    Path("test_gate.py").write_text(source(body, preamble=preamble) + GATE.format(options))


def curves(report):
    return report["substrates"]["mine"]["frozen"]


@pytest.mark.parametrize("command", [[*CHECK, "--jobs", "1"], [*PYTEST, "-n0"], [*PYTEST, "-n2"]], ids=lambda c: c[-1])
def test_ctrl_c_inside_an_mlp_fit_gives_no_verdict_and_spoils_no_later_run(command):
    gate(preamble=CTRL_C)
    code, shown = finished(command, ".")
    if "check" in command:
        assert (code, Path("report.json").exists()) == (130, False), shown
    else:
        report = report_in(".")
        verdicts = {verdict for own in report["substrates"].values() for verdict in own["verdicts"].values()}
        assert (code, report["complete"], verdicts - {"incomplete"}) == (2, False, set()), shown
    assert curves(checked(write(), *FROZEN)[1]) == curves(checked(write(), *FROZEN, "--no-cache")[1])


def test_a_worker_killed_while_it_holds_a_cell_blocks_no_other_and_leaves_no_verdict():
    gate(f"killed({PHASE}, u.lam)", KILL)
    code, shown = finished([*PYTEST, "-n2"], ".")
    report = report_in(".")
    assert (code, report["complete"], list(report["lost"].values())) == (1, False, ["its worker crashed"]), shown
    assert report["substrates"]["mine"]["verdicts"] == {"frozen": "incomplete"}
    assert {check["status"] for check in report["checks"]} == {"passed"}


def test_two_runs_that_share_a_cache_agree_and_fit_each_probe_once():
    folders = [Path(name) for name in ("first", "second")]
    for folder in folders:
        folder.mkdir()
        (folder / "test_gate.py").write_text(source())
    runs = [started([*CHECK, "--jobs", "1", "--claim", "injective-determines-probes"], folder) for folder in folders]
    shown = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], shown
    first, second = map(report_in, folders)
    assert curves(first) == curves(second)
    assert first["cached_fits"] + second["cached_fits"] == 4
