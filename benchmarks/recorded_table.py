"""`shadowlaw check` on tables of ten million values: in each file form, on few λ, wide, and with many classes.

`python -m benchmarks.recorded_table [CASE…]`. The workbook has a tenth of the rows.
"""

import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.goals import at_most
from benchmarks.measuring import SHADOWLAW, measure


class Case(NamedTuple):
    rows: int
    features: int
    lambdas: int
    suffix: str = ".csv"
    classes: int = 2


CASES = {
    "long": Case(100_000, 100, 12),
    "two-lambdas": Case(100_000, 100, 2),
    "savetxt": Case(100_000, 100, 12, ".txt"),
    "gzip-from-r": Case(100_000, 100, 12, ".tsv.gz"),
    "lists": Case(100_000, 100, 12, ".lists.csv"),
    "parquet": Case(100_000, 100, 12, ".parquet"),
    "matlab": Case(100_000, 100, 12, ".mat"),
    "matlab-hdf5": Case(100_000, 100, 12, ".v73.mat"),
    "excel": Case(10_000, 100, 12, ".xlsx"),
    "ten-classes": Case(100_000, 100, 2, ".npz", 10),
    "wide": Case(2_000, 5_000, 2),
}


def write_table(path, case):
    arguments = [case.rows, case.features, case.lambdas, path, case.classes]
    measure([sys.executable, "-m", "benchmarks.tables", *map(str, arguments)])


def main(names=()):
    for name in names or CASES:
        case = CASES[name]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"table{case.suffix}")
            write_table(path, case)
            cost = measure([*SHADOWLAW, "check", str(path), "--independent-rows"])
        shape = f"{case.rows:,} × {case.features:,}, {case.lambdas} λ, {case.classes} classes, {case.suffix}"
        print(f"{name:12} {shape:48} {cost} {at_most(cost.seconds, 60, ' s')} {at_most(cost.peak_mb, 2048, ' MB')}")


if __name__ == "__main__":
    main(sys.argv[1:])
