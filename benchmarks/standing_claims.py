"""Each standing claim: does it survive a long search, and does a conjectured one fall when loosened twofold?

The claims that still want substrates take turns to draw one from their own strategies, and each draw is judged for all
of them. The tallies are saved after every batch, so the same command resumes a run, and a larger --in-scope extends it.
Start a new folder when the code changes.
"""

import argparse
import sys
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import ClassVar

from joblib import Parallel, delayed

from adversarial_substrates.build import build
from adversarial_substrates.ledger import PACKAGED, Ledger
from adversarial_substrates.search.strategies import specs_for
from adversarial_substrates.search.undecided import MOST_UNDECIDED, OPEN_CASES
from benchmarks.goals import at_most
from benchmarks.surveying import BATCH, judge_draw, survey
from falsifiers.catalogue import CLAIMS
from law_core import thresholds
from law_core._support.documents import Document
from law_core._support.store import state_folder
from law_core.claims import screen_and_confirm, words

LOOSENED = {"injective-determines": partial(words.injective, widths=thresholds.INJECTIVE_NOISE_WIDTHS / 2)}
MOST_LOOSENED_DRAWS = 5000
FOLDERS = {"undecided": OPEN_CASES, "violated": "violations"}


class Progress(Document):
    kind_of_file: ClassVar[str] = "search of the standing claims"

    seed: int
    draws: int = 0
    # By claim: the draws that were "judged", those "in_scope", and the outcomes of those.
    tallies: dict[str, dict[str, int]]


def search(claim_ids, in_scope, seed, folder, jobs=1, batch=BATCH):
    """Each claim's tally. Substrates that violate a claim, or stay undecided, are saved in the folder."""
    path = folder / "progress.json"
    saved = Progress.load(path) if path.exists() else Progress(seed=seed, tallies={})
    if saved.seed != seed:
        sys.exit(f"{folder} holds a run on seed {saved.seed}. Give that seed, or another --out.")
    draws, tallies = saved.draws, {claim: Counter(saved.tallies.get(claim)) for claim in (*saved.tallies, *claim_ids)}
    with Parallel(jobs) as parallel:
        while wanting := [claim for claim in claim_ids if tallies[claim]["in_scope"] < in_scope]:
            turns = enumerate(islice(cycle(wanting), batch), start=draws)
            for spec, own_seed, judgements in parallel(delayed(judge_draw)(seed, *turn, wanting) for turn in turns):
                for claim, judgement in judgements.items():
                    tallies[claim].update(
                        ["judged", "in_scope", judgement.outcome] if judgement.in_scope else ["judged"]
                    )
                    if judgement.in_scope and judgement.outcome in FOLDERS:
                        spec.save(found := folder / FOLDERS[judgement.outcome] / claim / f"{spec.name}.json")
                        print(f"  {found}, on seed {own_seed}: {judgement.evidence}", flush=True)
            draws += batch
            Progress(seed=seed, draws=draws, tallies=tallies).save(path)
    return {claim: tallies[claim] for claim in claim_ids}


def draws_to_refute(claim, seed, jobs):
    judged = survey(specs_for(claim), lambda spec, own: screen_and_confirm(claim, build(spec), own), seed, jobs)
    outcomes = (judgement.outcome for _, judgement in islice(judged, MOST_LOOSENED_DRAWS))
    return next((number for number, outcome in enumerate(outcomes, start=1) if outcome == "violated"), None)


def main():
    standing = [claim for claim in CLAIMS if Ledger.open(PACKAGED).standing(claim) == "stands"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("claims", nargs="*", default=standing)
    parser.add_argument("--in-scope", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--out", type=Path, default=state_folder(Path.cwd()) / "standing-claims")
    options = parser.parse_args()
    if unknown := set(options.claims) - set(CLAIMS):
        parser.error(f"there is no claim {min(unknown)}")
    if options.in_scope < 1:
        parser.error("--in-scope must be at least 1")
    for claim, tally in search(options.claims, options.in_scope, options.seed, options.out, options.jobs).items():
        undecided = 100 * tally["undecided"] / tally["in_scope"]
        print(
            f"{claim}: {tally['in_scope']} in scope ({tally['in_scope'] / tally['judged']:.0%} of draws), "
            f"{tally['violated']} violations {at_most(tally['violated'], 0)}, "
            f"{undecided:.2f}% undecided {at_most(undecided, 100 * MOST_UNDECIDED)}",
            flush=True,
        )
        if not CLAIMS[claim].proved and claim in standing:
            draws = draws_to_refute(replace(CLAIMS[claim], premise=LOOSENED[claim]), options.seed, options.jobs)
            print(f"  loosened twofold, it {f'falls at draw {draws}' if draws else 'DOES NOT FALL'}", flush=True)


if __name__ == "__main__":
    main()
