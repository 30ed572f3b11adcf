"""The commands and code of docs/hunting.md, as a user would run them."""

import json
import os
import signal
import socket
import subprocess
from contextlib import ExitStack

import pytest

from adversarial_substrates.member import Member
from tests.support import manual
from tests.support.hunt_helpers import ONE_FIND, finds, wait_until

pytestmark = pytest.mark.slow


def test_a_first_hunt(tmp_path):
    claims, hunt = manual.run(manual.block("docs/hunting.md", "first-hunt"), tmp_path)
    assert "lossy-resists" in claims
    assert "already in the ledger" in hunt
    assert finds(tmp_path / "first-hunt")


def test_from_find_to_gate(tmp_path):
    files = {
        "mine.py": manual.block("docs/hunting.md", "def keeps_half"),
        "test_mine.py": manual.block("docs/hunting.md", "@claim_checks(claim"),
        "rows.py": manual.block("docs/hunting.md", "import pandas"),
    }
    for name, code in files.items():
        (tmp_path / name).write_text(code, "utf-8")
    *_, claims = manual.run(manual.block("docs/hunting.md", "shadowlaw bank my-hunt"), tmp_path)
    assert ["keeps-half", "refuted"] in [line.split()[:2] for line in claims.splitlines()]
    assert "2 xfailed" in manual.run(manual.block("docs/hunting.md", "pytest test_mine.py"), tmp_path)[0]
    assert "shrink" in manual.shell("python rows.py", tmp_path).stdout
    summary = manual.shell("python -m falsifiers.harness.report.markdown my-hunt/report.json", tmp_path)
    assert "spread adds to it" in summary.stdout


def test_your_own_family(tmp_path):
    (tmp_path / "echo.py").write_text(manual.block("docs/hunting.md", "def echo"), "utf-8")
    (tmp_path / "test_echo.py").write_text(manual.block("docs/hunting.md", "specs=echoes"), "utf-8")
    shorter = {"shadowlaw hunt": "--jobs 1", "shadowlaw check": "--lambdas 0,2 --jobs 1"}
    print(*manual.run(manual.block("docs/hunting.md", "echo-hunt"), tmp_path, shorter))
    assert "3 xfailed" in manual.run(manual.block("docs/hunting.md", "pytest test_echo.py"), tmp_path)[0]
    shown = Member.parse(json.loads(manual.block("docs/formats.md", '"family"')), "page")
    [find] = map(Member.load, tmp_path.glob("bank/washes-out/echoes-*"))
    assert (find.family, list(find.parameters)) == (shown.family, list(shown.parameters))


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_on_a_cluster(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    *servers, hunt = manual.block("docs/hunting.md", "dask scheduler").replace("8786", str(port)).splitlines()
    with ExitStack() as stack:
        for line in servers:
            # Even with no dashboard, Dask serves its metrics on a fixed port unless it is given another.
            words = [*line.removesuffix("&").split(), "--dashboard-address", "127.0.0.1:0"]
            environment = manual.environment(DASK_TEMPORARY_DIRECTORY=str(tmp_path))
            server = stack.enter_context(subprocess.Popen(words, cwd=tmp_path, env=environment, start_new_session=True))
            stack.callback(os.killpg, server.pid, signal.SIGKILL)
            wait_until(lambda: is_listening(port))
        assert "already in the ledger" in manual.run(hunt, tmp_path, {"hunt": ONE_FIND})[0]
        (tmp_path / "echo.py").write_text(manual.block("docs/hunting.md", "def echo"), "utf-8")
        own = manual.block("docs/hunting.md", "echo-hunt").splitlines()[0]
        assert "a member of echoes" in manual.run(own, tmp_path, {"hunt": f"--scheduler tcp://127.0.0.1:{port}"})[0]
