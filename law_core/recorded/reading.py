"""Every witness at every λ, with the null and the planted signals, shared between the cores."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from importlib import import_module
from typing import Any

from joblib import Parallel, cpu_count, delayed

from law_core.recorded.controls import detection_limit, shuffled
from law_core.recorded.folds import Folds
from law_core.recorded.result import Detection, Readout
from law_core.recorded.scoring import WITNESSES, best_of, testify
from law_core.recorded.targets import Target
from law_core.substrate import Variable
from law_core.threads import single_threaded

Progress = Callable[[int, int], None]

# Each fit holds a few copies of its rows, so memory grows with the threads.
MOST_THREADS = 4
# These fit each target apart at almost no extra cost. A tree's splits serve all its targets at once.
FIT_TARGETS_APART = ("ridge", "kernel")


def read_out(
    cells: Sequence[Folds], variables: Sequence[Variable], seed: int, jobs: int | None, progress: Progress | None
) -> tuple[dict[Variable, list[Readout]], dict[Variable, Detection]]:
    tasks: dict[Hashable, Callable[[], Any]] = {
        variable: partial(detection_limit, Target.of(variable, cells[-1]), seed) for variable in variables
    }
    for folds in cells:
        real = [Target.of(variable, folds) for variable in variables]
        null = [shuffled(target, seed) for target in real]
        for name, witness in WITNESSES.items():
            for fit, targets in enumerate([[*real, *null]] if name in FIT_TARGETS_APART else [real, null]):
                tasks[folds.lam, name, fit] = partial(testify, witness, targets)
    answers = _run(tasks, jobs, progress)

    def readout(folds: Folds, place: int) -> Readout:
        heard = {name: [*answers[folds.lam, name, 0], *answers.get((folds.lam, name, 1), ())] for name in WITNESSES}
        best = best_of({name: testimonies[place] for name, testimonies in heard.items()})
        return Readout(
            lam=folds.lam,
            rows=len(folds.groups),
            groups=folds.group_count,
            best=best,
            null=best_of({name: testimonies[len(variables) + place] for name, testimonies in heard.items()}),
            learning_curve=heard[best.witness][place].learning_curve,
        )

    readouts = {variable: [readout(folds, place) for folds in cells] for place, variable in enumerate(variables)}
    return readouts, {variable: answers[variable] for variable in variables}


def _run(
    tasks: Mapping[Hashable, Callable[[], Any]], jobs: int | None, progress: Progress | None
) -> dict[Hashable, Any]:
    # Threads that import one package at the same time can deadlock, and a pool must be loaded to be limited.
    for module in ("ensemble", "kernel_approximation", "linear_model", "pipeline"):
        import_module(f"sklearn.{module}")
    # The fits release the interpreter's lock, so threads do as well as processes and need no copy of the table.
    pool = Parallel(jobs or min(cpu_count(), MOST_THREADS), backend="threading", return_as="generator", batch_size=1)
    answers = {}
    with single_threaded():
        for key, answer in zip(tasks, pool(delayed(task)() for task in tasks.values()), strict=True):
            answers[key] = answer
            if progress:
                progress(len(answers), len(tasks))
    return answers
