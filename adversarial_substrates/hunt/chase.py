"""The hunt of one claim: what its rows so far call for next.

Rows arrive in any order, but each episode has a fixed share of the budget, and candidates are settled one at a time
in the order of their episodes. So the finds do not depend on the number of workers.
"""

from adversarial_substrates.hunt import episodes
from adversarial_substrates.hunt.jobs import Explore, Job, Settle
from adversarial_substrates.hunt.mechanisms import Mechanism
from adversarial_substrates.hunt.rows import FAILURES, Row
from adversarial_substrates.hunt.tally import Tally, closeness
from adversarial_substrates.spec import Spec

# With this many candidates waiting, more screening would only lengthen the queue.
LONGEST_QUEUE = 32
# With this many confirmations unanswered, the claim is at fault, and more screening would only fill the memory.
MOST_DOUBTS = 1000
MOST_OPEN_EPISODES = 100_000
SETTLING = -1


class Chase:
    def __init__(self, budget: int | None) -> None:
        self.tally = Tally()
        self.mechanisms: list[Mechanism] = []
        # A find that is confirmed and still to be shrunk.
        self.unshrunk: Row | None = None
        self.candidates: dict[tuple[int, int], Row] = {}
        # Candidates whose confirmation crashed or hung, and the finds of other code. Any may be a counterexample.
        self.doubts: dict[Spec, Row] = {}
        # Those that this run has still to recheck.
        self._due: list[Spec] = []
        # The episodes that a worker has now, and SETTLING.
        self.busy: set[int] = set()
        self._budget = budget
        self._open: dict[int, list[Row]] = {}
        self._episodes = 0

    @property
    def finds(self) -> list[Mechanism]:
        return [*self.mechanisms, *([Mechanism(self.unshrunk)] if self.unshrunk else [])]

    @property
    def awaits_settling(self) -> bool:
        return bool(self.unshrunk or self._due or self.candidates)

    def inherit(self, row: Row) -> None:
        """Take a row that other code judged. It counts for nothing, but may name a substrate worth a recheck."""
        if row.is_find or (row.outcome in FAILURES and not row.is_screen):
            self.doubts[row.spec] = row

    def recheck_doubts(self) -> None:
        """Give each doubt one more confirmation. Shrunk finds go first, since each explains the one it came from."""
        self._due = sorted(self.doubts, key=lambda spec: self.doubts[spec].stage != "shrink")

    def next_job(self, *, closing: bool = False) -> Job | None:
        """When the time is up, `closing` leaves only the work on which the claim's standing depends."""
        job = self._settlement(closing) or (None if closing else self._exploration())
        if job:
            self.busy.add(_slot(job))
        return job

    def release(self, job: Job) -> None:
        self.busy.remove(_slot(job))

    def take(self, row: Row) -> None:
        """Raises ValueError for a row that cannot follow those before it."""
        if row.is_screen:
            self._take_screen(row)
        elif row.stage == "confirm" and row.place in self.candidates and not self.unshrunk:
            self._take_confirmation(row, self.candidates.pop(row.place))
        elif row.stage == "recheck" and not self.unshrunk:
            self._due = [spec for spec in self._due if spec != row.spec]
            self._take_confirmation(row, self.doubts.pop(row.spec, row))
        elif row.stage == "shrink" and self.unshrunk:
            self._add_mechanism(Mechanism(row if row.is_find else self.unshrunk))
        else:
            raise ValueError(f"nothing awaits this {row.stage}")
        self.tally.add(row)

    def _take_confirmation(self, row: Row, candidate: Row) -> None:
        if row.is_find:
            self.unshrunk = row
        # A find that a recheck cannot decide has not been shown to be wrong.
        elif row.outcome in FAILURES or (row.outcome == "undecided" and candidate.is_find):
            self.doubts[row.spec] = candidate

    def _add_mechanism(self, mechanism: Mechanism) -> None:
        self.mechanisms.append(mechanism)
        self.unshrunk, waiting, self.candidates = None, self.candidates, {}
        for candidate in waiting.values():
            self._queue(candidate)
        self.doubts = {
            spec: row
            for spec, row in self.doubts.items()
            if not (row.outcome == "violated" and mechanism.explains(row))
        }
        self._due = [spec for spec in self._due if spec in self.doubts]

    def _take_screen(self, row: Row) -> None:
        while self._episodes <= row.episode and len(self._open) < MOST_OPEN_EPISODES:
            self._open_episode()
        history = self._open.get(row.episode)
        if history is None or row.step != len(history):
            raise ValueError(f"step {row.step} of episode {row.episode} is out of order")
        attempt = episodes.current_attempt(history)
        is_record = row.looks_violated and all(
            closeness(row) < closeness(seen) for seen in attempt if seen.looks_violated
        )
        history.append(row)
        if row.outcome == "violated" or is_record:
            self._queue(row)
        if len(history) == episodes.LENGTH:
            del self._open[row.episode]
            # A fruitless attempt's best still gets the thorough look, whose readers are stronger.
            suspects = [seen for seen in (*attempt, row) if seen.in_scope and seen.outcome != "holds"]
            if suspects and not any(seen.looks_violated for seen in suspects):
                self._queue(min(suspects, key=closeness))

    def _queue(self, row: Row) -> None:
        known = (mechanism for mechanism in self.mechanisms if row.outcome == "violated" and mechanism.explains(row))
        if mechanism := next(known, None):
            mechanism.alike += 1
        else:
            self.candidates[row.place] = row

    def _settlement(self, closing: bool) -> Settle | None:
        if SETTLING in self.busy:
            return None
        if self.unshrunk:
            return Settle(self.unshrunk, "shrink")
        if not self.awaits_settling or (closing and self.mechanisms):
            return None
        if self._due:
            return Settle(self.doubts[self._due[0]], "recheck")
        first = self.candidates[min(self.candidates)]
        earlier_to_come = any(episode < first.episode and self._room(episode) > 0 for episode in self._open)
        return None if earlier_to_come and not closing else Settle(first, "confirm")

    def _exploration(self) -> Explore | None:
        episode = next(
            (episode for episode in self._open if episode not in self.busy and self._room(episode) > 0), None
        )
        if episode is None:
            is_swamped = len(self.candidates) >= LONGEST_QUEUE or len(self.doubts) >= MOST_DOUBTS
            if self._room(self._episodes) <= 0 or is_swamped:
                return None
            episode = self._open_episode()
        return Explore(episode, tuple(self._open[episode]), self._room(episode))

    def _open_episode(self) -> int:
        self._open[self._episodes] = []
        self._episodes += 1
        return self._episodes - 1

    def _room(self, episode: int) -> int:
        share = episodes.LENGTH if self._budget is None else self._budget - episode * episodes.LENGTH
        return min(share, episodes.LENGTH) - len(self._open.get(episode, ()))


def _slot(job: Job) -> int:
    return job.episode if isinstance(job, Explore) else SETTLING
