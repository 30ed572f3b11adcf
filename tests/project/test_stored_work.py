"""What a release stored opens, whole, today. That release wrote the samples: never edit or remake them."""

import json
import shutil
from pathlib import Path

import pytest

from adversarial_substrates.ledger import Ledger, LedgerFile
from adversarial_substrates.spec import Spec
from falsifiers import CheckResult
from falsifiers.harness.cli import main
from falsifiers.harness.report import markdown
from falsifiers.harness.report.html import render
from falsifiers.harness.report.schema import Report
from law_core.checks.receipt import Receipt
from tests.support.hunt_helpers import finds, hunt, logged, report_of
from tests.support.report_samples import STORED, Page

REPORTS = {
    "report.json": "prediction frozen beforehand",
    "recorded-report.json": "What the estimators found",
    "hunt/report.json": "lossy (",
}


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "project"))


def leaves(node, path=()):
    if not isinstance(node, dict | list):
        return {(path, node)}
    children = node.items() if isinstance(node, dict) else enumerate(node)
    return {leaf for key, child in children for leaf in leaves(child, (*path, key))}


@pytest.mark.parametrize(
    ("name", "kind"),
    [("spec.json", Spec), ("law-ledger.json", LedgerFile), ("law-receipt.json", Receipt)]
    + [(name, Report) for name in REPORTS],
)
def test_a_file_keeps_every_value(name, kind):
    kind.load(Path(name)).save(Path("again.json"))
    assert leaves(json.loads(Path(name).read_bytes())) <= leaves(json.loads(Path("again.json").read_bytes()))


def test_the_spec_gives_the_cells_that_its_receipt_froze():
    assert main(["check", "spec.json", "--receipt", "law-receipt.json", "--reader", "ideal", "--json", "now.json"]) == 0
    now, then = (Report.load(Path(name)) for name in ("now.json", "report.json"))
    assert list(now.substrates) == list(then.substrates)
    assert [check.outcome for check in now.checks if check.key == "void_not_frozen"] == ["holds"]


def test_the_ledger_still_knows_its_banked_spec(capsys):
    assert main(["claims"]) == 0
    assert "(missing)" not in capsys.readouterr().out
    [banked] = [path for path in Ledger.find(Path()).banked("lossy-resists") if path.stem.startswith("saturating")]
    assert main(["check", str(banked), "--claim", "lossy-resists", "--reader", "ideal"]) == 0
    assert "violated, as expected: banked against lossy-resists" in capsys.readouterr().out


def test_the_hunt_goes_on_with_its_finds():
    folder = Path("hunt")
    log, files, then = (folder / "judged.jsonl").read_bytes(), finds(folder), report_of(folder)
    assert hunt("lossy-resists", "--examples", 1, "--jobs", 1, "--out", folder) == 0
    assert (folder / "judged.jsonl").read_bytes().startswith(log)
    assert files.items() <= finds(folder).items()
    before, after = (report["claims"]["lossy-resists"]["hunt"] for report in (then, report_of(folder)))
    [find] = before["mechanisms"]
    rechecks = {Spec.parse(row["spec"], "spec"): row["outcome"] for row in logged(folder) if row["stage"] == "recheck"}
    assert rechecks == {Spec.load(Path(find["spec"])): "violated"}
    assert after["seed"] == before["seed"]
    assert find["mechanism"] in [found["mechanism"] for found in after["mechanisms"]]


@pytest.mark.parametrize(("name", "words"), REPORTS.items())
def test_a_report_gives_its_page_and_its_summary(name, words):
    assert words in Page(render(Report.load(Path(name)))).text
    assert markdown.main([name]) == 0


def test_a_stored_check_gets_the_fields_that_its_key_held():
    checks = Report.load("report.json").checks
    assert [check.label for check in checks] == [check.key for check in checks]
    assert {("ideal", "cell", 0.0), ("ideal", "resists", None), (None, "void_not_frozen", None)} <= {
        (check.reader, check.name, check.lam) for check in checks
    }


def test_a_stored_table_is_never_said_to_resist(capsys):
    report = Report.load("recorded-report.json")
    assert markdown.main(["recorded-report.json"]) == 0
    page = Page(render(report)).text
    assert "x_c fades undecided" in page
    for text in (page, str(CheckResult(report)), capsys.readouterr().out):
        assert "best estimator" in text
        assert "resist" not in text
        assert "ideal" not in text
