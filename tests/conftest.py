import pytest


@pytest.fixture(autouse=True)
def _own_state_folder(tmp_path_factory, monkeypatch):
    """No test of the software may read or write the checkout's cache."""
    monkeypatch.setenv("SHADOWLAW_HOME", str(tmp_path_factory.mktemp("state")))
