"""The hunt of one claim: what its rows so far call for next.

Rows arrive in any order, but each episode has a fixed share of the budget, and candidates are settled one at a time
in the order of their episodes. So the finds do not depend on the number of workers.
"""

from adversarial_substrates.hunt import episodes
from adversarial_substrates.hunt.jobs import Explore, Job, Settle
from adversarial_substrates.hunt.mechanisms import Mechanism
from adversarial_substrates.hunt.rows import FAILURES, Row
from adversarial_substrates.hunt.tally import Tally, closeness

# With this many candidates waiting, more screening would only lengthen the queue.
LONGEST_QUEUE = 32
MOST_OPEN_EPISODES = 100_000
SETTLING = -1


class Chase:
    def __init__(self, budget: int | None) -> None:
        self.tally = Tally()
        self.mechanisms: list[Mechanism] = []
        # A find that is confirmed and still to be shrunk.
        self.unshrunk: Row | None = None
        self.candidates: dict[tuple[int, int], Row] = {}
        # Screened violations whose confirmation crashed or hung, so that nothing is known of them.
        self.unconfirmable = 0
        # The episodes that a worker has now, and SETTLING.
        self.busy: set[int] = set()
        self._budget = budget
        self._open: dict[int, list[Row]] = {}
        self._episodes = 0

    @property
    def finds(self) -> list[Mechanism]:
        return [*self.mechanisms, *([Mechanism(self.unshrunk)] if self.unshrunk else [])]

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
        elif row.stage == "confirm" and row.place in self.candidates:
            del self.candidates[row.place]
            self.unshrunk = row if row.outcome == "violated" else None
            self.unconfirmable += row.outcome in FAILURES
        elif row.stage == "shrink" and self.unshrunk:
            self.mechanisms.append(Mechanism(row if row.outcome == "violated" else self.unshrunk))
            self.unshrunk, waiting, self.candidates = None, self.candidates, {}
            for candidate in waiting.values():
                self._queue(candidate)
        else:
            raise ValueError(f"nothing awaits this {row.stage}")
        self.tally.add(row)

    def _take_screen(self, row: Row) -> None:
        while self._episodes <= row.episode < self._episodes + MOST_OPEN_EPISODES:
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
            return Settle(self.unshrunk)
        if not self.candidates or (closing and self.mechanisms):
            return None
        first = self.candidates[min(self.candidates)]
        earlier_to_come = any(episode < first.episode and self._room(episode) > 0 for episode in self._open)
        return None if earlier_to_come and not closing else Settle(first)

    def _exploration(self) -> Explore | None:
        episode = next(
            (episode for episode in self._open if episode not in self.busy and self._room(episode) > 0), None
        )
        if episode is None:
            if self._room(self._episodes) <= 0 or len(self.candidates) >= LONGEST_QUEUE:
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
