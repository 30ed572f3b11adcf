"""The ledger: which claims stand, the specs that refute the others, and the gates known to fail.

A project's ledger adds its entries to the packaged one and takes none away. So it needs no editing after an upgrade,
even if it began as a copy of an older packaged ledger.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from filelock import FileLock
from pydantic import Field, model_validator

from adversarial_substrates.member import Subject
from law_core._support.documents import Document, Model
from law_core._support.errors import InvalidInput
from law_core.claims.claim import ID_PATTERN

PACKAGED = Path(__file__).with_name("ledger.json")
# A project's own ledger, used when it lies in the project's root.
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

    # Leaves the packaged ledger out, so that every refutation is news again.
    standalone: bool = False
    claims: Mapping[Annotated[str, Field(pattern=ID_PATTERN)], ClaimEntry] = {}
    # Substrate name → check, such as "ideal-resists" or a claim's id → why it fails.
    known_failures: Mapping[str, Mapping[str, Annotated[str, Field(min_length=1)]]] = {}
    # The same for gates that cannot be decided. If one of them is shown to fail, that is news.
    known_undecided: Mapping[str, Mapping[str, Annotated[str, Field(min_length=1)]]] = {}


@dataclass(frozen=True)
class Ledger:
    """One file's entries, on top of those of `base`."""

    path: Path
    content: LedgerFile
    base: "Ledger | None" = None

    @classmethod
    def open(cls, path: Path) -> "Ledger":
        content = LedgerFile.load(path)
        is_whole = content.standalone or path.resolve() == PACKAGED.resolve()
        return cls(path, content, None if is_whole else cls.open(PACKAGED))

    @classmethod
    def find(cls, start: Path, chosen: Path | None = None) -> "Ledger":
        own = project_root(start) / PROJECT_LEDGER
        return cls.open(chosen or (own if own.exists() else PACKAGED))

    @property
    def layers(self) -> list["Ledger"]:
        """The packaged one comes first, so that an old copy of one of its entries is never the one in use."""
        return [self.base, self] if self.base else [self]

    @property
    def claim_ids(self) -> list[str]:
        return list(dict.fromkeys(claim_id for layer in self.layers for claim_id in layer.content.claims))

    def _entries(self, claim_id: str) -> list[tuple[Path, ClaimEntry]]:
        """Each with the folder of its specs. A refutation overrules an entry by which the claim stands."""
        entries = [(layer.path.parent, own) for layer in self.layers if (own := layer.content.claims.get(claim_id))]
        return [(folder, entry) for folder, entry in entries if entry.standing == "refuted"] or entries

    def standing(self, claim_id: str) -> Standing:
        """A claim stands until it is refuted."""
        return next((entry.standing for _, entry in self._entries(claim_id)), "stands")

    def banked(self, claim_id: str) -> list[Path]:
        files: dict[str, Path] = {}
        for folder, entry in self._entries(claim_id):
            for spec in entry.specs:
                files.setdefault(spec, folder / spec)
        return list(files.values())

    def is_constructed(self, claim_id: str, spec: Path) -> bool:
        return any(spec == folder / own for folder, entry in self._entries(claim_id) for own in entry.constructed)

    def banked_against(self, spec_name: str) -> list[str]:
        """The claims that the spec of this name refutes. A spec's name holds a hash of its content."""
        return [claim for claim in self.claim_ids if spec_name in (path.stem for path in self.banked(claim))]

    def known_failure(self, substrate: str, check_key: str) -> str | None:
        reasons = (layer.content.known_failures.get(substrate, {}).get(check_key) for layer in self.layers)
        return next(filter(None, reasons), None)

    def known_undecided(self, substrate: str, check_key: str) -> str | None:
        reasons = (layer.content.known_undecided.get(substrate, {}).get(check_key) for layer in self.layers)
        return next(filter(None, reasons), None)


@cache
def packaged_ledger() -> Ledger:
    """Read once, since it is asked about each check and each claim of a run."""
    return Ledger.open(PACKAGED)


def project_root(start: Path) -> Path:
    """Looks upwards as pytest does, so that a command run in a subfolder uses the ledger that the gate reads."""
    folders = (start, *start.resolve().parents)
    return next((folder for folder in folders if any((folder / mark).exists() for mark in ROOT_MARKS)), start)


def bank(path: Path, claim_id: str, spec: Subject) -> Path:
    """Record a confirmed counterexample, and return its spec file."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f".{path.name}.lock")):
            content = LedgerFile.load(path) if path.exists() else LedgerFile()
            relative = f"bank/{claim_id}/{spec.name}.json"
            # The spec goes first, so that the ledger never names a file that is not there.
            spec.save(path.parent / relative)
            old = content.claims.get(claim_id, ClaimEntry(standing="stands"))
            specs = list(dict.fromkeys([*old.specs, relative]))
            entry = ClaimEntry(standing="refuted", specs=specs, constructed=old.constructed)
            content.model_copy(update={"claims": {**content.claims, claim_id: entry}}).save(path)
    except OSError as error:
        raise InvalidInput(f"cannot write the ledger {path}: {error.strerror or error}") from error
    return path.parent / relative
