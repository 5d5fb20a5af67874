import csv
import json
from dataclasses import replace
from datetime import datetime

import pyarrow as pa
import pytest
from openpyxl import load_workbook

from eigen_ray import OcrSettings
from eigen_ray.batch.exports import Export
from eigen_ray.batch.store import Manifest, Store
from eigen_ray.document import Document
from eigen_ray.record import Record, Value, records_to_arrow
from eigen_ray.schema import Schema
from eigen_ray.storage import Location

SCHEMA = Schema(
    name="bill",
    fields={"id": "identifier", "payee": "text", "total": "amount", "date": "date"},
    tables={"items": {"description": "text", "amount": "amount"}},
)
FORMULA = '=HYPERLINK("x","y")'


def value(text, **more):
    return Value(text, text, 1, [0.0, 0.0, 1.0, 1.0], [0], 1.0, **more)


RECORD = replace(
    Record.of(
        Document("@a", "a.pdf"),
        SCHEMA,
        {
            "id": [value("00123")],
            "payee": [value(FORMULA)],
            "total": [value("-9.50", details={"currency": "EUR"})],
            "date": [value("2024-03-04", review=["low confidence"])],
        },
    ),
    tables={"items": [{"description": value("{=1+1}"), "amount": None}]},
)


@pytest.fixture
def export(tmp_path):
    store = Store(Location.of(tmp_path / "store"))
    store.append([records_to_arrow([RECORD], SCHEMA).append_column("fingerprint", pa.array([""]))])

    def write(name):
        manifest = Manifest(holds="records", type=SCHEMA, ocr=OcrSettings())
        Export(Location.of(tmp_path / name), store, manifest, [RECORD.id]).write()
        return tmp_path / name

    return write


def test_json_lines_hold_the_whole_record(export):
    assert json.loads(export("out.jsonl").read_text()) == RECORD.to_dict()


def test_csv_guards_text_but_not_numbers_and_gives_a_table_its_own_file(export, tmp_path):
    def rows(path):
        return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))

    assert rows(export("out.csv")) == [
        {
            "id": "'@a",
            "source": "a.pdf",
            "status": "ok",
            "error": "",
            "review": "date: low confidence",
            "fields.id": "00123",
            "payee": f"'{FORMULA}",
            "total": "-9.50",
            "total.currency": "EUR",
            "date": "2024-03-04",
        }
    ]
    (item,) = rows(tmp_path / "out.items.csv")
    assert (item["row"], item["description"], item["amount"]) == ("1", "{=1+1}", "")


def test_xlsx_cells_are_typed_and_text_stays_text(export):
    book = load_workbook(export("out.xlsx"))
    assert [(cell.value, cell.data_type) for cell in book["records"][2][5:]] == [
        ("00123", "s"),
        (FORMULA, "s"),
        (-9.5, "n"),
        ("EUR", "s"),
        (datetime(2024, 3, 4), "d"),
    ]
    assert (book["items"]["D2"].value, book["items"]["D2"].data_type) == ("{=1+1}", "s")
