"""What the void gates and the report need to know about a cell, so that it need not be kept or drawn again."""

from collections.abc import Mapping, Sequence

import numpy as np

from law_core._support.arrays import Array, Floats
from law_core._support.documents import Model
from law_core._support.store import digest
from law_core.model.cells import Cell
from law_core.model.noise import Form
from law_core.model.priors import Circle, Prior, Range
from law_core.model.substrate import Substrate

# A copy that went through single precision is still a copy.
COPY_TOLERANCE = 1e-6
SAMPLE_ROWS = 32
SAMPLE_FEATURES = 128


class ShadowSample(Model):
    """Rows are ordered by class, then by x_c. Wide shadows keep evenly spaced features."""

    lam: float
    x_c: Sequence[float]
    classes: Sequence[int]
    shadows: Sequence[Sequence[float]]


def sample_of(cell: Cell, lam: float) -> ShadowSample:
    count, width = cell.shadows.shape
    rows = np.lexsort((cell.x_c, cell.classes))[np.linspace(0, count - 1, min(SAMPLE_ROWS, count)).astype(int)]
    columns = np.linspace(0, width - 1, min(SAMPLE_FEATURES, width)).astype(int)
    return ShadowSample(
        lam=lam,
        x_c=cell.x_c[rows].tolist(),
        classes=cell.classes[rows].tolist(),
        shadows=[[float(f"{value:.3g}") for value in row] for row in cell.shadows[np.ix_(rows, columns)]],
    )


class CellFacts(Model):
    digest: str
    projection: float
    magnitude: float
    class_shares: Sequence[float]
    leaks: Sequence[str]
    # Features that are the same in every row, by column: any of them might be λ.
    constant_features: Mapping[int, float]
    sample: ShadowSample


def cell_facts(substrate: Substrate, lam: float, cell: Cell) -> CellFacts:
    rows, features = cell.shadows.shape
    labels = _forms_of_x_c(substrate.prior, cell.x_c) if substrate.x_c else {}
    if substrate.x_d:
        values = np.asarray(list(substrate.x_d))
        labels["x_d"] = (values if values.dtype.kind != "U" else np.arange(len(values)))[cell.classes]
        if len(values) > 2:
            labels |= {f"x_d = {value}": cell.classes == index for index, value in enumerate(substrate.x_d)}
    projection = irregular_weights(rows) @ cell.shadows @ irregular_weights(features) / np.sqrt(rows * features)
    constant = np.flatnonzero((cell.shadows == cell.shadows[0]).all(axis=0))
    return CellFacts(
        digest=cell_digest(cell),
        projection=projection,
        magnitude=np.abs(cell.shadows).mean(),
        class_shares=(np.bincount(cell.classes, minlength=substrate.class_count) / rows).tolist(),
        leaks=[
            f"feature {column} is a copy of {name}"
            for name, label in labels.items()
            for column in copies_of(label, cell.shadows, substrate.noise_at(substrate.k).widths)
        ],
        constant_features={int(column): cell.shadows[0, column] for column in constant},
        sample=sample_of(cell, lam),
    )


def _forms_of_x_c(prior: Prior, x_c: Floats) -> dict[str, Array]:
    """x_c, and what the readers are scored on where that is something else."""
    x = prior.rescaled(x_c)
    if isinstance(prior, Circle):
        return dict(zip(("x_c", "x_c's cosine", "x_c's sine"), (x, *prior.targets(x).T), strict=True))
    return {"x_c": x} if isinstance(prior, Range) else {"x_c": x_c, "x_c's quantile": x}


def cell_digest(cell: Cell) -> str:
    return digest(cell.shadows, cell.x_c, cell.classes)


def irregular_weights(count: int) -> Floats:
    """They owe nothing to a random stream, which NumPy may change."""
    return np.cos(np.arange(1, count + 1, dtype=float) ** 2)


def copies_of(label: Array, features: Floats, noise: Form = 0.0) -> list[int]:
    """The columns that equal the label up to scale and offset. A label under noise is a signal, not a copy."""
    centred_label = label - label.mean()
    if not centred_label.any():
        return []
    centred = features - features.mean(axis=0)
    slopes = centred_label @ centred / (centred_label @ centred_label)
    spreads = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(label))
    # The correlation cannot resolve a millionth, so it only picks the columns whose residuals are worth taking.
    suspects = np.flatnonzero((np.abs(slopes) * centred_label.std() > 0.99 * spreads) & (spreads > 0))
    residuals = (centred[:, suspects] - np.outer(centred_label, slopes[suspects])).std(axis=0)
    widths = np.broadcast_to(noise, spreads.shape)[suspects]
    exact = (residuals <= COPY_TOLERANCE * spreads[suspects]) & ((residuals < widths / 2) | (widths == 0))
    return [int(column) for column in suspects[exact]]
