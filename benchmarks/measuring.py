"""Running a command and measuring what it cost."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
PYTEST = [sys.executable, "-m", "pytest", "-q"]
SHADOWLAW = [sys.executable, "-m", "falsifiers"]


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    # Of the largest single process.
    peak_mb: float
    output: str
    code: int

    def __str__(self):
        return f"{self.seconds:6.1f} s, {self.cpu_seconds / self.seconds:.2f} cores busy, peak {self.peak_mb:.0f} MB"


def measure(command, *, home=None, cwd=ROOT, codes=(0,)):
    """`home` is the folder of the cache; without one the run is cold."""
    with tempfile.TemporaryDirectory() as cold, tempfile.TemporaryFile("w+") as log:
        environment = {**os.environ, "SHADOWLAW_HOME": str(home or cold)}
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, env=environment, stdout=log, stderr=subprocess.STDOUT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    if process.returncode not in codes:
        raise RuntimeError(f"{command} exited with {process.returncode}:\n{output[-3000:]}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output, process.returncode)


def checked(target, *options, codes=(0,)):
    """What `shadowlaw check` reports of a substrate from a cold cache, and what that cost."""
    from falsifiers.harness.report.schema import Report

    with tempfile.TemporaryDirectory() as folder:
        reports = ["--json", f"{folder}/report.json", "--html", f"{folder}/report.html"]
        cost = measure([*SHADOWLAW, "check", target, *options, *reports], codes=codes)
        (substrate,) = Report.load(f"{folder}/report.json").substrates.values()
    return substrate, cost
