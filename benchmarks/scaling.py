"""Ten times n, K or features, through pytest, the command line and the Python call."""

import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import PYTEST, SHADOWLAW, measure

USUAL = {"n": 2000, "k": 64, "features": 16}
# The ideal reader draws what a decision needs, so n is the frozen probes' alone.
SIZES = [("ideal", "k"), ("ideal", "features"), ("frozen", "n"), ("frozen", "k"), ("frozen", "features")]

MODULE = """
import numpy as np
from falsifiers import check, law_checks
from law_core import Substrate

POINTS = np.linspace(0, 2 * np.pi, {features}, endpoint=False)

def subunit(units):
    return np.cos((units.x_c + 1.5 * units.spread)[:, None] + POINTS) + np.outer(units.x_d, np.cos(3 * POINTS))

wave = Substrate("wave", subunit, x_c=(-1, 1), x_d=(-1, 1), noise=0.3, k={k})
OPTIONS = dict(lambdas=(0, 2), n={n}, reader={reader!r})

@law_checks(wave, **OPTIONS)
def test_wave(check):
    check()
"""


def costs(reader, size):
    commands = {
        "pytest": [*PYTEST, "-n", "auto", "test_wave.py"],
        "command": [
            *SHADOWLAW,
            "check",
            "test_wave.py:wave",
            "--lambdas=0,2",
            f"--n={size['n']}",
            f"--reader={reader}",
        ],
        "Python": [sys.executable, "-c", "from test_wave import *; check(wave, **OPTIONS)"],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_wave.py").write_text(MODULE.format(reader=reader, **size))
        return {name: measure(command, cwd=folder, codes=(0, 1)) for name, command in commands.items()}


def main():
    usual = {reader: costs(reader, USUAL) for reader in ("ideal", "frozen")}
    for reader, grown in SIZES:
        for interface, cost in costs(reader, {**USUAL, grown: 10 * USUAL[grown]}).items():
            base = usual[reader][interface]
            print(
                f"{reader:6} 10 × {grown:8} {interface:7} {base.seconds:5.1f} → {cost.seconds:5.1f} s "
                f"({cost.seconds / base.seconds:.1f} ×), peak {base.peak_mb:.0f} → {cost.peak_mb:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
