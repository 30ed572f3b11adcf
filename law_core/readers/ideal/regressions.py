"""Fitted readers that raise the lower bound where the bank is too sparse. Each scales inside its own fit."""

from collections.abc import Callable
from typing import Any

import numpy as np

from law_core._support.arrays import Floats
from law_core._support.threads import single_threaded

# A regression learns from (shadows, targets) and returns its estimator.
Estimator = Callable[[Floats], Floats]
Regression = Callable[[Floats, Floats], Estimator]

PENALTIES = np.logspace(-6, 5, 12)


def _fitted(model: Any, shadows: Floats, targets: Floats) -> Estimator:
    # Again, since the import of scikit-learn may have just brought more thread pools.
    with single_threaded():
        model.fit(shadows, targets)
    return lambda fresh: np.asarray(model.predict(fresh)).reshape(len(fresh), -1)


# scikit-learn takes a second to import, and most readings need no regression.
def ridge(shadows: Floats, targets: Floats) -> Estimator:
    from sklearn.linear_model import RidgeCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return _fitted(make_pipeline(StandardScaler(), RidgeCV(PENALTIES, alpha_per_target=True)), shadows, targets)


def kernel(shadows: Floats, targets: Floats) -> Estimator:
    from sklearn.kernel_approximation import Nystroem
    from sklearn.linear_model import RidgeCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    landmarks = Nystroem(n_components=min(200, len(shadows)), random_state=0)
    model = make_pipeline(StandardScaler(), landmarks, RidgeCV(PENALTIES, alpha_per_target=True))
    return _fitted(model, shadows, targets)


def trees(shadows: Floats, targets: Floats) -> Estimator:
    from sklearn.ensemble import ExtraTreesRegressor

    forest = ExtraTreesRegressor(n_estimators=24, min_samples_leaf=3, max_features="sqrt", random_state=0)
    # Trees work in float32, and care only for the order of the values.
    estimate = _fitted(forest, np.arcsinh(shadows), targets[:, 0] if targets.shape[1] == 1 else targets)
    return lambda fresh: estimate(np.arcsinh(fresh))
