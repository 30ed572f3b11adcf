"""From an empty ledger, how soon `shadowlaw hunt` has a confirmed, shrunk find for each claim that a search refuted."""

import argparse
import json
import math
import tempfile
from pathlib import Path

from adversarial_substrates.ledger import PACKAGED, Ledger
from benchmarks.goals import at_most
from benchmarks.measuring import SHADOWLAW, measure


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", default="1")
    parser.add_argument("--minutes", default="0.9")
    args, ledger = parser.parse_args(), Ledger.open(PACKAGED)
    # A constructed counterexample lies outside what a hunt draws.
    refuted = [
        claim_id for claim_id, entry in ledger.content.claims.items() if set(entry.specs) - set(entry.constructed)
    ]
    with tempfile.TemporaryDirectory() as folder:
        (empty := Path(folder, "empty.json")).write_text('{"version": 1, "standalone": true}')
        # No claim is named, so the hunt is not told which ones can fall.
        options = ["--minutes", args.minutes, "--seed", args.seed, "--ledger", str(empty), "--out", folder]
        cost = measure([*SHADOWLAW, "hunt", *options], codes=(0, 1))
        rows = [json.loads(line) for line in Path(folder, "judged.jsonl").read_text().splitlines()]
    first = {}
    for row in rows:
        if (row["stage"], row["outcome"]) == ("shrink", "violated"):
            first.setdefault(row["claim"], row["elapsed"])
    for claim_id in dict.fromkeys([*first, *refuted]):
        when = f"{first[claim_id]:5.1f} s" if claim_id in first else "not found"
        print(f"{claim_id:30} {when}{'' if claim_id in refuted else '  (it stands in the packaged ledger)'}")
    found, outside = len(first.keys() & refuted), cost.seconds - rows[-1]["elapsed"]
    last = outside + max(first.get(claim_id, math.inf) for claim_id in refuted)
    print(f"{found} of {len(refuted)}, the last after {last:.1f} s with start-up {at_most(last, 60, ' s')}")


if __name__ == "__main__":
    main()
