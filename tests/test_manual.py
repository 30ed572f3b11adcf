"""The README and the reference pages say what the code does."""

import json
import re

import numpy as np
import pytest

from adversarial_substrates.grammar import carriers
from adversarial_substrates.grammar.mixing import MIXINGS
from adversarial_substrates.grammar.spreads import ACTIONS
from adversarial_substrates.ledger import PACKAGED, Ledger, LedgerFile
from adversarial_substrates.spec import Channel, Spec
from benchmarks.measuring import ROOT
from falsifiers.harness.report import schema
from law_core import verdicts
from law_core.claims import CLAIMS, Claim, judge, words
from law_core.populations import POPULATIONS
from tests.stubs import Curves, trial

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def page(name):
    return (ROOT / name).read_text("utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def test_ci_runs_the_readmes_test_command():
    verdict, tests = (block.strip() for block in blocks("README.md", "sh")[:2])
    assert tests in page(".ci/run").splitlines()
    assert verdict == tests.replace("'.[test]'", ".").replace("--slow", "falsifiers")


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_and_benchmarks_exist(path):
    text = path.read_text("utf-8")
    links = [path.parent / link for link in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", text)]
    modules = [ROOT / f"benchmarks/{name}.py" for name in re.findall(r"-m benchmarks\.(\w+)", text)]
    assert [target for target in links + modules if not target.exists()] == []


def test_the_readme_lists_every_page():
    assert [path.name for path in PAGES[1:] if f"docs/{path.name}" not in page("README.md")] == []


def test_the_law_page_agrees_with_the_ledger():
    ledger = Ledger.open(PACKAGED)
    for claim in CLAIMS:
        row = next(line for line in page("docs/law.md").splitlines() if line.startswith(f"| `{claim}`"))
        assert not {"| stands |", "| refuted |"} - {f"| {ledger.standing(claim)} |"} & set(
            re.findall(r"\| \w+ \|", row)
        )


def test_the_reference_names_every_part_field_and_void():
    fields = [*schema.Report.model_fields, *schema.SubstrateReport.model_fields, *schema.ClaimReport.model_fields]
    names = {*carriers.CARRIERS, *ACTIONS, *MIXINGS, *POPULATIONS, *Spec.model_fields, *Channel.model_fields, *fields}
    assert names - set(re.findall(r"\w+", page("docs/formats.md"))) == {"schema_version"}
    assert all(void in page("docs/verdicts.md") for void in verdicts.VOIDS)


def test_the_sample_files_load():
    spec, ledger = map(json.loads, blocks("docs/formats.md", "json"))
    assert Spec.parse(spec, "spec").noise == 0.3
    assert (PACKAGED.parent / LedgerFile.parse(ledger, "ledger").claims["lossy-resists"].specs[0]).is_file()


def test_the_sample_carrier_and_claim_work(monkeypatch):
    carrier, claim = blocks("docs/extending.md", "python")
    monkeypatch.setattr(carriers, "CARRIERS", {})
    exec(carrier, dict(vars(carriers)))
    assert carriers.CARRIERS["cubic"].field(np.array([0.5]), carriers.Tuning(4, 1, 0)).tolist() == [[8]]
    decaying = trial(Curves(disc=(1, 1, 0)), Curves(disc=(1, 1, 1)))
    assert judge(eval(claim, {"Claim": Claim, "words": words}), decaying).outcome == "violated"
