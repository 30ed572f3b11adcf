"""Write a recorded table: `python -m benchmarks.tables ROWS FEATURES LAMBDAS FILE [CLASSES]`.

Its features are waves whose phase is x_c, fading with λ, and an offset for each class. It is made in a process of
its own, since a child inherits its parent's peak memory.
"""

import sys

import duckdb
import numpy as np
import pandas as pd


def waves(rows, columns, lambdas, classes=2):
    rng = np.random.default_rng(0)
    lam = np.resize(np.linspace(0, 2, lambdas), rows)
    x_c, x_d = rng.uniform(-1, 1, rows), rng.integers(classes, size=rows)
    pitch = rng.uniform(2, 4, columns)
    features = np.cos(np.outer(x_c, pitch) + rng.uniform(0, 7, columns)) * np.exp(-(np.outer(lam, pitch) ** 2) / 2)
    features += rng.normal(size=(classes, columns))[x_d] + rng.normal(0, 0.3, features.shape)
    return {"lambda": lam, "x_c": x_c, "x_d": x_d}, features


def write(rows, columns, lambdas, path, classes=2):
    labels, features = waves(rows, columns, lambdas, classes)
    if path.endswith(".npz"):
        np.savez(path, features=features, **labels)
    else:
        duckdb.execute("SET enable_progress_bar = false")
        table = duckdb.from_df(pd.concat([pd.DataFrame(labels), pd.DataFrame(features).add_prefix("f")], axis=1))
        (table.to_csv if path.endswith(".csv") else table.to_parquet)(path)


if __name__ == "__main__":
    write(*(int(argument) if argument.isdigit() else argument for argument in sys.argv[1:]))
