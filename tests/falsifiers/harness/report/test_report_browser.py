"""The page in a real browser."""

import shutil

import pytest

from falsifiers.harness.report.files import write_report
from falsifiers.harness.report.schema import ClaimReport, Report
from tests.support import report_samples as samples

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")]

REPORTS = {
    "everything": lambda: samples.everything(samples.AWKWARD_NAMES),
    "one variable": samples.one_variable,
    "void": samples.unreadable,
    "recorded": samples.recorded,
}


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.mark.parametrize("count", [5, 6, 13])
def test_no_outcome_of_a_claim_is_out_of_sight(browser, tmp_path, count):
    own = samples.substrate(frozen=None, ideal=None, shadows=[], claims={"a": "violated"})
    claims = {"a": ClaimReport(standing="refuted", examples=9)}
    report = Report(complete=True, claims=claims, substrates={f"system-{place}": own for place in range(count)})
    write_report(report, None, tmp_path / "report.html")
    with browser.new_context(viewport={"width": 1280, "height": 800}, offline=True) as context:
        page = context.new_page()
        page.goto((tmp_path / "report.html").as_uri())
        assert page.locator("#claims td.violated:visible").count() == count
        assert page.locator("#claims .scroll").evaluate("box => box.scrollWidth <= box.clientWidth")


@pytest.mark.parametrize("width", [1200, 390])
def test_the_first_screen_has_the_answer_and_the_four_falsifiers(browser, tmp_path, width):
    write_report(samples.without_sketches(samples.as_the_ledger_has_it()), None, tmp_path / "report.html")
    with browser.new_context(viewport={"width": width, "height": 740}, offline=True) as context:
        page = context.new_page()
        page.goto((tmp_path / "report.html").as_uri())
        assert page.locator(".headline").inner_text().startswith("The law does not hold")
        assert page.locator(".falsifiers .tag").all_inner_texts() == ["fired"] * 4
        last = page.locator(".falsifiers li").last.bounding_box()
        assert last["y"] + last["height"] < 740
        page.locator(".headline a").click()
        assert 0 <= page.locator("#term-falsifier").bounding_box()["y"] + 1 < 740


def test_a_phone_shows_the_answer_of_a_map_first_and_its_tables_whole(browser, tmp_path):
    write_report(samples.mapped(), None, tmp_path / "report.html")
    with browser.new_context(viewport={"width": 390, "height": 800}, offline=True) as context:
        page = context.new_page()
        page.goto((tmp_path / "report.html").as_uri())
        assert page.locator(".answer").last.bounding_box()["y"] < 800
        overflows = page.locator(".scroll").evaluate_all("boxes => boxes.map(box => box.scrollWidth - box.clientWidth)")
        assert overflows == [0, 0, 0]


@pytest.mark.parametrize("width", [1280, 360])
@pytest.mark.parametrize("kind", REPORTS)
def test_the_page_works_offline_and_fits_the_screen(browser, tmp_path, kind, width):
    report, file = REPORTS[kind](), tmp_path / "report.html"
    write_report(report, None, file)
    requests, messages = [], []
    with browser.new_context(viewport={"width": width, "height": 800}, offline=True) as context:
        page = context.new_page()
        page.on("request", lambda request: requests.append(request.url))
        # A fetch that the page's own policy blocks shows up here, and not as a request.
        page.on("console", lambda message: messages.append(message.text))
        page.goto(file.as_uri())

        first, second = (card.bounding_box() for card in (page.locator("#verdict .verdict").all() * 2)[:2])
        assert page.locator(".headline, .answer").first.bounding_box()["y"] < 300
        if kind == "everything":
            assert (first["y"] == second["y"]) == (width == 1280)
        assert page.locator("#substrates h3 bdi").all_inner_texts() == list(report.substrates)

        page.locator("summary").first.click()
        assert page.locator("details table").first.is_visible()
        page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert not any(page.locator(".scroll").evaluate_all("all => all.map(box => box.scrollWidth > box.clientWidth)"))
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) >= 3 * len(report.substrates)
        assert all(widths)
    assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]
    assert messages == []
