import pytest
from playwright.sync_api import sync_playwright

from eigen_ray.document import Document
from eigen_ray.record import Record, Value
from eigen_ray.reports.overlays import overlay_page
from eigen_ray.schema import Schema
from tests.support.commands import program
from tests.support.files import picture

MARKUP = '"><script>document.title = "run"</script><b>'
OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]


@pytest.mark.slow
def test_a_box_lies_over_its_value_and_markup_stays_text(tmp_path):
    picture().save(tmp_path / "scan.png")
    schema = Schema(name="x", fields={"name": "text", "total": "amount"})
    value = Value(MARKUP, MARKUP, 1, [0.25, 0.5, 0.75, 0.7], [0], 0.9)
    record = Record.of(Document(MARKUP, str(tmp_path / "scan.png")), schema, {"name": [value]})
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=OFFLINE)
        page = browser.new_page()
        page.set_content(overlay_page("Title", "Caption", [record], schema))
        image, mark = (page.locator(tag).bounding_box() for tag in ("img", "mark"))
        assert page.locator("dd span").inner_text() == page.locator("h2").inner_text() == MARKUP
        assert (page.title(), page.locator("script, b").count()) == ("Title", 0)
        assert page.locator("dd").last.inner_text() == "not found"
    placed = [
        (mark["x"] - image["x"]) / image["width"],
        (mark["y"] - image["y"]) / image["height"],
        mark["width"] / image["width"],
        mark["height"] / image["height"],
    ]
    assert placed == pytest.approx([0.25, 0.5, 0.5, 0.2], abs=0.01)
