"""The whole gate, cold and warm, and what the portfolio adds to it."""

import tempfile

from benchmarks.goals import at_least, at_most
from benchmarks.measuring import PYTEST, measure

GATE = [*PYTEST, "-n", "auto", "falsifiers"]


def main():
    with tempfile.TemporaryDirectory() as home:
        for state, seconds in (("cold", 300), ("warm", 120)):
            cost = measure(GATE, home=home)
            busy = at_least(cost.cpu_seconds / cost.seconds, 1.7, " cores")
            goals = f"{at_most(cost.seconds, seconds, ' s')} {busy} {at_most(cost.peak_mb, 1024, ' MB')}"
            print(f"pytest falsifiers, {state}    {cost} {goals}", flush=True)
    cost = measure([*GATE, "-m", "portfolio"])
    print(f"pytest -m portfolio, cold  {cost} {at_most(cost.seconds, 60, ' s')}", flush=True)


if __name__ == "__main__":
    main()
