"""Every speed benchmark in one run: `python -m benchmarks`. It needs the machine to itself."""

import subprocess
import sys

SPEED = (
    "frozen_slate",
    "gate",
    "start_up",
    "check_speed",
    "recorded_table",
    "scaling",
    "hunt_speed",
    "hunt_from_empty",
    "hunt_memory",
)

for name in SPEED:
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
