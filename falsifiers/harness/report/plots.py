"""The report's figures. Each is a `Figure` of its own, so none touches pyplot's state or needs a display."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from numpy.typing import ArrayLike

from falsifiers.harness.report.schema import SubstrateReport
from law_core import thresholds
from law_core._support.arrays import Floats
from law_core.checks.survival import Fate
from law_core.claims.claim import VARIABLE_NAMES
from law_core.model.substrate import Variable
from law_core.readers import Interval
from law_core.recorded.result import RecordedResult

# Okabe and Ito's vermilion and blue, which colour-blind readers can tell apart.
COLOURS: dict[Variable, str] = {"cont": "#d55e00", "disc": "#0072b2"}
MARKERS: dict[Variable, str] = {"cont": "o", "disc": "s"}
INK, RULE = "#30343a", "#b4b9c0"
# Inches. At this width the labels can still be read on a phone.
SIZE = (4.8, 3.7)
TITLE_COLUMNS = 48
# From dark to light, so that the order survives in grey.
FATE_COLOURS: dict[Fate, str] = {"kept": "#3fae8c", "not kept": "#f3dc9b", "lost": "#e2e4e8", "undecided": "white"}
# The most values of λ, and of K over all the panels, that a map labels.
MAP_ROWS, MAP_COLUMNS = 24, 10

Bands = Mapping[Variable, Sequence[Interval]]


def figure_of(name: str, substrate: SubstrateReport) -> Figure:
    return (map_figure if substrate.by_k else recovery_figure)(name, substrate)


def recovery_figure(name: str, substrate: SubstrateReport) -> Figure:
    """Draw recovery against spread: the paper's probes as points, the ideal reader as a band, and the gates.

    Parameters
    ----------
    name : str
        The title, or "" for none.
    substrate : SubstrateReport
        One of a report's `substrates`. Lower bounds with no upper end are drawn as arrowheads.

    Returns
    -------
    matplotlib.figure.Figure
        A figure that pyplot does not know of.

    Examples
    --------
    >>> fading = SubstrateReport(lambdas=[0, 1, 2], frozen={"cont": [0.98, 0.6, 0.05]})
    >>> recovery_figure("A fading phase", fading).savefig("fading.png")
    """
    figure, axes = _canvas(name, "spread λ")
    lambdas, variables = substrate.lambdas, []
    for variable in COLOURS:
        scores, brackets = (getattr(curves, variable, None) for curves in (substrate.frozen, substrate.ideal))
        if brackets:
            reader = "best estimator" if substrate.recorded else "ideal reader"
            _band(axes, lambdas, brackets, variable, reader)
        if scores:
            _points(axes, lambdas, scores, variable, "paper's probes")
        if scores or brackets:
            variables.append(variable)
    if not variables:
        axes.text(0.5, 0.5, "no curve was measured", color=INK, ha="center", transform=axes.transAxes)
    _gates(axes, variables)
    return _finished(figure, axes)


def map_figure(name: str, substrate: SubstrateReport) -> Figure:
    """A panel for each variable, laid out as the tables are: a row for each λ and a column for each K."""
    lambdas, ks, variables = substrate.lambdas, list(substrate.by_k), list(substrate.smallest_k)
    height = 1.6 + 0.3 * bool(name) + 0.24 * min(max(len(lambdas), 4), MAP_ROWS)
    figure = Figure(figsize=(SIZE[0], height), facecolor="white", layout="constrained")
    panels = figure.subplots(1, len(variables), sharey=True, squeeze=False)[0]
    for axes, variable in zip(panels, variables, strict=True):
        for column, own in enumerate(substrate.by_k.values()):
            for row, fate in enumerate(own.fates[variable]):
                axes.add_patch(Rectangle((column - 0.47, row - 0.45), 0.94, 0.9, **_fate_style(fate)))
        rows = [row for row, k in enumerate(substrate.smallest_k[variable]) if k]
        columns = [ks.index(k) for k in substrate.smallest_k[variable] if k]
        (dots,) = axes.plot(columns, rows, "o", color=INK, markersize=4, label="smallest K that keeps it")
        axes.set_title(VARIABLE_NAMES[variable], color=INK, fontsize=11)
        axes.set_xlabel("sub-units K", color=INK, labelpad=2)
        axes.set_xticks(*_thinned(ks, MAP_COLUMNS // len(variables)))
        axes.set_yticks(*_thinned(lambdas, MAP_ROWS))
        axes.set(xlim=(-0.5, len(ks) - 0.5), ylim=(len(lambdas) - 0.5, -0.5), frame_on=False)
        axes.tick_params(length=0, labelcolor=INK, labelsize=9.5)
    panels[0].set_ylabel("spread λ", color=INK, labelpad=2)
    if name:
        figure.suptitle(_shortened(name), color=INK, fontsize=11, parse_math=False, usetex=False)
    handles = [*(Patch(label=fate, **_fate_style(fate)) for fate in FATE_COLOURS), dots]
    figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False, fontsize=9.5, labelcolor=INK)
    return figure


def _fate_style(fate: Fate) -> dict[str, Any]:
    hatch = "////" if fate == "undecided" else None
    return {"facecolor": FATE_COLOURS[fate], "edgecolor": RULE, "linewidth": 0, "hatch": hatch}


def _thinned(values: Sequence[float], most: int) -> tuple[range, list[str]]:
    """The places and labels of evenly spaced ticks."""
    places = range(0, len(values), math.ceil(len(values) / most))
    return places, [f"{values[place]:g}" for place in places]


def comparison_figure(lambdas: Sequence[float], average: Bands, others: Mapping[str, Bands]) -> Figure:
    """The average's brackets, beside those that explain them: of one sub-unit alone, or of a twin."""
    figure, axes = _canvas("", "spread λ")
    for variable, brackets in average.items():
        _band(axes, lambdas, brackets, variable, "the average")
        for label, bands in others.items():
            if variable in bands:
                _whiskers(axes, lambdas, bands[variable], variable, label)
    _gates(axes, list(average))
    return _finished(figure, axes)


def features_figure(x_c: Floats, features: Floats) -> Figure:
    """Some features of one clean sub-unit against x_c, each scaled to a lane of its own."""
    figure, axes = _canvas("", "x_c", "features of one sub-unit")
    axes.set_position((0.115, 0.14, 0.85, 0.84))
    for lane, feature in enumerate(features.T):
        scaled = (feature - feature.min()) / (np.ptp(feature) or 1)
        axes.plot(x_c, lane + 0.8 * scaled, color=COLOURS["cont"], linewidth=0.7)
    axes.set_yticks([])
    return figure


def learning_figure(recorded: RecordedResult) -> Figure:
    """At the largest λ, the best estimator's score against the rows that it learnt from, and on shuffled labels."""
    figure, axes = _canvas("", "rows learnt from")
    for variable, (*_, readout) in recorded.readouts.items():
        curve = readout.learning_curve
        _points(axes, [point.rows for point in curve], [point.score for point in curve], variable, "best estimator")
        shuffled = _label(variable, "shuffled labels")
        axes.axhline(readout.null.score, color=COLOURS[variable], linestyle="--", linewidth=0.8, label=shuffled)
    axes.set_xlim(left=0)
    return _finished(figure, axes)


def _canvas(title: str, x_label: str, y_label: str = "recovery") -> tuple[Figure, Axes]:
    # Fixed margins, because a layout engine would draw every figure twice.
    figure = Figure(figsize=SIZE, facecolor="white")
    axes = figure.add_axes((0.135, 0.27, 0.76, 0.64 if title else 0.71), facecolor="white")
    if title:
        axes.set_title(_shortened(title), loc="left", color=INK, fontsize=11, parse_math=False, usetex=False)
    axes.set_xlabel(x_label, color=INK, labelpad=2)
    axes.set_ylabel(y_label, color=INK, labelpad=2)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(RULE)
    axes.tick_params(color=RULE, labelcolor=INK, labelsize=9.5)
    axes.locator_params(nbins=5)
    return figure, axes


def _shortened(title: str) -> str:
    first, *rest = textwrap.wrap(title, TITLE_COLUMNS)
    return first + "…" * bool(rest)


def _finished(figure: Figure, axes: Axes) -> Figure:
    # A score is negative, without limit, where a reader does worse than chance.
    axes.set_ylim(np.clip(axes.dataLim.y0, -1, 0) - 0.04, 1.04)
    handles, labels = axes.get_legend_handles_labels()
    if handles:
        by_label = dict(sorted(zip(labels, handles, strict=True), key=lambda entry: entry[0]))
        figure.legend(
            list(by_label.values()),
            list(by_label),
            loc="upper center",
            bbox_to_anchor=(0.5, 0.15),
            ncols=2,
            frameon=False,
            fontsize=9.5,
            labelcolor=INK,
            columnspacing=1.2,
        )
    return figure


def _label(variable: Variable, reader: str) -> str:
    return f"{VARIABLE_NAMES[variable]}: {reader}"


def _band(axes: Axes, x: Sequence[float], brackets: Sequence[Interval], variable: Variable, reader: str) -> None:
    colour, lows = COLOURS[variable], [bracket.low for bracket in brackets]
    highs = [bracket.high for bracket in brackets if bracket.high is not None]
    if len(highs) < len(lows):
        # A band would suggest an upper end, and there is none. The arrowheads say "this or more".
        axes.plot(x, lows, color=colour, marker="^", markersize=6, label=_label(variable, f"{reader}, at least"))
        return
    face, edge = to_rgba(colour, 0.35), to_rgba(colour, 0.6)
    axes.fill_between(x, lows, highs, label=_label(variable, reader), facecolor=face, edgecolor=edge, linewidth=1)
    # The band between two λ is only drawn, so a bar marks each bracket that was measured.
    axes.vlines(x, lows, highs, color=colour, linewidth=1)
    axes.plot([*x, *x], [*lows, *highs], color=colour, linestyle="none", marker="_", markersize=5)


def _whiskers(axes: Axes, x: Sequence[float], brackets: Sequence[Interval], variable: Variable, reader: str) -> None:
    lows, highs = np.array([(bracket.low, bracket.high or bracket.low) for bracket in brackets]).T
    axes.vlines(x, lows, highs, color=COLOURS[variable], linewidth=0.9)
    _points(axes, x, (lows + highs) / 2, variable, reader, linestyle="--")


def _points(axes: Axes, x: ArrayLike, y: ArrayLike, variable: Variable, reader: str, linestyle: str = "-") -> None:
    axes.plot(
        x,
        y,
        label=_label(variable, reader),
        color=COLOURS[variable],
        linestyle=linestyle,
        linewidth=1.2,
        marker=MARKERS[variable],
        markersize=4,
        markerfacecolor="white",
    )


def _gates(axes: Axes, variables: Sequence[Variable]) -> None:
    """Each gate is a dotted level. Those of x_c are drawn only at the end of the grid where they apply."""
    gates: list[tuple[Variable, float, str, tuple[float, float]]] = [
        ("disc", thresholds.DISC_DETERMINED, "≥", (0, 1)),
        ("cont", thresholds.CONT_READABLE, "≥", (0, 0.12)),
        ("cont", thresholds.CONT_RESISTS, "≤", (0.8, 1)),
    ]
    for variable, level, sign, (start, stop) in gates:
        if variable in variables:
            axes.axhline(level, start, stop, color=COLOURS[variable], linestyle=":", linewidth=1.2)
            x, y, align = (1.01, level, "center") if stop == 1 else (0.01, level - 0.015, "top")
            where = axes.get_yaxis_transform()
            axes.text(
                x, y, f"gate\n{sign}{level:.2f}", color=COLOURS[variable], fontsize=8.5, va=align, transform=where
            )
