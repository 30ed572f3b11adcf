"""`shadowlaw check` on large recorded tables: long, on few λ, wide, and with many classes."""

import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np
import pandas as pd

from benchmarks.measuring import SHADOWLAW, measure


class Case(NamedTuple):
    rows: int
    features: int
    lambdas: int
    suffix: str = ".csv"
    classes: int = 2


CASES = {
    "usual": Case(10_000, 100, 12),
    "long": Case(100_000, 100, 12),
    "two-lambdas": Case(100_000, 100, 2),
    "parquet": Case(100_000, 100, 12, ".parquet"),
    "ten-classes": Case(100_000, 100, 2, ".npz", 10),
    "wide": Case(10_000, 1_000, 2),
    "widest": Case(2_000, 5_000, 2),
}


def write(case, path):
    """Waves whose phase is x_c, fading with λ, and an offset for each class."""
    rng = np.random.default_rng(0)
    lam = np.resize(np.linspace(0, 2, case.lambdas), case.rows)
    x_c, x_d = rng.uniform(-1, 1, case.rows), rng.integers(case.classes, size=case.rows)
    pitch = rng.uniform(2, 4, case.features)
    features = np.cos(np.outer(x_c, pitch) + rng.uniform(0, 7, case.features)) * np.exp(
        -(np.outer(lam, pitch) ** 2) / 2
    )
    features += rng.normal(size=(case.classes, case.features))[x_d] + rng.normal(0, 0.3, features.shape)
    labels = {"lambda": lam, "x_c": x_c, "x_d": x_d}
    if case.suffix == ".npz":
        np.savez(path, features=features, **labels)
    else:
        duckdb.execute("SET enable_progress_bar = false")
        table = duckdb.from_df(pd.concat([pd.DataFrame(labels), pd.DataFrame(features).add_prefix("f")], axis=1))
        (table.to_csv if case.suffix == ".csv" else table.to_parquet)(str(path))


def main(names=()):
    for name in names or CASES:
        case = CASES[name]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"table{case.suffix}")
            # A child inherits its parent's peak memory, so the table is made in a process of its own.
            measure([sys.executable, "-c", f"from {__spec__.name} import *; write({case!r}, {str(path)!r})"])
            cost = measure([*SHADOWLAW, "check", str(path)])
        shape = f"{case.rows:,} × {case.features:,}, {case.lambdas} λ, {case.classes} classes, {case.suffix}"
        print(f"{name:12} {shape:45} {cost}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
