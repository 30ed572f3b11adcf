"""One substrate's part of the report, from its records."""

from collections.abc import Mapping, Sequence
from typing import Any

from falsifiers.harness.report.schema import Family, FrozenCurves, IdealCurves, SubstrateReport
from law_core import gates, verdicts
from law_core.checks import audits
from law_core.checks.prediction import deviations
from law_core.checks.records import About, Record, leg_of
from law_core.model.substrate import Variable
from law_core.readers import Interval, ReaderName
from law_core.readers.frozen.reader import Scores


def substrate_report(about: About, records: Sequence[Record]) -> SubstrateReport:
    scores = [Scores.model_validate(data) for data in _cells(about, records, "frozen")]
    brackets = _cells(about, records, "ideal")
    best = {variable: [cell.best(variable) for cell in scores] for variable in about.variables if scores}
    bands = {variable: [Interval(*cell[variable]) for cell in brackets] for variable in about.variables if brackets}
    sweeps: list[Any] = [record.data for record in records if record.kind == "audit" and record.data]
    notes = [
        *(record.evidence for record in records if record.name == "void_size_floor" and record.truth),
        *(sweep["flag"] for sweep in sweeps[:1]),
        *(
            audits.weak_probe_flag(variable, about.lambdas, best[variable], bands[variable])
            for variable in best
            if bands
        ),
    ]
    samples: dict[float | None, Any] = {r.lam: r.data["sample"] for r in records if "sample" in r.data}
    tripped = {record.name for record in records if record.kind == "void" and record.truth is False}
    return SubstrateReport(
        **about.model_dump(include={"description", "formula", "lambdas", "n", "k", "noise", "seed"}),
        exploratory=about.prediction is None,
        verdicts={
            reader: verdicts.single(leg) if (leg := leg_of(records, reader)) else verdicts.INCOMPLETE
            for reader in about.plan
        },
        voids=[void for void in verdicts.VOIDS if void in tripped],
        gates={
            reader: {
                record.name: record.outcome for record in records if record.kind == "gate" and record.reader == reader
            }
            for reader in about.plan
        },
        frozen=_frozen_curves(about.lambdas, scores, best) if best else None,
        ideal=IdealCurves(cont=bands.get("cont"), disc=bands.get("disc")) if bands else None,
        claims={record.name: record.outcome for record in records if record.kind == "claim"},
        deviations=deviations(about.prediction or {}, about.lambdas, best),
        recovery_against_k=sweeps[0]["sweep"] if sweeps else {},
        notes=[note for note in notes if note],
        shadows=list(samples.values()),
    )


def _cells(about: About, records: Sequence[Record], reader: ReaderName) -> list[Any]:
    """The cells' data in grid order, or nothing if any is missing."""
    by_lam = {
        record.lam: record.data["figures"] for record in records if record.kind == "cell" and record.reader == reader
    }
    return [by_lam[lam] for lam in about.lambdas] if set(about.lambdas) <= set(by_lam) else []


def _frozen_curves(
    lambdas: Sequence[float], scores: Sequence[Scores], best: Mapping[Variable, list[float]]
) -> FrozenCurves:
    return FrozenCurves(
        cont=best.get("cont"),
        disc=best.get("disc"),
        families={
            variable: {
                family: Family(
                    scores=[cell.fits[variable][family].score for cell in scores],
                    converged=[cell.fits[variable][family].converged for cell in scores],
                )
                for family in families
            }
            for variable, families in scores[0].fits.items()
        },
        half_lives={variable: gates.half_life(lambdas, curve) for variable, curve in best.items()},
        crossover=gates.crossover_statistic(lambdas, best["cont"], best["disc"]) if len(best) == 2 else None,
    )
