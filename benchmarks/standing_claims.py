"""Each standing claim: does it survive a long search, and does a conjectured one fall when loosened twofold?"""

import argparse
from collections import Counter
from dataclasses import replace
from functools import partial

from adversarial_substrates.build import build
from adversarial_substrates.ledger import PACKAGED, Ledger
from adversarial_substrates.search.strategies import specs_for
from benchmarks.surveying import survey
from falsifiers.catalogue import CLAIMS
from law_core import thresholds
from law_core.claims import floor_words, screen_and_confirm, words

LOOSENED = {
    "injective-determines": partial(words.injective, widths=thresholds.INJECTIVE_NOISE_WIDTHS / 2),
    "visible-continuous-survives": partial(floor_words.visible, slack=2),
}


def search(claim, in_scope, options, *, until_refuted=False):
    tally = Counter()

    def examine(spec, protocol):
        return screen_and_confirm(claim, build(spec), protocol)

    for spec, judgement in survey(specs_for(claim), examine, options.seed, options.jobs):
        tally.update(tried=1, in_scope=judgement.in_scope, violated=judgement.outcome == "violated")
        tally.update(undecided=judgement.in_scope and judgement.outcome == "undecided")
        if judgement.outcome == "violated" and (until_refuted or tally["violated"] <= 10):
            print(f"  {claim.id}: {judgement.evidence}\n    {spec.model_dump_json()}", flush=True)
        if tally["in_scope"] >= in_scope or (until_refuted and tally["violated"]):
            return tally


def main():
    standing = [claim for claim in CLAIMS if Ledger.open(PACKAGED).standing(claim) == "stands"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("claims", nargs="*", default=standing)
    parser.add_argument("--in-scope", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    for claim in map(CLAIMS.__getitem__, options.claims):
        tally = search(claim, options.in_scope, options)
        print(
            f"{claim.id}: {tally['violated']} violations in {tally['in_scope']} in scope "
            f"({tally['in_scope'] / tally['tried']:.0%} of draws), "
            f"{tally['undecided'] / tally['in_scope']:.1%} undecided",
            flush=True,
        )
        if claim.id in LOOSENED:
            loose = replace(claim, id=f"{claim.id}-loosened", premise=LOOSENED[claim.id])
            tally = search(loose, options.in_scope, options, until_refuted=True)
            print(
                f"{loose.id}: {'refuted' if tally['violated'] else 'NOT REFUTED'} after {tally['tried']} draws",
                flush=True,
            )


if __name__ == "__main__":
    main()
