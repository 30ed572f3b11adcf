"""When a falsifier has fired, and that every view opens by saying so."""

from pathlib import Path

import pytest

from adversarial_substrates import describe
from adversarial_substrates.member import load_subject
from falsifiers.catalogue import CLAIMS, FALSIFIERS
from falsifiers.harness.report import markdown
from falsifiers.harness.report.firing import with_falsifiers
from falsifiers.harness.report.html import render
from falsifiers.harness.report.overview import overview
from falsifiers.harness.report.schema import ClaimReport, Report, Verdicts
from falsifiers.harness.report.summary import summary
from tests.support import report_samples as samples
from tests.support.report_samples import LEDGER, STORED, Page

NAMES = ["discrete_unstable", "hidden_topological_encoding", "no_crossover", "injective_with_resistance"]
LAW = [claim for falsifier in FALSIFIERS for claim in falsifier.claims]
STANDS = ClaimReport(standing="stands", examples=90, in_scope=40)
FALLEN = [claim for claim in CLAIMS.values() if LEDGER.standing(claim.id) == "refuted"]


def fired(report):
    return {name: own.fired for name, own in with_falsifiers(report).falsifiers.items()}


@pytest.mark.parametrize("claim", FALLEN, ids=lambda claim: claim.id)
def test_only_a_claim_in_the_laws_own_words_fires_its_falsifier(claim):
    faults_the_law = not claim.repair and "not the law" not in claim.says
    expected = dict.fromkeys(NAMES) | ({claim.module: True} if faults_the_law else {})
    assert fired(samples.refuted(claim.id)) == expected


def test_a_falsifier_did_not_fire_only_if_each_of_its_claims_stands():
    claims = {claim.id: STANDS for claim in LAW}
    assert fired(Report(complete=True, claims=claims)) == dict.fromkeys(NAMES, False)
    assert overview(Report(complete=True, claims=claims)).headline.startswith("The law survived this run")
    for claim in LAW:
        report = Report(complete=False, claims=claims | {claim.id: ClaimReport(standing="incomplete", in_scope=3)})
        assert fired(report) == dict.fromkeys(NAMES, False) | {claim.module: None}
        assert overview(report).headline.endswith("no falsifier fired, but one was not fully tested.")


def test_a_run_that_searched_nothing_does_not_say_that_nothing_fired():
    report = Report(complete=False, verdicts=Verdicts(synthetic="operator_confirmed_synthetic"))
    assert overview(report).headline.startswith("This run does not say whether the law holds")
    assert [row.state for row in overview(report).rows] == ["not tested"] * 4


def test_a_falsified_slate_is_not_summed_up_as_no_answer():
    report = Report(complete=False, verdicts=Verdicts(synthetic_ideal="law_falsified_continuous_survives"))
    assert overview(report).headline == "The law fails on the paper's own substrates, according to the ideal reader."


@pytest.mark.parametrize(("void", "fires"), [("void_label_leak", None), ("ideal-void_underpowered", True)])
def test_a_faulty_generator_fires_nothing(void, fires):
    claim = LAW[0]
    checks = [samples.check("claim", "mine", claim.id, ""), samples.check("void", "mine", void, "")]
    report = Report(complete=True, checks=checks, claims={claim.id: ClaimReport(standing="refuted")})
    assert fired(report)[claim.module] is fires


def test_a_check_fires_what_it_violates_and_leaves_the_rest_open():
    report = samples.one_variable()
    [claim_id] = report.claims
    assert {name: own.fired for name, own in report.falsifiers.items()} == dict.fromkeys(NAMES) | {
        CLAIMS[claim_id].module: True
    }
    [witness] = report.falsifiers[CLAIMS[claim_id].module].witnesses
    assert (witness.claim, witness.name) == (claim_id, "drift")


def test_a_find_fires_its_falsifier_even_if_its_file_is_gone_or_was_never_written():
    claim = LAW[0]
    assert "gone" in overview(samples.refuted(claim.id, "nowhere/gone.json")).rows[0].substrate
    search = samples.check("search", claim.id, "search", "cannot write")
    report = Report(complete=True, checks=[search], claims={claim.id: ClaimReport(standing="refuted")})
    assert fired(report)[claim.module]


def test_a_stored_hunt_gets_its_falsifiers():
    assert fired(Report.load(STORED / "hunt" / "report.json")) == dict.fromkeys(NAMES) | {NAMES[3]: True}


def test_every_view_opens_with_the_answer_and_the_four_rows(tmp_path, capsys):
    report = samples.as_the_ledger_has_it()
    report.save(tmp_path / "report.json")
    markdown.main([str(tmp_path / "report.json")])
    views = [" ".join(summary(report, suite=True)), capsys.readouterr().out.replace("\\", "")]
    views.append(Page(render(samples.without_sketches(report))).text)
    order = ["The law does not hold as the paper words it: all four of its falsifiers fired."]
    for falsifier in FALSIFIERS:
        claim = falsifier.claims[0]
        substrate = describe.sentence(load_subject(Path(LEDGER.banked(claim.id)[0])))
        order += [falsifier.section, claim.refutation, substrate]
    order += ["operator_confirmed_synthetic", "The law that stands", "repairs fell"]
    for view in (" ".join(view.split()) for view in views):
        places = [view.index(words) for words in order]
        assert places == sorted(places)
        assert places[0] < 250


def test_the_summary_counts_the_fallen_repairs_and_names_them_on_request():
    report, repairs = samples.as_the_ledger_has_it(), [claim.id for claim in FALLEN if claim.repair]
    brief, full = ("\n".join(summary(report, suite=True, verbose=verbose)) for verbose in (False, True))
    assert f"{len(repairs)} repairs fell" in brief
    assert [claim_id for claim_id in repairs if claim_id in brief or claim_id not in full] == []
    assert brief.count("  proved  ") == sum(claim.proved for claim in CLAIMS.values())


def test_news_of_a_repair_is_never_only_a_count():
    repair = next(claim for claim in CLAIMS.values() if claim.proved)
    report = Report(complete=True, claims={repair.id: ClaimReport(standing="refuted", news="NEW COUNTEREXAMPLE")})
    assert any(repair.id in line and "NEW COUNTEREXAMPLE" in line for line in summary(report, suite=True))
