"""The controller: it hands out jobs, and is the only one to write to the folder.

Each claim's state is a function of its rows, so replaying the log resumes a hunt. A free worker goes to the claim that
has had the least time, and there to a follow-up before any screening. Rows arrive in any order, but each episode has a
fixed share of the budget, and candidates are followed up one at a time in the order of their episodes. So the finds
do not depend on the number of workers.
"""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

from adversarial_substrates.hunt.folder import Folder
from adversarial_substrates.hunt.jobs import FollowUp, Job, Schedule, Screening, SearchProblem, current_attempt
from adversarial_substrates.hunt.results import FAILURES, LogRow, Mechanism, Tally, ThoroughSample, closeness
from adversarial_substrates.hunt.workers import Request, WorkerPool
from adversarial_substrates.member import Subject, family_of
from law_core._support.errors import InvalidInput
from law_core._support.pickling import pickled_for_worker

# With this many candidates waiting, more screening would only lengthen the queue.
LONGEST_QUEUE = 32
# With this many confirmations unanswered, the claim is at fault, and more screening would only fill the memory.
MOST_UNRESOLVED = 1000
MOST_OPEN_EPISODES = 100_000
FOLLOW_UP = -1

# A claim that is already broken, or is proved, gets this share of the time that an open one gets.
SETTLED_SHARE = 0.25
# Further ways to break a claim are ever rarer, so its share falls with the time that it has had.
FADING_SECONDS = 5
TICK_SECONDS = 0.5
RECOUNT_SECONDS = 2.0


class ClaimState:
    """The hunt of one claim: what its rows so far add up to, and which job they call for next."""

    def __init__(self, budget: int | None, schedule: Schedule | None = None) -> None:
        self.tally, self.sample = Tally(), ThoroughSample()
        self.mechanisms: list[Mechanism] = []
        # A find that is confirmed and still to be shrunk.
        self.unshrunk: LogRow | None = None
        self.candidates: dict[tuple[int, int], LogRow] = {}
        # Candidates whose confirmation crashed or hung, and the finds of other code. Any may be a counterexample.
        self.unresolved: dict[Subject, LogRow] = {}
        # Those that this run has still to recheck.
        self._due: list[Subject] = []
        # The episodes that a worker has now, and FOLLOW_UP.
        self.busy: set[int] = set()
        self._budget, self._schedule = budget, schedule or Schedule()
        self._open: dict[int, list[LogRow]] = {}
        self._episodes = 0

    @property
    def finds(self) -> list[Mechanism]:
        return [*self.mechanisms, *([Mechanism(self.unshrunk)] if self.unshrunk else [])]

    @property
    def awaits_follow_up(self) -> bool:
        return bool(self.unshrunk or self._due or self.candidates)

    @property
    def first_find_is_near(self) -> bool:
        is_promising = self.unshrunk or self._due or any(row.looks_violated for row in self.candidates.values())
        return bool(is_promising and not self.mechanisms and not self.busy)

    def inherit(self, row: LogRow) -> None:
        """Take a row that other code judged. It counts for nothing, but may name a substrate worth a recheck."""
        if row.is_find or (row.outcome in FAILURES and not row.is_screen):
            self.unresolved[row.subject] = row

    def recheck_unresolved(self) -> None:
        """Give each one more confirmation. Shrunk finds go first, since each explains the one it came from."""
        self._due = sorted(self.unresolved, key=lambda spec: self.unresolved[spec].stage != "shrink")

    def next_job(self, *, closing: bool = False) -> Job | None:
        """When the time is up, `closing` leaves only the work on which the claim's standing depends."""
        job = self._next_follow_up(closing) or (None if closing else self._next_screening())
        if job:
            self.busy.add(_slot(job))
        return job

    def release(self, job: Job) -> None:
        self.busy.remove(_slot(job))

    def take(self, row: LogRow) -> None:
        """Raises ValueError for a row that cannot follow those before it."""
        self.sample.add(row)
        if row.is_screen:
            self._take_screen(row)
        elif row.stage == "confirm" and row.place in self.candidates and not self.unshrunk:
            self._take_confirmation(row, self.candidates.pop(row.place))
        elif row.stage == "recheck" and not self.unshrunk:
            self._due = [spec for spec in self._due if spec != row.subject]
            self._take_confirmation(row, self.unresolved.pop(row.subject, row))
        elif row.stage == "shrink" and self.unshrunk:
            self._add_mechanism(Mechanism(row if row.is_find else self.unshrunk))
        else:
            raise ValueError(f"nothing awaits this {row.stage}")
        self.tally.add(row)

    def _take_confirmation(self, row: LogRow, candidate: LogRow) -> None:
        if row.is_find:
            self.unshrunk = row
        # A find that a recheck cannot decide has not been shown to be wrong.
        elif row.outcome in FAILURES or (row.outcome == "undecided" and candidate.is_find):
            self.unresolved[row.subject] = candidate

    def _add_mechanism(self, mechanism: Mechanism) -> None:
        self.mechanisms.append(mechanism)
        self.unshrunk, waiting, self.candidates = None, self.candidates, {}
        for candidate in waiting.values():
            self._queue(candidate)
        self.unresolved = {
            spec: row
            for spec, row in self.unresolved.items()
            if not (row.outcome == "violated" and mechanism.explains(row))
        }
        self._due = [spec for spec in self._due if spec in self.unresolved]

    def _take_screen(self, row: LogRow) -> None:
        while self._episodes <= row.episode and len(self._open) < MOST_OPEN_EPISODES:
            self._open_episode()
        history = self._open.get(row.episode)
        if history is None or row.step != len(history):
            raise ValueError(f"step {row.step} of episode {row.episode} is out of order")
        is_last = len(history) + 1 == self._schedule.length(row.episode)
        attempt = current_attempt(history) if row.looks_violated or is_last else ()
        is_record = row.looks_violated and all(
            closeness(row) < closeness(seen) for seen in attempt if seen.looks_violated
        )
        history.append(row)
        if row.outcome == "violated" or is_record or row.place in self.sample.looked_at:
            self._queue(row)
        if is_last:
            del self._open[row.episode]
            # A fruitless attempt's best still gets the thorough look, whose readers are stronger.
            suspects = [seen for seen in (*attempt, row) if seen.in_scope and seen.outcome != "holds"]
            if suspects and not any(seen.looks_violated for seen in suspects):
                closest = min(suspects, key=closeness)
                if closest.place not in self.sample.looked_at:
                    self._queue(closest)

    def _queue(self, row: LogRow) -> None:
        known = (mechanism for mechanism in self.mechanisms if row.outcome == "violated" and mechanism.explains(row))
        if mechanism := next(known, None):
            mechanism.alike += 1
        # How often a broken claim is undecided no longer matters.
        elif not (self.mechanisms and row.place in self.sample.looked_at and not row.looks_violated):
            self.candidates[row.place] = row

    def _next_follow_up(self, closing: bool) -> FollowUp | None:
        if FOLLOW_UP in self.busy:
            return None
        if self.unshrunk:
            return FollowUp(self.unshrunk, "shrink")
        if not self.awaits_follow_up or (closing and self.mechanisms):
            return None
        if self._due:
            return FollowUp(self.unresolved[self._due[0]], "recheck")
        # A substrate that is only undecided is dear to confirm, and waits in case its episode breaks the claim.
        first = min(self.candidates.values(), key=lambda row: (row.episode, not row.looks_violated, row.step))
        waits_for = first.episode + (not first.looks_violated)
        earlier_to_come = any(episode < waits_for and self._room(episode) > 0 for episode in self._open)
        return None if earlier_to_come and not closing else FollowUp(first, "confirm")

    def _next_screening(self) -> Screening | None:
        episode = next(
            (episode for episode in self._open if episode not in self.busy and self._room(episode) > 0), None
        )
        if episode is None:
            is_swamped = len(self.candidates) >= LONGEST_QUEUE or len(self.unresolved) >= MOST_UNRESOLVED
            if self._room(self._episodes) <= 0 or is_swamped:
                return None
            episode = self._open_episode()
        history = self._open[episode]
        is_long = self._schedule.turn(episode) is not None
        return Screening(episode, tuple(current_attempt(history) if is_long else history), self._room(episode))

    def _open_episode(self) -> int:
        self._open[self._episodes] = []
        self._episodes += 1
        return self._episodes - 1

    def _room(self, episode: int) -> int:
        length = self._schedule.length(episode)
        share = length if self._budget is None else self._budget - self._schedule.start(episode)
        return min(share, length) - len(self._open.get(episode, ()))


def _slot(job: Job) -> int:
    return job.episode if isinstance(job, Screening) else FOLLOW_UP


@dataclass(frozen=True)
class HuntBudget:
    """Both count what earlier runs in the same folder have spent."""

    seconds: float = math.inf
    # For each claim.
    examples: int | None = None


class HuntController:
    """A hunt of several claims in one folder, resumed from whatever its log holds."""

    def __init__(self, problems: Sequence[SearchProblem], folder: Folder, budget: HuntBudget, timeout: float) -> None:
        self.folder, self.budget = folder, budget
        self.problems = {problem.claim.id: problem for problem in problems}
        self.states = {problem.claim.id: ClaimState(budget.examples, problem.schedule) for problem in problems}
        self.elapsed = 0.0
        self.finished = False
        # Substrates in the log that other code screened.
        self.outdated = 0
        self._timeout = timeout
        self._pickled = {problem.claim.id: _pickled(problem) for problem in problems}
        folder.replay(self._take)
        for claim_id, state in self.states.items():
            _require_same_family(self.problems[claim_id], state, folder)
            state.recheck_unresolved()

    @property
    def examples(self) -> int:
        return sum(state.tally.examples for state in self.states.values())

    def run(self, pool: WorkerPool, watch: Callable[[Sequence[LogRow]], None] = lambda rows: None) -> None:
        """`watch` gets the new rows once they are on disk, and is called at least every tick."""
        running: dict[Future[list[LogRow]], tuple[str, Job]] = {}
        size = pool.size()
        counted = time.monotonic()
        origin = counted - self.elapsed
        while True:
            if time.monotonic() - counted > RECOUNT_SECONDS:
                size, counted = pool.size(), time.monotonic()
            while len(running) < max(size, 1) and (chosen := self._choose()):
                claim_id, job = chosen
                running[pool.submit(Request(self._pickled[claim_id], job, self._timeout))] = chosen
            if not running:
                self.finished = True
                return
            done, _ = wait(running, TICK_SECONDS, FIRST_COMPLETED)
            self.elapsed = time.monotonic() - origin
            for future in done:
                claim_id, job = running.pop(future)
                self.states[claim_id].release(job)
                watch(self._record(_rows_of(future)))
            watch(())

    def _choose(self) -> tuple[str, Job] | None:
        def claim_on_time(claim_id: str) -> tuple[bool, float]:
            state = self.states[claim_id]
            spent = state.tally.seconds + TICK_SECONDS * len(state.busy)
            share = SETTLED_SHARE if state.finds or self.problems[claim_id].claim.proved else 1
            return not state.first_find_is_near, spent / share * (1 + bool(state.finds) * spent / FADING_SECONDS)

        for claim_id in sorted(self.states, key=claim_on_time):
            if job := self.states[claim_id].next_job(closing=self.elapsed >= self.budget.seconds):
                return claim_id, job
        return None

    def _record(self, rows: Sequence[LogRow]) -> list[LogRow]:
        elapsed = math.ceil(1000 * self.elapsed) / 1000
        stamped = [row.model_copy(update={"code": self.problems[row.claim].code, "elapsed": elapsed}) for row in rows]
        self.folder.record(stamped)
        for row in stamped:
            self._take(row)
        return stamped

    def _take(self, row: LogRow) -> None:
        # The rows of other claims stay in the log, for a run that names them.
        if row.claim not in self.states:
            return
        if row.code == self.problems[row.claim].code:
            self.states[row.claim].take(row)
            self.elapsed = max(self.elapsed, row.elapsed)
        else:
            self.states[row.claim].inherit(row)
            self.outdated += row.is_screen


def _require_same_family(problem: SearchProblem, state: ClaimState, folder: Folder) -> None:
    """A find from elsewhere could be neither confirmed again nor passed over in silence."""
    for subject, row in state.unresolved.items():
        if (family := family_of(subject)) != problem.family:
            kind = "a spec" if family is None else f"a member of the family {family!r}"
            raise InvalidInput(
                f"{folder.path} holds {kind} that may break {row.claim}. "
                "Give the --strategy that found it, or choose a new --out."
            )


def _pickled(problem: SearchProblem) -> bytes:
    try:
        return pickled_for_worker(problem)
    except Exception as error:
        raise InvalidInput(
            f"{problem.claim.id} cannot be sent to a worker: {error}. "
            "Open files, locks and connections inside its functions, not beside them."
        ) from error


def _rows_of(future: Future[list[LogRow]]) -> list[LogRow]:
    try:
        return future.result()
    except InvalidInput:
        raise
    except Exception as error:
        raise InvalidInput(
            f"a job was lost with {error!r}. Check that the workers and any scheduler are running."
        ) from error
