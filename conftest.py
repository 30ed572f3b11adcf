"""Lets a checkout run under plain `pytest -n auto`, installed or not."""

from pathlib import Path

import pytest

pytest_plugins = ["falsifiers.harness.plugin", "pytester"]


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the slow tests of the software")


def pytest_ignore_collect(collection_path, config):
    # No test of the software is in a part of the law suite, and importing them all takes seconds.
    parts = config.pluginmanager.getplugin("falsifiers.harness.plugin").PARTS
    if config.option.markexpr in parts and collection_path.parent == Path(__file__).with_name("tests"):
        return True
    return None


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if not config.option.slow:
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
