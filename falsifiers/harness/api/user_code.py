"""Loading `file.py:name`, the one way in which a user's own code is run."""

import os
import runpy
import sys
from pathlib import Path
from typing import TypeVar

from law_core._support.errors import InvalidInput

Wanted = TypeVar("Wanted")


def split(text: str) -> tuple[str, str]:
    """The file and the name in `file.py:name`. Any other text, such as a path with a colon in it, is all file."""
    file, _, name = text.rpartition(":")
    return (file, name) if file.endswith(".py") and not text.endswith(".py") else (text, "")


def is_reference(text: str) -> bool:
    return split(text)[0].endswith(".py")


def file_of(text: str) -> Path:
    """The file that a TARGET or a CLAIM is read from, if it is read from one."""
    return Path(split(text)[0])


def load(reference: str, wanted: type[Wanted]) -> Wanted:
    """The object that `file.py:name` names. With no name, the file's only object of the wanted type.

    The file runs under a name that is no module's, so cloudpickle sends its functions to workers by value.
    """
    if not is_reference(reference):
        raise InvalidInput(f"{reference!r} names no Python file. Give file.py:name.")
    file, name = split(reference)
    # Unlike Path.is_file, this also answers for a name that is too long.
    if not os.path.isfile(file):  # noqa: PTH113
        raise InvalidInput(f"there is no file {file}.")
    # As `python file.py` would, so that the file can import its neighbours.
    if (folder := str(Path(file).resolve().parent)) not in sys.path:
        sys.path.insert(0, folder)
    try:
        names = runpy.run_path(file, run_name="shadowlaw_user_code")
    except (Exception, SystemExit) as error:
        raise InvalidInput(f"{file} raised {type(error).__name__}: {error}") from error
    found = {key: value for key, value in names.items() if isinstance(value, wanted)}
    if name in found or (not name and len(found) == 1):
        return found[name or next(iter(found))]
    kind = wanted.__name__
    problem = f"{name} in {file} is not a {kind}" if name in names else f"{file} defines no {kind} named {name!r}"
    choices = f"Choose from {', '.join(f'{file}:{key}' for key in found)}." if found else f"It defines no {kind}."
    raise InvalidInput(f"{problem if name else f'name one {kind} of {file}'}. {choices}")
