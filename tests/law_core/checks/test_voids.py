"""Every void gate trips on a study built to trip it, and the verdict is then that void."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from law_core import InvalidInput, Protocol, Substrate, thresholds, verdicts
from law_core.checks import voids
from law_core.checks.checklist import checks_of
from law_core.checks.records import leg_of
from law_core.checks.study import Study
from law_core.readers.frozen import probes
from law_core.readers.frozen.reader import Fit, Scores

SMALL = Protocol((0, 1, 3), n=200)


def ring(units):
    phase = units.x_c + units.spread
    return np.column_stack([np.cos(phase), np.sin(phase), units.x_d])


RING = Substrate("ring", ring, (-1, 1), (-1, 1), noise=0.1, k=16, constants={"rate": 1})


@pytest.fixture(autouse=True)
def _quick_probes(monkeypatch):
    monkeypatch.setattr(probes, "MLP_ITERATIONS", 2)


def outcome(study, reader="frozen"):
    records = [check.run() for check in checks_of(study, [reader], claims=()) if check.kind != "audit"]
    evidence = " ".join(record.evidence for record in records if record.outcome == "violated")
    return verdicts.single(leg_of(records, reader)), evidence


def with_feature(feature, noise=0.0):
    return Study(replace(RING, subunit=lambda u: np.column_stack([ring(u)[:, :2], feature(u)]), noise=noise), SMALL)


@pytest.mark.parametrize("reader", ["frozen", "ideal"])
def test_a_sound_study_trips_nothing(reader):
    assert outcome(Study(RING, SMALL, receipt=Study(RING, SMALL).freeze({})), reader) == ("gates_hold", "")


def test_a_threshold_that_is_newer_than_the_receipt_does_not_void_it(monkeypatch):
    receipt = Study(RING, SMALL).freeze({})
    monkeypatch.setattr(thresholds, "OF_A_LATER_CLAIM", 0.5, raising=False)
    assert voids.frozen(Study(RING, SMALL, receipt=receipt)).truth


def test_a_missing_record_leaves_no_verdict():
    records = [check.run() for check in checks_of(Study(RING, SMALL), ["frozen"], claims=()) if check.kind != "audit"]
    assert all(leg_of(records[:i] + records[i + 1 :], "frozen") is None for i in range(len(records)))
    assert leg_of(records, "ideal") is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"noise": 0.11}, "noise was 0.1 and is 0.11"),
        ({"constants": {"rate": 2}}, "generator.rate was 1.0 and is 2.0"),
        ({"constants": {}}, "generator.rate was 1.0 and is unset"),
        ({"subunit": lambda u: 1.001 * ring(u)}, "the generator has changed"),
        ({"subunit": lambda u: ring(u) + (u.spread > 9)[:, None]}, "fingerprint of the cell at λ=3"),
    ],
)
def test_void_not_frozen(change, message):
    verdict, evidence = outcome(Study(replace(RING, **change), SMALL, receipt=Study(RING, SMALL).freeze({})))
    assert verdict == "void_not_frozen"
    assert message in evidence


def test_a_moved_threshold_or_a_missing_entry_is_not_frozen(monkeypatch):
    study = Study(RING, SMALL, receipt=Study(RING, SMALL).freeze({}))
    monkeypatch.setattr(thresholds, "CONT_RESISTS", 0.2)
    assert voids.frozen(study).evidence == "threshold.cont_resists was 0.1 and is 0.2"
    assert voids.frozen(Study(RING, SMALL, is_paper_leg=True)).truth is False


def test_a_moved_figure_names_the_cell_both_values_and_the_environment():
    frozen = Study(RING, SMALL).freeze({})
    moved = frozen.model_copy(update={"figures": {"disc": {"linear": [1, 0.998, 1]}}, "versions": {"numpy": "1.0"}})
    _, evidence = outcome(Study(RING, SMALL, receipt=moved))
    assert "disc(λ=1) by the linear probe was 0.9980 and is 1.0000" in evidence
    assert "numpy 1.0 →" in evidence


@pytest.mark.parametrize(
    ("feature", "label"),
    [(lambda u: 3 - 2 * u.x_c, "x_c"), (lambda u: 5 * u.x_d + 1, "x_d"), (lambda u: np.full(len(u.x_c), u.lam), "λ")],
)
def test_void_label_leak(feature, label):
    verdict, evidence = outcome(with_feature(feature))
    assert verdict == "void_label_leak"
    assert f"feature 2 is a copy of {label}" in evidence


def test_a_label_under_noise_is_a_signal():
    assert voids.no_label_leak(with_feature(lambda u: u.x_c, noise=1e-9)).truth


@pytest.mark.parametrize("reader", ["frozen", "ideal"])
def test_void_underpowered(reader):
    assert outcome(Study(replace(RING, noise=2), SMALL), reader)[0] == "void_underpowered"


class Lopsided(Substrate):
    def draw_labels(self, rng, rows):
        return rng.uniform(-1, 1, rows), (rng.random(rows) < 0.8).astype(int)


def test_void_class_imbalance():
    assert outcome(Study(Lopsided("lopsided", ring, (-1, 1), (-1, 1)), SMALL))[0] == "void_class_imbalance"


def test_only_the_papers_slate_makes_no_allowance_for_chance():
    assert voids.imbalance([0.45, 0.55], [0.5, 0.5], None) is None
    assert voids.imbalance([0.44, 0.56], [0.5, 0.5], None)
    assert voids.imbalance([0.44, 0.56], [0.5, 0.5], 200) is None
    assert voids.imbalance([0.2, 0.4, 0.4], [1 / 3] * 3, 2000)
    assert voids.imbalance([0.8, 0.2], [0.8, 0.2], 2000) is None
    assert voids.imbalance([0.5, 0.5], [0.8, 0.2], 2000)


def test_void_probe_nonconverge(monkeypatch):
    monkeypatch.setattr(probes, "LOGISTIC_ITERATIONS", 1)
    assert outcome(Study(RING, SMALL))[0] == "void_probe_nonconverge"


def test_void_nondeterministic_when_draws_differ():
    calls = itertools.count()
    # It behaves while it is vetted at λ = 0 and 3, and drifts in between.
    drifting = replace(RING, subunit=lambda u: ring(u) + (1e-9 * next(calls) if u.lam == 1 else 0))
    assert outcome(Study(drifting, SMALL)) == ("void_nondeterministic", "two draws of the cell at λ=1 differ")


def test_void_nondeterministic_when_fits_differ(monkeypatch):
    monkeypatch.setattr(probes, "PROBE_SEED", None)
    assert outcome(Study(RING, SMALL))[0] == "void_nondeterministic"


def test_void_size_floor():
    verdict, evidence = outcome(Study(replace(RING, sizes=lambda u: 12 + u.spread), SMALL))
    assert verdict == "void_size_floor"
    assert "at λ=1 a sub-unit measures" in evidence


def test_the_better_probe_counts_and_cont_stops_at_zero():
    fits = {"linear": Fit(score=-0.2, converged=True), "mlp": Fit(score=-0.1, converged=False)}
    scores = Scores(fits={"cont": fits, "disc": fits})
    assert (scores.best("cont"), scores.best("disc")) == (0, -0.1)


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        (lambda units: units.radius, "the sizes function raised AttributeError"),
        (lambda units: 12.0, "Return a size for each"),
        (lambda units: np.sqrt(units.spread - 1), "NaN or infinite"),
    ],
)
def test_a_wrong_sizes_function_gets_a_message(sizes, message):
    with pytest.raises(InvalidInput, match=message):
        voids.above_size_floor(Study(replace(RING, sizes=sizes), SMALL))
