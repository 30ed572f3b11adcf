"""A map of three K by the paper's 12 λ on the three features of examples/ring.py, from a cold cache."""

import tempfile

from benchmarks.goals import at_most
from benchmarks.measuring import SHADOWLAW, measure

GOAL_SECONDS = 30


def main():
    with tempfile.TemporaryDirectory() as folder:
        reports = ["--json", f"{folder}/map.json", "--html", f"{folder}/map.html"]
        cost = measure([*SHADOWLAW, "check", "examples/ring.py:ring", "--k", "16,64,256", *reports])
    print(f"3 × 12 cells  {cost}", at_most(cost.seconds, GOAL_SECONDS, " s"))


if __name__ == "__main__":
    main()
