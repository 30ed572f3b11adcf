"""Small substrates with known answers, and ways to run `shadowlaw` on them."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from falsifiers.harness.cli import main
from law_core import Substrate
from tests.support import manual

SHADOWLAW = [sys.executable, "-m", "falsifiers"]
PYTEST = [sys.executable, "-m", "pytest", "-q", "--law-json=report.json"]
SMALL = ["--lambdas", "0,2", "--n", "60"]
QUICK = {"lambdas": (0, 2), "reader": "ideal", "claims": (), "quiet": True}

PHASE = "np.column_stack([np.cos(2 * (u.x_c + u.spread)), np.sin(2 * (u.x_c + u.spread))])"
POSITION = "(u.x_c + u.spread)[:, None]"
# A sign that the spread blurs: quick to fit, and lost once λ/√K is large.
SIGN, CLASSES = "(u.x_d + u.spread / 9)[:, None]", "x_d=(-1, 1), k=2"

GATE = "from falsifiers import law_checks\n@law_checks(mine, {})\ndef test_law(check):\n    check()\n"

# A few quick tests of every falsifier module: cells, voids, gates, a search, replays, a control, optics and a system.
SLICE = (
    "(test_frozen_slate and S2hh) or S2hh-shuffled-0 or search-lossy-resists or lossy-resists-position"
    " or S2hh-stable-discrete or encoded-continuous-resists-winding or S2hh-crossover or halo-no-u or aharonov-bohm"
)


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
    return code, report_in(".")


def statuses(report):
    return {check["key"]: check["status"] for check in report["checks"]}


def started(command, folder, **limits):
    """A child with a process group of its own, as a terminal would start it, under limits such as RLIMIT_FSIZE."""
    resource = pytest.importorskip("resource", reason="process groups and limits need POSIX")

    def prepare():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        for name, most in limits.items():
            resource.setrlimit(getattr(resource, name), (most, most))

    return subprocess.Popen(
        list(map(str, command)),
        cwd=folder,
        env=manual.environment(PYTHONDONTWRITEBYTECODE="1"),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        start_new_session=True,
        preexec_fn=prepare,
    )


def finished(command, folder, **limits):
    """The exit code and all that was printed."""
    process = started(command, folder, **limits)
    shown, _ = process.communicate()
    return process.returncode, shown


def report_in(folder):
    return json.loads(Path(folder, "report.json").read_text("utf-8"))
