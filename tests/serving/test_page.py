import pytest
from playwright.sync_api import expect

from eigen_ray.reading.wordfile import format_words
from tests.support.files import pdf
from tests.support.pages import document

pytestmark = pytest.mark.slow
MARKUP = "<img/src=x/onerror=alert(1)>"


def upload(page, name, data):
    page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": data})


def test_a_file_is_shown_with_its_boxes_linked_to_its_values(server, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(str(server.client.base_url))
    expect(page.locator("option")).to_have_text(["shop", "slow"])
    dropped = page.evaluate_handle(
        """bytes => { const held = new DataTransfer();
        held.items.add(new File([new Uint8Array(bytes)], "a.pdf")); return held }""",
        list(pdf()),
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    page.locator("dd", has_text="19.08").hover()
    expect(page.locator("mark.lit")).to_have_attribute("title", "total: 19.08")

    upload(
        page, "a.jsonl", format_words(document(f"clerk {MARKUP}\ntotal 1.00", id=MARKUP)).encode()
    )
    expect(page.locator("h2")).to_have_text(MARKUP, timeout=30_000)
    assert page.locator("img").count() == 1

    upload(page, "a.txt", b"plain")
    expect(page.locator(".review")).to_contain_text("not a PDF")
    assert all(url.startswith((str(server.client.base_url), "data:")) for url in asked)
