import json

import numpy as np
import pytest

from eigen_ray import Limits
from eigen_ray.errors import DocumentError
from eigen_ray.reading.wordfile import format_words, parse_words
from tests.support.pages import document


def parse(words, /, **limits):
    line = json.dumps({"id": "a", "pages": [{"width": 200, "height": 100, "words": words}]})
    return parse_words(line.encode(), "a", "w.jsonl", "w.jsonl, line 3", Limits(**limits))


def test_odd_boxes_are_mended_and_no_word_loses_its_number():
    boxes = [[-20, 10, 400, 20], [100, 50, 50, 25], [7, 7, 7, 7]]
    (page,) = parse(
        [{"text": t, "box": b} for t, b in zip(["a", "", 12], boxes, strict=True)]
    ).pages
    assert page.texts == ("a", "", "12")
    np.testing.assert_allclose(page.boxes[:2], [[0, 0.1, 1, 0.2], [0.25, 0.25, 0.5, 0.5]])


def test_a_written_word_file_reads_back():
    original = document("Total   9,00 €\nMerci")
    copy = parse_words(format_words(original).encode(), "doc", "doc.txt", "", Limits())
    assert copy.pages[0].texts == original.pages[0].texts
    np.testing.assert_array_equal(copy.pages[0].boxes, original.pages[0].boxes)


def test_a_bad_word_is_named():
    with pytest.raises(DocumentError, match=r"line 3: pages\.0\.words\.0\.box"):
        parse([{"text": "a", "box": [1, 2, 3]}])


def test_too_many_words_are_refused():
    with pytest.raises(DocumentError, match="3 words against a limit of 2"):
        parse([{"text": "a", "box": [1, 2, 3, 4]}] * 3, words=2)
