"""Claims with known answers that cost nothing to judge, for the tests of the hunt."""

import ctypes
import math
import os
import time

from hypothesis import strategies as st

from adversarial_substrates.spec import Channel, Spec
from law_core.claims import Claim
from law_core.findings import Finding, compare, fact


def always(trial):
    return fact(True, "always")


def noise_at_most(limit):
    return lambda trial: compare("noise", trial.substrate.noise, limit, at_least=False)


def spread_does_not(*actions):
    def conclusion(trial):
        guilty = any(action in trial.substrate.description for action in actions)
        return compare("guilt", float(guilty), 0.5, at_least=False)

    return conclusion


def in_the_needle(trial):
    return compare("distance", abs(math.log(trial.substrate.noise / 0.218)), 0.01, at_least=True)


def misbehaves(trial):
    noise = trial.substrate.noise
    print("a claim may print")
    if noise == 0.2:
        raise ZeroDivisionError("oops")
    if noise == 0.3:
        return compare("score", math.nan, 0.5, at_least=True)
    if noise == 0.4:
        os._exit(3)
    if noise == 0.5:
        # A sleep that keeps the interpreter lock.
        ctypes.PyDLL(None).sleep(600)
    return compare("noise", noise, 1, at_least=False)


def slowly(conclusion):
    def wait_and_answer(trial):
        time.sleep(0.004)
        return conclusion(trial)

    return wait_and_answer


def only_on_screen(trial):
    return compare("luck", float(trial.effort.name == "screen"), 0.5, at_least=False)


def crashes_off_screen(trial):
    return compare("luck", 1 / (trial.effort.name == "screen"), 0.5, at_least=False)


def dawdles_off_screen(trial):
    time.sleep(0 if trial.effort.name == "screen" else 1.5)
    return compare("guilt", 1, 0.5, at_least=False)


def cannot_tell(trial):
    return Finding(None, 0.01, "too close to call")


def cannot_tell_by_size(trial):
    return cannot_tell(trial) if trial.substrate.k % 2 else compare("luck", 1, 0.5, at_least=True)


def fails_on_screen_and_cannot_tell(trial):
    return only_on_screen(trial) if trial.effort.name == "screen" else cannot_tell(trial)


true = Claim("true", "noise is at most 1", always, noise_at_most(1))
two_ways = Claim("two-ways", "the spread neither drops nor flips", always, spread_does_not("drops", "flips"))
slow = Claim("slow", "the same, slowly", always, slowly(two_ways.conclusion))
# The default strategy's ladder steps from 0.2 to 0.238, so no unguided draw breaks this.
needle = Claim("needle", "noise is not within 1% of 0.218", always, in_the_needle)
vacuous = Claim("vacuous", "about nothing", noise_at_most(0.001), always)
unruly = Claim("unruly", "noise is at most 1", always, misbehaves)
fluke = Claim("fluke", "fails every screen and no confirmation", always, only_on_screen)
unconfirmable = Claim("unconfirmable", "fails every screen, then crashes", always, crashes_off_screen)
sluggish = Claim("sluggish", "is false, and slow to confirm", always, dawdles_off_screen)
undecidable = Claim("undecidable", "is never decided", always, cannot_tell)
hazy = Claim("hazy", "is undecided at every other size", always, cannot_tell_by_size)
murky = Claim("murky", "fails every screen, and no confirmation decides", always, fails_on_screen_and_cannot_tell)

phase = Channel(carrier="phase")
five_noises = st.sampled_from([Spec(continuous=phase, noise=noise) for noise in (*[0.1] * 8, 0.2, 0.3, 0.4, 0.5)])
not_specs = st.integers()
nothing = st.integers().filter(lambda number: False)
shifted = st.just(Spec(continuous=Channel(carrier="amplitude", spread="adds")))
one_spec = st.just(Spec(continuous=phase))
sizes = st.builds(Spec, continuous=st.just(phase), k=st.integers(1, 4096))
