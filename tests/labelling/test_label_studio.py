"""The exports here are a real server's; record_exports.py says how they were made."""

import json
from pathlib import Path

import pytest

import eigen_ray
from eigen_ray import EigenRayError
from eigen_ray.labels.files import read_labels
from eigen_ray.values import comparable

HERE = Path(__file__).parent
SCHEMA = eigen_ray.load("invoice").model.kind.schema


def values(path):
    return {
        label.id: {
            name: [comparable(SCHEMA.classes[name].type, value) for value in held]
            for name, held in label.by_class().items()
        }
        for label in read_labels(path, SCHEMA)
    }


def exported(form):
    return json.loads((HERE / f"{form}.export.json").read_bytes())


@pytest.fixture
def imported(tmp_path):
    def load(tasks, model="invoice"):
        (tmp_path / "export.json").write_text(json.dumps(tasks))
        eigen_ray.import_labels(model, tmp_path / "export.json", tmp_path / "labels.jsonl")
        return tmp_path / "labels.jsonl"

    return load


def test_pages_rows_turned_boxes_and_a_correction_come_back_as_the_true_values(imported):
    expected = values(HERE / "expected.jsonl")
    expected["typed"]["invoice_number"] = [comparable("identifier", "A-1")]
    assert values(imported(exported("json"))) == expected


def test_json_min_gives_the_same_but_cannot_place_a_correction(imported):
    tasks, expected = exported("json_min"), values(HERE / "expected.jsonl")
    with pytest.raises(EigenRayError, match="typed, page 1 has a typed correction"):
        imported(tasks)
    del expected["typed"]
    assert values(imported([task for task in tasks if task["document"] != "typed"])) == expected


def test_a_document_with_a_page_left_out_claims_no_absence_and_no_table(imported, caplog):
    first = [task for task in exported("json") if task["data"]["title"].startswith("long, page 1")]
    label = json.loads(imported(first).read_text())
    assert (label.keys(), None in label["fields"].values()) == ({"id", "fields"}, False)
    assert "label is partial" in caplog.text


def test_predictions_that_nobody_submitted_are_not_labels(imported):
    with pytest.raises(EigenRayError, match=r"No task .* was submitted"):
        imported([task | {"annotations": []} for task in exported("json")])


def test_rows_need_no_numbers_where_the_boxes_show_them(imported):
    tasks = exported("json")
    for annotation in (task["annotations"][0] for task in tasks):
        annotation["result"] = [r for r in annotation["result"] if r["type"] != "number"]
    assert values(imported(tasks))["long"] == values(HERE / "expected.jsonl")["long"]


def test_an_existing_label_file_is_kept(imported):
    labels = imported(exported("json"))
    labels.write_text("mine")
    with pytest.raises(EigenRayError, match="does not exist yet"):
        imported(exported("json"))
    assert labels.read_text() == "mine"
