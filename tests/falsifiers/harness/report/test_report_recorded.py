"""The page for recorded data, where nothing bounds recovery from above."""

import report_samples as samples

from falsifiers.harness.report.html import render
from falsifiers.harness.report.plots import learning_figure, recovery_figure
from tests.support.report_samples import Page


def test_it_says_not_detected_and_never_resists():
    report = samples.recorded()
    html = render(report)
    page = Page(html)
    assert page.text.index("x_c is not detected above") < page.text.index("What the estimators found")
    assert "resist" not in " ".join([page.text, *page.plots, *page.attributes("alt")]).lower()
    assert "ideal reader" not in " ".join([page.text, *page.plots])
    assert report.status in page.text


def test_it_shows_each_estimator_its_null_and_the_detection_limit():
    (substrate,) = samples.recorded().substrates.values()
    page, result = Page(render(samples.recorded())), substrate.recorded
    for variable, readouts in result.readouts.items():
        assert result.statements[variable] in page.text
        for one in readouts:
            best = one.best
            assert (
                f"{best.score:.3f} [{best.low:.3f}, {best.high:.3f}] {one.null.score:.3f} {best.estimator}" in page.text
            )
    assert f"trials at λ = 1: {result.detection['disc'].weakest_caught:.3f}." in page.text
    assert "<b>left</b>" in page.text


def test_its_figures_have_no_band_and_show_the_learning_curve():
    (substrate,) = samples.recorded().substrates.values()
    assert not recovery_figure("", substrate).axes[0].collections
    lines = {line.get_label(): line for line in learning_figure(substrate.recorded).axes[0].lines}
    curve = substrate.recorded.readouts["cont"][-1].learning_curve
    assert lines["x_c: best estimator"].get_xydata().tolist() == [[point.rows, point.score] for point in curve]
