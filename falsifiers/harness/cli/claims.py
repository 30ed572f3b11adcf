"""`shadowlaw claims`: the claims, and how the ledger says they stand."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from adversarial_substrates.ledger import CONSTRUCTED, Ledger
from falsifiers.catalogue import CLAIMS
from falsifiers.harness.exit_codes import NOTHING_NEW
from falsifiers.harness.report.tables import ClaimRow, standings, table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--ledger", type=Path, metavar="FILE", help="use this ledger")


def run(args: Namespace) -> int:
    ledger = Ledger.find(Path.cwd(), args.ledger)
    ids = list(dict.fromkeys([*CLAIMS, *ledger.claim_ids]))
    rows = [
        ClaimRow(
            claim_id, ledger.standing(claim_id), falsifier=claim.module, says=claim.says + claim.proved * " (proved)"
        )
        if claim
        else ClaimRow(claim_id, ledger.standing(claim_id), says="a claim of your own")
        for claim_id in ids
        for claim in [CLAIMS.get(claim_id)]
    ]
    print(*table(standings(rows, "standing", "falsifier", "says")), sep="\n")
    banked = [
        (
            claim_id,
            f"{path}{'' if path.is_file() else ' (missing)'}",
            CONSTRUCTED if ledger.is_constructed(claim_id, path) else "",
        )
        for claim_id in ids
        for path in ledger.banked(claim_id)
    ]
    if banked:
        print("", *table([("claim", "banked counterexample", ""), *banked]), sep="\n")
    files = " and ".join(str(layer.path) for layer in ledger.layers)
    print(f"\nFrom {files}. A claim stands until a counterexample is banked; that does not make it true.")
    return NOTHING_NEW
