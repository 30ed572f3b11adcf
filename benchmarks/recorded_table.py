"""`shadowlaw check` on recorded tables of ten million values: long, on few λ, wide, and with many classes."""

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
    "parquet": Case(100_000, 100, 12, ".parquet"),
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
        print(f"{name:12} {shape:45} {cost} {at_most(cost.seconds, 60, ' s')} {at_most(cost.peak_mb, 2048, ' MB')}")


if __name__ == "__main__":
    main(sys.argv[1:])
