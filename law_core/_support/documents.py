"""Versioned JSON files: specs, ledgers, receipts and reports. They are data, and never run code."""

import json
import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from law_core._support import limits
from law_core._support.errors import InvalidInput


class Model(BaseModel):
    """Immutable, and strict about unknown fields: a misspelt key must not pass for a default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Document(Model):
    kind_of_file: ClassVar[str]
    current_version: ClassVar[int] = 1

    version: int = 1

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a file that this release, or any earlier one, wrote.

        Parameters
        ----------
        path : str or Path
            A JSON file of at most 16 MiB. It is data: nothing in it is run.

        Returns
        -------
        Document
            An immutable object of this class, with the file's keys as its attributes.

        Raises
        ------
        InvalidInput
            If the file cannot be read, has an unknown or a wrong field, or is of a newer version.

        Examples
        --------
        >>> from falsifiers.harness.report.schema import Report
        >>> Report(complete=False).save("report.json")
        >>> Report.load("report.json").complete
        False
        """
        where = f"{cls.kind_of_file} {path}"
        return cls.parse(read_json(Path(path), where), where)

    @classmethod
    def parse(cls, data: object, where: str) -> Self:
        key = cls.model_fields["version"].alias or "version"
        version = data.get(key) if isinstance(data, dict) else None
        if type(version) is not int or version < 1:
            raise InvalidInput(f'the {where} has no "{key}" number, so it is not a {cls.kind_of_file}.')
        if version > cls.current_version:
            raise InvalidInput(
                f"the {where} has format version {version}, and this release reads up to "
                f"{cls.current_version}. Upgrade shadowlaw."
            )
        try:
            return cls.model_validate_json(json.dumps(data), strict=True)
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, e['loc'])) or 'top level'}: {e['msg']}" for e in error.errors()[:5])
            raise InvalidInput(f"the {where} is not valid. " + "; ".join(problems)) from error

    def to_json(self) -> str:
        return self.model_dump_json(indent=2, by_alias=True) + "\n"

    def save(self, path: str | Path) -> None:
        """Write the JSON that `load` reads, in one step, so that a crash leaves an earlier file whole.

        Parameters
        ----------
        path : str or Path
            The file to write or replace. Missing folders are made.

        Raises
        ------
        InvalidInput
            If the file cannot be written.

        Examples
        --------
        >>> from adversarial_substrates.spec import Spec
        >>> Spec(formulas=["x_c + spread"], k=16).save("specs/position.json")
        >>> Spec.load("specs/position.json").k
        16
        """
        write_text(Path(path), self.to_json())


def read_json(path: Path, where: str) -> object:
    try:
        # A pipe or a device has no size to ask for.
        with path.open("rb") as stream:
            content = stream.read(limits.MAX_DOCUMENT_BYTES + 1)
        if len(content) > limits.MAX_DOCUMENT_BYTES:
            raise InvalidInput(f"it is over the limit of {limits.MAX_DOCUMENT_BYTES:,} bytes")
        return json.loads(content)
    except (OSError, ValueError, RecursionError) as error:
        raise InvalidInput(f"cannot read the {where}: {error}") from error


def write_text(path: Path, text: str) -> None:
    """Replace a file in one step, so that a crash or a full disk leaves the old one whole."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not path.is_file():
            # A pipe or a device, such as /dev/stdout, must be written to and not replaced.
            path.write_text(text, encoding="utf-8")
            return
        target = path.resolve()
        # Not made by tempfile, whose owner-only permissions would stay with the file when it is moved.
        partial = target.with_name(f".partial-{secrets.token_hex(8)}")
        try:
            with partial.open("x", encoding="utf-8") as stream:
                # There may be no earlier file, or no modes on this file system.
                with suppress(OSError):
                    shutil.copymode(target, partial)
                stream.write(text)
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InvalidInput(f"cannot write {path}: {error.strerror or error}") from error
