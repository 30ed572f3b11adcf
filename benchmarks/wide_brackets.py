"""The ideal reader against exact likelihoods: `python -m benchmarks.wide_brackets [NAME…]`. It needs both cores.

Each bracket is the one that `check` reports at the largest λ, timed in a process of its own. scikit-learn's learners
are run only where the lower end is over 0.03 under the truth, since elsewhere no reader can beat it by that much.
"""

import json
import sys
import time

import numpy as np
from joblib import Parallel, delayed
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler

from benchmarks.goals import at_least, at_most
from benchmarks.measuring import measure
from benchmarks.wide_substrates import HELD_OUT, LAM, TUNING
from falsifiers.harness.api.running import run_checks
from law_core import Protocol
from law_core.checks.checklist import checks_of
from law_core.checks.study import Study
from law_core.readers.ideal.simulator import Simulator

CASES = {case.name: case for case in (*TUNING, *HELD_OUT)}
ALLOWED_SHORTFALL = 0.03
SIMULATING_SHARE, MOST_ROWS, SCORED_ROWS = 0.3, 2**19, 50_000


def print_bracket(name):
    checks = checks_of(Study(CASES[name].substrate, Protocol((0, LAM))), ["ideal"])
    [record] = run_checks([check for check in checks if (check.kind, check.lam) == ("cell", LAM)], name, None, True)
    print(json.dumps(record.data["figures"]["cont"]))


def learner_score(name, learner, seconds):
    """The R² on fresh rows after so much processor time, spent first on simulating and then on fitting."""
    substrate, start, blocks = CASES[name].substrate, time.process_time(), []
    simulator = Simulator(substrate, LAM, substrate.k, 0, learner)
    while time.process_time() - start < SIMULATING_SHARE * seconds and 4096 * len(blocks) < MOST_ROWS:
        blocks.append(simulator.shadows(4096, len(blocks)))
    scaler = StandardScaler()
    shadows = scaler.fit_transform(np.concatenate([block.observed for block in blocks], dtype=np.float32))
    x = np.concatenate([block.targets[:, 0] for block in blocks], dtype=np.float32)
    _, fresh, targets = simulator.shadows(SCORED_ROWS, "scored")
    fresh, best = scaler.transform(fresh.astype(np.float32)), 0.0
    network = MLPRegressor(hidden_layer_sizes=(128, 128), random_state=0)
    trees = HistGradientBoostingRegressor(max_iter=1, early_stopping=False, warm_start=True, random_state=0)
    while time.process_time() - start < seconds:
        if learner == "MLP":
            model = network.partial_fit(shadows, x)
        else:
            model = trees.set_params(max_iter=50 + 3 * trees.max_iter // 2).fit(shadows, x)
        # The learner stops at its best round, and is not charged for finding that.
        scoring = time.process_time()
        best = max(best, model.score(fresh, targets[:, 0]))
        start += time.process_time() - scoring
    return best


def run(name):
    cost = measure([sys.executable, "-m", "benchmarks.wide_brackets", "--one", name])
    low, high = json.loads(cost.output.splitlines()[-1])
    truth, error = CASES[name].truth()
    shown, best = "", truth
    if truth - low > ALLOWED_SHORTFALL - 2 * error:
        scores = Parallel(2)(delayed(learner_score)(name, own, cost.cpu_seconds) for own in ("MLP", "boosting"))
        shown, best = f", MLP {scores[0]:.3f}, boosting {scores[1]:.3f}", max(scores)
    print(f"{name:24} [{low:.3f}, {high:.3f}], truth {truth:.3f} ± {error:.3f}{shown}; {cost}", flush=True)
    return {"width": high - low, "missed": not low <= truth <= high, "shortfall": best - low, **vars(cost)}


def summarise(title, rows):
    widths, worst = np.array([row["width"] for row in rows]), lambda key: max(row[key] for row in rows)
    print(
        f"{title}: {sum(row['missed'] for row in rows)} of {len(rows)} miss",
        f"median width {np.median(widths):.3f} {at_most(np.median(widths), 0.08)}",
        f"{np.sum(widths <= 0.15)} within 0.15 {at_least(np.mean(widths <= 0.15), 20 / 24)}",
        f"at most {worst('shortfall'):.3f} under a learner {at_most(worst('shortfall'), ALLOWED_SHORTFALL)}",
        f"longest {worst('seconds'):.0f} s {at_most(worst('seconds'), 60, ' s')}",
        f"largest {worst('peak_mb'):.0f} MB {at_most(2 * worst('peak_mb'), 2048, ' MB in two processes')}",
        sep="\n  ",
    )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        print_bracket(sys.argv[2])
    else:
        results = {name: run(name) for name in sys.argv[1:] or CASES}
        for title, cases in {"tuning": TUNING, "held out": HELD_OUT, "all": CASES.values()}.items():
            if rows := [results[case.name] for case in cases if case.name in results]:
                summarise(title, rows)
