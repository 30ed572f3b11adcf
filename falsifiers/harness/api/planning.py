"""From a user's choices to the checks of one substrate. `check` and `law_checks` both plan here."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from falsifiers.catalogue import CLAIMS
from law_core._support import limits
from law_core._support.documents import Model
from law_core._support.errors import InvalidInput, at_most, finite_number, whole_number
from law_core._support.store import Store, digest
from law_core.checks.checklist import Answer, Check, Refits, checks_of, map_checks
from law_core.checks.receipt import Receipt, ReceiptEntry
from law_core.checks.study import Study
from law_core.claims import Claim
from law_core.model.protocol import FROZEN, Protocol
from law_core.model.substrate import Substrate
from law_core.paper.slate import SLATE, slate_study
from law_core.readers import READERS, ReaderName

ReaderChoice = Literal["frozen", "ideal", "both"]


def protocol_of(
    lambdas: Sequence[float] | None, n: int | None, seed: int | None, entry: ReceiptEntry | None
) -> Protocol:
    """What is not given comes from the receipt's entry or, without one, from the paper's frozen run."""
    given: dict[str, Any] = {"lambdas": lambdas, "n": n, "seed": seed}
    recorded: dict[str, Any] = {name: entry.constants.get(name) for name in given} if entry else {}
    try:
        base = Protocol(**recorded)
    except InvalidInput as error:
        raise InvalidInput(f"the receipt is not valid. {error}") from error
    return replace(base, **{name: value for name, value in given.items() if value is not None})


def sizes_of(k: Any) -> Sequence[int | None]:
    """The ensemble sizes that `k` asks for, from the smallest up. None is the substrate's own."""
    if k is None:
        return [None]
    given = at_most("k", k, limits.MAX_SWEPT_KS) if np.iterable(k) and not isinstance(k, str | bytes) else [k]
    if not given:
        raise InvalidInput("k is empty: give one ensemble size, or several such as (16, 64, 256).")
    return sorted({whole_number("k", size, 1, limits.MAX_K) for size in given})


def file_option(name: str, value: object) -> Path | None:
    if value is None:
        return None
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise InvalidInput(f"{name}={value!r}: give the path of a file.")
    return Path(value)


def entry_in(receipt: Path | None, substrate: Substrate) -> ReceiptEntry | None:
    if receipt is None:
        return None
    entries = Receipt.load(receipt).substrates
    if substrate.name not in entries:
        raise InvalidInput(
            f"the receipt {receipt} has no entry for {substrate.name!r}; it has {sorted(entries)}. "
            "Freeze the substrate first, or leave the receipt out for an exploratory run."
        )
    return entries[substrate.name]


def study_of(
    substrate: Substrate, protocol: Protocol, entry: ReceiptEntry | None, fits: Store, run: Store, effort: float
) -> Study:
    if entry is None and substrate in SLATE and protocol == FROZEN:
        return replace(slate_study(substrate, fits, run), effort=effort)
    return Study(substrate, protocol, receipt=entry, fits=fits, run=run, effort=effort)


def effort_of(effort: float | None, reader: ReaderChoice | None) -> float:
    if effort is not None and reader == "frozen":
        raise InvalidInput("effort has no effect on the frozen probes. Leave it out, or choose the ideal reader too.")
    return 1.0 if effort is None else finite_number("effort", effort, 0.001, 1000)


def readers_of(reader: ReaderChoice) -> Sequence[ReaderName]:
    if not isinstance(reader, str) or reader not in get_args(ReaderChoice):
        raise InvalidInput(f"reader={reader!r}: give 'frozen', 'ideal' or 'both'.")
    return READERS if reader == "both" else (reader,)


def plan(study: Study, reader: ReaderChoice, claims: Sequence[Claim] | None, refits: Refits = "last") -> list[Check]:
    """With `claims` None, every built-in claim that the chosen readers can judge."""
    readers = readers_of(reader)
    for claim in claims or ():
        if claim.reader not in readers:
            raise InvalidInput(
                f"the claim {claim.id} is judged by the {claim.reader} reader. Choose that reader, or both."
            )
    return _guarded(checks_of(study, readers, CLAIMS.values() if claims is None else claims, refits))


def plan_map(studies: Sequence[Study], reader: ReaderChoice) -> list[Check]:
    return _guarded(map_checks(studies, readers_of(reader)))


def _guarded(checks: Iterable[Check]) -> list[Check]:
    return [
        replace(check, answer=partial(_same_in_every_process, check.study, check.answer)) if check.study else check
        for check in checks
    ]


class _Identity(Model):
    digest: str


def _same_in_every_process(study: Study, answer: Callable[[], Answer]) -> Answer:
    """Each worker imports the user's module anew, and one curve must not join the cells of two generators."""
    name = study.substrate.name
    key = digest("identity", name, study.protocol, study.substrate.k)
    if study.run.get(key, _Identity, lambda: _Identity(digest=study.identity)).digest != study.identity:
        raise InvalidInput(
            f"{name}: the substrate differs from one process to the next, so its module uses unseeded "
            "randomness when it is imported. Draw its constants from np.random.default_rng(SEED)."
        )
    return answer()


def declared_failures(
    expected: Mapping[str, str] | None, checks: Iterable[Check], also: Iterable[str] = ()
) -> dict[str, dict[str, str]]:
    """By substrate, the checks that are expected to fail and why. A substrate's name may prefix a check's."""
    if not isinstance(expected, Mapping | None):
        raise InvalidInput(f"expected={expected!r}: give a dict from the name of a check to the reason why it fails.")
    names: dict[str, list[str]] = {}
    for check in checks:
        own = names.setdefault(check.subject, [*also])
        if check.kind in ("void", "gate", "claim"):
            own += [check.name, check.key]
    declared: dict[str, dict[str, str]] = {subject: {} for subject in names}
    for wanted, reason in (expected or {}).items():
        matches = [
            (subject, name) for subject in names for name in names[subject] if wanted in (name, f"{subject}-{name}")
        ]
        if not matches:
            known = ", ".join(dict.fromkeys(name for own in names.values() for name in own))
            raise InvalidInput(f"expected names {wanted!r}, which is no check of this run. Choose from {known}.")
        if not isinstance(reason, str) or not reason.strip():
            raise InvalidInput(f"expected[{wanted!r}]={reason!r}: give the reason why that check fails.")
        for subject, name in matches:
            declared[subject][name] = reason
    return declared
