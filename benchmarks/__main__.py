"""Every speed benchmark in one run: `python -m benchmarks`. It needs the machine to itself.

It ends with the goals that were missed, and exits with 1 if there are any.
"""

import subprocess
import sys

from benchmarks.goals import MISSED

SPEED = (
    "frozen_slate",
    "gate",
    "start_up",
    "check_speed",
    "recovery_map",
    "evoked_potentials",
    "alignment",
    "pooled_encoder",
    "wide_brackets",
    "recorded_table",
    "recorded_verdicts",
    "linear_jobs",
    "interfaces",
    "hunt_speed",
    "hunt_from_empty",
    "hunt_memory",
)

missed = []
for name in SPEED:
    print(f"\n== {name}", flush=True)
    # A child inherits its parent's peak memory, so each benchmark starts from this small process.
    with subprocess.Popen([sys.executable, "-um", f"benchmarks.{name}"], stdout=subprocess.PIPE, text=True) as child:
        for line in child.stdout:
            print(line, end="", flush=True)
            if MISSED in line:
                missed.append(f"{name}: {line.strip()}")
    if child.returncode:
        missed.append(f"{name}: it failed, with exit code {child.returncode}")
print("\n== goals", *missed or ["All were met."], sep="\n")
raise SystemExit(bool(missed))
