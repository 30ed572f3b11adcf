"""A gate for your own repository: `pytest -n auto test_own_gate.py`."""

from ring import ring

from falsifiers import law_checks
from law_core import Substrate

position = Substrate("position", lambda units: (units.x_c + units.spread)[:, None], x_c=(-1, 1))


@law_checks(ring, lambdas=(0, 0.5, 1, 2), n=400)
def test_a_phase_resists(check):
    check()


@law_checks(position, reader="ideal", expected={"resists": "the mean of a position is the position"})
def test_a_position_survives(check):
    check()
