"""A user's family: its members as data, and searches that keep within it."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adversarial_substrates.family import Family, substrate_of
from adversarial_substrates.hunt.jobs import STRAYED, FollowUp, SearchProblem, work
from adversarial_substrates.hunt.results import LogRow
from adversarial_substrates.member import Member, load_subject
from adversarial_substrates.search.sources import Members
from law_core import InvalidInput
from law_core.claims import screen
from tests.support import own_families as own
from tests.support.hunt_helpers import simulated_hunt

TEXT = st.text(max_size=4).filter(str.isprintable)
DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda part: st.lists(part, max_size=3) | st.dictionaries(TEXT, part, max_size=3),
    max_leaves=5,
)


@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(st.dictionaries(TEXT, DATA, max_size=3))
def test_parameters_come_back_from_a_file_and_a_log_as_they_were(parameters):
    member = own.cube.member(**parameters)
    line = LogRow(claim="c", episode=0, step=0, stage="guided", spec=member).model_dump_json(by_alias=True)
    for again in (Member.parse(json.loads(member.to_json()), "file"), LogRow.model_validate_json(line).member):
        assert repr(again.parameters) == repr(parameters)
        assert again.name == member.name


def test_a_file_holds_the_name_and_the_parameters_alone(tmp_path):
    member = Members(own.cube).draw(np.random.default_rng(0))
    member.save(path := tmp_path / "find.json")
    assert json.loads(path.read_text()) == {"version": 1, "family": "cube", "parameters": member.parameters}
    assert load_subject(path) == member
    assert own.cube.load(path).constants == member.parameters
    with pytest.raises(InvalidInput, match="'cube', whose code was not given, but only that of 'bands'"):
        own.bands.load(path)


def test_any_name_gives_a_safe_file_name():
    assert Member(family="../λ my/own").name.rsplit("-", 1)[0] == "my-own"


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (np.ones(2), r"parameters\['a'\] is a ndarray"),
        ([1, {2: 3}], r"parameters\['a'\]\[1\] is a dict"),
        (np.sin, "not plain data"),
        (float("nan"), "finite"),
        (10**60, "128 bits"),
        ([0] * 256, "256 values"),
        ([[[[[[[[1]]]]]]]], "8 deep"),
        ("x" * 9000, "8,192 characters"),
    ],
)
def test_parameters_that_are_not_plain_data_are_refused(value, words):
    with pytest.raises(InvalidInput, match=words):
        Members(Family("odd", own.drift, {"a": st.just(value)})).draw(np.random.default_rng(0))


def test_numpy_scalars_and_tuples_are_plain_enough():
    assert repr(own.cube.member(a=np.int64(2), b=(np.float32(0.5),)).parameters) == "{'a': 2, 'b': [0.5]}"


@pytest.mark.parametrize(
    ("make", "parameters", "words"),
    [
        (own.drift, {"k": 4}, "st.just"),
        (None, {}, "Give a function"),
        (own.drift, st.just([4]), "Give a dict"),
        (lambda: 3, {}, "returned a int"),
        (lambda k: 1 / k, {"k": st.just(0)}, r"odd\(k=0\) raised ZeroDivisionError"),
    ],
)
def test_a_faulty_family_is_refused_by_name(make, parameters, words):
    def first_substrate():
        source = Members(Family("odd", make, parameters))
        return source.build(source.draw(np.random.default_rng(0)))

    with pytest.raises(InvalidInput, match=words):
        first_substrate()


@pytest.mark.parametrize(
    ("family", "words"), [(own.unseeded, "two results for the same units"), (own.unrepeatable, "two different")]
)
def test_a_member_that_fails_its_vetting_is_never_a_find(family, words):
    state, rows = simulated_hunt(own.false, 20, strategy=family)
    assert not state.finds
    assert {(row.outcome, words in row.evidence) for row in rows} == {("crashed", True)}


def test_guided_steps_and_shrinks_keep_to_filters_and_dependent_parameters():
    tried = []
    watched = replace(own.bands, make=lambda **parameters: tried.append(parameters) or own.drift(**parameters))
    _, rows = simulated_hunt(own.quiet, 48, strategy=watched)
    assert len({row.subject for row in rows if row.stage == "guided"}) == 32
    state, _ = simulated_hunt(own.narrow, 16, strategy=watched)
    assert all(own.is_ordered(**parameters) for parameters in tried)

    [found] = state.finds
    shrunk = found.find.member.parameters
    assert (found.find.stage, shrunk["k"], shrunk["shape"], shrunk["taps"]) == ("shrink", 7, "flat", [])
    assert 4.54 <= shrunk["high"] == round(shrunk["high"], 1)
    assert shrunk["low"] == round(shrunk["low"], 1)


def test_the_guide_finds_a_rare_violation_that_as_many_draws_miss():
    state, rows = simulated_hunt(own.needle, 160, strategy=own.cube)
    assert next(row for row in rows if row.outcome == "violated").stage == "guided"
    assert screen(own.needle, substrate_of(state.finds[0].find.subject, [own.cube])).outcome == "violated"
    source, rng = Members(own.cube), np.random.default_rng(0)
    assert {screen(own.needle, own.drift(**source.draw(rng).parameters)).outcome for _ in range(160)} == {"holds"}


def test_neither_order_nor_slicing_changes_the_rows():
    def outcome(workers):
        _, rows = simulated_hunt(own.quiet, 30, workers=workers, strategy=own.bands)
        return [row.member.drawn_from for row in rows]

    assert outcome(1) == outcome(3)


def test_an_old_find_counts_only_while_the_strategy_still_draws_it():
    member = Members(own.cube).draw(np.random.default_rng(0))
    job = FollowUp(LogRow(claim="false", episode=0, step=0, stage="shrink", spec=member), "recheck")
    moved = replace(own.cube, parameters=dict.fromkeys("abc", st.floats(5, 6)))
    [same], [other] = (work(SearchProblem(own.false, 0, 64, lambda it=it: it), job) for it in (own.cube, moved))
    assert (same.outcome, other.outcome, other.evidence) == ("violated", "undecided", STRAYED)
