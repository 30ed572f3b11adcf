"""Write a recorded table: `python -m benchmarks.tables ROWS FEATURES LAMBDAS FILE [CLASSES]`.

The end of FILE's name picks one of `FORMS`. Its features are waves whose phase is x_c, fading with λ, and an offset for
each class. It is made in a process of its own, since a child inherits its parent's peak memory.
"""

import gzip
import shutil
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import scipy.io


def waves(rows, columns, lambdas, classes=2):
    rng = np.random.default_rng(0)
    lam = np.resize(np.linspace(0, 2, lambdas), rows)
    x_c, x_d = rng.uniform(-1, 1, rows), rng.integers(classes, size=rows)
    pitch = rng.uniform(2, 4, columns)
    features = np.cos(np.outer(x_c, pitch) + rng.uniform(0, 7, columns)) * np.exp(-(np.outer(lam, pitch) ** 2) / 2)
    features += rng.normal(size=(classes, columns))[x_d] + rng.normal(0, 0.3, features.shape)
    return {"lambda": lam, "x_c": x_c, "x_d": x_d}, features


def frame_of(labels, features):
    return pd.concat([pd.DataFrame(labels), pd.DataFrame(features).add_prefix("f")], axis=1)


def csv(path, labels, features):
    duckdb.from_df(frame_of(labels, features)).to_csv(path)


def savetxt(path, labels, features):
    frame = frame_of(labels, features)
    np.savetxt(path, frame.to_numpy(), header=" ".join(frame))


def gzipped_from_r(path, labels, features):
    """With row names, which the header leaves out."""
    frame, plain = frame_of(labels, features), Path(path).with_suffix("")
    duckdb.from_df(frame).project("'t' || row_number() OVER (), *").to_csv(str(plain), sep="\t", header=False)
    with plain.open("rb") as rows, gzip.open(path, "wb", compresslevel=1) as packed:
        packed.write("\t".join(frame).encode() + b"\n")
        shutil.copyfileobj(rows, packed)
    plain.unlink()


def lists(path, labels, features):
    """With the features in one cell, and an index saved twice."""
    frame, index = frame_of(labels, features), "row_number() OVER ()"
    cell = ", ".join(frame.columns[len(labels) :])
    columns = f'{index} AS "Unnamed: 0.1", {index} AS "Unnamed: 0", "lambda", x_c, x_d, [{cell}] AS embedding'
    duckdb.from_df(frame).project(columns).to_csv(path)


def partitioned(path, labels, features):
    duckdb.from_df(frame_of(labels, features)).to_parquet(path, partition_by=["lambda"], write_partition_columns=False)


def epochs(path, labels, features):
    """The labels as (1, rows), and the features as (rows, channels, samples)."""
    np.savez(path, X=features.reshape(len(features), 2, -1), **{name: own[None] for name, own in labels.items()})


def matlab(path, labels, features):
    scipy.io.savemat(path, {**labels, "X": features}, do_compression=True)


def matlab_hdf5(path, labels, features):
    import h5py

    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in {**labels, "X": features}.items():
            stored = file.create_dataset(name, data=np.atleast_2d(values.T), dtype=float, compression=1)
            stored.attrs["MATLAB_class"] = np.bytes_("double")
    with Path(path).open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(116) + bytes(8) + b"\x00\x02IM")


def workbook(path, labels, features):
    frame_of(labels, features).to_excel(path, index=False)


FORMS = {
    ".lists.csv": lists,
    ".csv": csv,
    ".txt": savetxt,
    ".tsv.gz": gzipped_from_r,
    ".parquet": partitioned,
    ".npz": epochs,
    ".v73.mat": matlab_hdf5,
    ".mat": matlab,
    ".xlsx": workbook,
}


def write(rows, columns, lambdas, path, classes=2):
    duckdb.execute("SET enable_progress_bar = false")
    save = next(save for suffix, save in FORMS.items() if path.endswith(suffix))
    save(path, *waves(rows, columns, lambdas, classes))


if __name__ == "__main__":
    write(*(int(argument) if argument.isdigit() else argument for argument in sys.argv[1:]))
