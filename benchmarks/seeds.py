"""Do the falsifier modules give the same standings and exit code on every seed?"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.measuring import PYTEST, measure


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs="*", default=range(1, 21))
    parser.add_argument("--workers", default="auto")
    options = parser.parse_args()
    outcomes, in_scope, undecided = Counter(), Counter(), Counter()
    with tempfile.TemporaryDirectory() as home:
        report = Path(home, "report.json")
        for seed in options.seeds:
            command = [*PYTEST, "falsifiers", "-n", options.workers, "-m", "falsifier", f"--law-seed={seed}"]
            # The seed reaches only the searches, so the paper's legs need not be read twenty times.
            command += ["-k", "not (S0- or S1- or S2)"] if seed > 1 else []
            cost = measure([*command, f"--law-json={report}"], home=home, codes=(0, 1))
            claims = json.loads(report.read_text("utf-8"))["claims"]
            outcomes[cost.code, tuple(claim["standing"] for claim in claims.values())] += 1
            in_scope.update({name: claim["in_scope"] for name, claim in claims.items()})
            undecided.update({name: claim["undecided"] for name, claim in claims.items()})
            print(f"seed {seed}: exit code {cost.code}", cost.output if cost.code else "", flush=True)
    print(f"{len(outcomes)} distinct outcome(s) over {len(options.seeds)} seeds")
    for name, count in (+in_scope).items():
        print(f"{name}: {undecided[name] / count:.1%} of {count} in scope undecided")
    print(f"all claims: {undecided.total() / in_scope.total():.1%} undecided")


if __name__ == "__main__":
    main()
