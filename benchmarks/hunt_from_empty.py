"""From an empty ledger, how soon `shadowlaw hunt` has a confirmed, shrunk find for each claim that a search refuted."""

import argparse
import json
import math
import subprocess
import tempfile
import time
from pathlib import Path

from adversarial_substrates.ledger import packaged_ledger
from benchmarks.goals import at_most
from benchmarks.measuring import SHADOWLAW

# Their counterexamples lie far from any substrate that is usually in scope.
HARD = ("separated-classes-survive", "merged-classes-are-lost", "buried-continuous-resists", "floor-crossover")


def first_finds(folder, named, wanted, seed, minutes):
    """By claim, the seconds from the command's start to its first shrunk find. The hunt is stopped when all are in."""
    (empty := folder / "empty.json").write_text('{"version": 1, "standalone": true}')
    options = ["--minutes", str(minutes), "--seed", str(seed), "--ledger", str(empty), "--out", str(folder)]
    (log := folder / "judged.jsonl").touch()
    started, first, line = time.monotonic(), {}, ""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*SHADOWLAW, "hunt", *named, *options], **quiet) as hunt, log.open() as rows:
        while not set(wanted) <= first.keys():
            has_ended = hunt.poll() is not None
            line += rows.readline()
            if line.endswith("\n"):
                if '"stage":"shrink"' in line:
                    first.setdefault(json.loads(line)["claim"], time.monotonic() - started)
                line = ""
            elif has_ended:
                assert hunt.returncode in (0, 1, 2), f"the hunt ended with {hunt.returncode}"
                break
            else:
                time.sleep(0.2)
        hunt.terminate()
    return first


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--named", action="store_true", help="name the four hard claims, and hunt no others")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep each seed's folder here")
    args, entries = parser.parse_args(), packaged_ledger().content.claims
    # A constructed counterexample lies outside what a hunt draws.
    found_before = [claim_id for claim_id, entry in entries.items() if set(entry.specs) - set(entry.constructed)]
    goals = {HARD: 900} | ({} if args.named else {tuple(own for own in found_before if own not in HARD): 60})
    for seed in args.seeds:
        with tempfile.TemporaryDirectory() as scratch:
            (folder := Path(args.keep or scratch, str(seed))).mkdir(parents=True)
            wanted = [claim_id for claims in goals for claim_id in claims]
            first = first_finds(folder, HARD * args.named, wanted, seed, args.minutes)
        for claim_id in dict.fromkeys([*first, *wanted]):
            when = f"{first[claim_id]:5.0f} s" if claim_id in first else "not found"
            print(f"{claim_id:34} {when}{'' if claim_id in wanted else '  (no search had refuted it)'}")
        for claims, goal in goals.items():
            last = max(first.get(claim_id, math.inf) for claim_id in claims)
            count = f"{len(first.keys() & claims)} of {len(claims)}"
            print(f"seed {seed}: {count}, the last after {last:.0f} s {at_most(last, goal, ' s')}", flush=True)


if __name__ == "__main__":
    main()
