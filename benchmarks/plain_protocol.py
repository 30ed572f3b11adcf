"""The baseline: the frozen protocol run plainly.

One process, default BLAS threads, both variables probed on every leg, and every sub-unit evaluated at
every feature with no table.
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from sklearn.preprocessing import StandardScaler

from law_core.model.protocol import FROZEN
from law_core.optics.diffraction import fold_intensity
from law_core.paper.physical import S2C, Fold
from law_core.paper.slate import SLATE
from law_core.readers.frozen.probes import estimators


def plain_cell(leg, lam):
    rng = np.random.default_rng(FROZEN.cell_seed(lam))
    x_c = rng.uniform(*(leg.x_c or (0, 1)), FROZEN.n)
    classes = rng.choice(2, FROZEN.n)
    units = leg.units(x_c, classes % leg.class_count, rng.standard_normal((FROZEN.n, leg.k)), lam, rng)
    if leg is S2C:
        c = Fold()
        offsets = np.linspace(c.first_deg, c.last_deg, c.points) - c.edge_deg
        features = fold_intensity(c.scale_per_um_deg * leg.sizes(units), offsets)
    else:
        features = leg.features(leg.subunit(units))
    shadows = features.reshape(FROZEN.n, leg.k, -1).mean(axis=1)
    return shadows + rng.normal(0, leg.noise, shadows.shape), x_c, classes


def main():
    warnings.simplefilter("ignore", ConvergenceWarning)
    for leg in SLATE:
        for lam in FROZEN.lambdas:
            shadows, x_c, classes = plain_cell(leg, lam)
            features = StandardScaler().fit_transform(shadows)
            best = [
                max(
                    cross_val_score(probe, features, labels, cv=folds(4, shuffle=True, random_state=0)).mean()
                    for probe in estimators(variable).values()
                )
                for variable, labels, folds in (("cont", x_c, KFold), ("disc", classes, StratifiedKFold))
            ]
            print(f"{leg.name} λ={lam:g}: R² {best[0]:.3f}, accuracy {best[1]:.3f}", flush=True)


if __name__ == "__main__":
    main()
