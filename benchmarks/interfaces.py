"""Each feature through each interface that offers it: on a small input, the usual one, and ten times the usual.

Times include start-up, and every run is cold. Name features to time those alone.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.goals import at_most
from benchmarks.measuring import PYTEST, SHADOWLAW, measure
from benchmarks.recorded_table import Case, write_table


class Size(NamedTuple):
    n: int
    k: int
    features: int
    rows: int


SMALL, USUAL = Size(200, 16, 16, 1000), Size(2000, 64, 64, 10_000)

SUBJECT = """
import numpy as np
from hypothesis import strategies as st

from adversarial_substrates.spec import Channel, Spec
from law_core import Substrate

POINTS = np.linspace(0, 2 * np.pi, {features}, endpoint=False)

def subunit(units):
    return np.cos((units.x_c + 1.5 * units.spread)[:, None] + POINTS) + np.outer(units.x_d, np.cos(3 * POINTS))

wave = Substrate("wave", subunit, x_c=(-1, 1), x_d=(-1, 1), noise=0.3, k={k})
GRID = dict(lambdas=(0, 2), n={n})

shifted = st.builds(Channel, carrier=st.just("phase"), spread=st.just("adds"), strength=st.floats(0.1, 0.5))
specs = st.builds(Spec, continuous=shifted, noise=st.floats(0.05, 0.3), k=st.just({k}))
"""
CLAIM = "legible-continuous-survives"


class Feature(NamedTuple):
    grows_in: tuple[str, ...]
    # By interface: a decorator, the command's arguments, or a statement.
    ways: dict[str, str]
    reads_table: bool = False


def check_by(reader, grows_in):
    ways = {
        "pytest": f"law_checks(wave, reader={reader!r}, **GRID)",
        "command": f"check subject.py:wave --lambdas=0,2 --n={{n}} --reader={reader} --json=r.json --html=r.html",
        "Python": f"check(wave, reader={reader!r}, **GRID).save(json='r.json', html='r.html')",
    }
    return Feature(grows_in, ways)


FEATURES = {
    # The ideal reader draws what a decision needs, so n is the frozen probes' alone.
    "ideal": check_by("ideal", ("k", "features")),
    "frozen": check_by("frozen", ("n", "k", "features")),
    "data": Feature(
        ("rows", "features"),
        {
            "command": "check table.csv --independent-rows --json=r.json --html=r.html",
            "Python": "import pandas; check(pandas.read_csv('table.csv'), independent_rows=True)"
            ".save(json='r.json', html='r.html')",
        },
        reads_table=True,
    ),
    "calibrate": Feature(("n", "k", "features"), {"command": "calibrate subject.py:wave --lambdas=0,2 --n={n}"}),
    "freeze": Feature(("n", "k", "features"), {"command": "freeze subject.py:wave --lambdas=0,2 --n={n}"}),
    "search": Feature(
        ("k",),
        {
            "pytest": f"claim_checks({CLAIM!r}, specs=specs)",
            "command": f"hunt {CLAIM} --strategy=subject.py:specs --examples=160 --seed=1",
        },
    ),
    "bank": Feature(("k",), {"command": "bank spec.json --claim=lossy-resists"}),
    "claims": Feature((), {"command": "claims"}),
}


def cost_of(feature, interface, size):
    way = feature.ways[interface]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "subject.py").write_text(SUBJECT.format(**size._asdict()))
        position = {"carrier": "amplitude", "spread": "adds"}
        (folder / "spec.json").write_text(json.dumps({"version": 1, "continuous": position, "k": size.k}))
        if feature.reads_table:
            write_table(folder / "table.csv", Case(size.rows, size.features, lambdas=4))
        imports = "from falsifiers import {}\nfrom subject import *\n".format
        if interface == "pytest":
            decorator = imports(way.partition("(")[0])
            (folder / "test_it.py").write_text(f"{decorator}@{way}\ndef test_it(check):\n    check()\n")
            command = [*PYTEST, "-n", "auto", "--law-json=r.json", "--law-html=r.html"]
        elif interface == "command":
            command = [*SHADOWLAW, *way.format(n=size.n).split()]
        else:
            command = [sys.executable, "-c", imports("check") + way]
        # A larger ensemble may keep x_c, which is a finding. The small table is measured in full and found too small.
        too_small = feature.reads_table and size == SMALL
        cost = measure(command, cwd=folder, codes=(0,) if interface == "Python" else (2,) if too_small else (0, 1))
        report = json.loads((folder / "r.json").read_bytes()) if too_small or interface == "pytest" else None
        if report and report["complete"] == too_small:
            raise RuntimeError(f"{way} did not end as it should:\n{cost.output[-3000:]}")
    return cost


def main(names):
    for name in names or FEATURES:
        feature = FEATURES[name]
        for interface in feature.ways:
            label = f"{name:9} {interface:7}"
            print(f"{label} {'small':13} {cost_of(feature, interface, SMALL)}")
            print(f"{label} {'usual':13} {(usual := cost_of(feature, interface, USUAL))}")
            for grown in feature.grows_in:
                cost = cost_of(feature, interface, USUAL._replace(**{grown: 10 * getattr(USUAL, grown)}))
                ratio = cost.seconds / usual.seconds
                goals = f"{at_most(ratio, 12)} {at_most(cost.peak_mb, 1024, ' MB')}"
                print(f"{label} 10 × {grown:8} {cost}: {ratio:.1f} times {goals}")


if __name__ == "__main__":
    main(sys.argv[1:])
