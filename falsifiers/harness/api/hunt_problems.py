"""The claims and the strategy that a user names, in a form that a hunt can send to its workers."""

import ast
import inspect
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from adversarial_substrates.hunt import SearchProblem
from adversarial_substrates.search.sources import Searchable, source_of
from falsifiers import properties
from falsifiers.catalogue import CLAIMS, FALSIFIERS
from falsifiers.harness.api import loading
from falsifiers.harness.api.families import strategy_named
from falsifiers.harness.api.loading import claims_named
from law_core import thresholds
from law_core._support.errors import InvalidInput
from law_core._support.store import digest


def problems_named(names: Sequence[str], strategy: str | None, seed: int, max_k: int) -> dict[str, SearchProblem]:
    """By the name that the user gave. With no names, every claim that the ideal reader judges."""
    names = list(dict.fromkeys(names)) or [claim.id for claim in CLAIMS.values() if claim.reader == "ideal"]
    claims = claims_named(names)
    if len(claims) < len(names):
        raise InvalidInput(f"two of {', '.join(names)} are the same claim. Name it once.")
    if strategy is None and max_k < thresholds.AVERAGING_K and any(claim.averaging for claim in claims):
        raise InvalidInput(f"--max-k={max_k}: claims about averaging need at least {thresholds.AVERAGING_K}.")
    families = source_of(strategy_named(strategy)).families if strategy else ()
    make_strategy, family = portable_strategy(strategy) if strategy else None, families[0].name if families else None
    strategy_code = _own_code(strategy)
    # The built-in claims are stated above the packages that `package_digest` reads.
    built_in_code = [inspect.getsource(module) for module in (properties, *(one.module for one in FALSIFIERS))]
    return {
        name: SearchProblem(
            claim, seed, max_k, make_strategy, digest(_own_code(name) or built_in_code, strategy_code), family=family
        )
        for name, claim in zip(names, claims, strict=True)
    }


def portable_strategy(reference: str) -> Callable[[], Searchable]:
    """Strategies do not pickle, so it is the text of `file.py` that travels."""
    file = loading.file_of(reference)
    return partial(_load, file.resolve(), file.read_bytes(), loading.split(reference)[1])


def _own_code(reference: str | None) -> tuple[object, ...]:
    """What defines a user's object: its name, its file, and the neighbours that the file imports at any remove."""
    if not (reference and loading.is_reference(reference)):
        return ()
    files = [loading.file_of(reference).resolve()]
    folder = files[0].parent
    for file in files:
        for module in _imports(file):
            found = {*folder.glob(f"{module}.py"), *folder.glob(f"{module}/**/*.py")}
            files += sorted(filter(Path.is_file, found - set(files)))
    return loading.split(reference)[1], *(file.read_bytes() for file in files)


def _imports(file: Path) -> Iterator[str]:
    # A package may hold a file that is never imported and does not parse.
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                yield node.module.partition(".")[0]


def _load(file: Path, source: bytes, name: str) -> Searchable:
    with tempfile.TemporaryDirectory() as folder:
        # Where the file itself is at hand, it keeps its neighbours.
        if not (file.is_file() and file.read_bytes() == source):
            (file := Path(folder, file.name)).write_bytes(source)
        return strategy_named(f"{file}:{name}")
