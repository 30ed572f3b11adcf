"""Small recorded tables whose true recovery is known."""

import numpy as np
import pandas as pd

from law_core.recorded.layout import Layout
from law_core.recorded.sources import read
from law_core.recorded.table import table_of


def load(source, encoding=None, decimal=None, **names):
    layout = Layout(**names)
    return table_of(read(source, layout, encoding, decimal), layout)


def position(rows=600, lambdas=(0, 2), noise=1.0, seed=0):
    """Normal x_c, seen under noise of width `noise`·λ, beside a clean view of x_d."""
    rng = np.random.default_rng(seed)
    lam = np.repeat(np.array(lambdas, dtype=float), rows)
    x_c, x_d = rng.normal(size=len(lam)), rng.integers(2, size=len(lam))
    return pd.DataFrame(
        {
            "lambda": lam,
            "x_c": x_c,
            "x_d": np.array(["left", "right"])[x_d],
            "a": x_c + (0.02 + noise * lam) * rng.normal(size=len(lam)),
            "b": x_d + 0.05 * rng.normal(size=len(lam)),
            "c": rng.normal(size=len(lam)),
        }
    )


def washed(rows=600, seed=0):
    """As `position`, but with no trace of x_c at λ = 2."""
    frame = position(rows, seed=seed)
    return frame.assign(a=frame.a.where(frame["lambda"] == 0, np.random.default_rng(seed + 1).normal(size=2 * rows)))


def quantile_recovery(explained):
    """The R² of a normal variable's quantile, for a reader who explains this share of its variance."""
    return 6 / np.pi * np.arcsin(explained / 2)


def designed(levels, rows=600, noise=0.02, features=6, classes=2, seed=0):
    """Independent runs at a few settings of x_c, or at any if `levels` is None: smooth waves, and the class."""
    rng = np.random.default_rng(seed)
    x_c = rng.uniform(-1, 1, 2 * rows) if levels is None else rng.choice(levels, 2 * rows)
    x_d, phase = rng.integers(classes, size=2 * rows), 2 * (x_c - x_c.min()) / np.ptp(x_c)
    seen = np.cos(np.outer(phase, rng.uniform(1, 3, features)) + rng.uniform(0, 7, features))
    seen += rng.normal(size=(classes, features))[x_d] + noise * rng.normal(size=seen.shape)
    return pd.DataFrame(seen).add_prefix("f").assign(x_c=x_c, x_d=x_d, **{"lambda": np.repeat([0.0, 2.0], rows)})


def items(count=100, repeats=12, noise=0.01, features=8, seed=0):
    """Repeated measurements of items, in shuffled rows. At λ = 2 only an item's own look goes with its labels."""
    rng = np.random.default_rng(seed)
    item = rng.permutation(np.arange(2 * count).repeat(repeats))
    x_c, x_d, lam = rng.uniform(-1, 1, 2 * count)[item], item % 2, 2.0 * (item >= count)
    seen = rng.normal(size=(2 * count, features))[item] + noise * rng.normal(size=(len(item), features))
    seen[lam == 0, :2] = (np.column_stack([x_c, x_d]) + 0.02 * rng.normal(size=(len(item), 2)))[lam == 0]
    return pd.DataFrame(seen).add_prefix("f").assign(x_c=x_c, x_d=x_d, **{"lambda": lam})


def swept(sweeps, levels=None, seed=0):
    """`washed`, with a clock that ran while x_c was swept at each λ, in shuffled rows."""
    rng, frame = np.random.default_rng(seed), washed(seed=seed)
    if levels:
        gridded = np.linspace(-2, 2, levels)[rng.integers(levels, size=len(frame))]
        frame = frame.assign(x_c=gridded, a=frame.a + (gridded - frame.x_c) * (frame["lambda"] == 0))
    order = frame.assign(sweep=rng.integers(sweeps, size=len(frame))).sort_values(["lambda", "sweep", "x_c"]).index
    return frame.loc[order].assign(clock=rng.uniform(1, 2, len(frame)).cumsum()).sample(frac=1, random_state=seed)


def numbered(subjects=30, second_from=101, seed=0):
    """x_d is lost at λ = 2, but the subjects of each class were numbered in a block of their own."""
    rng, frame = np.random.default_rng(seed), position(seed=seed).drop(columns="x_c")
    subject = rng.integers(subjects, size=len(frame)) + np.where(frame.x_d == "left", 1, second_from)
    return frame.assign(b=frame.b.where(frame["lambda"] == 0, rng.normal(size=len(frame))), subject=subject)
