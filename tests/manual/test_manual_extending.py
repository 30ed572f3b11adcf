"""Each example of docs/extending.md works when it is pasted into one file of a copy of the packages."""

import json
import shlex
import shutil

import pytest

from tests.support import manual
from tests.support.hunt_helpers import logged, own

pytestmark = pytest.mark.slow


@pytest.fixture
def checkout(tmp_path):
    """`python -m` finds these packages ahead of the installed ones."""
    for package in ("law_core", "adversarial_substrates", "falsifiers"):
        shutil.copytree(manual.ROOT / package, tmp_path / package)
    return tmp_path


def append(file, code):
    file.write_text(f"{file.read_text('utf-8')}\n\n{code}", "utf-8")


def report_of(command, folder, exits=0):
    manual.run(f"{command} report.json  # exits {exits}", folder)
    return json.loads((folder / "report.json").read_bytes())


def test_a_carrier_is_drawn_measured_and_described(checkout):
    append(checkout / "adversarial_substrates/grammar/carriers.py", manual.block("docs/extending.md", "@carrier"))
    hunt = f"python -m falsifiers hunt {shlex.quote(own('two_ways'))} --examples 160 --seed 1 --jobs 1 --out hunt"
    manual.run(f"{hunt}  # exits 1", checkout)
    channels = [row["spec"]["continuous"] for row in logged(checkout / "hunt")]
    assert "cubic" in {channel["carrier"] for channel in channels if channel}

    spec = {"version": 1, "continuous": {"carrier": "cubic", "rate": 2, "spread": "adds", "strength": 0.1}, "k": 16}
    (checkout / "spec.json").write_text(json.dumps(spec))
    check = "python -m falsifiers check spec.json --reader ideal --lambdas 0,2 --claim lossy-resists --json"
    [substrate] = report_of(check, checkout, exits=1)["substrates"].values()
    assert "a cubic response" in substrate["description"]
    assert substrate["ideal"]["cont"][0][0] > 0.9


def test_a_claim_is_listed_searched_and_held_against_the_slate(checkout):
    append(checkout / "falsifiers/test_discrete_unstable.py", manual.block("docs/extending.md", "@claim("))
    [claims] = manual.run("python -m falsifiers claims", checkout)
    assert ["stable-discrete-outlasts", "stands"] in [line.split()[:2] for line in claims.splitlines()]

    tests = "falsifiers/test_discrete_unstable.py -k 'outlasts and (search or S0)'"
    manual.shell(f"python -m pytest {tests} --law-json report.json", checkout)
    report = json.loads((checkout / "report.json").read_bytes())
    assert report["substrates"]["S0"]["claims"] == {"stable-discrete-outlasts": "holds"}
    assert report["claims"]["stable-discrete-outlasts"]["in_scope"] > 0


def test_a_built_in_substrate_is_found_by_name(checkout):
    append(checkout / "law_core/catalogue.py", manual.block("docs/extending.md", "BUILT_IN["))
    check = "python -m falsifiers check drift --reader ideal --lambdas 0,2 --claim lossy-resists --json"
    drift = report_of(check, checkout, exits=1)["substrates"]["drift"]
    assert drift["verdicts"] == {"ideal": "law_falsified_continuous_survives"}
