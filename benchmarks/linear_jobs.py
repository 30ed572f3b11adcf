"""The two jobs that every run repeats, at ten times n, K or features, with no start-up to flatter the ratio."""

import timeit
import tracemalloc
from functools import partial

import numpy as np

from benchmarks.goals import at_most
from law_core import Protocol, Substrate
from law_core.cells import draw_cell
from law_core.ideal.effort import Effort
from law_core.ideal.reader import IdealReader
from law_core.threads import single_threaded

USUAL = {"n": 2000, "k": 64, "features": 64}
# A bracket of no width is never reached, so both blocks are read at every size.
TWO_BLOCKS = Effort("benchmark", 0.01, (2048, 4096), 0, (), 1)


def network(k, features):
    weights = np.random.default_rng(0).normal(size=(2, features))
    return Substrate(
        "net", lambda u: np.tanh(np.column_stack([u.x_c + u.spread, u.x_d]) @ weights), (-1, 1), (-1, 1), k=k
    )


def cell(n, k, features):
    draw_cell(network(k, features), 2.0, Protocol(n=n))


def bracket(n, k, features):
    IdealReader(network(k, features), (0, 2), TWO_BLOCKS, 0).bracket("cont", 2.0, width=0)


def cost(job, size):
    run = partial(job, **size)
    seconds = min(timeit.repeat(run, number=1, repeat=3))
    tracemalloc.start()
    run()
    peak_mb = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    return seconds, peak_mb


def main():
    for job, grows_in in ((cell, ("n", "k", "features")), (bracket, ("k", "features"))):
        seconds, peak_mb = cost(job, USUAL)
        for grown in grows_in:
            more_seconds, more_mb = cost(job, USUAL | {grown: 10 * USUAL[grown]})
            ratio = more_seconds / seconds
            print(
                f"{job.__name__:7} 10 × {grown:8} {seconds:.3f} → {more_seconds:.3f} s, "
                f"{peak_mb:.0f} → {more_mb:.0f} MB: {ratio:.1f} times {at_most(ratio, 12)}"
            )


if __name__ == "__main__":
    with single_threaded():
        main()
