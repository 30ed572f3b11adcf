"""The commands and code of docs/report.md, and the replay commands of a page, as a user would run them."""

import json

import pytest

from falsifiers.harness.report.html import render
from tests.support import manual
from tests.support import report_samples as samples
from tests.support.manual import shell
from tests.support.report_samples import Page

pytestmark = pytest.mark.slow

SUITE, CHECK = manual.block("docs/report.md", "--law-html").splitlines()


def test_pytest_writes_a_page_for_part_of_the_suite(tmp_path):
    run = shell(f"{SUITE} -n0 -k 'S2hp and ideal and test_slate'", tmp_path)
    assert run.returncode == 0, run.stdout
    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert "A partial run" in page.text
    assert len(page.plots) == 1


def test_check_writes_a_page_and_the_code_redraws_it(tmp_path, monkeypatch):
    run = shell(f"{CHECK} --lambdas 0,2 --n 100", tmp_path)
    assert (tmp_path / "s1.html").exists(), run.stdout + run.stderr
    written = (tmp_path / "s1.html").read_text(encoding="utf-8")
    assert "The paper's probes" in Page(written).text
    (tmp_path / "s1.html").unlink()
    (tmp_path / "docs").mkdir()
    monkeypatch.chdir(tmp_path)
    exec(manual.block("docs/report.md", "recovery_figure"), {})
    assert (tmp_path / "s1.html").read_text(encoding="utf-8") == written
    assert "S1 under both readers" in (tmp_path / "docs" / "s1.svg").read_text(encoding="utf-8")


def test_a_pages_replay_commands_break_the_claim_again(tmp_path):
    (replay,) = Page(render(samples.refuted("lossy-resists"))).replays
    run = shell(f"{replay} --json again.json", tmp_path)
    assert run.returncode == 0, run.stdout + run.stderr
    (substrate,) = json.loads((tmp_path / "again.json").read_bytes())["substrates"].values()
    assert substrate["claims"] == {"lossy-resists": "violated"}
