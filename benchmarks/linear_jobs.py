"""The jobs that a run repeats, at ten times n, K, features or rows, with no start-up to flatter the ratio."""

import timeit
import tracemalloc
from functools import cache, partial

import numpy as np
import pandas as pd

from benchmarks.goals import at_most
from benchmarks.tables import waves
from falsifiers import check
from law_core import Protocol, Substrate
from law_core._support.threads import single_threaded
from law_core.model.cells import draw_cell
from law_core.readers.ideal.effort import Effort
from law_core.readers.ideal.reader import IdealReader

# A bracket of no width is never reached, so both blocks are read at every size.
TWO_BLOCKS = Effort("benchmark", 0.01, (2048, 4096), 0, (), 1)


def network(k, features):
    weights = np.random.default_rng(0).normal(size=(2, features))
    return Substrate(
        "net", lambda u: np.tanh(np.column_stack([u.x_c + u.spread, u.x_d]) @ weights), (-1, 1), (-1, 1), k=k
    )


def cell(n, k, features):
    draw_cell(network(k, features), 2.0, Protocol(n=n))


def bracket(k, features):
    IdealReader(network(k, features), (0, 2), TWO_BLOCKS, 0).bracket("cont", 2.0, width=0)


def table(rows, features):
    check(recorded(rows, features), independent_rows=True, jobs=1, quiet=True)


@cache
def recorded(rows, features):
    labels, values = waves(rows, features, lambdas=2)
    return pd.DataFrame(values).add_prefix("f").assign(**labels)


JOBS = {
    cell: {"n": 2000, "k": 64, "features": 64},
    bracket: {"k": 64, "features": 64},
    table: {"rows": 4000, "features": 32},
}


def cost(job, size):
    run = partial(job, **size)
    seconds = min(timeit.repeat(run, number=1, repeat=2))
    tracemalloc.start()
    run()
    peak_mb = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    return seconds, peak_mb


def main():
    for job, usual in JOBS.items():
        seconds, peak_mb = cost(job, usual)
        for grown in usual:
            more_seconds, more_mb = cost(job, usual | {grown: 10 * usual[grown]})
            ratio = more_seconds / seconds
            # Sub-units go through in chunks. The shadows themselves have to be held.
            memory = at_most(more_mb / peak_mb, 1.1 if grown == "k" else 12, " times")
            print(
                f"{job.__name__:7} 10 × {grown:8} {seconds:.3f} → {more_seconds:.3f} s: {ratio:.1f} times "
                f"{at_most(ratio, 12)}; {peak_mb:.0f} → {more_mb:.0f} MB {memory}"
            )


if __name__ == "__main__":
    with single_threaded():
        main()
