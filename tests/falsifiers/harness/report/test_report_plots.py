"""The figures draw the report's numbers, and nothing that was not measured."""

import base64
from io import BytesIO

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.image import imread

from falsifiers.harness.report.images import shadow_uris, svg
from falsifiers.harness.report.plots import recovery_figure
from law_core.model.cell_facts import ShadowSample
from tests.support import report_samples as samples


def drawn(figure):
    return {label: artist for artist, label in zip(*figure.axes[0].get_legend_handles_labels(), strict=True)}


def test_probes_band_and_gates_are_where_the_report_says():
    figure = recovery_figure("S1", samples.substrate())
    artists = drawn(figure)
    assert artists["x_c: paper's probes"].get_xydata().tolist() == [[0, 0.98], [1, 0.7], [2, 0.05]]
    corners = set(map(tuple, artists["x_c: ideal reader"].get_paths()[0].vertices))
    assert corners == {(0, 0.97), (0, 1), (1, 0.8), (1, 0.84), (2, 0.37), (2, 0.41)}
    assert {line.get_ydata()[0] for line in figure.axes[0].lines if line.get_linestyle() == ":"} == {0.95, 0.7, 0.1}


def test_each_measured_bracket_is_marked():
    figure = recovery_figure("", samples.substrate(frozen=None, ideal={"cont": [(0.9, 1), (0.5, 0.6), (0, 0.1)]}))
    [marks] = [line for line in figure.axes[0].lines if line.get_marker() == "_"]
    assert sorted(marks.get_xydata().tolist()) == [[0, 0.9], [0, 1], [1, 0.5], [1, 0.6], [2, 0], [2, 0.1]]


def test_no_band_is_drawn_without_an_upper_end():
    figure = recovery_figure("", samples.substrate(frozen=None, ideal={"cont": [(0.9, None), (0.5, None), (0, None)]}))
    assert list(drawn(figure)) == ["x_c: ideal reader, at least"]
    assert not figure.axes[0].collections


def test_a_score_below_chance_stays_in_view():
    figure = recovery_figure("", samples.substrate(frozen={"disc": [1, 0, -0.3]}, ideal=None))
    assert figure.axes[0].get_ylim()[0] < -0.3


def test_a_substrate_with_no_curves_still_has_a_figure():
    assert "no curve was measured" in svg(recovery_figure, "x", samples.substrate(frozen=None, ideal=None))


@pytest.mark.parametrize("name", ["from $5 to $6", "$\\frac{1}{$"])
def test_dollars_are_not_mathtext(name):
    assert f">{name}</text>" in svg(recovery_figure, name, samples.substrate())


def test_a_users_matplotlib_settings_do_not_reach_the_page():
    plain = svg(recovery_figure, "S1", samples.substrate())
    with mpl.rc_context({"text.usetex": True, "font.size": 30, "savefig.transparent": True}):
        assert svg(recovery_figure, "S1", samples.substrate()) == plain
        assert mpl.rcParams["font.size"] == 30


def pictures(*shadows):
    cells = [ShadowSample(lam=0, x_c=[0, 0], classes=[0, 1], shadows=rows) for rows in shadows]
    return [imread(BytesIO(base64.b64decode(uri.partition(",")[2]))) for uri in shadow_uris(cells)]


def test_shadows_share_one_colour_scale():
    strong, faded = pictures([[1.0], [-1.0]], [[0.01], [-0.01]])
    assert np.abs(strong[0] - strong[-1]).max() > 0.3
    assert np.abs(faded[0] - faded[-1]).max() < 0.05


def test_a_constant_shadow_is_blank_and_the_classes_are_ruled_apart():
    (picture,) = pictures([[3.0], [3.0]])
    assert picture[0, 0].min() > 0.9
    assert picture[:, 0, 3].tolist() == [1, 1, 1, 0, 1, 1, 1]
