"""Defaults of Hypothesis, BLAS and scikit-learn that would make a verdict wrong, if they were left to apply."""

import numpy as np
import pytest
from hypothesis import Phase, settings
from sklearn.linear_model import LinearRegression
from threadpoolctl import threadpool_info, threadpool_limits

from adversarial_substrates.search.bounded import Search, SearchBudget
from adversarial_substrates.search.strategies import specs_for
from falsifiers import check
from law_core import InvalidInput, Substrate
from law_core._support.store import Store
from law_core.claims import Claim
from law_core.findings import fact
from law_core.readers.frozen.probes import cross_validate
from tests.support.own_substrates import QUICK, phase

RNG = np.random.default_rng(0)
X = RNG.uniform(-1, 1, 80)


def searched(seed):
    names = []
    claim = Claim(
        "any", "", lambda trial: fact(True, names.append(trial.substrate.name) or ""), lambda _: fact(True, "")
    )
    search = Search(claim, specs_for(claim), SearchBudget(in_scope=60, examples=60), seed, Store())
    search.run()
    return names


def test_a_search_follows_its_seed_and_no_hypothesis_profile():
    plain, before = searched(1), settings.default
    settings.register_profile("before", before)
    settings.register_profile("strict", settings.get_profile("ci"), max_examples=1, deadline=1, phases=[Phase.explicit])
    settings.load_profile("strict")
    try:
        same, other = searched(1), searched(2)
    finally:
        settings.load_profile("before")
    assert same == plain
    assert len(set(plain)) == 60
    assert len(set(plain) & set(other)) < 30


def test_numpys_global_stream_counts_as_unseeded():
    noisy = Substrate("noisy", lambda u: np.random.normal(u.x_c + u.spread)[:, None], x_c=(-1, 1))  # noqa: NPY002
    with pytest.raises(InvalidInput, match="unseeded"):
        check(noisy, **QUICK)


class Counting(LinearRegression):
    threads = set()  # noqa: RUF012

    def fit(self, *data):
        self.threads |= {pool["num_threads"] for pool in threadpool_info()}
        return super().fit(*data)


def test_a_probe_is_fitted_on_one_thread():
    with threadpool_limits(2):
        cross_validate(Counting(), X[:, None], X)
    assert Counting.threads == {1}


def test_a_feature_on_a_tiny_scale_is_still_read():
    shadows = np.column_stack([1e-9 * X, RNG.normal(0, 1e3, len(X))])
    assert cross_validate(LinearRegression(), shadows, X)[0] == pytest.approx(1)


def test_a_fold_that_scores_nan_is_an_error_and_not_resistance(monkeypatch):
    monkeypatch.setattr(LinearRegression, "score", lambda *_: float("nan"))
    with pytest.raises(InvalidInput, match="scored nan"):
        check(phase(), **{**QUICK, "reader": "frozen"}, n=60, jobs=1)
