"""The page for recorded data, where nothing bounds recovery from above."""

from falsifiers.harness.report.html import render
from falsifiers.harness.report.plots import learning_figure, recovery_figure
from tests.support import report_samples as samples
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


def test_its_checks_are_its_own_and_its_bounds_are_filed_as_the_ideal_readers():
    report = samples.recorded()
    (substrate,) = report.substrates.values()
    gates = {check.key: (check.outcome, check.status) for check in report.checks if check.kind == "gate"}
    assert gates == {"recorded-fades": ("undecided", "passed"), "recorded-determined": ("holds", "passed")}
    assert substrate.gates == {"ideal": {"resists": "undecided", "determined": "holds"}}
    assert substrate.ideal.disc == [(one.best.low, None) for one in substrate.recorded.readouts["disc"]]
