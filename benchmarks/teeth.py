"""Plant realistic faults one at a time. Each must turn the suite red.

A fault names the part of the suite that should notice, since a red part makes the whole red. Each part is
first run clean, so that red cannot come from anything else.
"""

import os
import sys
from typing import NamedTuple

from benchmarks.measuring import PYTEST, ROOT, measure
from benchmarks.scratch import copy_of_tree
from law_core._support.store import state_folder


class Fault(NamedTuple):
    name: str
    file: str
    old: str
    new: str
    part: tuple[str, ...]


def slate(selection):
    return ("falsifiers/test_frozen_slate.py", "-k", selection)


def law(selection):
    return ("falsifiers", "-m", "falsifier", "-k", selection)


def software(module):
    return tuple(str(path.relative_to(ROOT)) for path in ROOT.glob(f"tests/**/test_{module}.py"))


S0_SOUND, S1_SOUND, S2_SOUND = (slate(f"test_slate_is_sound and {leg}") for leg in ("S0", "S1", "S2"))
S1_IDEAL, S1_LAST = slate("S1-ideal"), slate("S1-frozen-cell-2")

# fmt: off
FAULTS = [
    Fault("average dropped", "law_core/model/cells.py", ".sum(axis=1, dtype=float)", "[:, 0] * self.k", S1_SOUND),
    Fault("sum for mean", "law_core/model/cells.py", "return totals / self.k", "return totals", S1_SOUND),
    Fault("noise left out", "law_core/model/noise.py", "normal(0, self.gaussian,", "normal(0, 0,", S1_SOUND),
    Fault("λ ignored", "law_core/model/substrate.py", "lam * xi.ravel()", "xi.ravel()", S1_SOUND),
    Fault("λ squared", "law_core/model/substrate.py", "lam * xi.ravel()", "lam**2 * xi.ravel()", S1_SOUND),
    Fault("a label leaked", "law_core/model/cells.py", "    return Cell(shadows,", "    shadows[:, 0] = ensembles.x_c\n    return Cell(shadows,", slate("S1-void_label_leak")),
    Fault("unseeded cells", "law_core/model/cells.py", "default_rng(seed)", "default_rng()", slate("S1-void_nondeterministic")),
    Fault("one stream for all cells", "law_core/model/protocol.py", "self.seed + _thousandths(lam) + 7", "self.seed + 7", S1_SOUND),
    Fault("a threshold moved", "law_core/thresholds.py", "CONT_RESISTS = 0.10", "CONT_RESISTS = 0.12", S1_SOUND),
    Fault("a constant changed", "law_core/paper/synthetic.py", "fringe_width: float = 0.18", "fringe_width: float = 0.2", S0_SOUND),
    Fault("S1's grid transposed", "law_core/paper/synthetic.py", "np.meshgrid(axis, axis)", 'np.meshgrid(axis, axis, indexing="ij")', S1_SOUND),
    Fault("a sign flipped in the retarder", "law_core/optics/mueller.py", "cos * aligned.v - sin * aligned.u", "cos * aligned.v + sin * aligned.u", S2_SOUND),
    Fault("a sign flipped in the Airy function", "law_core/optics/diffraction.py", "airy(-np.outer", "airy(np.outer", S2_SOUND),
    Fault("the size floor dropped", "law_core/paper/physical.py", "thresholds.SIZE_FLOOR_UM)", "1.0)", slate("S2c-void_size_floor")),
    Fault("scored on the training rows", "law_core/readers/frozen/probes.py", "model.score(features[test], labels[test])", "model.score(features[train], labels[train])", S1_LAST),
    Fault("accuracy for disc", "law_core/readers/frozen/probes.py", "(score - majority) / (1 - majority)", "score", ("falsifiers/test_controls.py", "-k", "S2hh-shuffled-0")),
    Fault("the worse probe counts", "law_core/readers/frozen/reader.py", "best = max(fit.score", "best = min(fit.score", software("voids")),
    Fault("a stale cache: the data is not in the key", "law_core/readers/frozen/reader.py", "digest(data, labels,", "digest(labels,", software("probe_cache")),
    Fault("a stale cache: the checksum is not checked", "law_core/_support/store.py", "if checksum == digest(path.stem, body):", "if checksum:", software("probe_cache")),
    Fault("the bounds swapped", "law_core/readers/ideal/bank.py", "    return results\n", "    return results[::-1]\n", software("ideal_reader")),
    Fault("a shadow left in its own bank", "law_core/readers/ideal/bank.py", "_means(parts[:2,", "_means(parts[:3,", software("ideal_reader")),
    Fault("the kernel's width wrong", "law_core/readers/ideal/readouts.py", "width = self.width or", "width = 3 * self.width or", software("ideal_reader")),
    Fault("no noise on the ideal reader's queries", "law_core/readers/ideal/readouts.py", "rng.normal(0, self.width,", "rng.normal(0, 0,", software("ideal_reader")),
    Fault("a chain's shift ignores the prior", "law_core/readers/ideal/chains.py", "-np.inf, -np.vecdot(offsets,", "-np.inf, 0 * np.vecdot(offsets,", software("ideal_tools")),
    Fault("a chain accepts every redraw", "law_core/readers/ideal/readouts.py", "> needed[:, turn]", "> -np.inf", software("ideal_tools")),
    Fault("an informed bet ignores its risk", "law_core/readers/ideal/informed.py", "np.log(level) - bend *", "np.log(level) - 0 *", software("ideal_tools")),
    Fault("above and below swapped", "law_core/readers/ideal/reader.py", 'finding if flag("at_least", at_least) else ~finding', "~finding if at_least else finding", S1_IDEAL),
    Fault("the bet stops at any gain", "law_core/readers/ideal/reading.py", "-math.log(BANK_SHARE * alpha)", "math.log(BANK_SHARE * alpha)", software("ideal_reader")),
    Fault("one sub-unit means K", "law_core/claims/trial.py", "self.ideal.with_k(1)", "self.ideal", law("S2hp-unstable")),
    Fault("the gate looks at λ = 0", "law_core/gates.py", 'reader.compare("cont", reader.lambdas[-1]', 'reader.compare("cont", reader.lambdas[0]', slate("S0-ideal-resists")),
    Fault("a strategy draws nothing in scope", "adversarial_substrates/search/strategies.py", "if least_k <= k <= most_k]", "if k < 2]", law("search-lossy-resists")),
    Fault("a premise swapped for a weaker one", "falsifiers/test_discrete_unstable.py", "spec.assume(sortable)", "spec.assume(partial(sortable, slack=20))", law("search-sortable")),
    Fault("the floor forgets the noise", "law_core/claims/signature/moments.py", " + np.eye(dimensions)", "", software("signature")),
    Fault("the last chunk's grain", "law_core/claims/signature/moments.py", "grain = max(grain, ", "grain = max(0.0, ", software("signature")),
    Fault("the floor forgets K", "law_core/claims/signature/moments.py", "np.sqrt(k * weights)", "k * np.sqrt(weights)", software("signature")),
    Fault("a carrier loses its spread", "adversarial_substrates/grammar/spreads.py", "lambda field, s: field * phasor(s)", "lambda field, s: field * phasor(0 * s)", law("encoded-continuous-resists and not search")),
    Fault("undecided counts as passed", "law_core/verdicts.py", "return name if matches else UNDECIDED", "return name", software("verdict_tree")),
    Fault("a skipped law test stays green", "falsifiers/harness/plugin/closing.py", "    if lost:\n", "    if False:\n", software("outcomes")),
]
# fmt: on


def is_red(tree, part):
    command = [*PYTEST, "-x", "-p", "no:cacheprovider", *part]
    return measure(command, cwd=tree, home=state_folder(ROOT), codes=(0, 1)).code == 1


def main():
    # An edit of the same length within the same second would otherwise run from stale bytecode.
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    faults = [fault for fault in FAULTS if not sys.argv[1:] or fault.name in sys.argv[1:]]
    missed = 0
    with copy_of_tree() as tree:
        if unclean := [part for part in dict.fromkeys(fault.part for fault in faults) if is_red(tree, part)]:
            raise SystemExit(f"red with no fault planted: {unclean}")
        for fault in faults:
            path = tree / fault.file
            source = path.read_text("utf-8")
            path.write_text(planted(source, fault), "utf-8")
            caught = is_red(tree, fault.part)
            path.write_text(source, "utf-8")
            missed += not caught
            print(f"{'red   ' if caught else 'MISSED'} {fault.name}", flush=True)
    print(f"{len(faults) - missed} of {len(faults)} faults turned the suite red")
    raise SystemExit(bool(missed))


def planted(source, fault):
    if source.count(fault.old) != 1:
        raise ValueError(f"{fault.name}: {fault.old!r} stands {source.count(fault.old)} times in {fault.file}")
    return source.replace(fault.old, fault.new)


if __name__ == "__main__":
    main()
