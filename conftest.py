"""Lets a checkout run under plain `pytest -n auto`, installed or not."""

import pytest

pytest_plugins = ["falsifiers.harness.plugin", "pytester"]


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the slow tests of the software")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if not config.option.slow:
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
