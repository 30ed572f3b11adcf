"""Calibrating and freezing a run (§3.7, §3.10). The data seed's cells are fingerprinted here, and never scored."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar

from filelock import FileLock

from falsifiers.harness.api import planning
from falsifiers.harness.api.planning import ReaderChoice
from falsifiers.harness.api.running import run_all, run_checks, stores
from falsifiers.harness.report.assemble import substrate_report
from falsifiers.harness.report.schema import SubstrateReport
from law_core._support.documents import Document
from law_core._support.errors import InvalidInput
from law_core._support.progress import shown_progress
from law_core._support.store import Store
from law_core.checks import voids
from law_core.checks.calibration import REHEARSALS, Curves, Power, criteria, pilot_of, prediction_from, rehearsals_of
from law_core.checks.receipt import Receipt, ReceiptEntry
from law_core.checks.study import Study
from law_core.model.cells import limit_cell_size
from law_core.model.protocol import Protocol
from law_core.model.substrate import Substrate


class Calibration(Document):
    kind_of_file: ClassVar[str] = "calibration"

    name: str
    planned_n: int
    pilot: SubstrateReport
    powers: Sequence[Power]

    @property
    def likely_voids(self) -> list[str]:
        """The preflight is judged at the planned n, since the smaller pilot may fail it where the run would not."""
        weak = any(own.criterion.gate == "readable" and own.power < 0.5 for own in self.powers)
        return [void for void in self.pilot.voids if void != "void_underpowered"] + weak * ["void_underpowered"]


def calibrate(substrate: Substrate, planned: Protocol, jobs: int | None, cache: bool) -> Calibration:
    limit_cell_size(substrate, planned)
    with stores(cache) as (fits, run):
        pilot = _pilot(substrate, planned, "both", fits, run, jobs)
        gates = list(criteria(planned.lambdas, _frozen_curves(pilot), blind=substrate.blind and bool(substrate.x_d)))
        tasks = [partial(gate.score, substrate, own, fits) for gate in gates for own in rehearsals_of(planned)]
        with shown_progress(f"{substrate.name}, rehearsals") as progress:
            scores = run_all(tasks, range(len(tasks)), jobs, progress)
    powers = [
        Power(
            hurdle=gate,
            scores=own,
            power=gate.power(own, planned.n),
            ideal=getattr(pilot.ideal, gate.variable)[planned.lambdas.index(gate.lam)],
        )
        for index, gate in enumerate(gates)
        for own in [scores[index * REHEARSALS : (index + 1) * REHEARSALS]]
    ]
    return Calibration(name=substrate.name, planned_n=planned.n, pilot=pilot, powers=powers)


def freeze(
    substrate: Substrate, planned: Protocol, path: Path, *, overwrite: bool, jobs: int | None, cache: bool
) -> tuple[ReceiptEntry, SubstrateReport | None]:
    """The substrate's entry in the receipt, and its pilot; None where the same run was frozen already."""
    with stores(cache) as (fits, run):
        if kept := _entry_to_keep(_read(path), path, substrate, planned, overwrite):
            return kept, None
        limit_cell_size(substrate, planned)
        pilot = _pilot(substrate, planned, "frozen", fits, run, jobs)
    entry = Study(substrate, planned).freeze(prediction_from(planned.lambdas, _frozen_curves(pilot)))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f".{path.name}.lock")):
            # Another freeze may have written the file during the pilot.
            receipt = _read(path)
            if kept := _entry_to_keep(receipt, path, substrate, planned, overwrite):
                return kept, None
            Receipt(substrates={**receipt.substrates, substrate.name: entry}).save(path)
    except OSError as error:
        raise InvalidInput(f"cannot write the receipt {path}: {error.strerror or error}") from error
    return entry, pilot


def _read(path: Path) -> Receipt:
    return Receipt.load(path) if path.exists() else Receipt(substrates={})


def _entry_to_keep(
    receipt: Receipt, path: Path, substrate: Substrate, planned: Protocol, overwrite: bool
) -> ReceiptEntry | None:
    entry = receipt.substrates.get(substrate.name)
    if entry is None or overwrite:
        return None
    unchanged = voids.frozen(Study(substrate, planned, receipt=entry))
    if not unchanged.truth:
        raise InvalidInput(
            f"{path} already holds another run of {substrate.name}: {unchanged.evidence.rstrip('.')}. "
            "Freeze into a new --receipt, or pass --overwrite to give up the old pre-registration."
        )
    return entry


def _pilot(
    substrate: Substrate, planned: Protocol, reader: ReaderChoice, fits: Store, run: Store, jobs: int | None
) -> SubstrateReport:
    checks = planning.plan(Study(substrate, pilot_of(planned), fits=fits, run=run), reader, (), "none")
    # The audits are made with the ideal reader.
    wanted = [check for check in checks if check.kind != "audit" or reader == "both"]
    records = run_checks(wanted, f"{substrate.name}, pilot", jobs, quiet=False)
    assert records[0].about
    return substrate_report(records[0].about, records)


def _frozen_curves(pilot: SubstrateReport) -> Curves:
    assert pilot.frozen
    return {variable: getattr(pilot.frozen, variable) for variable in pilot.frozen.families}
