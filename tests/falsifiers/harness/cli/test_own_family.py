"""A user's family through `hunt`, `check` and `bank`, and the open cases of a hunt."""

import json
import shlex
from pathlib import Path

import pytest

from adversarial_substrates.ledger import Ledger
from adversarial_substrates.member import Member
from falsifiers.harness.cli import main
from falsifiers.harness.report.html import render
from falsifiers.harness.report.schema import Report
from tests.support import hunt_helpers, own_families
from tests.support.hunt_helpers import finds, hunt, logged, report_of
from tests.support.report_samples import Page

pytestmark = pytest.mark.usefixtures("own_folder")
QUICK = ["--reader", "ideal", "--lambdas", "0,2", "--jobs", "1"]


def own(name):
    return f"{own_families.__file__}:{name}"


def printed_command(text, label):
    [line] = [line for line in text.splitlines() if line.strip().startswith(label)]
    return shlex.split(line.partition("shadowlaw ")[2])


def test_a_find_is_resumed_replayed_and_banked_by_the_printed_commands(capsys):
    options = [own("narrow"), "--strategy", own("bands"), "--seed", 1, "--jobs", 1, "--out", "h"]
    assert hunt(*options, "--examples", 8) == 1
    before, printed = logged(Path("h")), capsys.readouterr().out
    assert hunt(*options, "--examples", 10) == 1
    assert [row for row in logged(Path("h")) if row["step"] < 8] == before
    assert "bands, with low=" in Page(render(Report.load("h/report.json"))).text

    replay, bank = (printed_command(printed, label) for label in ("replay:", "bank:"))
    for command in (replay, bank):
        assert main(command[:-2]) == 2
        assert "--family file.py:name" in capsys.readouterr().err
    assert main([*replay, *QUICK]) == 1
    assert main(bank) == 0
    [banked] = Ledger.find(Path()).banked("narrow")
    assert [banked.read_text()] == list(finds(Path("h")).values())
    capsys.readouterr()
    assert main([*replay, *QUICK]) == 0
    assert "as expected: banked against narrow" in capsys.readouterr().out

    assert hunt(own("narrow"), "--examples", 1, "--out", "h") == 2
    assert "holds a member of the family 'bands'" in capsys.readouterr().err


def test_a_plain_substrate_is_banked_by_name(capsys):
    assert main(["bank", own("loud"), "--claim", own("quiet")]) == 0
    [banked] = Ledger.find(Path()).banked("quiet")
    assert json.loads(banked.read_text()) == {"version": 1, "family": "drift", "parameters": {}}
    assert main(["check", str(banked), "--family", own("loud"), "--claim", own("quiet"), *QUICK]) == 0
    assert main(["bank", own("bands"), "--claim", own("quiet")]) == 2
    assert "a find's file and its --family" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("function", "words"),
    [("WEIGHT * units.x_c", "its module uses unseeded"), ("units.x_c - units.x_c.mean()", "other rows")],
)
def test_a_faulty_substrate_is_not_banked(function, words, capsys):
    Path("faulty.py").write_text(
        "import numpy as np\nfrom law_core import Substrate\nWEIGHT = np.random.default_rng().normal()\n"
        f"it = Substrate('it', lambda units: ({function} + units.spread)[:, None], x_c=(-1, 1))\n"
    )
    assert main(["bank", "faulty.py:it", "--claim", own("false")]) == 2
    assert words in capsys.readouterr().err
    assert not Path("law-ledger.json").exists()


def test_a_file_that_names_code_does_not_run_it(capsys):
    Path("trap.py").write_text("open('sprung', 'w').close()")
    Member(family="trap.py:family").save("find.json")
    assert main(["bank", "find.json", "--claim", own("false")]) == main(["check", "find.json"]) == 2
    assert not Path("sprung").exists()


def test_a_claim_that_is_too_often_undecided_does_not_stand(capsys):
    options = ["--strategy", hunt_helpers.own("sizes"), "--examples", 64, "--seed", 1, "--jobs", 1, "--out", "h"]
    assert hunt(hunt_helpers.own("hazy"), *options) == 2
    claim, printed = report_of(Path("h"))["claims"]["hazy"], capsys.readouterr().out
    assert (claim["standing"], claim["hunt"]["held"], claim["hunt"]["unsettled"]) == ("incomplete", 20, 0)
    assert claim["undecided_share"]["at_least"] > 0.01
    assert "TOO OFTEN UNDECIDED" in printed
    assert claim["open_cases"] == sorted(f"h/{name}" for name in finds(Path("h"), "open"))
    assert "open cases: " in Page(render(Report.load("h/report.json"))).text
    main([*printed_command(printed, "look closer:"), *QUICK, "--json", "closer.json"])
    assert [own.claims for own in Report.load("closer.json").substrates.values()] == [{"hazy": "undecided"}]
