"""A report as a CI job's summary."""

import json
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from falsifiers.harness.report import markdown
from falsifiers.harness.report.schema import (
    CheckReport,
    ClaimReport,
    ExampleReport,
    HuntReport,
    MechanismReport,
    Report,
    UnguidedRate,
    Verdicts,
)
from tests.support import manual
from tests.support.report_samples import AWKWARD_NAMES, STORED, Page, everything


def summary_of(report, tmp_path, capsys):
    report.save(tmp_path / "report.json")
    assert markdown.main([str(tmp_path / "report.json")]) == 0
    return MarkdownIt("commonmark").enable("table").render(capsys.readouterr().out)


def test_the_summary_shows_the_verdicts_and_the_claims(tmp_path, capsys):
    claims = {"a-claim": ClaimReport(standing="stands", examples=300, in_scope=61)}
    report = Report(complete=True, verdicts=Verdicts(synthetic="law_confirmed"), claims=claims)
    page = summary_of(report, tmp_path, capsys)
    assert "nothing new" in page
    assert "<td>law_confirmed</td>" in page
    assert "<td>a-claim</td>\n<td>stands</td>\n<td>300</td>\n<td>61</td>" in page


FAILED = CheckReport(kind="gate", subject="S0", key="resists", outcome="violated", status="failed", evidence="0.5")


@pytest.mark.parametrize(
    "report",
    [
        Report(complete=False),
        Report(complete=True, checks=[FAILED]),
        Report(complete=False, lost={"a test": "it was skipped"}),
        Report(complete=True, claims={"a": ClaimReport(standing="refuted", news="NEW COUNTEREXAMPLE")}),
    ],
)
def test_no_other_run_is_summed_up_as_nothing_new(report, tmp_path, capsys):
    assert "nothing new" not in summary_of(report, tmp_path, capsys)


def hunted(specs=(), crashes=0):
    shown = {"substrate": "", "formula": "", "margin": None}
    found = {**shown, "outcome": "violated", "evidence": "", "mechanism": "", "shrunk": True, "alike": 0}
    return HuntReport(
        seed=0,
        mechanisms=[MechanismReport(spec=spec, **found) for spec in specs],
        closest_calls=[],
        unguided=UnguidedRate(**dict.fromkeys(UnguidedRate.model_fields, 0)),
        held=20,
        unsettled=0,
        failures={"crashed": crashes},
        first_failure=ExampleReport(spec=None, outcome="crashed", evidence="oops", **shown) if crashes else None,
    )


def test_old_finds_do_not_crowd_out_a_new_one(tmp_path, capsys):
    old = ClaimReport(standing="refuted", hunt=hunted(["old.json"] * markdown.MOST_LISTED))
    new = ClaimReport(standing="refuted", news="NEW COUNTEREXAMPLE", hunt=hunted(["new.json"]))
    assert "<td>new.json</td>" in summary_of(Report(complete=True, claims={"a": old, "b": new}), tmp_path, capsys)


def test_the_summary_shows_what_a_standing_claim_left_unknown(tmp_path, capsys):
    claim = ClaimReport(standing="stands", examples=999, in_scope=61, undecided=41, hunt=hunted(crashes=900))
    page = summary_of(Report(complete=True, claims={"a": claim}), tmp_path, capsys)
    assert "<td>61</td>\n<td>41</td>" in page
    assert "<td>900</td>\n<td>oops</td>" in page


@pytest.mark.parametrize("name", [*AWKWARD_NAMES, "<b>|`x` [a](b) *影* \\", "a\n\n# b &amp; c"])
def test_a_name_stays_text(name, tmp_path, capsys):
    page, plain = (Page(summary_of(everything([text]), tmp_path, capsys)) for text in (name, "plain"))
    assert page.elements == plain.elements
    assert page.text == plain.text.replace("plain", " ".join(name.split()))


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (None, "No such file"),
        ('{"schema": 1, "compl', "cannot read"),
        ('{"schema": 1}', "Field required"),
        ('{"complete": true}', "not a report"),
        ('{"schema": 2, "later": true}', "Upgrade shadowlaw"),
        ('{"schema": 1, "substrates": {"a": {"lambdas": [0], "ideal": {"cont": []}}}}', "every curve"),
    ],
)
def test_a_missing_or_broken_report_is_said_to_be(content, why, tmp_path, capsys):
    if content is not None:
        (tmp_path / "report.json").write_text(content)
    assert markdown.main([str(tmp_path / "report.json")]) == 2
    assert re.match(f"## shadowlaw: no report\n\n.*{why}", capsys.readouterr().out)


@pytest.mark.parametrize("name", ["report.json", "recorded-report.json", "hunt/report.json"])
@settings(max_examples=60, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_an_edited_report_is_summed_up_or_refused(name, tmp_path, capsys, data):
    node = root = json.loads((STORED / name).read_bytes())
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (node[key] and isinstance(node[key], dict | list) and data.draw(st.integers(0, 4))):
            break
        node = node[key]
    node[key] = data.draw(st.sampled_from([None, [], {}, "", "<b>", "\ud800", -1, 10**400, float("nan")]))
    (tmp_path / "report.json").write_text(json.dumps(root))
    code = markdown.main([str(tmp_path / "report.json")])
    assert code == (2 if capsys.readouterr().out.startswith("## shadowlaw: no report") else 0)


def test_the_summary_is_utf_8_in_any_locale(tmp_path):
    everything(["影"]).save(tmp_path / "report.json")
    done = manual.shell("python -m falsifiers.harness.report.markdown report.json", tmp_path, PYTHONIOENCODING="cp1252")
    assert "| 影 |" in done.stdout, done.stderr
