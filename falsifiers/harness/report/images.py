"""Pictures as `data:` URIs, so that the page needs no other file."""

import base64
from collections.abc import Callable, Sequence
from io import BytesIO, StringIO
from typing import ParamSpec

import numpy as np
from matplotlib import rc_context, style
from matplotlib.figure import Figure
from matplotlib.image import imsave

from law_core.model.cell_facts import ShadowSample

Arguments = ParamSpec("Arguments")

# One wild value must not bleach the rest of a picture.
COLOUR_PERCENTILE = 98
PIXELS_PER_ROW = 3


def data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def svg(draw: Callable[Arguments, Figure], *args: Arguments.args, **kwargs: Arguments.kwargs) -> str:
    """Draw a figure as SVG: the same bytes each time, whatever the user's matplotlibrc says. Text stays text.

    Parameters
    ----------
    draw : callable
        Returns a matplotlib `Figure`. It is called here, so that it draws in the default style.
    *args, **kwargs
        Passed to `draw`.

    Returns
    -------
    str
        The SVG document.

    Examples
    --------
    >>> from falsifiers.harness.report.plots import recovery_figure
    >>> from falsifiers.harness.report.schema import SubstrateReport
    >>> "A title" in svg(recovery_figure, "A title", SubstrateReport(lambdas=[0, 2]))
    True
    """
    stream = StringIO()
    with style.context("default"), rc_context({"svg.fonttype": "none", "svg.hashsalt": "shadowlaw"}):
        draw(*args, **kwargs).savefig(
            stream, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    return stream.getvalue()


def figure_uri(draw: Callable[Arguments, Figure], *args: Arguments.args, **kwargs: Arguments.kwargs) -> str:
    return data_uri("image/svg+xml", svg(draw, *args, **kwargs).encode())


def shadow_uris(samples: Sequence[ShadowSample]) -> list[str]:
    """One heat map per sample, on one colour scale, so that a pattern which fades is seen to fade."""
    if not samples:
        return []
    # What all the rows share says nothing about the hidden variables, and would drown what does.
    centred = [np.array(sample.shadows) - np.mean(sample.shadows, axis=0) for sample in samples]
    sizes = np.abs(np.concatenate(centred, axis=None))
    limit = float(np.percentile(sizes, COLOUR_PERCENTILE) or sizes.max() or 1)
    uris = []
    for sample, rows in zip(samples, centred, strict=True):
        class_starts = PIXELS_PER_ROW * (np.flatnonzero(np.diff(sample.classes)) + 1)
        # NaN is drawn transparent, which rules a line between the classes.
        pixels = np.insert(rows.repeat(PIXELS_PER_ROW, axis=0), class_starts, np.nan, axis=0)
        stream = BytesIO()
        imsave(stream, pixels, vmin=-limit, vmax=limit, cmap="PuOr", origin="upper", metadata={"Software": "shadowlaw"})
        uris.append(data_uri("image/png", stream.getvalue()))
    return uris
