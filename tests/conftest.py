import sys

import pytest


@pytest.fixture(autouse=True)
def _own_state_folder(tmp_path_factory, monkeypatch):
    """No test of the software may read or write the checkout's cache."""
    monkeypatch.setenv("SHADOWLAW_HOME", str(tmp_path_factory.mktemp("state")))


@pytest.fixture
def own_folder(tmp_path, monkeypatch):
    """An empty folder to work in. Loading a user's file puts its folder on the import path, which is undone."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    return tmp_path
