"""Each of the ideal reader's tools alone, against closed forms."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import ndtr, ndtri

from benchmarks import wide_substrates as wide
from law_core import Circle, Substrate
from law_core._support.parallel import running_with
from law_core.readers.ideal import betting, informed
from law_core.readers.ideal.chains import Chains
from law_core.readers.ideal.effort import CONFIRM, GATE
from law_core.readers.ideal.reader import IdealReader
from law_core.readers.ideal.simulator import Simulator
from law_core.readers.ideal.tools import Tools
from tests.support import known_answers as known
from tests.support.known_answers import LAM


def simulator(substrate, seed=0):
    return Simulator(substrate, LAM, substrate.k, seed, "test")


def estimate(losses):
    """The recovery that some losses point to, and its standard error."""
    value = betting.recovery([losses])
    return value, np.std(losses.reader - (1 - value) * losses.blind) / losses.blind.mean() / np.sqrt(len(losses.blind))


def with_a_function_as_population(case):
    return replace(case, substrate=replace(case.substrate, population=lambda rng, shape: rng.standard_normal(shape)))


MIXING = {
    "spread": known.gaussian_cont(0.5, k=4),
    "shared-draws": known.shared_cont(0.4, k=2),
    "any-population": with_a_function_as_population(known.gaussian_cont(0.3, k=2, noise_share=0.8)),
    "classes": known.gaussian_disc(0.6, k=2, noise_share=0.8),
    "uneven-classes": known.uneven_disc(0.8),
}


@pytest.mark.parametrize("case", MIXING.values(), ids=MIXING)
def test_chains_start_above_the_truth_and_fall_to_it(case):
    chains = Chains(simulator(case.substrate))
    (short, _), (long, error) = (estimate(chains.losses(3000, sweeps)[case.variable]) for sweeps in (1, 120))
    assert short > case.value + 0.1
    assert case.value - 3.5 * error < long < case.value + 3.5 * error + 0.02


def entangled(units):
    phase = units.x_c + units.spread / LAM + 0.5 * units.shared[:, 0]
    return np.column_stack([phase, np.cos(phase) * (1 + units.x_d), units.x_c + units.draws[:, 0] * (1 + units.index)])


ENTANGLED = Substrate("entangled", entangled, (-1, 1), {0: 0.7, 1: 0.2, 2: 0.1}, 0.3, 4, draws=1, shared=1)
VARIANTS = {
    "gaussian": {},
    "scipy": {"population": stats.gamma(2)},
    "dependent": {"population": lambda rng, shape: rng.standard_normal((shape[0], 1)) + rng.exponential(size=shape)},
    "basis": {"basis": [[1, 2], [0, 1], [1, 1]]},
    "another-k": {"k": 7},
    "long-shifts": {"subunit": lambda u: u.x_c[:, None] + 0.2 * u.draws, "noise": 0.01},
    "a-prior": {"x_c": stats.gamma(3, scale=0.3)},
    "a-circle": {"x_c": Circle(2)},
    "a-covariance": {"noise": [0.1, 0.2, 0.3], "unit_noise": 0.2 + 0.1 * np.eye(3)},
    "counts": {"subunit": lambda u: np.maximum(entangled(u), 0), "noise": 0, "unit_noise": "poisson"},
}


@pytest.mark.parametrize("changes", VARIANTS.values(), ids=VARIANTS)
def test_the_moves_keep_the_joint_law_of_state_and_shadow(changes):
    chains, rng = Chains(Simulator(replace(ENTANGLED, **changes), LAM, 4, 0, "test")), np.random.default_rng(0)
    state = chains._draw(8000, rng)
    readout = chains.simulator.readout
    observed = readout.observe(state.parts.sum(axis=1), rng)

    def statistics():
        misfit = readout.log_likelihood(observed, chains._evaluated(state).parts.sum(axis=1))
        latents = np.column_stack([state.x, state.classes, state.xi.mean(1), state.draws.mean(1), state.shared])
        return np.column_stack([misfit, latents, latents**2, latents[:, 1:] * latents[:, :1]])

    before = statistics()
    for _ in range(20):
        chains._redraw(state, observed, rng, 0.5)
        chains._move_whole(state, observed, rng, chains.steps)
    change = statistics() - before
    assert np.all(np.abs(change.mean(axis=0)) < 4 * change.std(axis=0) / np.sqrt(len(change)))


def test_chains_leave_a_seed_to_coupled_candidates():
    def noisy(units):
        return (units.x_c + units.rng.standard_normal(len(units.x_c)))[:, None]

    assert not Chains(simulator(Substrate("seeded", noisy, x_c=(-1, 1)))).can_move
    assert Chains(simulator(known.among_clutter(known.gaussian_cont(0.5, k=2)).substrate)).can_move


def test_chains_give_no_bound_where_a_rare_sub_unit_turns_out_to_use_the_stream():
    def rarely_random(units):
        values, is_rare = units.x_c + units.spread, units.spread > 3.3 * LAM
        if is_rare.any():
            values[is_rare] += units.rng.standard_normal(is_rare.sum())
        return values[:, None]

    substrate = Substrate("rare", rarely_random, x_c=(-1, 1), k=16)
    assert not substrate.uses_rng(LAM)
    assert betting.bound([Chains(simulator(substrate)).losses(200, 20)["cont"]], 0.5, lower=False) == 1


def test_chains_ask_for_no_draw_that_chance_would_never_give():
    def through_its_quantile(units):
        return units.x_c[:, None] + 0.05 * ndtri(ndtr(units.draws))

    substrate = Substrate("quantile", through_its_quantile, x_c=(-1, 1), noise=0.005, k=1, draws=1)
    value, error = estimate(Chains(simulator(substrate)).losses(2000, 60)["cont"])
    assert value == pytest.approx(known.cont_through_gaussian(0.05), abs=3.5 * error)


def test_coupled_candidates_read_as_one_who_is_told_the_fluctuations():
    substrate = known.among_clutter(known.gaussian_cont(0.1, k=1)).substrate
    told = betting.recovery([informed.coupled(simulator(substrate), block)["cont"] for block in range(24)])
    assert told == pytest.approx(known.cont_through_gaussian(substrate.noise), abs=0.03)


def peak_megabytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("latents", [{"draws": 4096, "k": 1}, {"shared": 4096, "k": 16}], ids=["draws", "shared"])
def test_chains_over_thousands_of_latents_take_little_memory(latents):
    substrate = Substrate("many", lambda u: (u.x_c + u.spread)[:, None], x_c=(-1, 1), **latents)
    assert peak_megabytes(lambda: Chains(simulator(substrate)).losses(128, 2)) < 80


def test_coupled_candidates_over_many_classes_take_little_memory():
    shares = {label: (label + 1) / 2080 for label in range(64)}
    substrate = Substrate("many", lambda u: (u.x_c + u.x_d)[:, None], x_c=(-1, 1), x_d=shares, k=1)
    assert peak_megabytes(lambda: informed.coupled(simulator(substrate), 0)) < 256


def test_a_shadow_that_shows_only_the_size_of_x_c_shows_nothing_to_coupled_candidates():
    even = Substrate("even", lambda u: np.column_stack([u.x_c**2, u.spread]), x_c=(-1, 1), noise=1e-3, k=2)
    assert betting.recovery([informed.coupled(simulator(even), 0)["cont"]]) == pytest.approx(0, abs=1e-6)


def guesses_in(dimensions):
    if dimensions == 1:
        return np.linspace(-1, 1, 2001)[:, None]
    return (np.linspace(0, 1, 61)[:, None, None] * Circle().targets(np.linspace(-1, 1, 121))).reshape(-1, 2)


@pytest.mark.parametrize("x_c", [(-1, 1), Circle()], ids=["line", "circle"])
@pytest.mark.parametrize("threshold", [0.05, 0.5, 0.9])
def test_an_informed_bet_never_gains_more_than_its_best_estimate_would(threshold, x_c):
    """The closed form against a direct search, on posteriors of every shape."""
    rng, stakes = np.random.default_rng(0), informed.STAKE_SHARE * betting.STAKES
    own = simulator(Substrate("any", lambda u: u.spread, x_c))
    guesses, shortfalls = guesses_in(own.substrate.prior.dimensions), []
    for _ in range(40):
        x = np.clip(rng.uniform(-1, 1) + rng.uniform(-1, 1, 6) * 10 ** rng.uniform(-2, 0.5), -1, 1)
        chances, targets = rng.dirichlet(np.full(6, 0.3)), own.targets(x, np.zeros(6, int))
        posterior, z = (chances @ informed.summaries(own, targets))[None], targets[:, :-1]
        losses = informed.informed_losses(own, targets[:1], posterior)["cont"]
        returns = np.square(z - guesses[:, None]).sum(axis=-1) / (1 - threshold) - np.square(z).sum(axis=-1)
        least = [(np.log1p(stake * returns) @ chances).min() for stake in stakes]
        shortfalls.append(least - np.expm1(losses.growth(threshold, above=False)))
    assert np.min(shortfalls) >= -1e-9
    assert np.median(shortfalls) < 1e-3


@pytest.mark.parametrize(
    "case",
    [
        wide.Wide("variances", (wide.gaussian(8, width=lambda x: np.exp(0.4 * x)), wide.clutter(4)), 4, 0.1, True),
        wide.Wide("skews", (wide.skewed(8, lambda x: np.pi / 4 * (1 + x)),), 2, 0.2, True),
    ],
    ids=lambda case: case.name,
)
def test_trained_readers_come_close_to_the_exact_likelihood(case):
    truth, error = case.truth(3000)
    score, own_error = estimate(next(Tools(simulator(case.substrate), CONFIRM).trained(0).walk("cont")))
    assert truth > 0.25
    assert truth - 0.08 < score < truth + 3.5 * np.hypot(error, own_error)


def test_the_exact_likelihood_of_the_benchmark_meets_the_closed_form():
    truth, error = wide.Wide("means", (wide.gaussian(4, lambda x: 0.2 * x), wide.clutter(2)), 4, 0.3).truth(4000)
    width = np.sqrt(1 / 4 + 0.3**2) / (0.2 * 2)
    assert truth == pytest.approx(known.cont_through_gaussian(width), abs=3.5 * error)


@pytest.mark.slow
def test_a_thorough_bracket_is_narrow_and_the_same_in_whatever_order_its_blocks_are_run():
    case = known.among_clutter(known.shared_cont(0.4, k=2), features=8, seeded=False)

    def bracket():
        return IdealReader(case.substrate, (0, LAM), GATE.times(0.02), 0).bracket("cont", LAM, thorough=True)

    low, high = bracket()
    assert case.value - 0.05 < low <= case.value <= high < case.value + 0.1
    with running_with(lambda tasks: [task() for task in tasks[::-1]][::-1]):
        assert bracket() == (low, high)
