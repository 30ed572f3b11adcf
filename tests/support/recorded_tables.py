"""Small recorded tables whose true recovery is known."""

import numpy as np
import pandas as pd

from falsifiers import check
from law_core.recorded.files import read
from law_core.recorded.layout import Layout
from law_core.recorded.table import table_of


def declared(source, options):
    """Rows are independent, unless the test says otherwise."""
    is_grouped = options.keys() & {"group_column", "group_rows"} or "group" in getattr(source, "columns", ())
    return options if is_grouped else {"independent_rows": True, **options}


def checked(source, **options):
    return check(source, quiet=True, jobs=1, **declared(source, options))


def load(source, encoding=None, decimal=None, sheet=None, **names):
    layout = Layout(**declared(source, names))
    return table_of(read(source, layout, encoding, decimal, sheet), layout)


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


FRAME = position(50).round(4)


def assert_is_the_frame(table):
    np.testing.assert_allclose(table.features, FRAME[["a", "b", "c"]])
    np.testing.assert_allclose(np.column_stack([table.lam, table.x_c]), FRAME[["lambda", "x_c"]])
    assert [table.class_names[code] for code in table.classes] == list(FRAME.x_d)


def mark_as_matlab(path):
    """A -v7.3 file is HDF5 behind this header."""
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(116) + bytes(8) + b"\x00\x02IM")


def washed(rows=600, seed=0):
    """As `position`, but with no trace of x_c at λ = 2."""
    frame = position(rows, seed=seed)
    return frame.assign(a=frame.a.where(frame["lambda"] == 0, np.random.default_rng(seed + 1).normal(size=2 * rows)))


def quantile_recovery(explained):
    """The R² of a normal variable's quantile, for a reader who explains this share of its variance."""
    return 6 / np.pi * np.arcsin(explained / 2)
