"""The frozen slate, cold and warm, against the plain protocol in the same run."""

import sys
import tempfile

from benchmarks.goals import at_least
from benchmarks.measuring import PYTEST, measure


def main():
    plain = measure([sys.executable, "-m", "benchmarks.plain_protocol"])
    print(f"plain protocol          {plain}", flush=True)
    with tempfile.TemporaryDirectory() as home:
        for state, goal in (("cold", 3.5), ("warm", 25)):
            cost = measure([*PYTEST, "-n", "auto", "-m", "frozen"], home=home)
            gain = plain.seconds / cost.seconds
            print(f"pytest -m frozen, {state}  {cost}: {gain:.1f} times faster {at_least(gain, goal)}", flush=True)


if __name__ == "__main__":
    main()
