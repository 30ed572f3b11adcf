"""Input past a stated limit is refused through every interface, in a child with too little memory to hold it."""

import json
import sys

import pytest

from tests.support.own_substrates import finished

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")

# Room for the imports, and for nothing that these inputs ask for.
MEMORY = 2**30
# Ends a child that reads an endless iterable without storing it.
CPU_SECONDS = 60

SUBSTRATES = """
import numpy as np
from law_core import Substrate

def made(width=2, **fields):
    subunit = lambda u: np.broadcast_to((u.x_c + u.spread)[:, None], (len(u.x_c), width))
    return Substrate("made", subunit, **{"x_c": (-1, 1), **fields})

wide, tall = made(16_000), made(16_000, basis=np.ones((16_000, 2)))
"""

CHILD = """
import contextlib, io, json, os, sys
os.environ["OPENBLAS_NUM_THREADS"] = "1"
from itertools import count, repeat
import pytest
from made import *
from falsifiers import check, law_checks
from falsifiers.harness.cli import main
from law_core import InvalidInput

def shown(run, code):
    with contextlib.redirect_stdout(text := io.StringIO()), contextlib.redirect_stderr(text):
        exit_code = run()
    assert exit_code == code and "Traceback" not in text.getvalue(), text.getvalue()
    raise InvalidInput(text.getvalue())

def command(line):
    shown(lambda: main(line.split()), 2)

def gate(file):
    shown(lambda: pytest.main([file, "-p", "falsifiers.harness.plugin", "-x"]), 1)

messages = {}
for case in sys.argv[1:]:
    try:
        eval(case)
    except InvalidInput as error:
        messages[case] = str(error)
    except Exception as error:
        messages[case] = type(error).__name__
print(json.dumps(messages))
"""

K, N, CELL, LAMBDAS, FILE = "1 to 65,536", "40 to 200,000", "50,000,000 values", "more than 200 values", "16,777,216"
ARGUMENTS = {
    "made(), k=10**12": K,
    "made(), n=10**12": N,
    "made(), lambdas=count()": LAMBDAS,
    "made(), lambdas=range(10**12)": LAMBDAS,
    "made(), lambdas=(0, 1e7)": "the limit is 1e+06",
    "made(), claims=repeat('crossover')": "more than 1,000 values",
    "'huge.json'": FILE,
}
OPTIONS = {
    "S0 --k 65537": K,
    "S0 --n 200001": N,
    f"S0 --lambdas {','.join(map(str, range(201)))}": LAMBDAS,
    "made.py:wide --n 200000": CELL,
    "made.py:tall --n 200000": CELL,
    "huge.json": FILE,
}
CASES = {
    **{f"{call}({given})": limit for call in ("check", "law_checks") for given, limit in ARGUMENTS.items()},
    **{
        f"command('{name} {given}')": limit
        for name in ("check", "calibrate", "freeze")
        for given, limit in OPTIONS.items()
    },
    "command('check S0 --ledger huge.json')": FILE,
    "command('check S0 --receipt /dev/zero')": FILE,
    "check(made(10**9))": "the limit is 16,384",
    "check(tall, n=200_000)": CELL,
    "gate('test_tall.py')": CELL,
    "made(basis=np.broadcast_to(1.0, (2, 10**9)))": "the limit is",
    "made(basis=np.broadcast_to(1.0, (10**9, 2)))": "the limit is",
    "made(x_d=count())": "more than 64 values",
    "made(x_c=range(10**12))": "x_c",
}


def test_each_is_refused_by_its_limit(tmp_path):
    (tmp_path / "made.py").write_text(SUBSTRATES)
    (tmp_path / "test_tall.py").write_text(
        "from made import tall\nfrom falsifiers import law_checks\n"
        "@law_checks(tall, n=200_000)\ndef test_law(check):\n    check()\n"
    )
    with (tmp_path / "huge.json").open("wb") as sparse:
        sparse.truncate(4 * MEMORY)
    code, shown = finished([sys.executable, "-c", CHILD, *CASES], tmp_path, RLIMIT_AS=MEMORY, RLIMIT_CPU=CPU_SECONDS)
    assert code == 0, shown
    messages = json.loads(shown)
    assert {case: messages.get(case) for case, limit in CASES.items() if limit not in messages.get(case, "")} == {}
