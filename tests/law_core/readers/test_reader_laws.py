"""Laws that any reader must obey, whatever the substrate."""

from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ortho_group

from adversarial_substrates.build import build
from adversarial_substrates.search.strategies import specs
from law_core.readers.ideal.effort import SCREEN
from law_core.readers.ideal.reader import IdealReader

LAM = 2.0
# Enough for every tool to have its turn on a small substrate, at a rate at which a miss is a fault.
EFFORT, ALPHA = replace(SCREEN, levels=(2**24,)), 1e-4
SUBSTRATES = specs(most_k=8).map(build)
quick = settings(max_examples=12, derandomize=True, deadline=None, database=None)


def brackets(substrate, seed):
    reading = IdealReader(substrate, (0, LAM), EFFORT, seed).reading(LAM)
    return [reading.interval(variable, ALPHA, 0.05) for variable in substrate.variables]


def assert_overlap(substrate, changed):
    for one, other in zip(brackets(substrate, 0), brackets(changed, 1), strict=True):
        assert max(one.low, other.low) <= min(one.high, other.high)


@quick
@given(SUBSTRATES, st.integers(1, 8), st.sampled_from([0.1, 1, 100]))
def test_independent_features_change_nothing(substrate, count, loudness):
    def subunit(units):
        own = substrate.subunit(replace(units, draws=units.draws[:, count:]))
        return np.column_stack([own, loudness * units.draws[:, :count]])

    assert_overlap(substrate, replace(substrate, subunit=subunit, draws=substrate.draws + count))


@quick
@given(SUBSTRATES, st.integers(0, 100))
def test_a_rotation_changes_nothing(substrate, seed):
    turn = ortho_group.rvs(substrate.width + 1, random_state=seed)[1:]
    assert_overlap(substrate, replace(substrate, subunit=lambda units: substrate.subunit(units) @ turn))


@quick
@given(SUBSTRATES, st.sampled_from([1e-9, 1e-3, 1e3, 1e9]), st.sampled_from([0, 1, -1e3]))
def test_a_change_of_units_changes_nothing(substrate, unit, origin):
    def subunit(units):
        return unit * (origin + np.asarray(substrate.subunit(replace(units, x_c=units.x_c / unit)), float))

    x_c = substrate.x_c and tuple(unit * end for end in substrate.x_c)
    assert_overlap(substrate, replace(substrate, subunit=subunit, x_c=x_c, noise=unit * substrate.noise))


@quick
@given(SUBSTRATES, st.sampled_from([1.1, 2, 10]))
def test_more_noise_never_helps(substrate, factor):
    noisier = replace(substrate, noise=factor * substrate.noise)
    for quiet, loud in zip(brackets(substrate, 0), brackets(noisier, 1), strict=True):
        assert loud.low <= quiet.high
