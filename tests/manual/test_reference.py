"""docs/reference.md lists the public calls, with the arguments that they have."""

import ast
import inspect
import re
from importlib import import_module
from operator import attrgetter

import pytest

import falsifiers
import law_core
from tests.support import manual
from tests.support.manual import PAGES

PAGE = manual.text("docs/reference.md")
CALLS = [
    (module, call)
    for calls, module in re.findall(r"^\| (`.+?`) \| `([\w.]+)` \| ", PAGE, re.MULTILINE)
    for call in re.findall(r"`(.+?)`", calls)
]
LISTED = {(module, re.split(r"[.(]", call)[0]) for module, call in CALLS}


def arguments(function):
    """Such as "(target, *, n)": without types, defaults, `self` or private arguments."""
    bare = [
        own.replace(annotation=own.empty, default=own.empty)
        for own in inspect.signature(function).parameters.values()
        if own.name != "self" and not own.name.startswith("_")
    ]
    return str(inspect.Signature(bare))


def assert_is_as_shown(owner, call):
    name, bracket, _ = call.partition("(")
    found = attrgetter(name)(owner)
    assert inspect.getdoc(found)
    assert not bracket or call == name + arguments(found)


@pytest.mark.parametrize(("module", "call"), CALLS, ids=[call.partition("(")[0] for _, call in CALLS])
def test_each_call_is_documented_and_has_the_arguments_shown(module, call):
    assert_is_as_shown(import_module(module), call)


def test_every_export_is_listed():
    assert {(package.__name__, name) for package in (falsifiers, law_core) for name in package.__all__} <= LISTED


def test_all_that_the_manual_imports_is_listed():
    lines = {line for page in PAGES for block in manual.all_blocks(page) for line in block.splitlines()}
    ours = [ast.parse(line).body[0] for line in lines if re.match("from (law_core|falsifiers|adversarial_)", line)]
    assert ours
    assert {(line.module, alias.name) for line in ours for alias in line.names} <= LISTED


def test_a_result_has_the_members_shown():
    table = PAGE.partition("| on a `CheckResult` |")[2].partition("\n\n")[0]
    shown = re.findall(r"^\| `(.+?)` \|", table, re.MULTILINE)
    members = {*dir(falsifiers.CheckResult), *inspect.get_annotations(falsifiers.CheckResult)}
    assert {call.partition("(")[0] for call in shown} == {name for name in members if not name.startswith("_")}
    for call in shown:
        if "(" in call:
            assert_is_as_shown(falsifiers.CheckResult, call)
