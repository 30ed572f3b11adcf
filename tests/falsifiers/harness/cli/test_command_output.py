import os
import subprocess

from tests.support.manual import ROOT
from tests.support.own_substrates import SHADOWLAW


def test_a_console_without_greek_still_gets_the_result():
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = subprocess.run([*SHADOWLAW, "claims"], cwd=ROOT, env=environment, capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"lossy-resists" in done.stdout


def test_a_closed_pipe_gives_no_traceback():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*SHADOWLAW, "claims"], cwd=ROOT, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")
