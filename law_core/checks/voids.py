"""The seven void gates (§3.6, §3.12.3). Each finding is true when the run may go on to the verdict tree."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from law_core import gates, thresholds
from law_core._support.store import Store
from law_core.checks.study import Study
from law_core.findings import Finding, all_of, fact
from law_core.model import arguments
from law_core.model.cell_facts import cell_digest, copies_of
from law_core.model.cells import frozen_ensembles
from law_core.model.substrate import Substrate
from law_core.readers import ReaderName
from law_core.readers.frozen.reader import score_cell

# Rounding differs between processors, by far less than this share of a cell's magnitude.
FINGERPRINT_TOLERANCE = 1e-6
REFIT_TOLERANCE = 1e-9
# Standard errors of a class share that are put down to chance.
SAMPLING_ALLOWANCE = 4
BLINDNESS_ROWS = 1021
# In noise widths, or in the shadow's own units where there is no noise: far above rounding, far below any reader.
BLINDNESS_TOLERANCE = 1e-6


def blind_to_x_c(substrate: Substrate, lambdas: Sequence[float]) -> Finding:
    """Exchange x_c between sub-units that keep everything else, and see whether any feature moves."""
    moved, widths = 0.0, substrate.noise_at(substrate.k).widths
    for lam in lambdas:
        units, twins = (substrate.trial_units(lam, BLINDNESS_ROWS) for _ in range(2))
        own = substrate.evaluate(units).astype(float)
        exchanged = substrate.evaluate(replace(twins, x_c=np.roll(twins.x_c, 1)))
        moved = max(moved, float(np.max(np.abs(substrate.features(own - exchanged)) / np.where(widths, widths, 1))))
    return fact(moved <= BLINDNESS_TOLERANCE, f"x_c moves a clean shadow by up to {moved:.1g} noise widths")


def clear_of(problems: Sequence[str], otherwise: str) -> Finding:
    """True if there are no problems, with `otherwise` for its evidence."""
    shown = "; ".join(problems[:5]) + (f"; and {len(problems) - 5} more" if len(problems) > 5 else "")
    return fact(not problems, shown or otherwise)


def frozen(study: Study) -> Finding:
    receipt = study.receipt
    if receipt is None:
        return fact(False, "the receipt has no entry for this substrate")
    changed = receipt.changed_constants(study.substrate, study.protocol)
    if changed:
        return clear_of(changed, "")
    moved = [
        f"the fingerprint of the cell at λ={lam:g} was {old:.8g} and is {facts.projection:.8g}"
        for lam, old in zip(study.protocol.lambdas, receipt.fingerprint, strict=True)
        for facts in [study.facts(lam)]
        if abs(facts.projection - old) > FINGERPRINT_TOLERANCE * facts.magnitude
    ]
    if moved:
        return fact(False, f"the generator has changed: {moved[0]}. {receipt.environment_note()}")
    return fact(True, "the constants and the generator are the receipt's")


def no_label_leak(study: Study) -> Finding:
    lambdas = study.protocol.lambdas
    facts = [study.facts(lam) for lam in lambdas]
    leaks = [f"at λ={lam:g} {leak}" for lam, cell in zip(lambdas, facts, strict=True) for leak in cell.leaks]
    constant = sorted(set.intersection(*(set(cell.constant_features) for cell in facts)))
    levels = np.array([[cell.constant_features[column] for column in constant] for cell in facts])
    leaks += [f"feature {constant[index]} is a copy of λ" for index in copies_of(np.array(lambdas), levels)]
    return clear_of(leaks, "no feature is a copy of a label")


def powered(study: Study, reader: ReaderName) -> Finding:
    if study.substrate.blind and study.substrate.x_d:
        blind = blind_to_x_c(study.substrate, study.protocol.lambdas)
        return all_of([blind, gates.readable(study.reader(reader), ["disc"])])
    return gates.readable(study.reader(reader))


def imbalance(drawn: Sequence[float], declared: Sequence[float], rows: int | None) -> str | None:
    """What is wrong with the shares of the classes, if anything. Given `rows`, sampling error is allowed for."""
    for share, meant in zip(drawn, declared, strict=True):
        chance = SAMPLING_ALLOWANCE * math.sqrt(meant * (1 - meant) / rows) if rows else 0
        allowed = thresholds.CLASS_SHARE_TOLERANCE + chance
        if round(abs(share - meant), 12) > allowed:
            return f"a class has {share:.3f} of the rows, not {meant:.3f} ± {allowed:.3f}"
    return None


def balanced(study: Study) -> Finding:
    rows = None if study.is_paper_leg else study.protocol.n
    problems = [
        f"at λ={lam:g} {problem}"
        for lam in study.protocol.lambdas
        if (problem := imbalance(study.facts(lam).class_shares, study.substrate.shares, rows))
    ]
    return clear_of(problems, "each class has its share of the rows")


def converged(study: Study) -> Finding:
    problems = [
        f"neither probe of {variable} converged at λ=0"
        for variable, families in study.scores(0.0).fits.items()
        if not any(fit.converged for fit in families.values())
    ]
    return clear_of(problems, "a probe of each variable converged at λ=0")


def draws_repeat(study: Study) -> Finding:
    problems = [
        f"two draws of the cell at λ={lam:g} differ"
        for lam in study.protocol.lambdas
        if cell_digest(study.draw(lam)) != study.facts(lam).digest
    ]
    return clear_of(problems, "every cell is the same when drawn again")


def fits_repeat(study: Study, lam: float) -> Finding:
    refit = score_cell(study.substrate, study.draw(lam), Store())
    problems = [
        f"{variable}(λ={lam:g}) by the {family} probe was {fit.score:.10f} and refits to {again:.10f}"
        for variable, families in study.scores(lam).fits.items()
        for family, fit in families.items()
        if abs((again := refit.fits[variable][family].score) - fit.score) > REFIT_TOLERANCE
    ]
    return clear_of(problems, f"the cell at λ={lam:g} scores the same when refitted without the cache")


def above_size_floor(study: Study) -> Finding:
    substrate, floor, problems = study.substrate, thresholds.SIZE_FLOOR_UM, []
    assert substrate.sizes
    for lam in study.protocol.lambdas:
        least, on_floor = np.inf, 0
        for _, units in frozen_ensembles(substrate, lam, study.protocol).chunks():
            sizes = arguments.sizes_output(substrate.name, substrate.sizes, units, len(units.spread))
            least, on_floor = min(least, sizes.min()), on_floor + int(np.sum(sizes == floor))
        if not least >= floor:
            problems.append(f"at λ={lam:g} a sub-unit measures {least:.3g} µm, under the floor of {floor:g} µm")
    share = on_floor / (study.protocol.n * substrate.k)
    return clear_of(problems, f"at λ={lam:g}, {share:.0%} of the sub-units sit on the size floor")
