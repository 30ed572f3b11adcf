"""What `check` tells a user of their own substrate."""

import json
import re
from functools import cache

import numpy as np

from adversarial_substrates.spec import Spec
from falsifiers import CheckResult, check
from falsifiers.catalogue import CLAIMS, FALSIFIERS
from falsifiers.harness.cli import main
from falsifiers.harness.report import own_answer
from falsifiers.harness.report.html import render
from falsifiers.harness.report.schema import Report
from law_core import Substrate, verdicts
from tests.support import report_samples as samples
from tests.support.report_samples import LEDGER, Page

LOSSY = FALSIFIERS[3].claims[0].id


@cache
def dipping():
    """x_c washes out. At λ = 2 each class is 1.58 widths from the cut, so disc is 0.89: too low, but not halved."""

    def subunit(units):
        phase = 2 * (units.x_c + units.spread)
        return np.column_stack([np.cos(phase), np.sin(phase), units.x_d + 2.5 * units.lam * units.draws[:, 0]])

    dip = Substrate("dip", subunit, x_c=(-1, 1), x_d=(-1, 1), noise=0.1, k=64, draws=1)
    return check(dip, lambdas=(0, 0.5, 2), reader="ideal", jobs=1, quiet=True)


def flat(text):
    return " ".join(str(text).split())


def test_the_answer_comes_first_and_the_papers_status_not_at_all():
    answer = "x_c is kept up to λ = 0.5, and lost from λ = 2. x_d is kept up to λ = 0.5, and fails from λ = 2."
    page = Page(render(dipping().report)).text
    assert flat(dipping()).startswith(answer)
    assert f"“dip”? {answer}" in page
    assert verdicts.STATUS not in page + flat(dipping())


def test_decided_gates_that_fit_no_branch_are_not_called_undecided():
    result = dipping()
    for shown in (flat(result), Page(render(result.report)).text.partition("Terms Substrate")[0]):
        assert "no branch for what was found: disc falls under 0.95, but never to half" in shown
        assert not re.search("undecided|as expected", shown, re.IGNORECASE)
    stored = json.loads(result.report.to_json())["substrates"]["dip"]
    assert (stored["verdicts"], stored["no_branch"]) == ({"ideal": "undecided"}, ["ideal"])


def test_a_cell_has_one_figure():
    own, checks = dipping().substrate, dipping().report.checks
    assert own.recovery_against_k[64] == own.recovery_against_noise[0.1] == own.ideal.cont[-1]
    figures = re.findall(r"(cont|disc)\(λ=([\d.]+)\) [=≈] (\[.*?\]|\S+)", " ".join(one.evidence for one in checks))
    assert {(variable, lam) for variable, lam, _ in figures} == {(v, lam) for v in ("cont", "disc") for lam in "02"}
    for variable, lam, figure in figures:
        assert figure == str(getattr(own.ideal, variable)[own.lambdas.index(float(lam))])


def test_claims_that_say_nothing_here_are_counted_and_listed_on_request():
    result = dipping()
    outside = [claim_id for claim_id, outcome in result.substrate.claims.items() if outcome == "out_of_scope"]
    brief, full = (
        {line.split()[0] for line in result.text(verbose=verbose).splitlines() if line} for verbose in (False, True)
    )
    assert outside
    assert set(outside) <= full - brief
    counts = re.search(r"Not shown: (\d+) claims out of scope and (\d+) fallen repairs", str(result))
    assert sum(map(int, counts.groups())) == len((full - brief) & CLAIMS.keys())


def test_a_void_that_did_not_trip_does_not_hold():
    assert re.search(r"void_label_leak +not tripped", dipping().text(verbose=True))
    assert "void_label_leak not tripped" in Page(render(dipping().report)).text


def test_a_faulty_generator_is_said_before_its_figures():
    void = dipping().substrate.model_copy(update={"voids": ["void_label_leak"]})
    assert own_answer.opening(void)[0].startswith("This run is void")


def undecided(gate, brackets):
    own = samples.substrate(verdicts={"ideal": "undecided"}, frozen=None, ideal={"cont": brackets})
    return flat(CheckResult(Report(complete=False, substrates={"own": own}, checks=[gate])))


def test_an_undecided_verdict_names_its_cause_and_what_would_settle_it():
    gate = samples.check("gate", "own", "ideal-resists", "near 0.1", "undecided", "failed")
    close, unbounded = (undecided(gate, [(0.05, high)] * 3) for high in (0.2, None))
    assert f"It is not settled whether x_c resists: near 0.1. {own_answer.TOO_CLOSE}" in close
    assert own_answer.NO_UPPER_BOUND in unbounded
    assert "--effort" not in unbounded
    failed = samples.check("gate", "own", "ideal-determined", "under 0.95")
    assert "not settled whether disc halves" in undecided(failed, [(0, 0.05)] * 3)


def test_a_replay_ends_by_saying_that_the_counterexample_reproduced(own_folder, capsys):
    banked = LEDGER.banked(LOSSY)[0]
    Spec.load(banked).model_copy(update={"noise": 0.09}).save(unbanked := own_folder / "find.json")
    for spec, code in ((banked, 0), (unbanked, 1)):
        assert main(["check", str(spec), "--claim", LOSSY, "--reader", "ideal", "--lambdas", "0,2"]) == code
        assert capsys.readouterr().out.endswith(f"The counterexample reproduced: it breaks {LOSSY}.\n")


def test_a_banked_spec_that_breaks_nothing_did_not_reproduce(own_folder):
    result = check(LEDGER.banked(LOSSY)[0], claims=[LOSSY], reader="ideal", lambdas=(0, 0.01), jobs=1, quiet=True)
    assert flat(result).endswith(f"The counterexample did not reproduce: it is not shown to break {LOSSY}.")
