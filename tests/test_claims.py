"""The claims' logic, on readers and signatures with set answers."""

import math
from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np
import pytest

from law_core import InvalidInput, Protocol, Substrate
from law_core.claims import CLAIMS, Claim, Judgement, Trial, judge, repaired, screen_and_confirm, words
from law_core.claims.claim import confirm, screen
from law_core.findings import Finding
from law_core.ideal.effort import CONFIRM, SCREEN
from law_core.signature.moments import Signature
from law_core.store import Store
from tests.stubs import Curves, carrying, trial

FLAT, FADES, STAYS = (1, 1, 1), (1, 0.5, 0.05), (1, 0.9, 0.5)
YES, NO, MAYBE = Finding(True, 0.3, "yes"), Finding(False, -0.2, "no"), Finding(None, 0.1, "maybe")


@pytest.mark.parametrize(
    ("claim", "average", "one_unit", "outcome"),
    [
        ("stable-discrete-survives", Curves(disc=FLAT), Curves(disc=FLAT), "holds"),
        ("stable-discrete-survives", Curves(disc=(1, 0.9, 1)), Curves(disc=FLAT), "violated"),
        ("stable-discrete-survives", Curves(disc=FADES), Curves(disc=(1, 0.9, 1)), "out_of_scope"),
        ("stable-discrete-survives", Curves(disc=(0.9, 0, 0)), Curves(disc=FLAT), "out_of_scope"),
        ("stable-discrete-survives", Curves(disc=FADES), Curves(disc=(1, 1, (0.9, 1))), "undecided"),
        ("unstable-discrete-is-lost", Curves(disc=FLAT), Curves(disc=(1, 1, 0.8)), "violated"),
        ("unstable-discrete-is-lost", Curves(disc=FLAT), Curves(disc=(1, 0.5, 0.81)), "out_of_scope"),
        ("unstable-discrete-is-lost", Curves(disc=FADES), Curves(disc=FADES), "holds"),
        ("lossy-resists", Curves((0.8, 1, 0.11)), Curves((1, 1, 0.4)), "violated"),
        ("lossy-resists", Curves((0.8, 1, 0.11)), Curves((1, 0, 0.41)), "out_of_scope"),
        ("lossy-resists", Curves(FADES), Curves(FADES), "holds"),
        ("lossy-resists", Curves((1, 1, (0, 0.2))), Curves(FADES), "undecided"),
        ("crossover", Curves(FADES, FLAT), Curves(FADES, FLAT), "holds"),
        ("crossover", Curves(STAYS, FLAT), Curves(FADES, FLAT), "violated"),
        ("crossover", Curves(FADES, FADES), Curves(FADES, FLAT), "violated"),
        ("crossover", Curves(STAYS, FLAT), Curves(FLAT, FLAT), "out_of_scope"),
        ("crossover", Curves(STAYS, FLAT), Curves(FADES, FADES), "out_of_scope"),
        ("crossover", Curves(FADES, (1, 1, (0.9, 1))), Curves(FADES, FLAT), "undecided"),
    ],
)
def test_worded_claims(claim, average, one_unit, outcome):
    assert judge(CLAIMS[claim], trial(average, one_unit)).outcome == outcome


def test_a_failed_crossover_names_each_half_that_failed():
    judgement = judge(CLAIMS["crossover"], trial(Curves(STAYS, (1, 1, 0.9)), Curves(FADES, FLAT)))
    assert judgement.evidence == (
        "readable (cont(0) = 1.000 > 0.7; disc(0) = 1.000 > 0.95); stable (disc(2) = 1.000 > 0.95); "
        "lossy (cont(2) = 0.050 < 0.5); but the continuous survives: not resistant (cont(2) = 0.500 > 0.1); "
        "the discrete decays: not determined (disc(2) = 0.900 < 0.95)"
    )
    assert judgement.conclusion.margin == pytest.approx(-0.4)
    assert "discrete" not in words.crosses_over(trial(Curves(STAYS, FLAT))).evidence
    assert words.unstable(trial(Curves(FLAT), Curves(disc=STAYS))).evidence == "unstable (disc(2) = 0.500 < 0.8)"


@pytest.mark.parametrize(
    ("claim", "substrate", "why"),
    [
        ("crossover", carrying(disc=False), "there is no x_d"),
        ("lossy-resists", carrying(cont=False), "there is no x_c"),
        ("lossy-resists", carrying(k=15), "K = 15 is under 16"),
        ("lossy-resists", carrying(k=16), None),
        ("encoded-continuous-resists", carrying(), "x_c is not declared to be read through an integer invariant"),
        ("encoded-continuous-resists", carrying(twin=carrying()), None),
        ("injective-determines", carrying(k=1), None),
    ],
)
def test_scope_needs_the_variables_the_ensemble_and_the_twin(claim, substrate, why):
    assert CLAIMS[claim].exclusion(substrate) == why
    if why:
        assert judge(CLAIMS[claim], SimpleNamespace(substrate=substrate)) == Judgement(Finding(False, -1, why))


@dataclass
class TwinTrial:
    substrate: Substrate

    @property
    def ideal(self):
        return Curves(FADES if self.substrate.k == 1 else STAYS)


def test_encoded_asks_whether_the_twin_resists():
    assert words.encoded(TwinTrial(carrying(twin=carrying(k=1)))) == Finding(
        True, 0.05, "encoded (its twin is resistant (cont(2) = 0.050 < 0.1))"
    )
    assert words.encoded(TwinTrial(carrying(k=1, twin=carrying()))).truth is False
    assert words.encoded(TwinTrial(carrying())) == Finding(False, -1, "no twin is declared")


@pytest.mark.parametrize(
    ("effort", "first", "fresh", "truth"),
    [
        (CONFIRM, 0.7, 0.0, True),
        (CONFIRM, 0.6, 0.6, False),
        (CONFIRM, 0.66, 0.0, None),
        (CONFIRM, 0.0, 0.66, None),
        (SCREEN, 0.6, 1.0, False),
    ],
)
def test_the_probes_must_miss_clearly_and_on_a_fresh_seed(effort, first, fresh, truth):
    probed = trial(Curves(FLAT), effort=effort, probes=lambda seed: Curves((first if seed == 5 else fresh, 0, 0)))
    finding = words.readable_by_probes(probed)
    assert finding.truth is truth
    assert truth or "faults the paper's metric and not the law" in finding.evidence
    assert finding.margin == pytest.approx((max(first, fresh) if effort is CONFIRM else first) - 0.7)


def test_injective_claims_read_one_unit():
    line = Substrate("line", lambda u: u.x_c[:, None], x_c=(0, 1), noise=0.02)
    assert (
        words.injective(SimpleNamespace(substrate=line)).evidence
        == "not injective (least gap in noise widths = 5.000 < 6)"
    )
    assert words.injective(SimpleNamespace(substrate=line), 3).truth
    assert words.readable_from_one_unit(trial(Curves(FLAT), Curves((0.5, 1, 1)))).truth is False


@pytest.mark.parametrize(
    ("judgement", "outcome", "margin", "evidence", "suspect"),
    [
        (Judgement(NO), "out_of_scope", 0.2, "no", False),
        (Judgement(MAYBE), "undecided", 0, "maybe", False),
        (Judgement(YES, YES), "holds", 0.3, "yes; and yes", False),
        (Judgement(YES, MAYBE), "undecided", 0.1, "yes; and maybe", True),
        (Judgement(YES, NO), "violated", -0.2, "yes; but no", True),
        (Judgement(YES, replace(NO, margin=-1)), "violated", -0.3, "yes; but no", True),
    ],
)
def test_judgements(judgement, outcome, margin, evidence, suspect):
    assert (judgement.outcome, judgement.margin, judgement.evidence) == (outcome, margin, evidence)
    assert judgement.is_suspect is suspect


@pytest.mark.parametrize(("screened", "stages"), [(YES, 1), (NO, 2), (MAYBE, 2)])
def test_a_violation_counts_only_once_it_is_confirmed_on_the_whole_grid(screened, stages):
    seen, substrate, protocol, fits = [], carrying(), Protocol((0, 1, 3), 50, 7), Store()

    def conclusion(asked):
        seen.append(asked)
        return screened if asked.effort is SCREEN else YES

    claim = Claim("mine", "", lambda asked: YES, conclusion)
    assert screen_and_confirm(claim, substrate, protocol, fits).outcome == "holds"
    expected = [Trial(substrate, Protocol((0, 3), 50, 7), SCREEN, fits), Trial(substrate, protocol, CONFIRM, fits)]
    assert seen == expected[:stages]
    assert screen(claim, substrate).conclusion == screened
    assert confirm(claim, substrate).conclusion == YES
    assert all(isinstance(asked.fits, Store) for asked in seen)


@pytest.mark.parametrize(("fields", "message"), [({"id": "../x"}, "claim id"), ({"needs": ("x_c",)}, "needs=")])
def test_a_bad_claim_is_refused(fields, message):
    with pytest.raises(InvalidInput, match=message):
        replace(CLAIMS["crossover"], **fields)


X = np.linspace(-1, 1, 65)[1::2]
X_VARIANCE = np.mean(X**2)


def moments(gap=0.0, slope=0.0, swell=0.0, grain=0.0, classes=2):
    """Classes `gap` apart in one feature; x_c in the mean of a second, and in the variance of a third."""
    means = np.zeros((classes, len(X), 3))
    means[..., 0], means[..., 1] = gap * np.arange(classes)[:, None], slope * X / np.sqrt(X_VARIANCE)
    floors = np.tile(np.eye(3), (classes, len(X), 1, 1))
    floors[..., 2, 2] = np.exp(swell * (X + 1))
    return Signature(X, means, floors, grain)


def at(*signatures):
    """A trial whose sub-unit has these moments at λ = 0, 1 and 2; one stands for all three."""
    by_lam = dict(zip((0.0, 1.0, 2.0), signatures * (3 // len(signatures)), strict=True))
    return trial(Curves(FLAT, FLAT), signature=by_lam.__getitem__)


@pytest.mark.parametrize(
    ("word", "asked", "truth"),
    [
        (repaired.separated, at(moments(gap=4.51)), True),
        (repaired.separated, at(moments(gap=4.49)), False),
        (repaired.separated, at(moments(gap=4), moments(gap=9), moments(gap=9)), False),
        (repaired.separated, at(moments(gap=9), moments(gap=4), moments(gap=9)), False),
        (repaired.separated, at(moments(gap=5, classes=5)), False),
        (repaired.separated, at(moments(gap=12.4, grain=9)), False),
        (repaired.separated, at(moments(gap=12.6, grain=9)), True),
        (repaired.merged, at(moments(gap=3.0)), True),
        (repaired.merged, at(moments(gap=3.1)), False),
        (repaired.merged, at(moments(gap=1), moments(gap=9), moments(gap=9)), True),
        (repaired.merged, at(moments(gap=9), moments(gap=1), moments(gap=9)), True),
        (repaired.merged, at(moments(gap=1, grain=9)), False),
        (repaired.visible, at(moments(slope=0.38)), True),
        (repaired.visible, at(moments(slope=9), moments(slope=9), moments(slope=0.36)), False),
        (repaired.faint, at(moments(slope=9), moments(slope=9), moments(slope=0.32)), True),
        (repaired.faint, at(moments(slope=0.33)), False),
        (repaired.faint, at(moments(swell=2)), False),
        (repaired.faded, at(moments(swell=2)), True),
        (repaired.faded, at(moments(slope=0.33)), False),
        (repaired.fine_grained, at(moments(grain=repaired.FINE_GRAIN)), True),
        (repaired.fine_grained, at(moments(grain=repaired.FINE_GRAIN + 0.01)), False),
    ],
)
def test_repaired_premises(word, asked, truth):
    assert word(asked).truth is truth


@pytest.mark.parametrize(
    ("word", "signature"),
    [
        (repaired.separated, moments(gap=2.3)),
        (repaired.merged, moments(gap=6)),
        (repaired.visible, moments(slope=0.26)),
        (repaired.faint, moments(slope=0.46)),
    ],
)
def test_slack_loosens_a_premise(word, signature):
    assert word(at(signature), slack=2).truth
    assert not word(at(signature), slack=1.8).truth


def test_repaired_premises_give_their_numbers():
    asked = at(moments(gap=13.5, slope=1, grain=0.5))
    assert repaired.separated(asked).margin == pytest.approx(0.5)
    assert [word(asked).evidence for word in (repaired.separated, repaired.merged, repaired.visible)] == [
        "separated (λ=2: class gap in floor-widths = 13.500 > 4.5)",
        "not merged (λ=2: closest classes in floor-widths = 13.500 > 3.05)",
        "visible (λ=2: x_c's share above the floor = 0.500 > 0.12)",
    ]
    assert [word(asked).evidence for word in (repaired.faded, repaired.faint, repaired.fine_grained)] == [
        f"not faded (λ=2: contrast of the mean = {math.log(2):.3f} > 0.1)",
        f"not faint (λ=2: contrast = {math.log(2):.3f} > 0.1)",
        f"fine-grained (λ=2: grain = 0.500 < {repaired.FINE_GRAIN:g})",
    ]


@pytest.mark.parametrize("claim", repaired.CLAIMS, ids=lambda claim: claim.id)
def test_a_repaired_premise_reads_no_shadow_and_is_undecided_without_moments(claim):
    blind = SimpleNamespace(protocol=Protocol((0, 2)), signature=lambda lam: None)
    finding = claim.premise(blind)
    assert (finding.truth, finding.margin) == (None, 0)
    assert "the floor is unknown" in finding.evidence
