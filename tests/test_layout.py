import time
from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from eigen_ray.document import Page
from eigen_ray.layout import Layout
from tests.support.pages import document, typeset

TEXT = """
    Corner Shop
    SUB TOTAL        18.00
    TOTAL    RM      19.08
"""
READ = "Corner Shop\nSUB TOTAL\t18.00\nTOTAL\tRM\t19.08\n"
coordinates = st.floats(-200, 1200, allow_nan=False)
any_boxes = st.lists(st.tuples(*[coordinates] * 4), max_size=30)


@given(st.permutations(range(8)))
def test_reading_order_does_not_depend_on_the_order_in_the_file(order):
    page = typeset(TEXT).take(np.array(order))
    layout = Layout(page)
    assert layout.text == READ
    assert [page.texts[word] for word in layout.order] == layout.texts


@given(st.sampled_from([0, 90, 180, 270]), st.floats(-12, 12))
def test_a_turned_page_reads_as_the_upright_one(quarter, skew):
    page = typeset(TEXT)
    radians = np.radians(quarter + skew)
    turn = np.array([[np.cos(radians), np.sin(radians)], [-np.sin(radians), np.cos(radians)]])
    boxes = page.boxes * np.tile((page.width, page.height), 2)
    corners = boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]] @ turn + 400
    enclosing = np.hstack([corners.min(axis=1), corners.max(axis=1)])
    turned = Page.from_units(800, 900, page.texts, enclosing, origin="ocr", angle=quarter + skew)
    assert Layout(turned).text == READ
    np.testing.assert_allclose(Layout(turned).boxes, Layout(page).boxes, atol=1e-3)


@given(any_boxes, st.floats(0, 360))
def test_any_boxes_are_mended_and_every_word_is_laid_out_once(boxes, angle):
    page = Page.from_units(1000, 700, ["w"] * len(boxes), boxes, origin="word file")
    layout = Layout(replace(page, angle=angle))
    for mended in (page.boxes, layout.boxes):
        assert ((mended >= 0) & (mended <= 1 + 1e-6)).all()
        assert (mended[:, :2] <= mended[:, 2:]).all()
    assert sorted(layout.order) == list(range(len(boxes)))


def test_a_stretch_of_text_maps_back_to_its_words():
    layout = Layout(typeset(TEXT))
    start = layout.text.index("RM")
    assert [layout.texts[w] for w in layout.words_at(start + 1, start + 5)] == ["RM", "19.08"]
    assert [layout.texts[w] for w in layout.words_at(start, start + 2)] == ["RM"]


def test_work_grows_in_proportion_to_the_words():
    def seconds(lines):
        page = typeset("\n".join(["one two    three four     five"] * lines))
        started = time.process_time()
        Layout(page)
        return time.process_time() - started

    # Sixteen times the words would take 256 times as long if anything were quadratic.
    assert seconds(8000) < 80 * min(seconds(500) for _ in range(3))


def test_an_accent_is_the_same_however_it_was_saved():
    (page,) = document("Cafe\u0301").pages
    assert Layout(page).texts == ["Caf\u00e9"]
