"""Tables past the limits are refused before they are loaded, and damaged files are refused by name."""

import gzip
import json
import subprocess
import sys
import zipfile
from contextlib import suppress

import duckdb
import h5py
import numpy as np
import pytest
import scipy.io

from law_core import InvalidInput
from law_core._support import limits
from tests.support.recorded_tables import load, mark_as_matlab, position

ROWS = limits.MAX_CELL_VALUES // 100 + 1
WIDE = limits.MAX_FEATURES + 10
# Less than the smallest of the long tables would take once loaded.
ALLOWANCE = 300 * 2**20

CAPPED = f"""
import json, os, resource, sys
import duckdb, openpyxl, psutil, pymatreader
from falsifiers import check
from law_core import InvalidInput
from law_core.recorded import analysis, files

# Every thread has a stack, and DuckDB starts one for each core.
cap = psutil.Process().memory_info().data + {ALLOWANCE} + 2**24 * os.cpu_count()
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
for path in sys.argv[1:]:
    try:
        check(path, independent_rows=True)
    except InvalidInput as error:
        print(json.dumps(str(error)))
"""


def csv(path, rows, features):
    with path.open("w") as file:
        file.write(",".join(["lambda", "x_c", *(f"f{place}" for place in range(features))]) + "\n")
        file.writelines(["0,0" + ",0" * features + "\n"] * rows)


def npz(path, shape, dtype="<f8"):
    """Zeros, which pack a thousand to one."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, own, kind in [("lambda", shape[:1], "<f8"), ("x_c", shape[:1], "<f8"), ("features", shape, dtype)]:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array_header_1_0(member, {"descr": kind, "fortran_order": False, "shape": own})
                size = np.prod(own) * np.dtype(kind).itemsize
                member.writelines(bytes(min(2**24, size - done)) for done in range(0, size, 2**24))


def parquet(path, rows, features):
    duckdb.sql(
        f"""COPY (SELECT (range % 2)::DOUBLE AS "lambda", 0::DOUBLE AS x_c, {features} FROM range({rows}))
        TO '{path}' (COMPRESSION zstd, STRING_DICTIONARY_PAGE_SIZE_LIMIT 1000000)"""
    )


def matlab_struct(path):
    """Its shape is 1 × 1, whatever it holds."""
    scipy.io.savemat(path, {"s": {"X": np.zeros(2 * 10**7)}}, do_compression=True)
    whole = path.read_bytes()
    path.write_bytes(whole + 10 * whole[128:])


def matlab_hdf5(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_dataset("X", (100, ROWS), float, compression="gzip")
    mark_as_matlab(path)


def workbook(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as sheet,
    ):
        sheet.writelines([b" " * 10**6] * 251)


TOO_LARGE = {
    "long.csv.gz": (lambda path: path.write_bytes(gzip.compress(b"\n" * 2**24) * 100), "1,600,000,000"),
    "struct.mat": (matlab_struct, "1,600,000,000"),
    "long.mat": (lambda path: scipy.io.savemat(path, {"X": np.zeros((ROWS, 100), bool)}), "50,000,000 values"),
    "hdf5.mat": (matlab_hdf5, "50,000,000 values"),
    "long.xlsx": (workbook, "250,000,000"),
    "long.csv": (lambda path: csv(path, ROWS, 100), "50,000,000 values"),
    "wide.csv": (lambda path: csv(path, 80, WIDE), "16,384 features"),
    "one-line.csv": (lambda path: path.write_text("lambda,x_c" + ",0" * 2**24), "1,048,576 characters"),
    "long.npz": (lambda path: npz(path, (ROWS, 100)), "50,000,000 values"),
    "wide.npz": (lambda path: npz(path, (2, 10**7), "|u1"), "16,384 features"),
    "text.npz": (lambda path: npz(path, (1000,), "|S1700000"), "1,600,000,000"),
    "long.parquet": (lambda path: parquet(path, ROWS * 40, "0::DOUBLE AS a"), "50,000,000 values"),
    "lists.parquet": (lambda path: parquet(path, ROWS, "repeat([0::DOUBLE], 100) AS a"), "50,000,000 values"),
    "wide.parquet": (lambda path: parquet(path, 80, f"repeat([0::DOUBLE], {WIDE}) AS a"), "16,384 features"),
    "text.parquet": (lambda path: parquet(path, 40_000, "0 AS a, repeat('a', 50000) AS x_d"), "1,600,000,000"),
}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the cap does not cover mapped memory")
def test_a_table_past_a_limit_is_refused_under_a_cap_on_memory(tmp_path):
    for name, (write, _) in TOO_LARGE.items():
        write(tmp_path / name)
    done = subprocess.run([sys.executable, "-c", CAPPED, *TOO_LARGE], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    for (name, (_, limit)), refusal in zip(TOO_LARGE.items(), map(json.loads, done.stdout.splitlines()), strict=True):
        assert limit in refusal, name


def test_a_frame_of_long_vectors_is_refused_before_they_are_stacked():
    with pytest.raises(InvalidInput, match="50,000,000 values"):
        load(position(5000).assign(a=[np.zeros(10**4)] * 10_000))


@pytest.mark.parametrize("suffix", [".npz", ".parquet", ".csv", ".mat", ".xlsx", ".gz"])
def test_a_truncated_or_damaged_file_gives_no_traceback(tmp_path, suffix):
    frame, path, rng = position(50).drop(columns="x_d"), tmp_path / f"table{suffix}", np.random.default_rng(0)
    {
        ".npz": lambda: np.savez_compressed(path, **frame),
        ".parquet": lambda: duckdb.from_df(frame).to_parquet(str(path)),
        ".csv": lambda: frame.to_csv(path, index=False),
        ".gz": lambda: frame.to_csv(path, index=False),
        ".mat": lambda: scipy.io.savemat(path, frame.to_dict("list"), do_compression=True),
        ".xlsx": lambda: frame.to_excel(path, index=False),
    }[suffix]()
    whole = path.read_bytes()
    # A CSV that ends within its last number, or after it, is a shorter table and nothing can tell.
    for length in (0, 3, whole.index(b",", 500) if suffix == ".csv" else 500, len(whole) - 30):
        path.write_bytes(whole[:length])
        with pytest.raises(InvalidInput):
            load(path)
    refused = 20
    for _ in range(refused):
        damaged = np.frombuffer(whole, np.uint8).copy()
        damaged[rng.integers(-400, 100, 3)] = rng.integers(256, size=3)
        path.write_bytes(damaged)
        with suppress(InvalidInput):
            load(path)
            refused -= 1
    assert refused >= 5
