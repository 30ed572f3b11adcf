import shutil
import sys

import pytest

from tests.support.hunt_helpers import BOTH, hunt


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


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The folder of a hunt of one claim that falls and one that stands."""
    folder = tmp_path_factory.mktemp("finished-hunt")
    assert hunt(*BOTH, "--out", folder) == 1
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    """A copy of it to change."""
    return shutil.copytree(finished, tmp_path / "it's a <hunt>")
