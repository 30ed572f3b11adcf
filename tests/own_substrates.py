"""Small substrates with known answers, and ways to run `shadowlaw` on them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from falsifiers.harness.cli import main
from law_core import Substrate

ROOT = Path(__file__).parents[1]
SMALL = ["--lambdas", "0,2", "--n", "60"]
QUICK = {"lambdas": (0, 2), "reader": "ideal", "claims": (), "quiet": True}

PHASE = "np.column_stack([np.cos(2 * (u.x_c + u.spread)), np.sin(2 * (u.x_c + u.spread))])"
POSITION = "(u.x_c + u.spread)[:, None]"


def source(body=PHASE, arguments="x_c=(-1, 1), k=16", preamble=""):
    return (
        f"import numpy as np\nfrom law_core import Substrate\n{preamble}\n"
        f"mine = Substrate('mine', lambda u: {body}, {arguments})\n"
    )


def write(body=PHASE, arguments="x_c=(-1, 1), k=16", preamble="", file="mine.py"):
    Path(file).write_text(source(body, arguments, preamble))
    return f"{file}:mine"


def phase(name="phase", **arguments):
    def subunit(units):
        angle = 2 * (units.x_c + units.spread)
        return np.column_stack([np.cos(angle), np.sin(angle)])

    return Substrate(name, subunit, **{"x_c": (-1, 1), "k": 16, **arguments})


def position(name="position", **arguments):
    return Substrate(name, lambda units: (units.x_c + units.spread)[:, None], x_c=(-1, 1), **arguments)


def checked(*argv):
    """The exit code of `shadowlaw check` in the current folder, and its report."""
    code = main(["check", *map(str, argv), "--jobs", "1", "--json", "report.json"])
    return code, json.loads(Path("report.json").read_text())


def statuses(report):
    return {check["key"]: check["status"] for check in report["checks"]}


def in_shell(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "PYTEST_XDIST_AUTO_NUM_WORKERS": "2"}
    return subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
