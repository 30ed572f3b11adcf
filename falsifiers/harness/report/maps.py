"""Where each variable is kept and lost, in words and as rows: at one K, and on a map over several."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from falsifiers.harness.report.schema import FrozenCurves, IdealCurves, Recovery, SubstrateReport
from falsifiers.harness.report.tables import Rows, typical_errors
from law_core import thresholds
from law_core.checks.survival import Fate, Survival
from law_core.claims.claim import VARIABLE_NAMES
from law_core.model.substrate import Variable

LEVELS: dict[Variable, str] = {
    "cont": f"x_c is kept at cont ≥ {thresholds.CONT_READABLE:.2f} and lost at cont ≤ {thresholds.CONT_RESISTS:.2f}.",
    "disc": f"x_d is kept at disc ≥ {thresholds.DISC_DETERMINED:.2f} and fails, or is lost, below that.",
}
CONTENTS: dict[Variable, str] = {"cont": "x_c: cont (and the typical error, in x_c's own units)", "disc": "x_d: disc"}


class Parts(NamedTuple):
    """A cell that a narrow page may break between its parts, and nowhere else."""

    parts: Sequence[str]

    def __str__(self) -> str:
        return " ".join(self.parts)


def answers(substrate: SubstrateReport) -> list[str]:
    """How far each variable is kept: a line for the substrate or, on a map, for each K."""
    at = {f"At K = {k}, ": own for k, own in substrate.by_k.items()} or {"": substrate}
    return [
        opening + " ".join(_in_words(variable, own, substrate.lambdas) for variable in own.fates)
        for opening, own in at.items()
        if own.fates
    ]


def _in_words(variable: Variable, own: Recovery, lambdas: Sequence[float]) -> str:
    survival: Survival = getattr(own.survives, variable)
    name, kept_to, lost_from = VARIABLE_NAMES[variable], survival.kept_to, survival.lost_from
    if kept_to == lambdas[-1] or lost_from == lambdas[0]:
        return f"{name} is {'kept' if lost_from is None else 'lost'} at every λ."
    unkept = "not shown to be kept" if own.fates[variable][0] == "undecided" else "not kept"
    kept = f"kept up to λ = {kept_to:g}" if kept_to else f"{unkept if kept_to is None else 'kept'} at λ = 0"
    # Under its gate a class is often still read far better than by chance, which "lost" would deny.
    ends = "lost" if variable == "cont" else "fails"
    lost = f"not shown to be lost at λ = {lambdas[-1]:g}" if lost_from is None else f"{ends} from λ = {lost_from:g}"
    return f"{name} is {kept}, and {lost}."


def closing(substrate: SubstrateReport) -> str:
    undecided = sum(fates.count("undecided") for own in substrate.by_k.values() for fates in own.fates.values())
    remedy = " A larger effort may settle a cell that is undecided." if undecided and substrate.ideal else ""
    return f"A map judges no gate or claim. For the law's verdict, check one K.{remedy}"


def key(substrate: SubstrateReport) -> str:
    """What the words of an answer mean."""
    alone = [] if substrate.ideal else ["The paper's probes read alone, and their low scores show no loss."]
    return " ".join([*(LEVELS[variable] for variable in substrate.fates), *alone])


def smallest_k(substrate: SubstrateReport) -> Rows:
    rows: Rows = [("λ", *(f"smallest K that keeps {VARIABLE_NAMES[variable]}" for variable in substrate.smallest_k))]
    for place, lam in enumerate(substrate.lambdas):
        cells = (
            _qualified(ks[place], {k: own.fates[variable][place] for k, own in substrate.by_k.items()})
            for variable, ks in substrate.smallest_k.items()
        )
        rows.append((f"{lam:g}", *cells))
    return rows


def _qualified(smallest: int | None, fates: Mapping[int, Fate]) -> str:
    """With each K that a reader would otherwise take to fail, if it is smaller, or to do as well, if it is larger."""
    undecided = [k for k, fate in fates.items() if fate == "undecided"]
    worse = [k for k, fate in fates.items() if smallest and k > smallest and fate in ("not kept", "lost")]
    remarks = [
        f"{what} at {', '.join(map(str, ks))}" for what, ks in (("undecided", undecided), ("not kept", worse)) if ks
    ]
    return f"{smallest or 'none'}" + (f" ({'; '.join(remarks)})" if remarks else "")


def recovery_maps(substrate: SubstrateReport) -> Iterator[tuple[str, Rows]]:
    """Under its title, each reader's map of each variable, with a row for each λ and a column for each K."""
    header = ("λ", *(f"K = {k}" for k in substrate.by_k))
    for variable in substrate.smallest_k:
        for reader, cells in (("the ideal reader", _brackets), ("the paper's probes", _scores)):
            columns = [cells(own, variable) for own in substrate.by_k.values()]
            if all(columns):
                rows = zip((f"{lam:g}" for lam in substrate.lambdas), *columns, strict=True)
                yield f"{CONTENTS[variable]}, by {reader}", [header, *rows]


def _brackets(own: Recovery, variable: Variable) -> list[Parts]:
    brackets = getattr(own.ideal, variable, None) or ()
    return _cells(map(str, brackets), _errors(own.ideal, variable), own.fates[variable]) if brackets else []


def _scores(own: Recovery, variable: Variable) -> list[Parts]:
    scores = getattr(own.frozen, variable, None) or ()
    return _cells((f"{score:.3f}" for score in scores), _errors(own.frozen, variable))


def _errors(curves: FrozenCurves | IdealCurves | None, variable: Variable) -> list[str]:
    return [f"({error})" for error in typical_errors(curves) if variable == "cont"]


def _cells(*parts: Iterable[str]) -> list[Parts]:
    return [Parts(cell) for cell in zip(*filter(None, parts), strict=True)]
