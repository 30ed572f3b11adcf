"""The ledger: which claims stand, the specs that refute the others, and the gates known to fail."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from filelock import FileLock
from pydantic import Field, model_validator

from adversarial_substrates.spec import Spec
from law_core._support.documents import Document, Model
from law_core._support.errors import InvalidInput
from law_core.claims.claim import ID_PATTERN

PACKAGED = Path(__file__).with_name("ledger.json")
# A project's own ledger, used in place of the packaged one when it lies in the project's root.
PROJECT_LEDGER = "law-ledger.json"
ROOT_MARKS = (PROJECT_LEDGER, ".git", "pyproject.toml", "pytest.ini", "pytest.toml", "tox.ini", "setup.cfg")

Standing = Literal["stands", "refuted"]
CONSTRUCTED = "constructed, not found by a search"


class ClaimEntry(Model):
    standing: Standing
    # Spec files, relative to the ledger.
    specs: Sequence[str] = []
    # Those of the specs that were constructed to break the claim, and not found by a search.
    constructed: Sequence[str] = []

    @model_validator(mode="after")
    def _refutation_has_evidence(self) -> Self:
        if self.standing == "refuted" and not self.specs:
            raise ValueError("a refuted claim needs at least one banked spec")
        if not set(self.constructed) <= set(self.specs):
            raise ValueError("each constructed spec must be one of the specs")
        return self


class LedgerFile(Document):
    kind_of_file: ClassVar[str] = "ledger"

    claims: Mapping[Annotated[str, Field(pattern=ID_PATTERN)], ClaimEntry] = {}
    # Substrate name → check, such as "ideal-resists" or a claim's id → why it fails.
    known_failures: Mapping[str, Mapping[str, Annotated[str, Field(min_length=1)]]] = {}
    # The same for gates that cannot be decided. If one of them is shown to fail, that is news.
    known_undecided: Mapping[str, Mapping[str, Annotated[str, Field(min_length=1)]]] = {}


@dataclass(frozen=True)
class Ledger:
    path: Path
    content: LedgerFile

    @classmethod
    def open(cls, path: Path) -> "Ledger":
        return cls(path, LedgerFile.load(path))

    @classmethod
    def find(cls, start: Path, chosen: Path | None = None) -> "Ledger":
        own = project_root(start) / PROJECT_LEDGER
        return cls.open(chosen or (own if own.exists() else PACKAGED))

    def standing(self, claim_id: str) -> Standing:
        """A claim stands until it is refuted."""
        entry = self.content.claims.get(claim_id)
        return entry.standing if entry else "stands"

    def banked(self, claim_id: str) -> list[Path]:
        entry = self.content.claims.get(claim_id)
        return [self.path.parent / spec for spec in entry.specs] if entry else []

    def is_constructed(self, claim_id: str, spec: Path) -> bool:
        entry = self.content.claims.get(claim_id)
        return entry is not None and spec in (self.path.parent / own for own in entry.constructed)

    def banked_against(self, spec_name: str) -> list[str]:
        """The claims that the spec of this name refutes. A spec's name holds a hash of its content."""
        return [claim for claim in self.content.claims if spec_name in (path.stem for path in self.banked(claim))]

    def known_failure(self, substrate: str, check_key: str) -> str | None:
        return self.content.known_failures.get(substrate, {}).get(check_key)

    def known_undecided(self, substrate: str, check_key: str) -> str | None:
        return self.content.known_undecided.get(substrate, {}).get(check_key)


def project_root(start: Path) -> Path:
    """Looks upwards as pytest does, so that a command run in a subfolder uses the ledger that the gate reads."""
    folders = (start, *start.resolve().parents)
    return next((folder for folder in folders if any((folder / mark).exists() for mark in ROOT_MARKS)), start)


def bank(path: Path, claim_id: str, spec: Spec) -> Path:
    """Record a confirmed counterexample, and return its spec file. A new ledger starts as the packaged one."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f".{path.name}.lock")):
            ledger = Ledger.open(path) if path.exists() else _copy_of_packaged(path)
            relative = f"bank/{claim_id}/{spec.name}.json"
            # The spec goes first, so that the ledger never names a file that is not there.
            spec.save(path.parent / relative)
            old = ledger.content.claims.get(claim_id, ClaimEntry(standing="stands"))
            specs = list(dict.fromkeys([*old.specs, relative]))
            entry = ClaimEntry(standing="refuted", specs=specs, constructed=old.constructed)
            ledger.content.model_copy(update={"claims": {**ledger.content.claims, claim_id: entry}}).save(path)
    except OSError as error:
        raise InvalidInput(f"cannot write the ledger {path}: {error.strerror or error}") from error
    return path.parent / relative


def _copy_of_packaged(path: Path) -> Ledger:
    content = LedgerFile.load(PACKAGED)
    for entry in content.claims.values():
        for relative in entry.specs:
            Spec.load(PACKAGED.parent / relative).save(path.parent / relative)
    return Ledger(path, content)
