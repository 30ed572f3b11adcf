"""The README and the reference pages say what the code does."""

import ast
import json
import re
import shutil

import duckdb
import pytest

from adversarial_substrates.build import build
from adversarial_substrates.grammar.formulas import FUNCTIONS, NAMES
from adversarial_substrates.grammar.mixing import MIXINGS
from adversarial_substrates.grammar.spreads import ACTIONS
from adversarial_substrates.ledger import PACKAGED, Ledger, LedgerFile
from adversarial_substrates.spec import Channel, Spec
from falsifiers.catalogue import CLAIMS
from falsifiers.harness.report import schema, wording
from falsifiers.harness.report.overview import overview
from falsifiers.harness.report.summary import summary
from law_core import verdicts
from law_core.model.populations import POPULATIONS
from tests.support import manual
from tests.support.hunt_helpers import ONE_FIND
from tests.support.manual import PAGES, ROOT
from tests.support.recorded_tables import washed
from tests.support.report_samples import as_the_ledger_has_it


def blocks_named_by_tests():
    for module in ROOT.glob("tests/**/test_*.py"):
        for node in ast.walk(ast.parse(module.read_bytes())):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "manual.block":
                page, containing = map(ast.literal_eval, node.args)
                yield from ((page, block) for block in manual.all_blocks(page) if containing in block)


def test_a_test_takes_every_block_of_the_manual():
    shown = {(page, block) for page in PAGES for block in manual.all_blocks(page)}
    assert shown - set(blocks_named_by_tests()) == set()


def test_ci_runs_the_readmes_test_command():
    tests = manual.block("README.md", "pytest -n auto --slow").strip()
    assert tests in manual.text(".ci/run").splitlines()
    verdict = manual.block("README.md", "pytest -n auto falsifiers").strip()
    assert verdict == tests.replace("'.[test]'", ".").replace("--slow", "falsifiers")


def test_the_readme_shows_the_verdict_as_the_summary_prints_it():
    lines = manual.block("README.md", "the ideal reader").splitlines()
    rows = [line.split() for line in lines[1:]]
    tree = {name: frozen for name, frozen, _ in rows} | {f"{name}_ideal": ideal for name, _, ideal in rows}
    assert set(tree.values()) <= set(wording.BRANCHES)
    assert "\n".join(lines) in "\n".join(summary(schema.Report(complete=True, verdicts=tree), suite=True))


def test_the_readme_opens_with_the_answer_that_the_ledger_gives():
    answer, opening = overview(as_the_ledger_has_it()), manual.text("README.md").partition("```")[0]
    assert answer.headline in opening
    for row in answer.rows:
        assert f"| {row.section} {row.title} | {row.state} | {row.finding} |" in opening


@pytest.mark.slow
def test_the_readmes_commands_for_your_own_work(tmp_path):
    shutil.copy(ROOT / "examples" / "ring.py", tmp_path)
    duckdb.from_df(washed()).to_parquet(str(tmp_path / "runs.parquet"))
    shorter = {"ring.py:ring": "--lambdas 0,2 --reader ideal", "shadowlaw hunt": ONE_FIND}
    ring, recorded, hunt = manual.run(manual.block("README.md", "shadowlaw hunt"), tmp_path, shorter)
    assert "gates_hold" in ring
    assert "Gates hold" in (tmp_path / "ring.html").read_text("utf-8")
    assert "not detected" in recorded
    assert "already in the ledger" in hunt


@pytest.mark.parametrize("page", PAGES)
def test_links_and_benchmarks_exist(page):
    text = manual.text(page)
    links = [(ROOT / page).parent / link for link in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", text)]
    modules = [ROOT / f"benchmarks/{name}.py" for name in re.findall(r"-m benchmarks\.(\w+)", text)]
    assert [target for target in links + modules if not target.exists()] == []


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md"])
def test_links_to_sections_exist(page):
    here, links = ROOT / page, re.findall(r"\]\(([\w./-]*)#([\w-]+)\)", manual.text(page))
    assert [(file, name) for file, name in links if name not in anchors(here.parent / (file or here.name))] == []


def test_the_readme_lists_every_page():
    assert [page for page in PAGES[1:] if page not in manual.text("README.md")] == []


def test_the_standings_on_the_law_page_are_the_ledgers():
    shown = dict(re.findall(r"^\| `([\w-]+)`.*?\| (stands|refuted) \|", manual.text("docs/law.md"), re.MULTILINE))
    assert shown == {claim: Ledger.open(PACKAGED).standing(claim) for claim in CLAIMS}
    proved = re.findall(r"^\| `([\w-]+)`.*\| proved \|$", manual.text("docs/law.md"), re.MULTILINE)
    assert set(proved) == {claim.id for claim in CLAIMS.values() if claim.proved}


def test_the_reference_names_every_field_and_void():
    fields = [*schema.Report.model_fields, *schema.SubstrateReport.model_fields, *schema.ClaimReport.model_fields]
    names = {*NAMES, *FUNCTIONS, *ACTIONS, *MIXINGS, *POPULATIONS, *Spec.model_fields, *Channel.model_fields, *fields}
    assert names - set(re.findall(r"\w+", manual.text("docs/formats.md"))) == set()
    assert all(void in manual.text("docs/verdicts.md") for void in verdicts.VOIDS)


def test_the_sample_files_load():
    spec = json.loads(manual.block("docs/formats.md", '"population"'))
    ledger = json.loads(manual.block("docs/formats.md", '"known_failures"'))
    assert Spec.parse(spec, "spec").noise == 0.3
    assert build(Spec.parse(json.loads(manual.block("docs/formats.md", '"formulas"')), "spec")).feature_count == 9
    assert (PACKAGED.parent / LedgerFile.parse(ledger, "ledger").claims["lossy-resists"].specs[0]).is_file()
