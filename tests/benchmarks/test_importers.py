import json

import pytest

import eigen_ray
from benchmarks.importers import convert
from tests.support.commands import json_lines


def imported(name, tmp_path, files):
    for path, contents in files.items():
        target = tmp_path / "source" / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(contents if isinstance(contents, str) else json.dumps(contents))
    assert convert(name, tmp_path / "source", tmp_path, "dev") == 1
    (document,) = eigen_ray.read(tmp_path / "dev.words.jsonl")
    (label,) = json_lines((tmp_path / "dev.labels.jsonl").read_text())
    assert document.id == label.pop("id") == "a"
    return document.pages[0], label


def test_sroie(tmp_path):
    files = {
        "box/a.txt": "0,0,100,0,100,20,0,20,TEA, 19.00\r\n\r\n",
        "entities/a.txt": {"company": "TEA", "date": "04/03/18", "total": "RM19.00", "address": ""},
    }
    page, label = imported("sroie", tmp_path, files)
    assert page.texts == ("TEA,", "19.00")
    assert page.boxes[1].tolist() == [0.5, 0, 1, 1]
    assert label == {"fields": {"company": "TEA", "date": "2018-03-04", "total": "19.00"}}


@pytest.mark.parametrize(
    ("name", "fields"), [("cord", ["menu_nm", "menu_price"]), ("cord3", ["menu", "price"])]
)
def test_cord(tmp_path, name, fields):
    quad = {"x1": 1, "y1": 1, "x2": 5, "y2": 1, "x3": 5, "y3": 3, "x4": 1, "y4": 3}
    lines = [
        {"category": category, "words": [{"text": text, "quad": quad} for text in texts]}
        for category, texts in (("menu.nm", ["Iced", "tea"]), ("menu.price", ["11.000"]))
    ]
    receipt = {"meta": {"image_size": {"width": 8, "height": 4}}, "valid_line": lines}
    page, label = imported(name, tmp_path, {"json/a.json": receipt})
    assert page.boxes[0].tolist() == [0.125, 0.25, 0.625, 0.75]
    assert [(s["field"], s["words"]) for s in label["spans"]] == [
        (fields[0], [0, 1]),
        (fields[1], [2]),
    ]


def test_funsd(tmp_path):
    form = [
        {"label": label, "words": [{"text": text, "box": [1, 1, 5, 3]} for text in texts]}
        for label, texts in (("other", ["p.1"]), ("question", ["", "Name"]), ("answer", [" "]))
    ]
    page, label = imported("funsd", tmp_path, {"annotations/a.json": {"form": form}})
    assert page.texts == ("p.1", "Name")
    assert label == {"spans": [{"field": "question", "page": 1, "words": [1]}]}
