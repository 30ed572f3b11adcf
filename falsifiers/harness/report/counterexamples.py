"""A claim's counterexamples, with all that a reader who has only the page needs to see and replay them."""

import json
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from adversarial_substrates import describe
from adversarial_substrates.build import build
from adversarial_substrates.ledger import CONSTRUCTED, packaged_ledger
from adversarial_substrates.member import Member, load_subject
from adversarial_substrates.spec import Spec
from falsifiers.catalogue import CLAIMS
from falsifiers.harness.report import plots
from falsifiers.harness.report.images import figure_uri
from falsifiers.harness.report.schema import Report
from falsifiers.harness.report.wording import as_argument
from law_core._support.errors import InvalidInput
from law_core._support.streams import spawned
from law_core.model.protocol import FROZEN
from law_core.model.substrate import Substrate
from law_core.readers.ideal.effort import SCREEN
from law_core.readers.ideal.reader import IdealReader

# A sketch illustrates a verdict that was confirmed elsewhere, so it may be rough, and it must be quick.
SKETCH_LAMBDAS = tuple(share * FROZEN.lambdas[-1] for share in (0, 0.125, 0.25, 0.5, 1))
MOST_SKETCHES_PER_CLAIM = 3
# A large substrate gets fewer rows, and so wider brackets, to keep rows × K × features within this.
MOST_BLOCK_VALUES = 2**23
MOST_ROWS, LEAST_ROWS = 1024, 128
FEATURES_SHOWN = 4
# A fast carrier is shown over this many radians each side of 0, since all of it would be a blur.
RADIANS_SHOWN = 25


@dataclass(frozen=True)
class ShownCounterexample:
    """`remark` says why the spec or its plot is missing."""

    name: str
    evidence: str
    replay: str
    sentence: str = ""
    formula: str = ""
    plot: str = ""
    caption: str = ""
    remark: str = ""


def counterexamples_of(claim_id: str, report: Report) -> list[ShownCounterexample]:
    # A search may find again what is already banked.
    paths: dict[str, Path] = {}
    for path in map(Path, report.claims[claim_id].counterexamples):
        paths.setdefault(path.name, path)
    return [
        _counterexample(claim_id, path, _evidence(path, claim_id, report), sketched=place < MOST_SKETCHES_PER_CLAIM)
        for place, path in enumerate(paths.values())
    ]


def _counterexample(claim_id: str, path: Path, evidence: str, *, sketched: bool) -> ShownCounterexample:
    try:
        spec = load_subject(path)
    except InvalidInput as error:
        return ShownCounterexample(path.stem, evidence, _check_command(as_argument(path), claim_id), remark=str(error))
    if isinstance(spec, Member):
        replay = f"{_check_command(as_argument(path), claim_id)} --family FILE.py:NAME"
        remark = "Its code is your own, which a report never runs, so it is not plotted."
        return ShownCounterexample(spec.name, evidence, replay, describe.sentence(spec), remark=remark)
    sentence, file, substrate = describe.sentence(spec), f"{spec.name}.json", build(spec)
    # A replay says this in its evidence. A hunt replays nothing, and shows the ledger's spec where it found none.
    if not evidence and packaged_ledger().is_constructed(claim_id, path):
        sentence += f" This substrate was {CONSTRUCTED}."
    plot = caption = remark = ""
    if not sketched:
        remark = f"Only a claim's first {MOST_SKETCHES_PER_CLAIM} counterexamples are plotted."
    elif _affordable_rows(substrate) < LEAST_ROWS:
        remark = "This substrate is too large to plot in passing."
    else:
        plot, caption = _sketch(claim_id, spec, substrate)
    brief = json.dumps({"version": spec.version, **spec.model_dump(exclude_defaults=True)})
    save = f"{shlex.join(['echo', brief])} > {shlex.quote(file)}"
    replay = f"{save}\n{_check_command(file, claim_id)}"
    return ShownCounterexample(spec.name, evidence, replay, sentence, describe.formula(spec), plot, caption, remark)


def _check_command(file: str, claim_id: str) -> str:
    # The probes take up to a minute, and most claims have no use for them.
    quick = ["--reader", "ideal"] if claim_id in CLAIMS and CLAIMS[claim_id].reader == "ideal" else []
    return shlex.join(["shadowlaw", "check", file, "--claim", claim_id, *quick])


def _evidence(path: Path, claim_id: str, report: Report) -> str:
    if hunt := report.claims[claim_id].hunt:
        return next((found.evidence for found in hunt.mechanisms if found.spec == str(path)), "")
    checks = [check for check in report.checks if check.subject == claim_id]
    # A report that has no `spec` fields still names a replay after its file.
    own = (check for check in checks if check.spec == str(path) or (check.kind, check.key) == ("replay", path.stem))
    return next((check.measured or check.evidence for check in own), "")


def _affordable_rows(substrate: Substrate) -> int:
    return min(MOST_ROWS, MOST_BLOCK_VALUES // (substrate.k * substrate.width))


def _sketch(claim_id: str, spec: Spec, substrate: Substrate) -> tuple[str, str]:
    claim = CLAIMS.get(claim_id)
    if claim and claim.single_unit and spec.continuous:
        reach = min(1, RADIANS_SHOWN / spec.continuous.rate)
        caption = f"Features of one sub-unit with no spread and no noise, over {reach:.0%} of the range of x_c."
        return _features(substrate, reach), caption
    rows = _affordable_rows(substrate)
    effort = replace(SCREEN, name="sketch", blocks=(rows, 2 * rows), levels=())
    reader = IdealReader(substrate, SKETCH_LAMBDAS, effort, FROZEN.seed)
    if claim and claim.encoded and substrate.twin:
        others = {"its twin": _bands(IdealReader(substrate.twin, SKETCH_LAMBDAS, effort, FROZEN.seed))}
    else:
        others = {"one sub-unit": _bands(reader.with_k(1))} if substrate.k > 1 else {}
    caption = "A rough sketch by the ideal reader, with 99% brackets."
    return figure_uri(plots.comparison_figure, SKETCH_LAMBDAS, _bands(reader), others), caption


def _bands(reader: IdealReader) -> plots.Bands:
    return {v: [reader.bracket(v, lam) for lam in reader.lambdas] for v in reader.substrate.variables}


def _features(substrate: Substrate, reach: float) -> str:
    x_c = np.linspace(-reach, reach, 801)
    units = substrate.units(x_c, np.zeros(len(x_c), int), np.zeros((len(x_c), 1)), 0.0, spawned(0, "sketch"))
    features = substrate.evaluate(units).astype(float)
    liveliest = np.argsort(-features.std(axis=0).round(1), kind="stable")[:FEATURES_SHOWN]
    return figure_uri(plots.features_figure, x_c, features[:, liveliest])
