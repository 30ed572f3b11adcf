import json
import shlex
from pathlib import Path

import numpy as np
import pytest

from falsifiers.harness.api import preregistration
from falsifiers.harness.cli import main
from law_core import InvalidInput, Protocol
from law_core.checks import calibration, study
from law_core.checks.calibration import Criterion, criteria, pilot_of
from law_core.model.cell_facts import cell_digest
from law_core.model.cells import draw_cell
from law_core.model.protocol import CALIBRATION, FROZEN
from law_core.readers.frozen import probes
from law_core.readers.frozen.reader import score_cell
from tests.support.own_substrates import CLASSES, SIGN, SMALL, checked, write

RECEIPT = Path("law-receipt.json")
HELD = ["--receipt", RECEIPT, "--reader", "frozen"]


pytestmark = pytest.mark.usefixtures("own_folder")


def run(command, target, *options):
    return main([command, target, *SMALL, "--jobs", "1", *options])


def test_a_frozen_run_is_checked_by_the_printed_command(capsys):
    assert run("freeze", write(SIGN, CLASSES, file="it's mine.py"), "--k", "3", "--seed", "5") == 0
    _, _, *command = shlex.split(capsys.readouterr().out.splitlines()[-1])
    code, report = checked(*command, "--reader", "frozen")
    mine = report["substrates"]["mine"]
    assert (code, mine["exploratory"], mine["voids"], mine["deviations"]) == (0, False, [], [])
    assert (mine["lambdas"], mine["n"], mine["k"], mine["seed"]) == ([0, 2], 60, 3, 5)
    assert "No deviation from the prediction" in capsys.readouterr().out


def test_deviations_are_listed_and_do_not_fail_the_run(capsys):
    run("freeze", target := write(SIGN, CLASSES))
    receipt = json.loads(RECEIPT.read_text())
    receipt["substrates"]["mine"]["prediction"]["disc"] |= {"last": 0.2, "half_life": 2}
    RECEIPT.write_text(json.dumps(receipt))
    code, report = checked(target, *HELD)
    deviations = ["disc(2) = 1.000, predicted 0.20", "λ*_d = censored, predicted 2"]
    assert (code, report["substrates"]["mine"]["deviations"]) == (0, deviations)
    assert deviations[0] in capsys.readouterr().out


@pytest.mark.parametrize(
    ("body", "arguments", "options", "message"),
    [
        (SIGN.replace("9", "8"), CLASSES, [], "the generator has changed"),
        (SIGN, f"{CLASSES}, noise=0.11", [], "noise was 0.1 and is 0.11"),
        (SIGN, "x_d=(-1, 1), k=3", [], "k was 2 and is 3"),
        (SIGN, CLASSES, ["--seed", "1"], "seed was 20260605 and is 1"),
        (SIGN, CLASSES, ["--lambdas", "0,1,2"], "lambdas was"),
    ],
)
def test_any_change_voids_the_run(body, arguments, options, message, capsys):
    run("freeze", write(SIGN, CLASSES))
    code, report = checked(write(body, arguments), "--receipt", RECEIPT, "--reader", "ideal", *options)
    assert (code, report["substrates"]["mine"]["verdicts"]) == (2, {"ideal": "void_not_frozen"})
    assert message in capsys.readouterr().out


def test_an_entry_that_differs_is_replaced_only_on_request(capsys):
    run("freeze", write(SIGN, CLASSES))
    first = RECEIPT.read_text()
    assert run("freeze", write(SIGN, CLASSES, preamble="# an edit that moves no cell")) == 0
    assert "already frozen" in capsys.readouterr().out
    assert run("freeze", changed := write(SIGN.replace("9", "8"), CLASSES)) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert RECEIPT.read_text() == first
    assert run("freeze", changed, "--overwrite") == 0
    assert checked(changed, *HELD)[0] == 0


def test_an_entry_written_during_the_pilot_is_kept(monkeypatch):
    run("freeze", target := write(SIGN, CLASSES), "--receipt", "theirs.json", "--seed", "5")
    theirs, pilot = Path("theirs.json").read_text(), preregistration._pilot
    monkeypatch.setattr(preregistration, "_pilot", lambda *given: RECEIPT.write_text(theirs) and pilot(*given))
    assert (run("freeze", target), RECEIPT.read_text()) == (2, theirs)


def test_a_receipt_keeps_its_other_entries_and_refuses_a_stranger(capsys):
    run("freeze", write(SIGN, CLASSES))
    assert main(["check", "S2hh", "--receipt", str(RECEIPT)]) == 2
    assert "has no entry for 'S2hh'; it has ['mine']" in capsys.readouterr().err
    assert run("freeze", "S2hh", "--k", "2") == 0
    assert list(json.loads(RECEIPT.read_text())["substrates"]) == ["mine", "S2hh"]


@pytest.mark.parametrize("content", ["", '{"notes": "mine"}', '{"version": 2, "substrates": {}}'])
def test_a_file_that_is_no_receipt_is_left_alone(content, capsys):
    RECEIPT.write_text(content)
    assert (run("freeze", write(SIGN, CLASSES), "--overwrite"), RECEIPT.read_text()) == (2, content)
    assert "Traceback" not in capsys.readouterr().err


def edits(node):
    """Copies of a JSON value, with one part of it replaced or gone."""
    yield from (None, "text", -1, 1e300, [], {}, [[0], {}])
    if isinstance(node, dict):
        for key, value in node.items():
            if not key.startswith(("threshold.", "probe.")):
                yield {other: kept for other, kept in node.items() if other != key}
                yield from ({**node, key: edit} for edit in edits(value))
    elif isinstance(node, list):
        yield from ([*node[:-1], edit] for edit in edits(node[-1]))


@pytest.mark.slow
def test_a_run_held_to_an_edited_receipt_is_refused_or_void_unless_its_pledge_is_whole(monkeypatch, capsys):
    monkeypatch.setattr(probes, "MLP_ITERATIONS", 1)
    run("freeze", target := write(SIGN, CLASSES))
    frozen = json.loads(RECEIPT.read_text())["substrates"]["mine"]
    for entry in edits(frozen):
        RECEIPT.write_text(json.dumps({"version": 1, "substrates": {"mine": entry}}))
        code = main(["check", target, *map(str, HELD), "--jobs", "1"])
        assert "Traceback" not in capsys.readouterr().err, entry
        if code != 2:
            assert {name: entry["constants"].get(name) for name in frozen["constants"]} == frozen["constants"]
            assert (code, entry["fingerprint"]) == (0, frozen["fingerprint"])


@pytest.mark.parametrize("command", ["calibrate", "freeze"])
def test_the_data_seed_is_never_scored(command, monkeypatch):
    scored, substrates = set(), []

    def spy(substrate, cell, *rest):
        scored.add(cell_digest(cell))
        return score_cell(substrate, cell, *rest)

    pilot = preregistration._pilot
    monkeypatch.setattr(preregistration, "_pilot", lambda *given: substrates.append(given[0]) or pilot(*given))
    monkeypatch.setattr(study, "score_cell", spy)
    monkeypatch.setattr(calibration, "score_cell", spy)
    assert run(command, write(SIGN, CLASSES)) == 0

    def cells(seed):
        return {cell_digest(draw_cell(substrates[0], lam, Protocol((0, 2), 60, seed))) for lam in (0, 2)}

    assert cells(CALIBRATION.seed) <= scored
    assert cells(FROZEN.seed).isdisjoint(scored)


@pytest.mark.parametrize("seed", [999, 499, 2999])
def test_a_data_seed_that_shares_a_stream_with_the_pilot_is_refused(seed):
    assert pilot_of(FROZEN) == CALIBRATION
    with pytest.raises(InvalidInput, match="Choose another data seed"):
        pilot_of(Protocol(seed=seed))


def test_calibration_gives_the_power_at_each_gate(capsys):
    assert run("calibrate", write("(u.x_d + u.spread)[:, None]", CLASSES), "--json", "power.json") == 0
    readable, determined = preregistration.Calibration.load(Path("power.json")).powers
    assert readable.power > 0.9 > 0.1 > determined.power
    # Two classes at ±1 under a deviation of √(λ²/K + noise²): disc = erf(1 / √(2 · 2.01)).
    assert determined.ideal.low < 0.5194 < determined.ideal.high
    assert "disc(2) ≥ 0.95" in capsys.readouterr().out


def test_calibration_warns_of_a_void_run(capsys):
    assert run("calibrate", write(SIGN, f"{CLASSES}, noise=3")) == 2
    assert "would be void: void_underpowered" in capsys.readouterr().out


def test_each_gate_is_rehearsed_where_it_is_decided():
    found = criteria((0, 1, 2), {"cont": (1, 0.5, 0), "disc": (1, 0.9, 1)})
    assert list(map(str, found)) == ["cont(0) ≥ 0.70", "disc(0) ≥ 0.95", "cont(2) ≤ 0.10", "disc(1) ≥ 0.95"]
    assert [own.gate for own in criteria((0, 2), {"cont": (0, 0)}, blind=True)] == ["resists"]


def test_a_stated_power_is_the_rate_at_which_the_next_score_passes():
    criterion, rng = Criterion("resists", "cont", 2, 0.1, at_least=False), np.random.default_rng(0)
    # With the true mean anywhere near the threshold, the predictive probabilities are calibrated.
    scores = rng.uniform(-0.2, 0.4, (6000, 1)) + rng.normal(0, 0.03, (6000, 5))
    powers = np.array([criterion.power(row[:4], 10**6) for row in scores])
    for low, high in ((0.05, 0.4), (0.6, 0.95)):
        band = (low < powers) & (powers < high)
        assert np.mean(scores[band, 4] <= 0.1) == pytest.approx(powers[band].mean(), abs=0.05)
    assert criterion.power([0.1] * 4, 100) == 0.5
