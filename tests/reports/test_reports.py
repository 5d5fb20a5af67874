"""The three reports in Chromium, made of documents whose words and names are markup."""

import json

import pytest

import eigen_ray
from eigen_ray import EigenRayError
from eigen_ray.reading.wordfile import format_words
from tests.support.pages import document

pytestmark = pytest.mark.slow

MARKUP = "\"><script>document.title='run'</script><u>"
RULES = """
@votes_for("clerk")
def after_clerk(page):
    return page.right_of(page.phrase("clerk"))

@votes_for("total", precision=0.6)
def any_amount(page):
    return page.typed("amount")
"""


@pytest.fixture
def shown(shop, page):
    """Runs a function on three sales: one right, one with a wrong total, one with none printed."""
    shop.add_rules(RULES)
    words, labels, report = (shop.folder / n for n in ("words.jsonl", "labels.jsonl", "r.html"))
    text = f"clerk {MARKUP}\ntea      4.00\ntotal    9.00\ncash     20.00"
    totals = {f"{MARKUP}{n}": total for n, total in enumerate(["9.00", "4.00", "77.00"])}
    words.write_text("\n".join(format_words(document(text, id=id)) for id in totals))
    rows = ({"id": id, "fields": {"total": t, "clerk": MARKUP}} for id, t in totals.items())
    labels.write_text("\n".join(map(json.dumps, rows)))

    def show(function):
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        if function is eigen_ray.extract:
            result = list(function(shop.type, words, report=report))
        else:
            result = function(shop.type, words, labels=labels, report=report)
        page.goto(report.as_uri())
        assert MARKUP in page.locator("body").inner_text()
        assert (page.title() != "run", page.locator("u").count()) == (True, 0)
        assert [url for url in requested if not url.startswith("data:")] == [report.as_uri()]
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
        return result

    return show


def test_a_box_lies_over_its_value_and_lights_up_with_it(shown, page):
    first, *_ = shown(eigen_ray.extract)
    mark = page.locator("mark[title^=total]").first
    image, box = page.locator("img").first.bounding_box(), mark.bounding_box()
    placed = [
        (box["x"] - image["x"]) / image["width"],
        (box["y"] - image["y"]) / image["height"],
        (box["x"] + box["width"] - image["x"]) / image["width"],
        (box["y"] + box["height"] - image["y"]) / image["height"],
    ]
    assert placed == pytest.approx(first.fields["total"].box, abs=0.02)
    before = mark.get_attribute("class")
    page.locator("dd", has_text="9.00").first.hover()
    assert mark.get_attribute("class") != before


def test_rules_have_their_figures_conflicts_hits_and_misses(shown, page):
    shown(eigen_ray.analyse_rules)
    row = page.locator("#statistics tr", has_text="beside_total").locator("td").all_inner_texts()
    assert [cell.strip() for cell in row[:4]] == ["beside_total", "100%", "100%", "0%"]
    assert page.locator(".matrix tr", has_text="cash").locator("td").last.inner_text() == "3"
    assert page.locator("#rule-1 b").all_inner_texts()[:3] == ["right", "wrong", "missed"]


def test_errors_are_sorted_by_cause_beside_scores_and_a_curve(shown, page):
    evaluation = shown(eigen_ray.evaluate)
    assert f"{evaluation.overall.f1:.3f}" in page.locator("#scores tr").last.inner_text()
    causes = page.locator(".mistakes h2").all_inner_texts()
    assert causes == ["OCR misses: 1", "Candidate misses: 0", "Model misses: 1"]
    assert page.locator("svg polyline").count() == 1


def test_a_report_replaces_only_a_report(shop):
    (mine := shop.folder / "index.html").write_text("<p>mine")
    with pytest.raises(EigenRayError, match="is not a report"):
        eigen_ray.analyse_rules(shop.type, shop.words([1]), report=mine)
    assert mine.read_text() == "<p>mine"
