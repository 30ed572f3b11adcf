"""The gates and voids on recorded data. Recovery can be shown to lie above a threshold, and never below."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from law_core import gates
from law_core.findings import Finding, fact
from law_core.readers import Interval
from law_core.recorded.layout import flag
from law_core.recorded.result import Detection, Readout
from law_core.substrate import Variable
from law_core.verdicts import Leg

NAMES: dict[Variable, str] = {"cont": "x_c", "disc": "x_d"}
# A learning curve that gains this much over its last tripling of rows has not levelled off.
STILL_RISING = 0.05


@dataclass(frozen=True)
class WitnessReader:
    """The smallest λ stands in for 0. With `trusting`, a score that falls short counts against the threshold."""

    readouts: Mapping[Variable, Sequence[Readout]]
    trusting: bool = False

    @property
    def substrate(self) -> "WitnessReader":
        return self

    @property
    def variables(self) -> Sequence[Variable]:
        return list(self.readouts)

    @property
    def lambdas(self) -> Sequence[float]:
        return [readout.lam for readout in self.readouts[self.variables[0]]]

    def compare(self, variable: Variable, lam: float, threshold: float, *, at_least: bool, shares: int = 1) -> Finding:
        # Only "above at every λ" is ever concluded, and that is wrong no more often than one of its parts.
        readout = self._at(variable, lam)
        best = readout.best
        truth = True if best.low > threshold else False if self.trusting and best.score < threshold else None
        side = "is above" if truth else "is not shown to be above"
        evidence = f"{variable}(λ={readout.lam:g}) {side} {threshold:.3g}: {_scored(readout)}"
        above = Finding(truth, best.score - threshold, evidence)
        return above if at_least else ~above

    def bounds(self, variable: Variable, lam: float) -> Interval:
        return Interval(self._at(variable, lam).best.low, None)

    def _at(self, variable: Variable, lam: float) -> Readout:
        return self.readouts[variable][self.lambdas.index(lam) if lam else 0]


@dataclass(frozen=True)
class Judgement:
    """A void's finding is true when the run may go on."""

    voids: Mapping[str, Finding]
    gates: Mapping[str, Finding]
    leg: Leg


def judge(readouts: Mapping[Variable, Sequence[Readout]], leaks: Sequence[str]) -> Judgement:
    reader = WitnessReader(readouts)
    more = f"; and {len(leaks) - 5} more" if len(leaks) > 5 else ""
    leaked = f"{'; '.join(leaks[:5])}{more}. Leave such columns out with --ignore, or name an id with {flag('group')}."
    voids = {
        "void_label_leak": fact(not leaks, leaked if leaks else "no feature is a copy of a label"),
        # The preflight asks about the witnesses and not about the data, so here their failure does count.
        "void_underpowered": gates.readable(WitnessReader(readouts, trusting=True)),
    }
    leg = Leg({name: (~finding).truth for name, finding in voids.items()})
    found = {}
    if "cont" in readouts:
        found["resists"] = gates.washed_out(reader)
        leg = replace(leg, resists=found["resists"].truth, continuous_survives=gates.continuous_survives(reader).truth)
    if "disc" in readouts:
        found["determined"] = gates.determined(reader)
        leg = replace(leg, determined=found["determined"].truth, discrete_decays=gates.discrete_decays(reader).truth)
    return Judgement(voids, found, leg)


def statement(variable: Variable, readout: Readout, detection: Detection) -> str:
    name, where, best = NAMES[variable], f"at λ = {readout.lam:g}", readout.best
    if best.low > 0:
        return f"{name} is detected {where}: recovery is at least {_down(best.low)} ({_scored(readout)})."
    if detection.weakest_caught is None:
        return f"{name} is not detected {where}, but nor was any planted signal, so this rules nothing out."
    # A score that is too uncertain to count as a detection must not be ruled out either.
    ceiling = max(detection.weakest_caught, best.score)
    return (
        f"{name} is not detected above {ceiling:.3f} {where}: a planted linear signal of "
        f"{detection.weakest_caught:.3f} was caught in {detection.trials} of {detection.trials} trials. "
        "Another reader might find more."
    )


def cautions(variable: Variable, readouts: Sequence[Readout]) -> list[str]:
    name, last = NAMES[variable], readouts[-1]
    notes = [
        f"shuffled labels of {name} were read at λ = {readout.lam:g}, so the rows may be related in a way that no "
        "group column shows"
        for readout in readouts
        if readout.null.low > 0
    ]
    before, after = last.learning_curve[-3], last.learning_curve[-1]
    if after.score - max(before.score, 0) > STILL_RISING:
        notes.append(
            f"the learning curve of {name} at λ = {last.lam:g} still rises, from {before.score:.2f} with "
            f"{before.rows:,} rows to {after.score:.2f} with {after.rows:,}: more rows may recover more"
        )
    return notes


def _scored(readout: Readout) -> str:
    best = readout.best
    return f"the {best.witness} witness scores {best.score:.3f} in [{_down(best.low)}, {_up(best.high)}]"


def _down(bound: float) -> str:
    return f"{math.floor(bound * 1000) / 1000:.3f}"


def _up(bound: float) -> str:
    return f"{math.ceil(bound * 1000) / 1000:.3f}"
