"""The frozen slate, cold and warm, against the plain protocol in the same run."""

import sys
import tempfile

from benchmarks.measuring import PYTEST, measure


def main():
    plain = measure([sys.executable, "-m", "benchmarks.plain_protocol"])
    print(f"plain protocol          {plain}", flush=True)
    with tempfile.TemporaryDirectory() as home:
        for state in ("cold", "warm"):
            cost = measure([*PYTEST, "-n", "auto", "-m", "frozen"], home=home)
            print(f"pytest -m frozen, {state}  {cost}: {plain.seconds / cost.seconds:.1f} times faster", flush=True)


if __name__ == "__main__":
    main()
