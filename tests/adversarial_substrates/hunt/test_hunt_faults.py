"""Hunts that are interrupted, killed, starved of disk or spread over a cluster all come to the same finds."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import partial

import psutil
import pytest

from adversarial_substrates.hunt import SearchProblem
from adversarial_substrates.hunt.jobs import Screening
from adversarial_substrates.hunt.workers import Request, Sandboxes
from falsifiers.catalogue import CLAIMS
from law_core._support.pickling import pickled_for_worker
from tests.support.hunt_helpers import (
    BOTH,
    contents,
    finds,
    hunt,
    logged,
    own,
    report_of,
    restricted,
    start,
    wait_until,
)

pty = pytest.importorskip("pty", reason="these faults are made with POSIX signals and terminals", exc_type=ImportError)
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("own_folder")]

HUNT = (own("slow"), "--examples", 640, "--seed", 5)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    assert hunt(*HUNT, "--jobs", 1, "--out", folder) == 1
    assert finds(folder)
    return logged(folder), finds(folder)


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda how: how.name)
def test_the_same_command_resumes_after_a_signal(how, undisturbed, tmp_path, monkeypatch):
    monkeypatch.setenv("SHADOWLAW_HOME", str(tmp_path))
    command = (*HUNT, "--jobs", 2, "--json", "report.json")
    # A test run in the background would hand on its deafness to Ctrl-C.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with start(*command, start_new_session=True, preexec_fn=listen) as process:
        wait_until(lambda: any(tmp_path.glob("hunts/*/confirmed/*/*.json")))
        children = psutil.Process(process.pid).children()
        # A terminal sends Ctrl-C to the workers too.
        (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
        _, error = process.communicate(timeout=120)
    wait_until(lambda: all(map(is_gone, children)))
    [folder] = (tmp_path / "hunts").iterdir()
    confirmed = finds(folder, "confirmed")
    assert "Traceback" not in error
    assert not (folder / "report.json").exists()
    if how != signal.SIGKILL:
        assert (process.returncode, report_of(tmp_path)["complete"]) == (130, False)

    assert hunt(*command) == 1
    assert (logged(folder), finds(folder)) == undisturbed
    assert confirmed.items() <= finds(folder, "confirmed").items()


# The log has room for a whole episode, so that its first write succeeds however fast the machine is.
@pytest.mark.parametrize("room", [120_000, 300], ids=["for the log", "for a spec"])
def test_a_full_disk_loses_no_find(room, undisturbed, tmp_path):
    command, folder = (*HUNT, "--jobs", 1, "--out", "h"), tmp_path / "h"
    if room == 300:
        # Stop just short of the first confirmation.
        folder.mkdir()
        (folder / "judged.jsonl").touch()
        assert hunt(*HUNT, "--examples", 16, "--jobs", 1, "--out", "h") == 1
        lines = (folder / "judged.jsonl").read_text().splitlines(keepends=True)
        (folder / "judged.jsonl").write_text("".join(line for line in lines if 'guided"' in line))
        for name in [*finds(folder), *finds(folder, "confirmed")]:
            (folder / name).unlink()
    process = restricted("hunt", *command, room=room)
    error = process.stderr
    assert process.returncode == 2
    assert "cannot write" in error
    assert "Traceback" not in error
    assert 0 < len(logged(folder)) < len(undisturbed[0])
    assert hunt(*command) == 1
    assert (logged(folder), finds(folder)) == undisturbed
    if room == 300:
        rescued = json.loads(error.partition("It breaks slow: ")[2])
        assert rescued in [json.loads(text) for text in finds(folder, "confirmed").values()]


@pytest.mark.parametrize("read_only", [".", "judged.jsonl"])
def test_a_read_only_folder_is_refused_at_once_and_left_whole(read_only, folder):
    (folder / read_only).chmod(0o555)
    before, process = contents(folder), restricted("hunt", *BOTH, "--examples", 64, "--out", folder)
    assert (process.returncode, contents(folder)) == (2, before)
    assert re.fullmatch(r"shadowlaw: error: cannot write .*: Permission denied\n", process.stderr)


def test_a_second_run_leaves_a_running_hunt_alone(undisturbed, tmp_path, capsys):
    with start(*HUNT, "--jobs", 1, "--out", "h") as first:
        wait_until(lambda: finds(tmp_path / "h", "confirmed"))
        assert hunt(*HUNT, "--jobs", 1, "--out", "h") == 2
        first.communicate(timeout=120)
    assert "another hunt is running" in capsys.readouterr().err
    assert (first.returncode, logged(tmp_path / "h"), finds(tmp_path / "h")) == (1, *undisturbed)


def test_sandboxes_that_are_killed_while_idle_and_slow_to_die_cost_no_job(monkeypatch):
    request = Request(pickled_for_worker(SearchProblem(CLAIMS["lossy-resists"], 0, 16)), Screening(0, (), 1), 60)
    with closing(Sandboxes()) as sandboxes, ThreadPoolExecutor(2) as threads:
        first, _ = threads.map(sandboxes.run, [request] * 2)
        for child in psutil.Process().children():
            if "serve()" in " ".join(child.cmdline()):
                child.kill()
        monkeypatch.setattr(subprocess.Popen, "poll", lambda process: process.returncode)
        assert [row.spec for row in sandboxes.run(request)] == [row.spec for row in first]


def test_a_killed_sandbox_blames_no_substrate(undisturbed, tmp_path):
    with start(*HUNT, "--jobs", 3, "--out", "h") as process:
        wait_until(lambda: finds(tmp_path / "h"))
        for child in psutil.Process(process.pid).children():
            child.kill()
        process.communicate(timeout=120)
    assert (logged(tmp_path / "h"), finds(tmp_path / "h")) == undisturbed


def test_crashes_hangs_and_nan_are_recorded_as_that(tmp_path):
    arguments = ("--strategy", own("five_noises"), "--examples", 9, "--seed", 16, "--timeout", 1, "--jobs", 1)
    assert hunt(own("unruly"), *arguments, "--out", "h") == 2
    outcomes = {(row["spec"]["noise"], row["outcome"]) for row in logged(tmp_path / "h")}
    assert outcomes == {(0.1, "holds"), (0.2, "crashed"), (0.3, "nan"), (0.4, "crashed"), (0.5, "hung")}
    claim = report_of(tmp_path / "h")["claims"]["unruly"]
    assert (claim["examples"], claim["counterexamples"]) == (9, [])
    assert claim["hunt"]["failures"] == {"crashed": 2, "hung": 1, "nan": 1}
    assert claim["hunt"]["unguided"]["unknown"] == 4


def test_progress_is_live_on_a_terminal_and_plain_in_a_log(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    command = (own("two_ways"), "--examples", 16, "--seed", 3, "--jobs", 1)
    screen, terminal = pty.openpty()
    shown = b""
    with start(*command, stderr=terminal, stdout=subprocess.DEVNULL), suppress(OSError):
        os.close(terminal)
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert b"\x1b[" in shown
    assert b"of the budget" in shown
    with start(*command) as process:
        _, log = process.communicate(timeout=120)
    assert "two-ways: confirmed" in log
    assert "\x1b" not in log


def test_a_cluster_that_loses_a_worker_gives_the_same_finds(undisturbed, tmp_path):
    from distributed import Client

    with ExitStack() as stack:

        def dask(*arguments):
            private = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            process = stack.enter_context(subprocess.Popen([sys.executable, "-m", "dask", *arguments, *private]))
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        client = stack.enter_context(Client(scheduler_file="scheduler.json", timeout=120, set_as_default=False))
        address = client.scheduler.address
        worker = ("worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", str(tmp_path))
        victim, survivor = dask(*worker), dask(*worker)
        client.wait_for_workers(2, timeout=120)
        process = stack.enter_context(start(*HUNT, "--scheduler", address, "--out", "h"))
        stack.callback(process.kill)
        wait_until(lambda: finds(tmp_path / "h") and all(client.processing().values()))
        victim.kill()
        assert len(logged(tmp_path / "h")) < len(undisturbed[0])
        _, error = process.communicate(timeout=240)
        assert process.returncode == 1, error
        assert len(client.nthreads()) == 1
        wait_until(lambda: all(map(is_gone, psutil.Process(survivor.pid).children())))
    assert (logged(tmp_path / "h"), finds(tmp_path / "h")) == undisturbed


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch, capsys):
    monkeypatch.setattr("adversarial_substrates.hunt.workers.CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        assert hunt(own("true"), "--scheduler", f"tcp://127.0.0.1:{reserved.getsockname()[1]}") == 2
    assert "cannot reach the scheduler" in capsys.readouterr().err
