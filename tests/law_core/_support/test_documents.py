"""Specs, ledgers and receipts: whatever is done to the file, it loads whole or is refused by name."""

import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adversarial_substrates.ledger import PACKAGED, LedgerFile
from adversarial_substrates.spec import Channel, Spec
from law_core import InvalidInput
from law_core._support.documents import write_text
from law_core.checks.receipt import Receipt
from law_core.paper.slate import RECEIPT_PATH

SPEC = Spec(continuous=Channel(carrier="amplitude", spread="adds"))
TEXTS = {
    Spec: SPEC.model_dump_json(),
    LedgerFile: PACKAGED.read_text("utf-8"),
    Receipt: RECEIPT_PATH.read_text("utf-8"),
}
FUZZ = settings(
    max_examples=100, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=3,
)


@pytest.mark.parametrize("kind", TEXTS)
@FUZZ
@given(data=st.data())
def test_an_edited_file_loads_or_is_refused_with_a_message(kind, tmp_path, data):
    node = root = json.loads(TEXTS[kind])
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (node[key] and isinstance(node[key], dict | list) and data.draw(st.integers(0, 4))):
            break
        node = node[key]
    node[key] = data.draw(JSON)
    path = tmp_path / "file.json"
    path.write_text(json.dumps(root))
    with suppress(InvalidInput):
        loaded = kind.load(path)
        loaded.save(path)
        assert kind.load(path) == loaded


@pytest.mark.parametrize("kind", TEXTS)
@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text[: len(text) // 2], "cannot read"),
        (lambda text: "", "cannot read"),
        (lambda text: "[" * 100_000, "cannot read"),
        (lambda text: " " * 2**24 + text, "over the limit"),
        (lambda text: "[]", 'no "version"'),
        (lambda text: json.dumps({**json.loads(text), "version": 2}), "Upgrade shadowlaw"),
        (lambda text: json.dumps({**json.loads(text), "nosie": 1}), "nosie: Extra inputs"),
    ],
)
def test_damage_is_named(kind, edit, message, tmp_path):
    path = tmp_path / "file.json"
    path.write_text(edit(TEXTS[kind]), encoding="utf-8")
    with pytest.raises(InvalidInput, match=message):
        kind.load(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_a_windows_editor_loads(encoding, tmp_path):
    path = tmp_path / "spec.json"
    path.write_text(SPEC.model_dump_json(indent=2), encoding=encoding, newline="\r\n")
    assert Spec.load(path) == SPEC


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "give a continuous channel"),
        ({"continuous": {"carrier": "__import__"}}, "is not one of amplitude"),
        ({"continuous": {"carrier": "sign"}}, "cannot carry a continuous"),
        ({"continuous": {"carrier": "winding"}}, "at least 3 points"),
        ({"continuous": {"carrier": "phase"}, "k": 10**9}, "k: Input should be less than or equal to 4096"),
        ({"continuous": {"carrier": "phase"}, "noise": float("nan")}, "noise"),
    ],
)
def test_a_spec_is_validated(fields, message):
    with pytest.raises(InvalidInput, match=message):
        Spec.parse({"version": 1, **fields}, "spec")


def test_a_new_file_has_the_usual_mode_and_a_replaced_one_keeps_its_own(tmp_path):
    usual, path = tmp_path / "usual", tmp_path / "saved"
    usual.touch()
    write_text(path, "first")
    assert path.stat().st_mode == usual.stat().st_mode
    path.chmod(0o600)
    private = path.stat().st_mode
    write_text(path, "second")
    assert (path.read_text(), path.stat().st_mode, set(tmp_path.iterdir())) == ("second", private, {usual, path})
