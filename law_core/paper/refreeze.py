"""Rewrite the slate's receipt after a deliberate change: `python -m law_core.paper.refreeze`."""

from pathlib import Path

from law_core._support.store import Store, state_folder
from law_core.checks.receipt import Receipt, ReceiptEntry
from law_core.checks.study import Study
from law_core.paper.slate import PREDICTIONS, RECEIPT_PATH, SLATE
from law_core.readers import Interval


def with_figures(study: Study) -> ReceiptEntry:
    grid, variables = study.protocol.lambdas, study.substrate.variables
    figures = {
        variable: {
            family: [round(study.scores(lam).fits[variable][family].score, 5) for lam in grid]
            for family in study.scores(0.0).fits[variable]
        }
        for variable in variables
    }
    brackets = {v: [_rounded(study.brackets(lam)[v]) for lam in grid] for v in variables}
    return study.freeze(PREDICTIONS[study.substrate.name]).model_copy(update={"figures": figures, "brackets": brackets})


def _rounded(bracket: Interval) -> Interval:
    return Interval(round(bracket.low, 3), bracket.high and round(bracket.high, 3))


if __name__ == "__main__":
    fits = Store(state_folder(Path.cwd()) / "cache")
    Receipt(substrates={leg.name: with_figures(Study(leg, fits=fits)) for leg in SLATE}).save(RECEIPT_PATH)
