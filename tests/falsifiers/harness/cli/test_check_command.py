import json
from pathlib import Path

import pytest

from adversarial_substrates.ledger import PACKAGED, Ledger, bank
from adversarial_substrates.spec import Channel, Spec
from falsifiers.harness.api import running
from falsifiers.harness.cli import main
from tests.support.own_substrates import CLASSES, PHASE, POSITION, SIGN, SMALL, checked, statuses, write

IDEAL = ["--lambdas", "0,2", "--reader", "ideal"]
ONE_CLAIM = [*IDEAL, "--claim", "lossy-resists"]
OWN_CLAIMS = """
from law_core.claims import Claim, words
washes = Claim("all-wash-out", "readable ⇒ resists", words.readable, words.resists)
anyhow = Claim("all-readable", "anything ⇒ readable", ~words.injective, words.readable)
impostor = Claim("crossover", "mine", words.readable, words.resists)
crashes = Claim("crashes", "", lambda trial: 1 / 0, words.resists)
exits = Claim("exits", "", lambda trial: __import__("sys").exit(0), words.resists)
plain = Claim("plain", "", lambda trial: True, words.resists)
"""


@pytest.fixture(autouse=True)
def _own_claims(own_folder):
    Path("claims.py").write_text(OWN_CLAIMS, encoding="utf-8")


@pytest.fixture
def nothing_measured(monkeypatch):
    monkeypatch.setattr(running, "run_all", lambda *_: pytest.fail("the run started"))


def test_a_phase_passes_under_both_readers(capsys):
    code, report = checked(write(), *SMALL, "--claim", "lossy-resists")
    mine, shown = report["substrates"]["mine"], capsys.readouterr()
    assert (code, report["complete"], mine["exploratory"]) == (0, True, True)
    assert mine["verdicts"] == {"frozen": "gates_hold", "ideal": "gates_hold"}
    assert (mine["frozen"]["disc"], mine["claims"]) == (None, {"lossy-resists": "holds"})
    assert "exploratory" in shown.out
    assert f"{mine['frozen']['cont'][0]:.3f}" in shown.out
    assert f"{len(report['checks'])}/{len(report['checks'])} steps" in shown.err


def test_a_failed_gate_is_a_finding_and_a_refuted_claim_is_not(capsys):
    code, report = checked(write(POSITION, "x_c=(-1, 1)"), *ONE_CLAIM)
    assert code == 1
    assert (statuses(report)["ideal-resists"], statuses(report)["lossy-resists"]) == ("failed", "xfailed")
    # The best linear reader: var(x_c) / (var(x_c) + λ²/K + noise²).
    assert report["substrates"]["mine"]["ideal"]["cont"][-1][1] > (1 / 3) / (1 / 3 + 4 / 64 + 0.01)
    assert "Finding: x_c does not resist, by the ideal reader" in capsys.readouterr().out


def test_a_ledger_can_expect_a_failure_which_then_must_recur():
    known = {"version": 1, "known_failures": {"mine": {"ideal-resists": "a mean keeps a position"}}}
    Path("known.json").write_text(json.dumps(known))
    options = ["--reader", "ideal", "--claim", "injective-determines", "--ledger", "known.json"]
    assert checked(write(POSITION, "x_c=(-1, 1), k=4"), *options, "--lambdas", "0,2")[0] == 0
    assert checked(write("np.full((len(u.x_c), 1), u.lam == 0) * u.x_c[:, None]", "x_c=(-1, 1), k=1"), *options)[0] == 1


@pytest.mark.parametrize(
    ("body", "arguments", "void"),
    [(PHASE, "x_c=(-1, 1), k=16, noise=5", "void_underpowered"), (POSITION, "x_c=(-1, 1), noise=0", "void_label_leak")],
)
def test_a_void_run_gives_no_answer_and_still_writes_its_report(body, arguments, void, capsys):
    code, report = checked(write(body, arguments), *IDEAL, "--claim", "encoded-continuous-resists")
    assert (code, report["substrates"]["mine"]["voids"]) == (2, [void])
    assert f"the run is void ({void})" in capsys.readouterr().out


def test_a_claim_of_ones_own_is_judged_with_its_evidence(capsys):
    code, report = checked(write(POSITION), *ONE_CLAIM, "--claim", "claims.py:washes")
    assert (code, statuses(report)["all-wash-out"]) == (1, "failed")
    assert list(report["substrates"]["mine"]["claims"]) == ["lossy-resists", "all-wash-out"]
    assert report["claims"]["all-wash-out"]["says"] == "readable ⇒ resists"
    assert "but not resistant (cont(λ=2)" in capsys.readouterr().out


def test_a_failed_preflight_does_not_hide_a_broken_claim():
    code, report = checked(write(PHASE, "x_c=(-1, 1), k=16, noise=5"), *IDEAL, "--claim", "claims.py:anyhow")
    assert (code, report["substrates"]["mine"]["voids"]) == (1, ["void_underpowered"])


def test_a_find_is_news_until_it_is_banked():
    spec = Spec(continuous=Channel(carrier="position", points=2, spread="adds", strength=0.41))
    spec.save(Path("find.json"))
    assert checked("find.json", *ONE_CLAIM)[0] == 1
    bank(Path("law-ledger.json"), "lossy-resists", spec)
    code, report = checked("find.json", *ONE_CLAIM)
    assert (code, report["substrates"][spec.name]["claims"]) == (0, {"lossy-resists": "violated"})
    code, report = checked("find.json", *ONE_CLAIM, "--k", "32")
    assert code == 1
    assert ["K = 32" in other["description"] for other in report["substrates"].values()] == [True]


def test_a_banked_spec_that_no_longer_breaks_its_claim_is_a_finding(capsys):
    spec = Spec(discrete=Channel(carrier="position", points=2), k=16)
    banked = bank(Path("law-ledger.json"), "stable-discrete-survives", spec)
    assert checked(banked, "--reader", "ideal", "--claim", "stable-discrete-survives")[0] == 1
    assert "holds, BUT WAS EXPECTED TO FAIL" in capsys.readouterr().out


@pytest.mark.slow
def test_the_probes_counterexample_replays_though_it_fails_their_preflight():
    [spec, *_] = Ledger.open(PACKAGED).banked("injective-determines-probes")
    code, report = checked(spec, "--reader", "frozen", "--lambdas", "0,2", "--n", "200")
    assert (code, report["substrates"][spec.stem]["voids"]) == (0, ["void_underpowered"])
    assert report["substrates"][spec.stem]["claims"] == {"injective-determines-probes": "violated"}


def test_a_paper_leg_is_held_to_its_receipt_at_the_frozen_size_only():
    options = ["S1", "--reader", "ideal", "--claim", "lossy-resists"]
    code, report = checked(*options)
    assert (code, report["substrates"]["S1"]["exploratory"]) == (0, False)
    assert (statuses(report)["void_not_frozen"], statuses(report)["ideal-resists"]) == ("passed", "xfailed")
    code, report = checked(*options, "--lambdas", "0,2")
    assert (code, report["substrates"]["S1"]["exploratory"]) == (0, True)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("np.array([u.x_c, u.spread])", "returned shape"),
        ("np.log(u.x_c + u.spread)[:, None]", "NaN"),
        ("np.exp(1j * (u.x_c + u.spread))[:, None]", "complex"),
        ("u.x_c[:, None]", "ignores the spread"),
        ("(u.x_c + np.random.default_rng().normal(size=len(u.x_c)))[:, None]", "unseeded"),
        ("u.missing", "raised AttributeError"),
        ("__import__('sys').exit(0)", "raised SystemExit"),
        ("np.empty(2**55)", "out of memory"),
    ],
)
@pytest.mark.parametrize("command", ["check", "calibrate", "freeze"])
def test_a_faulty_function_is_named(command, body, message, capsys):
    assert main([command, write(body)]) == 2
    error = capsys.readouterr().err
    assert message in error
    assert "Traceback" not in error


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["S9"], "Give a built-in name (S0, S1"),
        (["absent.py:mine"], "there is no file"),
        (["long" * 100 + ".py"], "there is no file"),
        (["absent.json"], "cannot read the substrate spec"),
        (["S0", "--lambdas", "1,2"], "add 0"),
        (["S0", "--k", "0"], "k=0"),
        (["S1", "--n", "200000"], "Lower n"),
        (["S0", "--claim", "nope"], "unknown claim"),
        (["S0", "--claim", "claims.py:impostor"], "an id of its own"),
        (["S0", "--claim", "injective-determines-probes", "--reader", "ideal"], "judged by the frozen reader"),
        (["S0", "--ledger", "absent.json"], "cannot read the ledger"),
        (["S0", "--json", "."], "it is a folder"),
        (["S0", "--html", "claims.py/page.html"], "cannot write"),
        (["S0", "--json", "same", "--html", "./same"], "already uses that file"),
        (["claims.py:washes", "--json", "claims.py"], "is not a report"),
        (["data.csv", "--k", "3", "--reader", "ideal"], "do not apply: reader, k"),
        (["data.csv", "--no-cache"], "do not apply: cache"),
    ],
)
def test_a_mistake_is_refused_before_the_run(argv, message, capsys, nothing_measured):
    assert main(["check", *argv]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "message"),
    [("crashes", "premise raised ZeroDivisionError"), ("exits", "raised SystemExit"), ("plain", "a law_core")],
)
def test_a_faulty_claim_is_named(name, message, capsys):
    assert main(["check", write(), *IDEAL, "--claim", f"claims.py:{name}"]) == 2
    error = capsys.readouterr().err
    assert message in error
    assert "Traceback" not in error


def test_reused_fits_are_announced_and_can_be_refused(capsys):
    options = [write(SIGN, CLASSES), *SMALL, "--reader", "frozen"]
    assert [checked(*options, *more)[1]["cached_fits"] for more in ([], [], ["--no-cache"])] == [0, 4, 0]
    assert capsys.readouterr().out.count("4 probe fits came from the cache") == 1


@pytest.mark.parametrize("command", ["check", "calibrate"])
def test_no_report_replaces_the_projects_receipt(command, capsys, nothing_measured):
    Path("law-receipt.json").write_text("frozen")
    assert main([command, "S0", "--json", "law-receipt.json"]) == 2
    assert "is not a report" in capsys.readouterr().err
