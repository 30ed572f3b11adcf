"""Each step of docs/tutorial.md does what the page says."""

import re

import pytest
import yaml

from tests.support import manual

pytestmark = pytest.mark.slow

MODEL = manual.block("docs/tutorial.md", "def trial")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "rhythm.py").write_text(MODEL, "utf-8")
    (tmp_path / "test_rhythm.py").write_text(manual.block("docs/tutorial.md", "@law_checks"), "utf-8")
    return tmp_path


def numbers(table):
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", table)]


def test_what_the_average_keeps(folder):
    [printed] = manual.run(manual.block("docs/tutorial.md", "--html rhythm.html"), folder)
    assert printed.startswith(manual.block("docs/tutorial.md", "x_c is kept up to"))
    shown = manual.block("docs/tutorial.md", "cont, ideal")
    [table] = (part for part in printed.split("\n\n") if part.startswith(shown.splitlines()[0]))
    # The last digits may move with the processor.
    assert numbers(table) == pytest.approx(numbers(shown), abs=0.02)
    assert "Gates hold" in (folder / "rhythm.html").read_text("utf-8")


def test_more_trials(folder):
    [printed] = manual.run(manual.block("docs/tutorial.md", "--k 4,64,1024"), folder)
    assert manual.block("docs/tutorial.md", "smallest K that keeps") in printed


def test_the_workflow_is_green(folder):
    steps = yaml.safe_load(manual.block("docs/tutorial.md", "runs-on"))["jobs"]["gate"]["steps"]
    _, gate = (step["run"] for step in steps if "run" in step)
    assert gate.startswith(manual.block("docs/tutorial.md", "pytest test_rhythm.py\n").strip())
    assert re.search(r"= \d+ passed in", manual.run(gate, folder)[0])
    assert (folder / steps[-1]["with"]["path"]).is_file()


def test_the_fourth_feature_turns_the_gate_red(folder):
    leaky = manual.block("docs/tutorial.md", "units.x_d, phase])")
    (folder / "rhythm.py").write_text(re.sub(r"    return .*\n", leaky, MODEL), "utf-8")
    done = manual.shell(manual.block("docs/tutorial.md", "pytest test_rhythm.py\n"), folder)
    assert done.returncode == 1
    assert re.findall(r"^FAILED test_rhythm.py::\w+\[(.+?)\]", done.stdout, re.MULTILINE) == ["rhythm-ideal-resists"]
