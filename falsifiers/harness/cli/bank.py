"""`shadowlaw bank`: confirm a counterexample and record it in the ledger."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from adversarial_substrates.build import build
from adversarial_substrates.hunt import FIND_FOLDERS
from adversarial_substrates.ledger import PACKAGED, PROJECT_LEDGER, Ledger, bank, project_root
from adversarial_substrates.spec import Spec
from falsifiers.catalogue import CLAIMS
from falsifiers.harness.api.loading import claims_named
from falsifiers.harness.exit_codes import NOTHING_NEW
from falsifiers.harness.report.files import require_writable
from law_core._support.errors import InvalidInput
from law_core._support.store import Store, state_folder
from law_core.claims import Claim
from law_core.claims.claim import confirm


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("spec", type=Path, metavar="SPEC", help="a spec file, such as a hunt's find")
    add("--claim", action="append", help="an id or file.py:name; repeatable (default: the one the spec's folder names)")
    add("--ledger", type=Path, metavar="FILE", help=f"the ledger to write (default: the project's {PROJECT_LEDGER})")


def run(args: Namespace) -> int:
    spec, path = Spec.load(args.spec), args.ledger or default_ledger(project_root(Path.cwd()))
    claims = _claims(args.spec, args.claim)
    require_writable([path], [args.spec])
    if path.exists():
        Ledger.open(path)
    # The very measurement that pytest repeats, so that a banked spec is sure to replay.
    fits = Store(state_folder(Path()) / "cache")
    judgements = {claim.id: confirm(claim, build(spec), fits=fits) for claim in claims}
    broken = {claim_id: found for claim_id, found in judgements.items() if found.outcome == "violated"}
    reasons = "".join(
        f"\n  {claim_id}: {found.outcome.replace('_', ' ')}: {found.evidence}"
        for claim_id, found in judgements.items()
        if claim_id not in broken
    )
    if not broken:
        raise InvalidInput(f"{args.spec} is not a confirmed counterexample, so nothing was banked.{reasons}")
    for claim_id, found in broken.items():
        banked = bank(path, claim_id, spec)
        print(f"{claim_id} is refuted: {found.evidence}\nBanked as {banked}. Commit it with {path}.")
        if claim_id not in CLAIMS:
            print("pytest replays it in a test that is decorated with falsifiers.claim_checks(your_claim).")
    if args.claim and reasons:
        print(f"It was not banked against these, which it does not break:{reasons}")
    return NOTHING_NEW


def default_ledger(root: Path) -> Path:
    """The packaged ledger is written only in this package's own checkout."""
    own = root / PROJECT_LEDGER
    in_checkout = PACKAGED.resolve().parents[1] == root.resolve() and (root / "pyproject.toml").exists()
    return PACKAGED if in_checkout and not own.exists() else own


def _claims(spec: Path, names: list[str] | None) -> list[Claim]:
    folder = spec.absolute().parent
    if names or folder.name in CLAIMS:
        return claims_named(names or [folder.name])
    if folder.parent.name in (*FIND_FOLDERS.values(), "bank"):
        raise InvalidInput(f"{spec} was found for {folder.name}, which is not built in. Add --claim file.py:name.")
    return [claim for claim in CLAIMS.values() if claim.reader == "ideal"]
