"""Whether law tests are in play, told from the text of the files: for the moments when none has been imported."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

import pytest

SUITE = Path(__file__).resolve().parents[2]
DECORATORS = rb"@[\w.]*(law|claim)_checks\b"


def holds_law_tests(path: Path, config: pytest.Config) -> bool:
    """Of a module, or of the test modules that pytest would find in a folder."""
    for module in _test_modules(path, config) if os.path.isdir(path) else [path]:  # noqa: PTH112 (it never raises)
        with suppress(OSError):
            if module.is_file() and (module.resolve().parent == SUITE or re.search(DECORATORS, module.read_bytes())):
                return True
    return False


def run_holds_law_tests(config: pytest.Config) -> bool:
    """Asked before collection. Every test of this package's own checkout counts."""
    if config.rootpath.resolve() == SUITE.parent:
        return True
    if config.option.pyargs and any(argument.partition(".")[0] == SUITE.name for argument in config.args):
        return True
    start = config.invocation_params.dir
    return any(holds_law_tests(start / argument.partition("::")[0], config) for argument in config.args)


def _test_modules(top: Path, config: pytest.Config) -> Iterator[Path]:
    def matches(name: str, setting: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in config.getini(setting))

    for folder, subfolders, files in os.walk(top):
        is_environment = "pyvenv.cfg" in files
        subfolders[:] = [name for name in subfolders if not (is_environment or matches(name, "norecursedirs"))]
        yield from (Path(folder, name) for name in files if matches(name, "python_files"))
