"""A receipt: what was frozen, what was predicted and, once there is a run, its figures."""

from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import ClassVar, Self

import numpy as np
from pydantic import JsonValue, model_validator

from law_core import thresholds
from law_core._support.documents import Document, Model
from law_core.checks.prediction import Prediction
from law_core.model.cell_facts import irregular_weights
from law_core.model.noise import Form, in_words, widths_of
from law_core.model.protocol import Protocol
from law_core.model.substrate import Substrate, Variable
from law_core.readers import Interval
from law_core.readers.frozen import settings
from law_core.readers.frozen.reader import Scores, library_versions

# Least squares repeats to rounding; an MLP's training moves with the processor.
FAMILY_TOLERANCE = {"linear": 0.001, "mlp": 0.01}


class ReceiptEntry(Model):
    """One substrate's entry. Every curve has one item per λ."""

    constants: Mapping[str, JsonValue]
    versions: Mapping[str, str]
    # A fixed projection of each frozen cell: it moves with any change to the generator that reaches the data.
    fingerprint: Sequence[float]
    prediction: Prediction
    figures: Mapping[Variable, Mapping[str, Sequence[float]]] = {}
    brackets: Mapping[Variable, Sequence[Interval]] = {}

    @model_validator(mode="after")
    def _curves_span_the_grid(self) -> Self:
        grid = self.constants.get("lambdas")
        curves = [self.fingerprint, *self.brackets.values(), *(c for by in self.figures.values() for c in by.values())]
        if not isinstance(grid, list) or any(len(curve) != len(grid) for curve in curves):
            raise ValueError("every curve needs one item for each of the constants' lambdas")
        return self

    def changed_constants(self, substrate: Substrate, protocol: Protocol) -> list[str]:
        # A threshold or a probe setting that a later release adds does not void the receipts before it.
        now = {
            name: value
            for name, value in constants_of(substrate, protocol).items()
            if name in self.constants or not name.startswith(("threshold.", "probe."))
        }
        return [
            f"{name} was {self.constants.get(name, 'unset')} and is {now.get(name, 'unset')}"
            for name in sorted({*self.constants, *now})
            if self.constants.get(name) != now.get(name)
        ]

    def moved_figures(self, lam: float, scores: Scores) -> list[str]:
        moved = []
        for variable, families in scores.fits.items():
            for family, fit in families.items():
                curve, index = self.figures.get(variable, {}).get(family), self._index(lam)
                # Under 0 a score only says how badly a probe overfits, and the paper floors it.
                if (
                    curve
                    and index is not None
                    and abs(max(0, fit.score) - max(0, curve[index])) > FAMILY_TOLERANCE[family]
                ):
                    moved.append(
                        f"{variable}(λ={lam:g}) by the {family} probe was {curve[index]:.4f} and is {fit.score:.4f}"
                    )
        return moved

    def moved_brackets(self, lam: float, brackets: Mapping[Variable, Interval]) -> list[str]:
        moved = []
        for variable, new in brackets.items():
            curve, index = self.brackets.get(variable), self._index(lam)
            if curve and index is not None and _are_disjoint(old := curve[index], new):
                moved.append(f"{variable}(λ={lam:g}) by the ideal reader was {old} and is {new}")
        return moved

    def environment_note(self) -> str:
        """Tells a changed environment from a changed law."""
        changed = [
            f"{name} {self.versions.get(name)} → {now}"
            for name, now in library_versions().items()
            if self.versions.get(name) != now
        ]
        if changed:
            return f"The libraries differ from the receipt's ({', '.join(changed)}), which may be the cause."
        return "The libraries are the receipt's own, so they are not the cause."

    def _index(self, lam: float) -> int | None:
        grid = self.constants["lambdas"]
        return grid.index(lam) if isinstance(grid, list) and lam in grid else None


def _are_disjoint(a: Interval, b: Interval) -> bool:
    return (b.high is not None and a.low > b.high) or (a.high is not None and b.low > a.high)


class Receipt(Document):
    kind_of_file: ClassVar[str] = "receipt"

    substrates: Mapping[str, ReceiptEntry]


def constants_of(substrate: Substrate, protocol: Protocol) -> dict[str, JsonValue]:
    """Everything named that a verdict depends on. What has no name, such as a matrix, shows in the fingerprint."""
    return {
        "lambdas": list(protocol.lambdas),
        "n": protocol.n,
        "seed": protocol.seed,
        "k": substrate.k,
        "noise": _noise_constant(substrate.noise),
        "x_c": substrate.prior.constant if substrate.x_c else None,
        "x_d": list(substrate.x_d) if substrate.x_d else None,
        "population": substrate.population if isinstance(substrate.population, str) else "custom",
        **({} if substrate.has_equal_shares else {"shares": list(substrate.shares)}),
        **{name: count for name in ("draws", "shared") if (count := getattr(substrate, name))},
        **({} if substrate.unit_noise is None else {"unit_noise": _noise_constant(substrate.unit_noise)}),
        **({"blind": True} if substrate.blind else {}),
        **({"probe.raw_x_c": substrate.raw_x_c} if substrate.x_c else {}),
        **{f"generator.{name}": value for name, value in substrate.constants.items()},
        **_module_constants("threshold", thresholds),
        **_module_constants("probe", settings),
    }


def _noise_constant(form: Form | str) -> JsonValue:
    if not isinstance(form, np.ndarray):
        return form if isinstance(form, float) else in_words(form)
    # The cells' fingerprint is deaf to the noise on a feature that is in much smaller units than the others.
    widths = np.asarray(widths_of(form))
    units, weights = np.where(widths, widths, 1), irregular_weights(len(widths))
    checksum = weights @ np.where(widths, np.log(units), -1000)
    if form.ndim == 2:
        checksum += weights @ (form / units / units[:, None]) @ weights
    return f"{in_words(form)}, with the checksum {round(float(checksum), 4) + 0:.4f}"


def _module_constants(prefix: str, module: ModuleType) -> dict[str, JsonValue]:
    return {f"{prefix}.{name.lower()}": value for name, value in vars(module).items() if name.isupper()}
