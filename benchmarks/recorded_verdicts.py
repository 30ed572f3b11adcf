"""How often recorded tables get a wrong answer: `python -m benchmarks.recorded_verdicts [PART…]`.

honest      independent rows in which the variable survives; none should be refused or voided
null        rightly declared tables with no signal at the largest λ; none may show a survival
neighbours  the false alarms of the neighbour test, on honest tables in every order
short       drifting series whose blocks were declared too short; none should show a survival
bounds      how far the lower bound lies under the score, and how often it passes the truth at a loose α
"""

import sys
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit

from benchmarks.goals import at_least, at_most
from falsifiers import check
from law_core import InvalidInput
from law_core.recorded.files import read
from law_core.recorded.folds import Folds, Labels
from law_core.recorded.layout import Layout
from law_core.recorded.neighbours import FALSE_ALARMS, refuse_dependent_neighbours
from law_core.recorded.scoring import ESTIMATORS, best_score, predict
from law_core.recorded.table import table_of

INDEPENDENT = {"independent_rows": True}

# The values of x_c at one λ, on [0, 1], in the order of the file.
DESIGNS = {
    "random": lambda rng, n: rng.random(n),
    "sorted": lambda rng, n: np.sort(rng.beta(2, 3, n)),
    "one sweep": lambda rng, n: np.linspace(1, 0, n),
    "many sweeps": lambda rng, n: np.arange(n) / rng.uniform(20, 90) % 1,
    "up and down": lambda rng, n: (1 + np.sin(np.arange(n) / rng.uniform(3, 30))) / 2,
    "jittered sweep": lambda rng, n: (np.linspace(0.02, 0.98, n) + rng.normal(0, 0.005, n)).clip(0, 1),
    "grid in runs": lambda rng, n: np.sort(np.resize(np.linspace(0, 1, rng.integers(3, 40)), n)),
    "grid in cycles": lambda rng, n: np.resize(np.geomspace(0.05, 1, rng.integers(4, 25)), n),
}
# Features of x_c, under noise of a given width.
INSTRUMENTS = {
    "precise": lambda rng, x, s: 300 + 40 * x + rng.normal(0, s / 50, len(x)),
    "rounded": lambda rng, x, s: (20 * x + rng.normal(0, 10 * s, len(x))).round(),
    "counts": lambda rng, x, s: rng.poisson(np.outer(0.1 + x, rng.uniform(5, 15, 4) / s)),
    "saturating": lambda rng, x, s: np.tanh(3 * x[:, None] - [0, 1, 2, 3]) + rng.normal(0, s, (len(x), 4)),
    "fast waves": lambda rng, x, s: np.sin(np.outer(x, [1.5, 9, 40, 170])) + rng.normal(0, s / 3, (len(x), 4)),
    "tuning curves": lambda rng, x, s: rng.poisson(np.exp(-40 * (x[:, None] - np.linspace(0, 1, 24)) ** 2) / s),
    "heavy tails": lambda rng, x, s: x[:, None] + s / 3 * rng.standard_t(2, (len(x), 6)),
    "embedding": lambda rng, x, s: np.tanh(np.outer(x, rng.normal(size=60)) + rng.normal(0, 2 * s, (len(x), 60))),
    "votes": lambda rng, x, s: rng.binomial(50, expit(5 * x - 2.5)[:, None], (len(x), 3)) / 50,
    "exact at rest": lambda rng, x, s: x + 2 * (s - 0.05) * rng.normal(size=len(x)),
}
CLASS_ORDERS = {
    "random": lambda rng, n, count: rng.integers(count, size=n),
    "sorted": lambda rng, n, count: np.sort(rng.integers(count, size=n)),
    "in turn": lambda rng, n, count: np.arange(n) % count,
    "in runs": lambda rng, n, count: np.arange(n) // 25 % count,
}
CLASS_INSTRUMENTS = {
    "clusters": lambda rng, d, s: 2 * np.eye(8)[d] + rng.normal(0, 2 * s, (len(d), 8)),
    "whole numbers": lambda rng, d, s: 40 * d + rng.integers(-6, 7, len(d)),
    "photons": lambda rng, d, s: rng.poisson(30 * (1 + d) ** 2),
    "exact at rest": lambda rng, d, s: d + (s - 0.05) * rng.normal(size=len(d)),
    "phases": lambda rng, d, s: np.cos(1.3 * d[:, None] + [0, 1, 2]) + rng.normal(0, s, (len(d), 3)),
}


def frame(features, **labels):
    return pd.DataFrame(np.reshape(features, (len(features), -1))).add_prefix("f").assign(**labels)


def honest_tables(seed):
    """The noise widens with λ, and every instrument is drawn anew at each."""
    rng = np.random.default_rng([1, seed])

    def table(cell):
        n = rng.integers(400, 900)
        return pd.concat([cell(n, 0.05 + lam / 40).assign(**{"lambda": lam}) for lam in (0, 2)])

    def continuous(design, instrument, classes=None):
        def cell(n, noise):
            x = DESIGNS[design](rng, n)
            features = INSTRUMENTS[instrument](rng, x, noise)
            if classes is None:
                return frame(features, x_c=x)
            d = CLASS_ORDERS[classes](rng, n, 3)
            return frame(np.column_stack([features, CLASS_INSTRUMENTS["clusters"](rng, d, noise)]), x_c=x, x_d=d)

        return table(cell)

    def discrete(order, instrument, count):
        def cell(n, noise):
            d = CLASS_ORDERS[order](rng, n, count)
            return frame(CLASS_INSTRUMENTS[instrument](rng, d, noise), x_d=d)

        return table(cell)

    for kind in product(DESIGNS, INSTRUMENTS):
        yield kind, continuous(*kind), INDEPENDENT
    for kind in product(CLASS_ORDERS, CLASS_INSTRUMENTS):
        yield kind, discrete(*kind, rng.integers(2, 5)), INDEPENDENT
    for kind in zip(DESIGNS, INSTRUMENTS, ["random", "in turn"] * 4, strict=False):
        yield kind, continuous(*kind), INDEPENDENT


def drifting(rng, rows, columns, memory):
    keep = np.exp(-1 / memory)
    return lfilter([np.sqrt(1 - keep**2)], [1, -keep], rng.normal(size=(rows, columns)), axis=0)


def null_cell(rng, kind):
    """A label, features that know nothing of it, the groups if a column holds them, and the declaration."""
    width = rng.choice([2, 8, 30])
    if kind == "independent":
        n = rng.choice([60, 150, 400, 900])
        return DESIGNS[rng.choice(list(DESIGNS))](rng, n), rng.standard_t(3, (n, width)), {}, INDEPENDENT
    if kind == "time series":
        memory = rng.integers(1, 4)
        series = drifting(rng, 15 * memory * rng.integers(100, 350), 1 + width, memory)
        return series[:, 0], series[:, 1:], {}, {"group_rows": int(15 * memory)}
    count, repeats = rng.integers(60, 600), rng.integers(3, 7)
    who = np.arange(count).repeat(repeats)
    if kind == "resampled":
        trials = rng.normal(size=(count, 12, width))
        features = trials[who[:, None], rng.integers(12, size=(len(who), 8))].mean(axis=1)
    else:
        features = rng.normal(size=(count, width))[who] + rng.normal(0, rng.choice([0, 0.05, 0.5]), (len(who), width))
    label = rng.random(count)[who]
    if kind == "trials in a row":
        return label, features, {}, {"group_rows": int(repeats)}
    order = rng.permutation(len(who))
    return label[order], features[order], {"group": who[order]}, {}


def read_only_at_rest(rng, label, features, variable="x_c", **groups):
    label = label if variable == "x_c" else 1.0 * (label > np.median(label))
    seen = label / label.std() + rng.normal(0, 0.05, len(label))
    # At rest every feature follows the label, so that even the smallest table passes the preflight.
    at_rest = seen[:, None] + rng.normal(0, 0.02, features.shape)
    cells = [frame(own, **{"lambda": lam, variable: label}, **groups) for lam, own in [(0, at_rest), (2, features)]]
    return pd.concat(cells)


def null_tables():
    rng = np.random.default_rng(2)
    for kind, place in product(["independent", "time series", "subjects", "trials in a row", "resampled"], range(20)):
        label, features, groups, declared = null_cell(rng, kind)
        yield kind, read_only_at_rest(rng, label, features, "x_c" if place % 4 else "x_d", **groups), declared


def outcomes(tables):
    tally = Counter()
    for kind, table, declared in tables:
        try:
            found = check(table, quiet=True, jobs=1, **declared).substrate
        except InvalidInput:
            outcome = "refused"
        else:
            gates = found.gates["ideal"]
            survives = gates["resists"] == "violated" if "resists" in gates else gates["determined"] == "holds"
            small = "too small" if found.recorded.groups_needed else "not shown"
            outcome = "void" if found.voids else "survives" if survives else small
        tally[outcome] += 1
        if outcome == "void":
            print(f"  void: {kind}")
    return tally


def honest():
    tally = outcomes(honest_tables(100))
    print(f"{tally.total()} honest tables: {dict(tally)} refused or void", at_most(tally["refused"] + tally["void"], 1))


def null():
    tally = outcomes(null_tables())
    print(
        f"{tally.total()} null tables: {dict(tally)} refused or void {at_most(tally['refused'] + tally['void'], 1)}",
        f"survivals {at_most(tally['survives'], 0)}",
    )


def short():
    rng = np.random.default_rng(3)

    def tables():
        for memory, length, width in product([10, 50, 200], [1, 4, 10, 25], [3, 30]):
            series = drifting(rng, 1500, 1 + width, memory)
            yield "short", read_only_at_rest(rng, series[:, 0], series[:, 1:]), {"group_rows": length}

    tally = outcomes(tables())
    print(f"{tally.total()} series with short blocks: {dict(tally)} survivals", at_most(tally["survives"], 0))


def neighbours():
    alarms, tables = Counter(), 0
    for seed in range(101, 141):
        layout = Layout(group_rows=(1, 1, 1, 5)[seed % 4])
        for kind, table, _ in honest_tables(seed):
            tables += 1
            try:
                refuse_dependent_neighbours(table_of(read(table, layout, None, None), layout))
            except InvalidInput:
                alarms[kind] += 1
    count = alarms.total()
    print(f"{count} false alarms in {tables} tables {dict(alarms)}", at_most(count / tables, FALSE_ALARMS))


def measured(x_c, feature, alpha):
    rows = np.arange(len(x_c))
    labels = Labels.of("cont", Folds(0, feature[:, None], x_c, 0 * rows, rows))
    return best_score(labels, {name: predict(name, [labels])[0] for name in ESTIMATORS}, alpha)


def bounds():
    rng = np.random.default_rng(4)
    for rows, noise, goal in [(600, 0.197, 0.80), (100, 0.105, 0.49)]:
        draws = rng.uniform(-1, 1, (20, rows))
        scores = [measured(x, x + rng.normal(0, noise, rows), 0.01) for x in draws]
        score, low = np.median([(one.score, one.low) for one in scores], axis=0)
        print(f"{rows} rows: median score {score:.3f}, lower bound {low:.3f}", at_least(low, goal))
    for rows, explained in [(100, 0.0), (100, 0.9), (400, 0.5)]:
        truth = 6 / np.pi * np.arcsin(explained / 2)
        signals, noises = rng.normal(size=(2, 100, rows))
        x_c = np.sqrt(explained) * signals + np.sqrt(1 - explained) * noises
        missed = np.mean([measured(*pair, 0.6).low > truth for pair in zip(x_c, signals, strict=True)])
        print(
            f"{rows} rows, true recovery {truth:.2f}: a 70% lower bound passes it in {missed:.0%}", at_most(missed, 0.3)
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (honest, null, neighbours, short, bounds)}
    for name in sys.argv[1:] or parts:
        parts[name]()
