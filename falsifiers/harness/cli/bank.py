"""`shadowlaw bank`: confirm a counterexample and record it in the ledger."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from adversarial_substrates.family import Family, substrate_of
from adversarial_substrates.hunt import FIND_FOLDERS
from adversarial_substrates.ledger import PACKAGED, PROJECT_LEDGER, Ledger, bank, project_root
from adversarial_substrates.member import Subject, family_of, load_subject
from falsifiers.catalogue import CLAIMS
from falsifiers.harness.api.families import family_named
from falsifiers.harness.api.loading import claims_named, file_of, is_reference
from falsifiers.harness.exit_codes import NOTHING_NEW
from falsifiers.harness.report.files import require_writable
from law_core._support.errors import InvalidInput
from law_core._support.store import Store, state_folder
from law_core.claims import Claim
from law_core.claims.claim import confirm


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("spec", metavar="SPEC", help="a hunt's find or another spec file, or file.py:name for a Substrate of your own")
    add("--family", metavar="FILE.py:NAME", help="the code for a find in a family of your own")
    add("--claim", action="append", help="an id or file.py:name; repeatable (default: the one the spec's folder names)")
    add("--ledger", type=Path, metavar="FILE", help=f"the ledger to write (default: the project's {PROJECT_LEDGER})")


def run(args: Namespace) -> int:
    spec, families = _subject(args.spec, args.family)
    path = args.ledger or default_ledger(project_root(Path.cwd()))
    claims = _claims(file_of(args.spec), args.claim)
    require_writable([path], [file_of(name) for name in (args.spec, args.family) if name])
    substrate = substrate_of(spec, families)
    if path.exists():
        Ledger.open(path)
    # The very measurement that pytest repeats, so that a banked spec is sure to replay.
    fits = Store(state_folder(Path()) / "cache")
    judgements = {claim.id: confirm(claim, substrate, fits=fits) for claim in claims}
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
        if family := family_of(spec):
            print(
                f"It holds no code, so pytest fails until a test gives it that of {family!r}: "
                "decorate one with falsifiers.claim_checks(the_claim, families=[yours])."
            )
        elif claim_id not in CLAIMS:
            print("pytest replays it in a test that is decorated with falsifiers.claim_checks(your_claim).")
    if args.claim and reasons:
        print(f"It was not banked against these, which it does not break:{reasons}")
    return NOTHING_NEW


def _subject(target: str, family: str | None) -> tuple[Subject, list[Family]]:
    if not is_reference(target):
        subject = load_subject(Path(target))
        if family is not None and not family_of(subject):
            raise InvalidInput(f"{target} is a spec, which needs no code. Leave --family out.")
        return subject, [] if family is None else [family_named(family)]
    own = family_named(target)
    if family is not None or own.parameters != {}:
        raise InvalidInput("give either file.py:name for a plain Substrate, or a find's file and its --family.")
    return own.member(), [own]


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
