"""Upper bounds from Markov chains that start at the truth.

A simulated shadow comes with its latent state: x_c, x_d, every ξ and every draw. That is an exact sample from the
shadow's posterior. Two independent chains leave from it, by moves that keep the posterior as it is, and a and b are
their time averages of x's target z. Each has z's posterior mean as its mean given the shadow, so E[a·b] ≥ cont · Var z.
Likewise the commonest class of the chains is, on average, at least as common as the best guess is right. Both bounds
hold however badly the chains mix, and fall to the truth as they mix. Rows are independent, so a plain bet applies.

A sweep first redraws the sub-units a little, group by group, by Crank–Nicolson steps or from their population. Then it
moves the whole ensemble: its class, its shared draws, x with the draws held, or x with the draws shifted to make up for
it. Each move is accepted by the Metropolis rule. The step sizes, the shift and the length of the chains come from rows
that are never scored.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import islice
from typing import Self

import numpy as np

from law_core._support.arrays import Array, Floats, Indices
from law_core._support.streams import position_of
from law_core.model.populations import is_independent
from law_core.model.priors import wrapped
from law_core.model.substrate import Variable
from law_core.readers.ideal.betting import Losses
from law_core.readers.ideal.simulator import Simulator

MOST_GROUPS = 64
# Chains run side by side, as many as have this many numbers between them.
VALUES_PER_BATCH = 2**18
# The pilot's ensembles, and the slopes behind a shift, are held all at once.
MOST_HELD_VALUES = 2**24
# A shift is fitted to the first so many latents, since its cost grows as their cube.
MOST_SHIFTED = 512
# One call of the sub-unit function costs about as much as this many simulated numbers.
CALL_COST = 8000
# And so does the bookkeeping of one ensemble.
ROW_COST = 60
# The first part of a chain remembers its start best, and is left out of the averages.
BURN_IN = 0.4
TUNING_ROWS, TUNING_SWEEPS = 32, 16
# Chains count as mixed once a quarter of their length takes them this share of a real reader's squared error away.
PILOT_ROWS, MIXED_SHARE = 48, 0.8
# The moves, as indices of the step sizes.
REDRAW, SLIDE, SHIFT, SHARED, RECLASS = range(5)
ACCEPTED_SHARE = 0.4
# No standard normal number comes this far by chance, and a function need not be finite there: Φ(8.3) rounds to 1.
FARTHEST = 8.0


@dataclass(frozen=True)
class Products(Losses):
    """The loss of the target z is ‖z‖² − a·b. It may be negative, so the return is scaled by what a·b can reach."""

    def gains(self, threshold: float, *, above: bool) -> Floats:
        return (1 - threshold) * super().gains(threshold, above=above)


@dataclass
class State:
    """The latent state of some ensembles, and what it gives: their groups' parts of the clean shadow."""

    x: Floats
    classes: Indices
    xi: Floats
    draws: Floats
    shared: Floats
    # Of `units.rng`, one for each ensemble.
    seeds: Indices
    # The index of each ensemble's first sub-unit.
    origins: Indices
    parts: Floats

    def take(self, other: Self, rows: Array) -> None:
        for name, values in vars(other).items():
            if values is not (own := getattr(self, name)):
                own[rows] = values[rows]


def _go_too_far(state: State, offsets: Floats) -> Array:
    """Which long shifts start or end past `FARTHEST`. A shift and its reverse get the same answer, as they must."""
    is_long, refused = np.abs(offsets) > 1, np.zeros(len(offsets), bool)
    rows = is_long.any(axis=1)
    xi, draws, shared = state.xi[rows], state.draws[rows], state.shared[rows]
    highest = np.column_stack([xi.max(axis=1), draws.max(axis=1), shared]) + offsets[rows].clip(min=0)
    lowest = np.column_stack([xi.min(axis=1), draws.min(axis=1), shared]) + offsets[rows].clip(max=0)
    refused[rows] = (is_long[rows] & (np.maximum(highest, -lowest) > FARTHEST)).any(axis=1)
    return refused


class Chains:
    def __init__(self, simulator: Simulator) -> None:
        self.simulator, self._readout = simulator, simulator.readout.told
        # Calls that drew from `units.rng`, by a function that had not been seen to.
        self._surprises = 0

    @cached_property
    def _is_seeded(self) -> bool:
        """What one row takes from `units.rng` can shift the draws of the next, so each ensemble needs its own call."""
        return self.simulator.substrate.uses_rng(self.simulator.lam)

    @cached_property
    def _groups(self) -> int:
        """Sub-units are redrawn apart from each other only where they are independent by construction."""
        k = self.simulator.k
        if self._is_seeded or not is_independent(self.simulator.substrate.population):
            return 1
        return max(groups for groups in range(1, MOST_GROUPS + 1) if k % groups == 0)

    @property
    def _is_gaussian(self) -> bool:
        population = self.simulator.substrate.population
        return isinstance(population, str) and population.lower() == "gaussian"

    @cached_property
    def can_move(self) -> bool:
        """A seed can only be replaced whole. If nothing else is random, coupled candidates do as well for less."""
        if not self._is_seeded:
            return True
        state, other = (self._draw(TUNING_ROWS, self.simulator.stream("movable", place)) for place in range(2))
        redrawn = self._evaluated(replace(state, xi=other.xi, draws=other.draws, shared=other.shared))
        return not np.array_equal(redrawn.parts, state.parts)

    @property
    def _row_values(self) -> int:
        """Counts are held feature by feature, however few coefficients a basis makes them from."""
        return self.simulator.cost + self._groups * (self._readout.dimensions - self.simulator.substrate.width)

    @property
    def sweep_cost(self) -> int:
        """Of both chains of one row."""
        return 2 * 2 * (self._row_values + CALL_COST * self._is_seeded + ROW_COST)

    def losses(self, rows: int, sweeps: int, *place: object) -> dict[Variable, Losses]:
        rng, burnt, surprises = self.simulator.stream("chains", *place), int(BURN_IN * sweeps), self._surprises
        runs = []
        for x, visits in (self._walk(size, rng, self.steps) for size in self._batches(rows)):
            runs.append((x, *np.split(reduce(np.add, islice(visits, burnt, sweeps)) / (sweeps - burnt), 2)))
        x, first, second = (np.concatenate(parts) for parts in zip(*runs, strict=True))
        columns, z = self.simulator.columns, self.simulator.substrate.prior.targets(x)
        products = np.vecdot(first[:, columns["cont"]], second[:, columns["cont"]])
        commonest, squares = (first + second)[:, columns["disc"]].max(axis=1) / 2, np.vecdot(z, z)
        if self._surprises > surprises:
            # The moves were not sound for these rows, so they get the highest score that any chain could have.
            products = commonest = np.ones(len(x))
        return {
            "cont": Products(squares - products, squares, 2.0, 1.0),
            "disc": self.simulator.misses(np.maximum(1 - commonest, 0)),
        }

    def length(self, errors: Mapping[Variable, float], most: int) -> int:
        """The sweeps that the chains need to mix, up to `most`. `errors` are a real reader's mean squared errors."""
        # For each length that is tried, the pairs of sweeps that lie a quarter of it apart.
        pairs, sweeps = {}, TUNING_SWEEPS
        while sweeps < most:
            pairs[sweeps] = [(at, at + sweeps // 4) for at in range(0, sweeps - sweeps // 4, sweeps // 8)]
            sweeps = round(1.5 * sweeps)
        if not pairs:
            return most
        rng, rows = self.simulator.stream("pilot"), min(PILOT_ROWS, 1 + MOST_HELD_VALUES // self._row_values)
        walks = [self._walk(size, rng, self.steps)[1] for size in self._batches(rows)]
        wanted, seen = {at for own in pairs.values() for pair in own for at in pair}, {}
        for at, visits in enumerate(islice(zip(*walks, strict=True), max(pairs))):
            if at in wanted:
                seen[at] = np.concatenate(visits)
            if at + 1 in pairs:
                moved = np.mean([np.square(seen[late] - seen[early]) for early, late in pairs[at + 1]], (0, 1))
                columns = self.simulator.columns
                if all(moved[columns[v]].sum() / 2 >= MIXED_SHARE * error - 0.002 for v, error in errors.items()):
                    return at + 1
        return most

    @cached_property
    def steps(self) -> Floats:
        steps, rows = np.full(RECLASS + 1, 0.5), min(TUNING_ROWS, 4 * self._batches(TUNING_ROWS)[0])
        _, visits = self._walk(rows, self.simulator.stream("tuning"), steps, tuning=True)
        list(islice(visits, TUNING_SWEEPS))
        return steps

    def _batches(self, rows: int) -> list[int]:
        count = min(rows, -(-2 * rows * self._row_values // VALUES_PER_BATCH))
        return [len(part) for part in np.array_split(np.arange(rows), count)]

    def _walk(
        self, rows: int, rng: np.random.Generator, steps: Floats, *, tuning: bool = False
    ) -> tuple[Floats, Iterator[Floats]]:
        """The true x of some fresh shadows, and the targets of all the first and all the second chains, by sweep."""
        start = self._draw(rows, rng)
        readout, first_told = self.simulator.readout, self._readout.observe(start.parts.sum(axis=1), rng)
        observed = np.tile(readout.obscured(first_told, rng), (2, 1))
        state = State(**{name: np.concatenate([values, values]) for name, values in vars(start).items()})

        def visits() -> Iterator[Floats]:
            told = np.tile(first_told, (2, 1))
            while True:
                told = readout.retold(told, observed, state.parts, rng)
                accepted = {REDRAW: self._redraw(state, told, rng, steps[REDRAW])}
                accepted |= self._move_whole(state, told, rng, steps)
                for move, share in accepted.items() if tuning else ():
                    steps[move] = min(2.0, steps[move] * np.exp(2 * (share - ACCEPTED_SHARE)))
                yield self.simulator.targets(state.x, state.classes)

        return start.x, visits()

    def _draw(self, rows: int, rng: np.random.Generator) -> State:
        substrate, k = self.simulator.substrate, self.simulator.k
        # The function may be handed, and may keep, the very array that it returned.
        xi = substrate.draw_population(rng, (rows, k)).copy()
        draws, shared = rng.standard_normal((rows, k, substrate.draws)), rng.standard_normal((rows, substrate.shared))
        labels, seeds = substrate.draw_states(rng, rows), rng.integers(2**62, size=rows)
        origins = substrate.origins(rng, rows, k)
        return self._evaluated(State(*labels, xi, draws, shared, seeds, origins, np.empty(0)))

    def _features(self, state: State) -> Array:
        """By ensemble, sub-unit and coefficient."""
        substrate, lam = self.simulator.substrate, self.simulator.lam
        x_c = substrate.unscaled(state.x)

        def evaluate(rows: slice) -> Array:
            rng = np.random.default_rng(state.seeds[rows][0])
            # Copies, since the function may write to its arguments.
            latents = state.draws[rows].copy(), state.shared[rows], state.origins[rows]
            units = substrate.units(x_c[rows], state.classes[rows], state.xi[rows], lam, rng, *latents)
            before, values = position_of(rng), substrate.evaluate(units)
            if not self._is_seeded and position_of(rng) != before:
                self._surprises += 1
            return values.reshape(-1, self.simulator.k, substrate.width)

        if self._is_seeded:
            return np.concatenate([evaluate(np.s_[row : row + 1]).copy() for row in range(len(x_c))])
        return evaluate(np.s_[:])

    def _evaluated(self, state: State) -> State:
        substrate, values = self.simulator.substrate, self._features(state)
        sums = values.reshape(len(values), self._groups, -1, substrate.width).sum(axis=2, dtype=float)
        sums /= self.simulator.k
        return replace(state, parts=self._readout.coordinates(sums))

    def _redraw(self, state: State, observed: Floats, rng: np.random.Generator, step: float) -> float:
        """Propose for every group at once, then accept one group after another. Returns the share accepted."""
        (rows, k), groups = state.xi.shape, self._groups
        sizes = np.minimum(step * np.exp(0.7 * rng.standard_normal((rows, groups))), 1).repeat(k // groups, axis=1)
        fresh = self.simulator.substrate.draw_population(rng, (rows, k))
        if self._is_gaussian:
            xi = np.sqrt(1 - sizes**2) * state.xi + sizes * fresh
        else:
            apart = is_independent(self.simulator.substrate.population)
            xi = np.where(rng.random((rows, k if apart else 1)) < sizes, fresh, state.xi)
        draws = rng.standard_normal(state.draws.shape)
        draws *= sizes[..., None]
        draws += np.sqrt(1 - sizes**2)[..., None] * state.draws
        seeds = np.where(rng.random(rows) < 0.2, rng.integers(2**62, size=rows), state.seeds)
        proposed = self._evaluated(replace(state, xi=xi, draws=draws, seeds=seeds))

        allowed = rng.standard_exponential((rows, groups))
        taken = self._readout.accept_in_turn(observed, state.parts.sum(axis=1), proposed.parts - state.parts, allowed)
        units = taken.repeat(k // groups, axis=1)
        state.parts[taken], state.xi[units], state.draws[units] = proposed.parts[taken], xi[units], draws[units]
        state.seeds[taken[:, 0]] = seeds[taken[:, 0]]
        return float(taken.mean())

    def _move_whole(self, state: State, observed: Floats, rng: np.random.Generator, steps: Floats) -> dict[int, float]:
        """One move for each ensemble. Returns, by move, the share accepted."""
        rows, substrate = len(state.x), self.simulator.substrate
        moves = rng.choice(len(steps), rows, p=self._chances(steps))
        sizes = steps[moves] * np.exp(0.7 * rng.standard_normal(rows))
        # x wraps around its range, which keeps the proposal symmetric.
        stride = np.isin(moves, (SLIDE, SHIFT)) * sizes * rng.standard_normal(rows)
        x = wrapped(state.x + stride)
        classes = np.where(moves == RECLASS, substrate.draw_states(rng, rows)[1], state.classes)
        turn = np.minimum(sizes, 1)[:, None] * (moves == SHARED)[:, None]
        shared = np.sqrt(1 - turn**2) * state.shared + turn * rng.standard_normal(state.shared.shape)
        proposed, log_ratio = replace(state, x=x, classes=classes, shared=shared), np.zeros(rows)
        if np.any(moves == SHIFT):
            offsets = -(substrate.prior.distance(state.x, stride) * (moves == SHIFT))[:, None] * self._shift
            refused = _go_too_far(state, offsets)
            proposed = self._shifted(proposed, offsets * ~refused[:, None])
            sums = np.column_stack([state.xi.sum(axis=1), state.draws.sum(axis=1), state.shared])
            log_ratio = np.where(refused, -np.inf, -np.vecdot(offsets, sums + self._counts * offsets / 2))
        proposed = self._evaluated(proposed)
        before, after = (self._readout.log_likelihood(observed, own.parts.sum(axis=1)) for own in (state, proposed))
        log_ratio += after - before
        taken = log_ratio > -rng.standard_exponential(rows)
        state.take(proposed, taken)
        return {move: float(taken[moves == move].mean()) for move in np.unique(moves)}

    def _chances(self, steps: Floats) -> Floats:
        """Of each move of a whole ensemble. Of the two that change x, the one with the longer step gets more."""
        substrate, chances = self.simulator.substrate, np.zeros(len(steps))
        if substrate.x_c:
            reaches = np.square(steps[[SLIDE, SHIFT]]) * [1, self._shift.any()]
            chances[[SLIDE, SHIFT]] = 4 * reaches / reaches.sum() + [0.4, 0.4 * self._shift.any()]
        chances[[SHARED, RECLASS]] = bool(substrate.shared), bool(substrate.x_d)
        return np.asarray(chances / chances.sum())

    @property
    def _counts(self) -> Floats:
        """How many latent numbers each part of a shift moves: ξ, each draw and each shared draw."""
        substrate = self.simulator.substrate
        return np.repeat([float(self.simulator.k), 1.0], [1 + substrate.draws, substrate.shared])

    def _shifted(self, state: State, offsets: Floats) -> State:
        of_xi, of_draws, of_shared = np.split(offsets, [1, 1 + state.draws.shape[-1]], axis=1)
        draws = state.draws + of_draws[:, None] if of_draws.any() else state.draws
        return replace(state, xi=state.xi + of_xi, draws=draws, shared=state.shared + of_shared)

    @cached_property
    def _shift(self) -> Floats:
        """The change in the Gaussian latents that best mimics a change in x_c: for x_c + λξ, the one that undoes it.

        It is a ridge regression of the shadow's slope in x_c on its slopes in the latents, penalised by their prior.
        """
        nudge, counts, substrate = 1e-3, self._counts, self.simulator.substrate
        rows = min(TUNING_ROWS, 8 * self._batches(TUNING_ROWS)[0])
        state = self._draw(rows, self.simulator.stream("shift"))
        widths = self._readout.widths(state.parts.sum(axis=1))

        def slope(moved: State) -> Floats:
            return np.ravel((self._evaluated(moved).parts - state.parts).sum(axis=1) / widths) / nudge

        inwards = -nudge * np.sign(state.x)
        stretches = np.maximum(np.abs(substrate.prior.distance(state.x, inwards)) / nudge, nudge)
        target = slope(replace(state, x=state.x + inwards))
        target *= (np.sign(inwards) / stretches).repeat(len(target) // rows)
        free = np.flatnonzero([self._is_gaussian, *[True] * (substrate.draws + substrate.shared)])
        free, shift = free[: min(MOST_SHIFTED, MOST_HELD_VALUES // len(target))], np.zeros(len(counts))
        if len(free):
            nudges = nudge * (np.arange(len(counts)) == free[:, None, None])
            slopes = np.array([slope(self._shifted(state, offsets)) for offsets in nudges])
            shift[free] = np.linalg.lstsq(slopes @ slopes.T + rows * np.diag(counts[free]), slopes @ target)[0]
            left = np.sum(np.square(target - shift[free] @ slopes)) + rows * counts @ shift**2
            # A shift that gains little is not worth its share of the moves.
            shift *= left < 0.8 * (target @ target)
        return shift
