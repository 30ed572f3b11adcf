"""The examples in the docstrings run, and every public call has one."""

import doctest
import inspect
from importlib import import_module

import pytest

import falsifiers
from falsifiers.harness.plugin import state
from tests.support.manual import ROOT

WITH_EXAMPLES = sorted(
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for package in ("law_core", "adversarial_substrates", "falsifiers")
    for path in (ROOT / package).rglob("*.py")
    if b">>> " in path.read_bytes()
)


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_of_a_module_run(module, own_folder, monkeypatch):
    # As in a notebook, so that an example's law tests do not join this run's.
    monkeypatch.setattr(state, "ACTIVE", [])
    outcome = doctest.testmod(import_module(module), verbose=False, optionflags=doctest.ELLIPSIS)
    assert outcome.attempted
    assert not outcome.failed


@pytest.mark.parametrize("name", falsifiers.__all__)
def test_a_public_call_has_its_parameters_and_an_example(name):
    text = inspect.getdoc(getattr(falsifiers, name))
    assert "Parameters\n---" in text
    assert ">>> " in text
