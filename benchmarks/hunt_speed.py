"""Substrates screened per second by `shadowlaw hunt`, at K ≤ 64, on one core and on two, with start-up included."""

import argparse
import json
import os
import tempfile
from pathlib import Path

from benchmarks.goals import at_least
from benchmarks.measuring import SHADOWLAW, measure


def rate(cores, budget):
    """Over every ideal-reader claim. The time spent on confirming and shrinking counts against the rate."""
    allowed = os.sched_getaffinity(0)
    with tempfile.TemporaryDirectory() as folder:
        command = [*SHADOWLAW, "hunt", "--examples", str(budget), "--seed", "1", "--jobs", str(cores), "--out", folder]
        command += ["--max-k", "64"]
        # The controller has to share the workers' cores.
        os.sched_setaffinity(0, sorted(allowed)[:cores])
        try:
            cost = measure(command, codes=(0, 1))
        finally:
            os.sched_setaffinity(0, allowed)
        claims = json.loads(Path(folder, "report.json").read_text())["claims"]
    examples = sum(claim["examples"] - sum(claim["hunt"]["failures"].values()) for claim in claims.values())
    speed = examples / cost.seconds
    print(f"{cores} core(s): {examples} substrates in {cost}: {speed:.1f} a second {at_least(speed, 50 * cores)}")
    return speed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=160, help="for each claim")
    examples = parser.parse_args().examples
    one, two = rate(1, examples), rate(2, examples)
    print(f"the same work is {two / one:.2f} times faster on two cores {at_least(two / one, 1.8)}")


if __name__ == "__main__":
    main()
