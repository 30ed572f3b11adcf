"""Running hunts, in this process or as a command, and reading what they leave."""

import json
import os
import random
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest

from adversarial_substrates.hunt.controller import ClaimState
from adversarial_substrates.hunt.jobs import SearchProblem, work
from falsifiers.harness.cli import main

SUBJECTS = Path(__file__).with_name("hunt_subjects.py")
SHADOWLAW = [sys.executable, "-m", "falsifiers"]


def own(name):
    return f"{SUBJECTS}:{name}"


def hunt(*arguments):
    return main(["hunt", *map(str, arguments)])


# Added to a page's command, these end its hunt with the first substrate, which is a known counterexample.
ONE_FIND = f"lossy-resists --strategy {shlex.quote(own('shifted'))} --minutes 0.001 --jobs 1"
BOTH = (own("two_ways"), own("true"), "--examples", 48, "--seed", 3, "--jobs", 1)


def start(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen([*SHADOWLAW, "hunt", *map(str, arguments)], **options)


def restricted(*arguments, room=None):
    """A command that permissions bind, even under root, and that can write no file larger than `room`."""
    resource = pytest.importorskip("resource", reason="limits need POSIX")
    room = resource.RLIM_INFINITY if room is None else room
    unprivileged = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    return subprocess.run(
        [*unprivileged, *SHADOWLAW, *map(str, arguments)],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def simulated_hunt(claim, examples, *, seed=0, workers=1, strategy=None):
    """A hunt with no processes, whose imagined workers stop anywhere and answer in any order."""
    problem = SearchProblem(claim, seed, 64, None if strategy is None else lambda: strategy)
    state, chance = ClaimState(examples, problem.schedule), random.Random(workers)
    running, rows = [], []
    while True:
        while len(running) < workers and (job := state.next_job()):
            running.append(job)
        if not running:
            return state, rows
        job = running.pop(chance.randrange(len(running)))
        for _, row in zip(range(chance.randint(1, 24)), work(problem, job), strict=False):
            state.take(row)
            rows.append(row)
        state.release(job)


def logged(folder):
    """The log, without its clocks and in an order that no worker's speed can change."""
    rows = [json.loads(line) for line in (folder / "judged.jsonl").read_text().splitlines()]
    rows = [{key: value for key, value in row.items() if key not in ("seconds", "elapsed")} for row in rows]
    return sorted(rows, key=lambda row: (row["claim"], row["episode"], row["step"], row["stage"]))


def finds(folder, subfolder="finds"):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.glob(f"{subfolder}/*/*.json")}


def report_of(folder):
    return json.loads((folder / "report.json").read_text())
