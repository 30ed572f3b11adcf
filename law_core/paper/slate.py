"""The frozen slate: the paper's five legs, its predictions for them and the receipt of their run."""

from functools import cache
from pathlib import Path

from law_core._support.store import Store
from law_core.checks.prediction import CurveOutline, Prediction
from law_core.checks.receipt import Receipt
from law_core.checks.study import Study
from law_core.model.substrate import Substrate
from law_core.paper.physical import S2C, S2HH, S2HP
from law_core.paper.synthetic import S0, S1

SYNTHETIC = (S0, S1)
PHYSICAL = (S2C, S2HP, S2HH)
SLATE = (*SYNTHETIC, *PHYSICAL)

RECEIPT_PATH = Path(__file__).with_name("receipt.json")

_FLAT = CurveOutline(first=1, last=1, half_life=None)
# §3.5 and §3.12.4, locked before the paper's frozen run.
PREDICTIONS: dict[str, Prediction] = {
    "S0": {"cont": CurveOutline(first=0.75, last=0, half_life=0.75), "disc": _FLAT},
    "S1": {"cont": CurveOutline(first=0.98, last=0, half_life=1.5), "disc": _FLAT},
    "S2c": {"cont": CurveOutline(first=0.96, last=0.30, half_life=1.5)},
    "S2hp": {"disc": _FLAT},
    "S2hh": {"disc": _FLAT},
}


@cache
def slate_receipt() -> Receipt:
    return Receipt.load(RECEIPT_PATH)


def slate_study(leg: Substrate, fits: Store, run: Store) -> Study:
    return Study(leg, receipt=slate_receipt().substrates.get(leg.name), fits=fits, run=run, is_paper_leg=True)
