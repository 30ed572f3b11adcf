import os
import signal
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path

import pytest
from scipy import stats

from falsifiers import check
from falsifiers.harness.api import running
from law_core import InvalidInput
from tests.support.own_substrates import PHASE, QUICK, phase, source


def silently(done, total):
    pass


def wait_for(path):
    deadline = time.monotonic() + 120
    while not path.exists():
        assert time.monotonic() < deadline, f"{path} never appeared"
        time.sleep(0.02)


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr(running, "START_AFTER_SECONDS", 0)


def with_one_task_in_a_worker(folder, in_worker):
    """The first task keeps this process busy until a worker has begun the second."""
    parent, begun = os.getpid(), folder / "begun"

    def second():
        begun.touch()
        return "here" if os.getpid() == parent else in_worker()

    return running.run_all([lambda: wait_for(begun), second], [1], 2, silently)[1]


def test_a_short_job_starts_no_process(monkeypatch):
    started, steps = [], []
    monkeypatch.setattr(running, "START_AFTER_SECONDS", 600)
    monkeypatch.setattr(running, "ProcessPoolExecutor", lambda *arguments, **_: started.append(arguments))
    assert running.run_all([partial(abs, -i) for i in range(3)], range(3), 4, lambda *s: steps.append(s)) == [0, 1, 2]
    assert (started, steps) == ([], [(0, 3), (1, 3), (2, 3), (3, 3)])


def test_tasks_that_cannot_be_sent_run_here(eager):
    assert running.run_all([threading.Lock().locked] * 2, [0, 1], 2, silently) == [False, False]


@pytest.mark.slow
def test_a_worker_is_told_to_use_one_thread_of_accelerate(eager, tmp_path, monkeypatch):
    monkeypatch.delenv("VECLIB_MAXIMUM_THREADS", raising=False)
    assert with_one_task_in_a_worker(tmp_path, lambda: os.getenv("VECLIB_MAXIMUM_THREADS")) == "1"


@pytest.mark.slow
def test_a_worker_gets_a_normal_distribution_with_its_parameters(eager, tmp_path):
    prior = stats.Normal(mu=400, sigma=40)
    assert with_one_task_in_a_worker(tmp_path, lambda: prior.median()) == 400


@pytest.mark.slow
def test_a_worker_takes_a_share(eager, tmp_path):
    assert with_one_task_in_a_worker(tmp_path, lambda: "there") == "there"


@pytest.mark.slow
@pytest.mark.parametrize("end", [lambda: os.kill(os.getpid(), signal.SIGKILL), sys.exit], ids=["killed", "exits"])
def test_the_task_of_a_lost_worker_is_run_here(eager, tmp_path, end):
    assert with_one_task_in_a_worker(tmp_path, end) == "here"


@pytest.mark.slow
def test_a_mistake_met_in_a_worker_is_reported(eager, tmp_path):
    def refuse():
        raise InvalidInput("differs from one process to the next")

    with pytest.raises(InvalidInput, match="differs from one process"):
        with_one_task_in_a_worker(tmp_path, refuse)


@pytest.mark.slow
def test_the_report_does_not_depend_on_the_processes(eager):
    options = {**QUICK, "lambdas": (0, 0.3, 0.6, 1, 2), "reader": "both", "n": 200, "cache": False}
    assert check(phase(), **options, jobs=2).report == check(phase(), **options, jobs=1).report


@pytest.mark.slow
def test_ctrl_c_ends_every_process_and_writes_no_report(tmp_path):
    noting = (
        "import os, pathlib\nPARENT = os.getpid()\n"
        "def noted(x):\n    if os.getpid() != PARENT: pathlib.Path('worker').write_text(str(os.getpid()))\n    return x"
    )
    (tmp_path / "mine.py").write_text(source(f"noted({PHASE})", preamble=noting))
    (scratch := tmp_path / "scratch").mkdir()
    process = subprocess.Popen(
        [sys.executable, "-m", "falsifiers", "check", "mine.py", "--jobs", "2", "--n", "20000", "--json", "out.json"],
        cwd=tmp_path,
        env={**os.environ, "TMPDIR": str(scratch)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
    )
    try:
        wait_for(tmp_path / "worker")
    finally:
        os.killpg(process.pid, signal.SIGINT)
    # The pipes close only when the workers have gone too.
    shown, error = process.communicate(timeout=60)
    assert (process.returncode, shown) == (130, "")
    assert [line for line in error.splitlines() if " steps, " not in line] == ["shadowlaw: interrupted"]
    assert not Path(tmp_path, "out.json").exists()
    assert not list(scratch.iterdir())
