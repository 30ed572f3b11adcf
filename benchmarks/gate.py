"""The whole gate, cold and warm, and what the portfolio adds to it."""

import tempfile

from benchmarks.measuring import PYTEST, measure

GATE = [*PYTEST, "-n", "auto", "falsifiers"]


def main():
    with tempfile.TemporaryDirectory() as home:
        for state in ("cold", "warm"):
            print(f"pytest falsifiers, {state}    {measure(GATE, home=home)}", flush=True)
    print(f"pytest -m portfolio, cold  {measure([*GATE, '-m', 'portfolio'])}", flush=True)


if __name__ == "__main__":
    main()
