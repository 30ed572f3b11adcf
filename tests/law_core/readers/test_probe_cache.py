import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import scale

from law_core import InvalidInput, Substrate
from law_core._support.store import Store
from law_core.model.cells import Cell
from law_core.readers.frozen import probes, reader
from law_core.readers.frozen.reader import Fit, score_cell
from tests.support.manual import ROOT

RNG = np.random.default_rng(0)
X = RNG.uniform(-1, 1, 80)
CELL = Cell(X[:, None] + 0.1 * RNG.normal(size=(80, 2)), X, np.arange(80) % 2)
LINE = Substrate("line", lambda units: units.x_c[:, None], x_c=(-1, 1))
FIT = Fit(score=0.5, converged=True)


@pytest.fixture(autouse=True)
def _quick_probes(monkeypatch):
    monkeypatch.setattr(probes, "MLP_ITERATIONS", 2)


def cached(folder, cell=CELL):
    return score_cell(LINE, cell, Store(folder)).cached


def test_a_second_run_reuses_both_fits_and_gets_the_same_scores(tmp_path):
    first, second = (score_cell(LINE, CELL, Store(tmp_path)) for _ in range(2))
    assert (first.cached, second.cached) == (0, 2)
    assert first.fits == second.fits
    assert not first.fits["cont"]["mlp"].converged


def test_no_edit_is_hidden_by_the_cache(tmp_path, monkeypatch):
    cached(tmp_path)
    assert cached(tmp_path, replace(CELL, shadows=np.nextafter(CELL.shadows, 9))) == 0
    assert cached(tmp_path, replace(CELL, x_c=-X)) == 0
    monkeypatch.setattr(probes, "HIDDEN_UNITS", 3)
    assert cached(tmp_path) == 1
    monkeypatch.setattr(reader, "library_versions", lambda: {"numpy": "9"})
    assert cached(tmp_path) == 0
    monkeypatch.setattr(reader, "_scoring_code", lambda: "edited")
    assert cached(tmp_path) == 0


@pytest.mark.parametrize(
    "damage",
    [lambda text: text[:-9], lambda text: b"", lambda text: text.replace(b"0.5", b"0.9"), lambda text: b"\xff"],
)
def test_a_damaged_entry_is_recomputed(tmp_path, damage):
    Store(tmp_path).get("key", Fit, lambda: FIT)
    entry = tmp_path / "key.entry"
    entry.write_bytes(damage(entry.read_bytes()))
    fresh = Fit(score=0.25, converged=True)
    assert Store(tmp_path).get("key", Fit, lambda: fresh) == fresh
    assert Store(tmp_path).get("key", Fit, lambda: FIT) == fresh


def test_a_folder_that_cannot_be_written_costs_only_time(tmp_path):
    (tmp_path / "file").touch()
    assert Store(tmp_path / "file" / "cache").get("key", Fit, lambda: FIT) == FIT


def test_a_full_disk_costs_only_time(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    assert Store(tmp_path).get("key", Fit, lambda: FIT) == FIT
    assert [path.name for path in tmp_path.iterdir() if path.suffix != ".lock"] == []


def test_runs_that_share_a_folder_compute_an_entry_once(tmp_path):
    calls = []

    def compute():
        calls.append(1)
        time.sleep(0.05)
        return FIT

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: Store(tmp_path).get("key", Fit, compute), range(4))) == [FIT] * 4
    assert calls == [1]


def test_a_holder_that_is_killed_frees_its_entry(tmp_path):
    dies = (
        "import os, pathlib, law_core._support.store as s\n"
        "s.Store(pathlib.Path()).get('key', None, lambda: os._exit(9))"
    )
    assert (
        subprocess.run(
            [sys.executable, "-c", dies], cwd=tmp_path, env={"PYTHONPATH": str(ROOT)}, check=False
        ).returncode
        == 9
    )
    assert Store(tmp_path).get("key", Fit, lambda: FIT) == FIT


def test_ctrl_c_inside_an_mlp_fit_stops_the_run_and_stores_no_score(tmp_path, monkeypatch):
    def interrupt(*args, **kwargs):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(MLPRegressor, "_backprop", interrupt)
        with pytest.raises(KeyboardInterrupt):
            cached(tmp_path)
    assert cached(tmp_path) == 1


def test_a_constant_target_and_a_rare_class_are_errors():
    with pytest.raises(InvalidInput, match="constant"):
        score_cell(LINE, replace(CELL, x_c=np.ones(80)), Store())
    with pytest.raises(InvalidInput, match="too few for 4 folds"):
        score_cell(LINE, replace(CELL, classes=(np.arange(80) < 3).astype(int)), Store(), ["disc"])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_scores_are_those_of_scikit_learn_left_alone():
    folds = KFold(4, shuffle=True, random_state=0)
    for family, fit in score_cell(LINE, CELL, Store()).fits["cont"].items():
        plain = cross_val_score(probes.estimators("cont")[family], scale(CELL.shadows), X, cv=folds)
        assert fit.score == pytest.approx(plain.mean(), abs=1e-12)


@pytest.mark.parametrize("ends", [(0, 1), (400, 700), (4e-7, 7e-7)])
def test_the_unit_of_x_c_changes_no_score_unless_it_is_kept_raw(ends):
    cell, plain = replace(CELL, x_c=np.interp(X, (-1, 1), ends)), score_cell(LINE, CELL, Store()).fits["cont"]["mlp"]
    rescaled, raw = (
        score_cell(replace(LINE, x_c=ends, raw_x_c=raw), cell, Store()).fits["cont"]["mlp"] for raw in (False, True)
    )
    assert rescaled.score == pytest.approx(plain.score, abs=1e-9)
    assert raw.score != pytest.approx(plain.score, abs=0.01)


def test_threads_keep_their_own_convergence_flags():
    filters, classes, budgets = warnings.filters[:], (X > 0).astype(int), [1, 1000] * 12

    def converged(iterations):
        return probes.cross_validate(LogisticRegression(max_iter=iterations), CELL.shadows, classes)[1]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(converged, budgets)) == [iterations > 1 for iterations in budgets]
    assert warnings.filters == filters


def test_a_threshold_that_no_score_can_reach_is_refused():
    frozen = reader.FrozenReader(LINE, (0, 2), lambda lam: score_cell(LINE, CELL, Store()))
    with pytest.raises(InvalidInput, match="threshold=50"):
        frozen.compare("cont", 2, 50, at_least=True)
