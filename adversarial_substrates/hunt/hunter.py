"""The controller: it hands out jobs, and is the only one to write to the folder."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

import cloudpickle

from adversarial_substrates.hunt.chase import Chase
from adversarial_substrates.hunt.crews import Crew
from adversarial_substrates.hunt.folder import Folder
from adversarial_substrates.hunt.jobs import Job
from adversarial_substrates.hunt.quarry import Quarry
from adversarial_substrates.hunt.rows import Row
from adversarial_substrates.hunt.sandbox import Order
from law_core.errors import InvalidInput

# A claim that is already broken gets this share of the time that one still standing gets.
BROKEN_SHARE = 0.25
TICK_SECONDS = 0.5
RECOUNT_SECONDS = 2.0


@dataclass(frozen=True)
class Budget:
    """Both count what earlier runs in the same folder have spent."""

    seconds: float = math.inf
    # For each claim.
    examples: int | None = None


class Hunter:
    def __init__(self, quarries: Sequence[Quarry], folder: Folder, budget: Budget, timeout: float) -> None:
        self.folder, self.budget = folder, budget
        self.quarries = {quarry.claim.id: quarry for quarry in quarries}
        self.chases = {quarry.claim.id: Chase(budget.examples) for quarry in quarries}
        self.elapsed = 0.0
        self.finished = False
        # Substrates in the log that other code screened.
        self.outdated = 0
        self._timeout = timeout
        self._pickled = {quarry.claim.id: _pickled(quarry) for quarry in quarries}
        folder.replay(self._take)
        for chase in self.chases.values():
            chase.recheck_doubts()

    @property
    def examples(self) -> int:
        return sum(chase.tally.examples for chase in self.chases.values())

    def run(self, crew: Crew, watch: Callable[[Sequence[Row]], None] = lambda rows: None) -> None:
        """`watch` gets the new rows once they are on disk, and is called at least every tick."""
        running: dict[Future[list[Row]], tuple[str, Job]] = {}
        size = crew.size()
        counted = time.monotonic()
        origin = counted - self.elapsed
        while True:
            if time.monotonic() - counted > RECOUNT_SECONDS:
                size, counted = crew.size(), time.monotonic()
            while len(running) < max(size, 1) and (chosen := self._choose()):
                claim_id, job = chosen
                running[crew.submit(Order(self._pickled[claim_id], job, self._timeout))] = chosen
            if not running:
                self.finished = True
                return
            done, _ = wait(running, TICK_SECONDS, FIRST_COMPLETED)
            self.elapsed = time.monotonic() - origin
            for future in done:
                claim_id, job = running.pop(future)
                self.chases[claim_id].release(job)
                watch(self._record(_rows_of(future)))
            watch(())

    def _choose(self) -> tuple[str, Job] | None:
        def claim_on_time(claim_id: str) -> tuple[bool, float]:
            chase = self.chases[claim_id]
            first_find_is_near = chase.awaits_settling and not chase.mechanisms and not chase.busy
            spent = chase.tally.seconds + TICK_SECONDS * len(chase.busy)
            return not first_find_is_near, spent / (BROKEN_SHARE if chase.finds else 1)

        for claim_id in sorted(self.chases, key=claim_on_time):
            if job := self.chases[claim_id].next_job(closing=self.elapsed >= self.budget.seconds):
                return claim_id, job
        return None

    def _record(self, rows: Sequence[Row]) -> list[Row]:
        elapsed = math.ceil(1000 * self.elapsed) / 1000
        stamped = [row.model_copy(update={"code": self.quarries[row.claim].code, "elapsed": elapsed}) for row in rows]
        self.folder.record(stamped)
        for row in stamped:
            self._take(row)
        return stamped

    def _take(self, row: Row) -> None:
        # The rows of other claims stay in the log, for a run that names them.
        if row.claim not in self.chases:
            return
        if row.code == self.quarries[row.claim].code:
            self.chases[row.claim].take(row)
            self.elapsed = max(self.elapsed, row.elapsed)
        else:
            self.chases[row.claim].inherit(row)
            self.outdated += row.is_screen


def _pickled(quarry: Quarry) -> bytes:
    try:
        return bytes(cloudpickle.dumps(quarry))
    except Exception as error:
        raise InvalidInput(
            f"{quarry.claim.id} cannot be sent to a worker: {error}. "
            "Open files, locks and connections inside its functions, not beside them."
        ) from error


def _rows_of(future: Future[list[Row]]) -> list[Row]:
    try:
        return future.result()
    except InvalidInput:
        raise
    except Exception as error:
        raise InvalidInput(
            f"a job was lost with {error!r}. Check that the workers and any scheduler are running."
        ) from error
