"""The claims' logic, on readers and signatures with set answers."""

from dataclasses import dataclass, replace
from statistics import NormalDist
from types import SimpleNamespace

import pytest

from falsifiers.catalogue import CLAIMS
from law_core import Circle, InvalidInput, Protocol, Substrate
from law_core._support.store import Store
from law_core.claims import Claim, Judgement, Trial, floor_words, judge, screen_and_confirm, words
from law_core.claims.claim import confirm, screen
from law_core.claims.signature import cuts, fourier, linear, resolution
from law_core.claims.signature.resolution import Resolution
from law_core.findings import Finding
from law_core.model.protocol import FROZEN
from law_core.readers.ideal.effort import CONFIRM, SCREEN
from tests.support.stubs import Curves, carrying, trial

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
        words.injective(SimpleNamespace(substrate=line, effort=SCREEN)).evidence
        == "not injective (least gap in noise widths = 5.000 < 6)"
    )
    assert words.injective(SimpleNamespace(substrate=line, effort=SCREEN), 3).truth
    assert words.readable_from_one_unit(trial(Curves(FLAT), Curves((0.5, 1, 1)))).truth is False


@pytest.mark.parametrize(
    ("judgement", "outcome", "margin", "evidence"),
    [
        (Judgement(NO), "out_of_scope", 0.2, "no"),
        (Judgement(MAYBE), "undecided", 0, "maybe"),
        (Judgement(YES, YES), "holds", 0.3, "yes; and yes"),
        (Judgement(YES, MAYBE), "undecided", 0.1, "yes; and maybe"),
        (Judgement(YES, NO), "violated", -0.2, "yes; but no"),
        (Judgement(YES, replace(NO, margin=-1)), "violated", -0.3, "yes; but no"),
    ],
)
def test_judgements(judgement, outcome, margin, evidence):
    assert (judgement.outcome, judgement.margin, judgement.evidence) == (outcome, margin, evidence)


@pytest.mark.parametrize("answers", [[YES], [NO, YES], [NO, NO], [MAYBE, YES], [MAYBE, MAYBE], [MAYBE, NO]])
def test_a_violation_counts_only_once_it_is_confirmed(answers):
    seen, substrate, protocol, fits = [], carrying(), Protocol((0, 1, 3), 50, 7), Store()

    def conclusion(asked):
        seen.append(asked)
        return answers[(len(seen) - 1) % len(answers)]

    claim = Claim("mine", "", lambda asked: YES, conclusion)
    assert screen_and_confirm(claim, substrate, protocol, fits) == Judgement(YES, answers[-1])
    assert seen == [Trial(substrate, protocol, effort, fits) for effort in (SCREEN, CONFIRM)[: len(answers)]]
    assert screen(replace(claim, premise=lambda asked: NO), substrate) == Judgement(NO)
    assert screen_and_confirm(replace(claim, premise=lambda asked: MAYBE), substrate) == Judgement(MAYBE)
    assert confirm(claim, substrate).in_scope
    assert all(isinstance(asked.fits, Store) for asked in seen)


@pytest.mark.parametrize("conclusion", [NO, MAYBE])
def test_a_violation_or_an_open_case_needs_its_premise_confirmed_too(conclusion):
    claim = Claim("mine", "", lambda asked: YES if asked.effort is SCREEN else NO, lambda asked: conclusion)
    assert screen_and_confirm(claim, carrying()) == Judgement(NO)


@pytest.mark.parametrize("lam", FROZEN.lambdas[1:])
def test_a_screen_sees_a_failure_at_any_one_spread(lam):
    notched = Substrate("notched", lambda u: u.x_d[:, None] * (u.lam != lam), x_d=(-1, 1), k=1)
    assert screen(Claim("mine", "", words.readable, words.determined), notched).outcome == "violated"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"id": "../x"}, "claim id"),
        ({"says": None}, "says="),
        ({"needs": ("x_c",)}, "needs="),
        ({"needs": None}, "needs="),
        ({"smeared": "cont"}, "smeared="),
        ({"spared": ("cont",)}, "both smeared and spared"),
        ({"single_unit": True}, "have no effect"),
        ({"averaging": "no"}, "True or False"),
        ({"reader": "both"}, "reader="),
    ],
)
def test_a_bad_claim_is_refused(fields, message):
    with pytest.raises(InvalidInput, match=message):
        replace(CLAIMS["crossover"], **fields)


PERFECT, NOTHING = Resolution(1, 1), Resolution(0, 0)


@dataclass
class Moments:
    """A signature reduced to the numbers that the premises ask of it."""

    straight: float = 0.0
    linear: float = 0.0
    most: Resolution = PERFECT
    least: Resolution = NOTHING
    level: float = 1.0
    grain: float = 0.0
    lumpiness: float = 0.0
    cut: float = 0.0
    waves: float = 0.0
    class_count: int = 2

    def with_level_floor(self):
        return replace(self, most=Resolution(self.level, 1))


@pytest.fixture
def _set_moments(monkeypatch):
    monkeypatch.setattr(linear, "gap", lambda moments: moments.straight)
    monkeypatch.setattr(linear, "share", lambda moments: moments.linear)
    monkeypatch.setattr(cuts, "at_least", lambda moments, enough, caution: moments.cut)
    monkeypatch.setattr(fourier, "share", lambda moments: moments.waves)
    monkeypatch.setattr(resolution, "at_most", lambda moments: moments.most)
    monkeypatch.setattr(resolution, "at_least", lambda moments: moments.least)


def apart(widths):
    return Resolution(0, 2 * NormalDist().cdf(widths / 2) - 1)


def share(value):
    return Resolution(value, 0)


def at(*signatures):
    """A trial whose sub-unit has these moments at λ = 0, 1 and 2; one stands for all three."""
    by_lam = dict(zip((0.0, 1.0, 2.0), signatures * (3 // len(signatures)), strict=True))
    return trial(Curves(FLAT, FLAT), effort=SCREEN, signature=by_lam.get, signatures=lambda lam: [by_lam[lam]])


def on_two_grids(*signatures):
    return trial(Curves(FLAT, FLAT), effort=CONFIRM, signatures=lambda lam: signatures)


def capped(*ceilings, effort=SCREEN, linear=0.0):
    fields = {"signature": lambda lam: Moments(linear=linear), "ceiling": lambda _, lam, enough: ceilings[int(lam)]}
    return trial(Curves(FLAT, FLAT), effort=effort, **fields)


CLEAR, BLURRED = Moments(straight=99, linear=1, cut=1), Moments(most=Resolution(0, 0))


@pytest.mark.usefixtures("_set_moments")
@pytest.mark.parametrize(
    ("word", "asked", "truth"),
    [
        (floor_words.separated, at(Moments(least=apart(4.51), grain=1.5, lumpiness=9)), True),
        (CLAIMS["distant-classes-survive"].premise, at(Moments(least=apart(4.51), grain=9)), True),
        (floor_words.separated, at(Moments(least=apart(7), grain=1.6)), False),
        (floor_words.separated, at(Moments(least=apart(4.49))), False),
        (floor_words.separated, at(Moments(straight=6.63)), True),
        (floor_words.separated, at(Moments(straight=6.61)), False),
        (floor_words.separated, at(Moments(straight=8.3, class_count=5)), False),
        (floor_words.separated, at(Moments(straight=12.48, grain=9, lumpiness=99)), False),
        (floor_words.separated, at(Moments(straight=12.5, grain=9, lumpiness=99)), True),
        (floor_words.separated, at(BLURRED, CLEAR, CLEAR), False),
        (floor_words.separated, at(CLEAR, BLURRED, CLEAR), False),
        (floor_words.merged, at(Moments(most=apart(3.59), grain=1.5, straight=4.1)), True),
        (floor_words.merged, at(Moments(most=apart(3.61))), False),
        (floor_words.merged, at(Moments(most=apart(1), grain=1.6)), False),
        (floor_words.merged, at(Moments(most=apart(1), straight=4.3)), False),
        (floor_words.merged, at(BLURRED, CLEAR, CLEAR), True),
        (floor_words.merged, at(CLEAR, BLURRED, CLEAR), True),
        (floor_words.visible, at(Moments(linear=0.12, lumpiness=99)), True),
        (floor_words.visible, at(Moments(linear=0.11, least=share(0.15))), False),
        (floor_words.visible, at(Moments(least=share(0.17))), True),
        (floor_words.visible, at(Moments(least=share(0.42), lumpiness=2)), True),
        (floor_words.visible, at(Moments(least=share(0.40), lumpiness=2)), False),
        (floor_words.visible, at(CLEAR, CLEAR, BLURRED), False),
        (floor_words.faint, at(CLEAR, CLEAR, Moments(most=share(0.08))), True),
        (floor_words.faint, at(Moments(most=share(0.081), linear=0.08, level=0)), False),
        (floor_words.faint, at(Moments(most=share(0), linear=0.081)), False),
        (floor_words.faded, at(Moments(level=0.08)), True),
        (floor_words.faded, at(Moments(level=0.081)), False),
        (floor_words.sortable, at(Moments(cut=0.966)), True),
        (floor_words.sortable, at(Moments(cut=0.964, straight=99, least=PERFECT)), False),
        (floor_words.sortable, at(CLEAR, BLURRED, CLEAR), False),
        (floor_words.sortable, on_two_grids(CLEAR, CLEAR), True),
        (floor_words.sortable, on_two_grids(CLEAR, BLURRED), False),
        (floor_words.legible, on_two_grids(CLEAR, BLURRED), False),
        (floor_words.legible, on_two_grids(CLEAR, None), None),
        (floor_words.legible, at(Moments(linear=0.12)), True),
        (floor_words.legible, at(Moments(waves=0.12)), True),
        (floor_words.legible, at(Moments(linear=0.119, waves=0.119, least=PERFECT)), False),
        (floor_words.mirrored, capped(1, 1, 0.08), True),
        (floor_words.mirrored, capped(0, 0, 0.081), False),
        (floor_words.mirrored, capped(0, 0, 0, linear=0.2), False),
        (floor_words.blended, capped(1, 1, 0.935), True),
        (floor_words.blended, capped(0.935, 1, 1), True),
        (floor_words.blended, capped(1, 0.935, 1, effort=CONFIRM), True),
        (floor_words.blended, capped(0.936, 0.936, 0.936, effort=CONFIRM), False),
        (floor_words.fine_grained, at(Moments(grain=1.5)), True),
        (floor_words.fine_grained, at(Moments(grain=1.51)), False),
    ],
)
def test_repaired_premises(word, asked, truth):
    assert word(asked).truth is truth


@pytest.mark.usefixtures("_set_moments")
@pytest.mark.parametrize(
    ("word", "moments"),
    [
        (floor_words.separated, Moments(least=apart(2.3))),
        (floor_words.separated, Moments(straight=3.4)),
        (floor_words.merged, Moments(most=apart(7))),
        (floor_words.visible, Moments(linear=0.061)),
        (floor_words.visible, Moments(least=share(0.081))),
        (floor_words.faint, Moments(most=share(0.159))),
    ],
)
def test_slack_loosens_a_premise(word, moments):
    assert word(at(moments), slack=2).truth
    assert not word(at(moments), slack=1.8).truth


@pytest.mark.usefixtures("_set_moments")
def test_repaired_premises_give_their_numbers():
    near, far = at(Moments(least=apart(9), most=Resolution(0.5, 0), level=0.04, grain=0.5)), at(CLEAR)
    assert floor_words.fine_grained(near).margin == pytest.approx(0.5)
    assert [word(asked).evidence for word in (floor_words.separated, floor_words.merged) for asked in (near, far)] == [
        "separated (λ=2: class gap in floor-widths = 7.781 > 4.5)",
        "separated (λ=2: straight gap in floor-widths = 99.000 > 12.5)",
        "merged (λ=2: class gap in floor-widths = 0.000 < 3.6; grain = 0.500 < 1.5)",
        "not merged (λ=2: straight gap in floor-widths = 99.000 > 3.6)",
    ]
    assert [
        word(near).evidence
        for word in (floor_words.visible, floor_words.faded, floor_words.faint, floor_words.fine_grained)
    ] == [
        "not visible (λ=2: share of x_c above the floor = 0.000 < 0.12)",
        "faded (λ=2: share of x_c above the floor = 0.040 < 0.08)",
        "not faint (λ=2: share of x_c above the floor = 0.500 > 0.08)",
        "fine-grained (λ=2: grain = 0.500 < 1.5)",
    ]


@pytest.mark.parametrize(
    "claim", [claim for claim in CLAIMS.values() if claim.repair and not claim.single_unit], ids=lambda claim: claim.id
)
def test_a_repaired_premise_reads_no_shadow_and_is_undecided_without_moments(claim):
    blind = SimpleNamespace(substrate=carrying(), protocol=Protocol((0, 2)), signature=lambda lam: None)
    blind.effort, blind.exclusion, blind.signatures = SCREEN, lambda lam: None, lambda lam: [None]
    blind.ceiling = lambda variable, lam, enough: None
    finding = claim.premise(blind)
    assert (finding.truth, finding.margin) == (None, 0)
    assert "the floor is unknown" in finding.evidence


def test_words_join_as_their_findings_do():
    asked = trial(Curves(disc=(1, 1, 0)), Curves(disc=(1, 1, 1)))
    stable, determined = words.stable, words.determined
    joined = [stable & determined, stable & ~determined, determined | stable, determined | ~stable]
    assert [word(asked).truth for word in joined] == [False, True, True, False]


def test_words_that_are_joined_with_and_are_refused():
    with pytest.raises(InvalidInput, match="readable & stable"):
        Claim("mine", "", words.readable and words.stable, words.determined)
    with pytest.raises(InvalidInput, match="functions of a trial"):
        Claim("mine", "", True, words.determined)


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"x_c": Circle(1)}, "x_c lies on a circle"),
        ({"x_d": {0: 0.8, 1: 0.2}}, "the classes are not equally likely"),
        ({"unit_noise": 0.3}, "the noise is not of one width, added after the average"),
    ],
)
def test_another_model_is_plainly_out_of_the_scope_of_the_floor(change, why):
    fields = {"x_c": (0, 1), "x_d": (0, 1)} | change
    substrate = Substrate("other", lambda units: units.x_c + units.x_d + units.spread, **fields)
    judged = [screen(claim, substrate) for claim in CLAIMS.values() if claim.repair and not claim.single_unit]
    assert {(judgement.outcome, judgement.evidence) for judgement in judged} == {("out_of_scope", why)}
