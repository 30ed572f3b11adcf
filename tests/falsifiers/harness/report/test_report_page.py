"""What the page says, for each kind of run."""

import subprocess
import sys

import pytest

from falsifiers.harness.report import wording
from falsifiers.harness.report.files import write_report
from falsifiers.harness.report.html import render
from falsifiers.harness.report.schema import ClaimReport, PortfolioRow, Report, Verdicts
from falsifiers.harness.report.summary import summary
from law_core import verdicts
from law_core._support.errors import InvalidInput
from tests.support import report_samples as samples
from tests.support.report_samples import AWKWARD_NAMES, Page


def page_of(**fields):
    return Page(render(Report(**{"complete": True} | fields)))


def test_an_empty_run_says_that_it_tested_nothing():
    page = page_of(complete=False, claims={"crossover": ClaimReport(standing="incomplete")})
    assert "Nothing was tested" in page.text
    assert verdicts.STATUS in page.text
    assert "Nothing unexpected" not in page.text


def test_the_two_readers_keep_their_own_verdicts():
    tree = Verdicts(synthetic="operator_confirmed_synthetic", synthetic_ideal="law_falsified_continuous_survives")
    text = page_of(verdicts=tree, substrates={"S1": samples.substrate()}).text
    order = ["The paper's probes As the law says", tree.synthetic, "The ideal reader Falsified", tree.synthetic_ideal]
    places = [text.index(words) for words in order]
    assert places == sorted(places)
    assert text.count("the readers disagree") == 1


def test_the_slates_verdict_gives_the_figures_that_it_turns_on():
    checks = [
        samples.check("gate", "S1", "frozen-resists", "0.053 < 0.1", "holds", "passed"),
        samples.check("gate", "S1", "ideal-resists", "0.39 > 0.1"),
        samples.check("gate", "S0", "ideal-resists", "0.03 < 0.1", "holds", "passed"),
    ]
    tree = Verdicts(synthetic="operator_confirmed_synthetic", synthetic_ideal="law_falsified_continuous_survives")
    text = page_of(verdicts=tree, checks=checks).text
    assert f"S1: 0.053 < 0.1 {tree.synthetic} " in text
    assert f"spread. S1: 0.39 > 0.1 {tree.synthetic_ideal}" in text


def test_a_refuted_repair_is_not_held_against_the_paper():
    text = Page(render(samples.refuted("faded-mean-resists"))).text
    assert "This run does not say whether the law holds" in text
    assert "1 repair fell, which the paper does not claim" in text
    assert "repair fell" not in Page(render(samples.refuted("crossover"))).text


def test_a_find_that_could_not_be_saved_is_still_on_the_page():
    search = samples.check("search", "crossover", "search", 'spec: {"version":1} (cannot write)')
    claims = {"crossover": ClaimReport(standing="refuted", examples=9)}
    assert search.evidence in page_of(claims=claims, checks=[search]).text


def test_a_partial_run_gives_no_verdict_for_what_did_not_run():
    tree = Verdicts(synthetic="operator_confirmed_synthetic")
    text = page_of(complete=False, verdicts=tree, substrates={"S0": samples.substrate(frozen=None, ideal=None)}).text
    assert "A partial run" in text
    assert text.count("No verdict") == 3
    assert "there is no curve" in text
    assert "disagree" not in text


def test_every_branch_of_the_tree_has_plain_words():
    fails = [{"resists": False}, {"continuous_survives": True}, {"discrete_decays": True}, {"resists": None}]
    legs = [verdicts.Leg(), *(verdicts.Leg(**leg) for leg in fails), *(verdicts.Leg({v: True}) for v in verdicts.VOIDS)]
    branches = {verdicts.synthetic(legs[0], leg) for leg in legs} | {
        verdicts.physical(leg, *legs[:1] * 2) for leg in legs
    }
    assert branches | {verdicts.INCOMPLETE} == set(wording.BRANCHES)


def test_a_pass_names_only_the_variable_that_was_tested():
    alone = samples.substrate(verdicts={"ideal": "gates_hold"}, gates={"ideal": {"determined": "holds"}})
    assert (
        wording.explain_substrate(alone, "ideal").sentence
        == "To this reader, the discrete variable is kept at every spread."
    )


def test_one_variable_under_one_reader():
    report = samples.one_variable()
    page = Page(render(report))
    assert "What does averaging keep of “drift”? x_c is kept at every λ." in page.text
    assert "drift exploratory The ideal reader Falsified" in page.text
    assert str(report.substrates["drift"].ideal.cont[-1]) in page.text
    assert "operator_" not in page.text
    (plot,) = page.plots
    assert "x_c: ideal reader" in plot
    assert "x_d" not in plot
    assert "probes" not in plot


def test_a_void_run_says_why_and_gives_no_verdict_on_the_law():
    report = samples.unreadable()
    text = Page(render(report)).text
    assert (
        "Void The hidden variables were not read even at the smallest spread. This says nothing about the law." in text
    )
    assert next(check.evidence for check in report.checks if check.key == "ideal-void_underpowered") in text
    assert "Falsified" not in text


def test_lost_and_failed_tests_come_before_the_verdicts():
    failed = samples.check("gate", "S1", "ideal-resists", "cont ≈ 0.39 > 0.1", status="failed")
    text = page_of(substrates={"S1": samples.substrate()}, checks=[failed], lost={"test_x[1]": "it was skipped"}).text
    assert text.index("1 check failed. 1 test gave no answer.") < text.index("Gates hold")
    assert "test_x[1]: it was skipped" in text
    assert "Nothing unexpected" not in text


def test_a_run_cut_short_by_a_failure_says_both():
    failed = samples.check("gate", "S1", "ideal-resists", "", status="failed")
    assert "1 check failed. The run is incomplete." in page_of(complete=False, checks=[failed]).text


def test_a_void_that_is_still_open_explains_an_undecided_verdict():
    open_void = samples.check("void", "own", "ideal-void_underpowered", "cont(0) is near 0.7", "undecided", "passed")
    text = page_of(substrates={"own": samples.substrate(verdicts={"ideal": "undecided"})}, checks=[open_void]).text
    assert "A void is not ruled out (ideal-void_underpowered): cont(0) is near 0.7" in text


def test_audits_deviations_and_registration_are_shown():
    sweep = {8: (0, 0.04), 512: (0.5, 0.6)}
    own = samples.substrate(exploratory=False, deviations=["λ*_c = 2"], notes=["a flag"], recovery_against_k=sweep)
    page = page_of(substrates={"own": own})
    for words in ("λ*_c = 2", "a flag", "512", "[0.500, 0.600]", "prediction frozen beforehand"):
        assert words in page.text
    assert "exploratory" not in page.text


def test_the_summary_has_the_size_floors_note_however_it_is_worded():
    floor = samples.check("void", "S2c", "void_size_floor", "a third are clipped", "holds", "passed")
    report = Report(complete=True, substrates={"S2c": samples.substrate(notes=["size floor"])}, checks=[floor])
    lines = summary(report, suite=True, verbose=True)
    assert [line for line in lines if line.startswith("S2c:")] == ["S2c: a third are clipped."]


def test_the_portfolio_keeps_its_caveats():
    row = PortfolioRow(name="mesa", paper="marginal", measured="clean", evidence="cont 0.02", caveat="A stand-in.")
    other = row.model_copy(update={"measured": "cont falls", "caveat": "Our own x_d."})
    text = page_of(portfolio=[row], intervention=[other]).text
    assert "mesa marginal clean cont 0.02A stand-in." in text
    assert "mesa marginal cont falls cont 0.02Our own x_d." in text


def test_a_portfolio_run_counts_its_rows_and_names_what_broke_a_claim():
    rows = [PortfolioRow(name=name, paper="clean", measured="", evidence="") for name in "ab"]
    rows.append(PortfolioRow(name="bare-map", paper="no regime", measured="", evidence="", control=True))
    checks = [
        samples.check("regime", "bare-map", "regime", "", "holds", "passed"),
        samples.check("regime", "a", "regime", "", "holds", "passed"),
        samples.check("regime", "b", "regime", ""),
        samples.check("claim", "corona", "lossy-resists", "cont ≈ 0.5"),
    ]
    text = page_of(portfolio=rows, checks=checks, claims={"lossy-resists": ClaimReport(standing="refuted")}).text
    assert "1 of 2 systems measured in the regime that the paper gives" in text
    assert "bare-map (control)" in text
    assert "refuted not searched violated by corona" in text


def test_the_claims_table_puts_each_outcome_under_its_substrate():
    outcomes = {"a": {"one": "holds", "two": "out_of_scope"}, "b": {"one": "violated"}}
    claims = {
        "one": ClaimReport(standing="refuted", examples=90, in_scope=60, undecided=2),
        "two": ClaimReport(standing="incomplete"),
    }
    own = {name: samples.substrate(claims=own, frozen=None, ideal=None) for name, own in outcomes.items()}
    text = page_of(claims=claims, substrates=own).text
    assert "Standing a b one refuted 60 of 90 in scope, 2 of them undecided holds violated" in text
    assert "two incomplete not searched – not run" in text


def test_names_stay_text_and_nothing_is_fetched():
    page = Page(render(samples.everything(AWKWARD_NAMES)))
    plain = Page(render(samples.everything([f"name{place}" for place in range(len(AWKWARD_NAMES))])))
    assert [(tag, list(attrs)) for tag, attrs in page.elements] == [(tag, list(attrs)) for tag, attrs in plain.elements]
    for place, name in enumerate(AWKWARD_NAMES):
        assert page.text.count(name) == plain.text.count(f"name{place}") > 0
    assert all(source.startswith("data:") for source in page.attributes("src"))
    ids = page.attributes("id")
    assert len(ids) == len(set(ids))
    assert set(page.attributes("href")) <= {"data:,", *(f"#{anchor}" for anchor in ids)}


@pytest.mark.parametrize("sample", [samples.one_variable, samples.mapped, samples.recorded])
def test_terms_link_to_their_meaning_and_nothing_needs_a_hover(sample):
    page = Page(render(sample()))
    terms = {link[1:] for link in page.attributes("href") if link.startswith("#term-")}
    assert "term-substrate" in terms
    assert terms <= set(page.attributes("id"))
    assert page.attributes("title") == []


def test_the_same_report_gives_the_same_page():
    assert render(samples.one_variable()) == render(samples.one_variable())


def test_the_json_survives_a_page_that_cannot_be_written(tmp_path):
    report = Report(complete=False)
    with pytest.raises(InvalidInput, match="cannot write"):
        write_report(report, tmp_path / "r.json", tmp_path / "r.json" / "r.html")
    assert (tmp_path / "r.json").read_text(encoding="utf-8") == report.to_json()


def test_a_run_without_a_page_does_not_import_its_libraries():
    code = (
        "import sys, falsifiers.harness.report.files; sys.exit('matplotlib' in sys.modules or 'jinja2' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
