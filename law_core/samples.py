"""A few shadows of a cell, small enough to travel with a report and be pictured there."""

from collections.abc import Sequence

import numpy as np

from law_core.cells import Cell
from law_core.documents import Model

ROWS = 32
MOST_FEATURES = 128


class ShadowSample(Model):
    """Rows are ordered by class, then by x_c. Wide shadows keep evenly spaced features."""

    lam: float
    x_c: Sequence[float]
    classes: Sequence[int]
    shadows: Sequence[Sequence[float]]


def sample_of(cell: Cell, lam: float) -> ShadowSample:
    count, width = cell.shadows.shape
    rows = np.lexsort((cell.x_c, cell.classes))[np.linspace(0, count - 1, min(ROWS, count)).astype(int)]
    columns = np.linspace(0, width - 1, min(MOST_FEATURES, width)).astype(int)
    return ShadowSample(
        lam=lam,
        x_c=cell.x_c[rows].tolist(),
        classes=cell.classes[rows].tolist(),
        shadows=[[float(f"{value:.3g}") for value in row] for row in cell.shadows[np.ix_(rows, columns)]],
    )
