from dataclasses import replace

import numpy as np

from eigen_ray.document import Document, documents_from_arrow, documents_to_arrow
from eigen_ray.record import Record, Value, records_from_arrow, records_to_arrow
from eigen_ray.schema import Schema
from tests.support.pages import document

SCHEMA = Schema(
    name="bill",
    fields={"total": "amount", "note": {"type": "text", "many": True}},
    tables={"items": {"description": "text", "amount": "amount"}},
)
TOTAL = Value("9.00", "RM 9.00", 1, [0.1, 0.2, 0.3, 0.4], [5, 6], 0.98, [], {"currency": "MYR"})


def test_an_empty_record_lists_every_field_and_table():
    assert Record.of(Document("a", "a.jpg"), SCHEMA, {}).to_dict() == {
        "id": "a",
        "source": "a.jpg",
        "type": "bill",
        "status": "ok",
        "error": None,
        "calibrated": False,
        "fields": {"total": None, "note": []},
        "tables": {"items": []},
    }


def test_records_survive_arrow_under_a_schema_that_ignores_their_contents():
    note = replace(TOTAL, details={})
    full = Record.of(Document("a", "a.jpg"), SCHEMA, {"total": [TOTAL], "note": [note, note]})
    full = replace(full, tables={"items": [{"description": None, "amount": TOTAL}]})
    failed = Record.of(Document("b", "b.jpg"), SCHEMA, {}, "empty: no contents")
    assert list(records_from_arrow(records_to_arrow([full, failed], SCHEMA))) == [full, failed]
    assert records_to_arrow([full], SCHEMA).schema == records_to_arrow([], SCHEMA).schema
    assert "details" not in full.to_dict()["fields"]["note"][0]


def test_documents_survive_arrow_exactly():
    original = document("Total   9.00 €", "")
    (copy,) = documents_from_arrow(documents_to_arrow([original]))
    assert [page.texts for page in copy.pages] == [("Total", "9.00", "€"), ()]
    np.testing.assert_array_equal(copy.pages[0].boxes, original.pages[0].boxes)
