"""The paper's probes (§3.3, §3.7). The text of this folder is part of every cache key."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler

from law_core._support.arrays import Array, Floats
from law_core._support.errors import InvalidInput
from law_core._support.threads import single_threaded
from law_core.model.substrate import Variable
from law_core.readers.frozen.settings import FOLDS, HIDDEN_UNITS, LOGISTIC_ITERATIONS, MLP_ITERATIONS, PROBE_SEED

ProbeFamily = Literal["linear", "mlp"]

# Warning filters and thread limits belong to the whole process, so threads take turns to fit.
_FITTING = threading.Lock()


def estimators(variable: Variable) -> dict[ProbeFamily, Any]:
    network = {"hidden_layer_sizes": (HIDDEN_UNITS,), "max_iter": MLP_ITERATIONS, "random_state": PROBE_SEED}
    if variable == "cont":
        return {"linear": LinearRegression(), "mlp": MLPRegressor(**network)}
    return {"linear": LogisticRegression(max_iter=LOGISTIC_ITERATIONS), "mlp": MLPClassifier(**network)}


def cross_validate(estimator: Any, shadows: Floats, labels: Array) -> tuple[float, bool]:
    """The mean fold score on the paper's scale (R², or accuracy over chance), and whether all fits converged."""
    classifying = is_classifier(estimator)
    _refuse_degenerate(labels, classifying)
    # Scaling before the folds are cut leaks a little, but it is what the paper froze.
    features = StandardScaler().fit_transform(shadows)
    folds = (StratifiedKFold if classifying else KFold)(FOLDS, shuffle=True, random_state=PROBE_SEED)
    fits = [_fit_fold(estimator, features, labels, train, test) for train, test in folds.split(features, labels)]
    score = float(np.mean([fold_score for fold_score, _ in fits]))
    if not np.isfinite(score):
        raise InvalidInput(f"{type(estimator).__name__} scored {score}. Check the scale of x_c and the features.")
    if classifying:
        majority = np.bincount(labels).max() / len(labels)
        score = float((score - majority) / (1 - majority))
    return score, all(converged for _, converged in fits)


def _refuse_degenerate(labels: Array, classifying: bool) -> None:
    values, counts = np.unique(labels, return_counts=True)
    if len(values) < 2:
        remedy = " Raise n, so that every class is drawn." if classifying else ""
        raise InvalidInput(f"the target is constant, so any probe would score perfectly.{remedy}")
    if classifying and counts.min() < FOLDS:
        raise InvalidInput(f"a class has {counts.min()} rows, too few for {FOLDS} folds. Raise n.")


@contextmanager
def fitting() -> Iterator[None]:
    """For a fit by scikit-learn: on one thread, in silence, and open to Ctrl-C."""
    with (
        _FITTING,
        warnings.catch_warnings(record=True) as caught,
        single_threaded(),
        config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        warnings.simplefilter("always")
        yield
    # The MLP turns Ctrl-C into a warning, and would hand back a half-trained model.
    if any("interrupted" in str(warning.message) for warning in caught):
        raise KeyboardInterrupt


def _fit_fold(estimator: Any, features: Floats, labels: Array, train: Array, test: Array) -> tuple[float, bool]:
    with fitting():
        model = clone(estimator).fit(features[train], labels[train])
        score = model.score(features[test], labels[test])
    # Read from the model, since a warning may be another thread's. Least squares has no iterations.
    return score, not hasattr(model, "n_iter_") or bool(np.max(model.n_iter_) < model.max_iter)
