from datetime import datetime

import pytest
from openpyxl import Workbook

from eigen_ray import EigenRayError
from eigen_ray.labels.files import match_labels, read_labels
from eigen_ray.labels.label import Label
from eigen_ray.schema import Schema

SCHEMA = Schema(name="bill", fields={"due_date": "date", "total": "amount", "number": "identifier"})
CLEAN = {
    "a": {"due_date": ["2024-03-25"], "total": ["1234.50"], "number": ["00123"]},
    "b": {"due_date": ["2024-03-04"], "total": []},
}


def read(tmp_path, text, name="labels.csv", schema=SCHEMA):
    path = tmp_path / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    labels = match_labels(read_labels(path, schema), {id: f"/scans/{id}.jpg" for id in "abc"})
    return {id: label.fields for id, label in labels.items()}


@pytest.mark.parametrize(
    "text",
    [
        "id,due_date,total,number\na,2024-03-25,1234.50,00123\nb,2024-03-04,-,\n",
        "\ufeffid;due_date;total;number\r\na;25.03.2024;1.234,50;00123\r\nb;04.03.2024;none;\r\n",
        "Bills, March\n,,,\nid,due_date,total,number\n\n"
        'a,3/25/24,"$1,234.50",00123\n,,,\nb,3/4/24,-',
        "Notes\tFile name\tDue Date\tTOTAL\tNumber\nok\ta.PDF\t25 Mar 2024\t1 234,50\t00123\n"
        "\tscans\\b.jpg\t4 March 2024\tN/A\t\n\tc.jpg\t\t\t\n",
        'sep=;\nscan;due_date;total;number\na; 2024-03-25 ;1234,50;"=""00123"""\nb;2024-03-04;-;',
    ],
    ids=["clean", "German Excel", "title and gaps", "tabs and file names", "guards"],
)
def test_a_sheet_as_people_save_it_gives_the_clean_labels(tmp_path, text):
    assert read(tmp_path, text) == CLEAN


def test_a_workbook_keeps_its_dates_numbers_and_shown_zeros(tmp_path):
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in (
        ["March bills"],
        ["ID", "Due date", "Total", "Number"],
        ["a", datetime(2024, 3, 25), 1.234, 123],
        ["b", "04/03/2024", 0.1 + 0.2],
        ["c", "25/03/2024"],
    ):
        sheet.append(row)
    sheet["D3"].number_format = "00000"
    book.save(tmp_path / "book.xlsx")
    labels = read(tmp_path, (tmp_path / "book.xlsx").read_bytes(), "labels.xlsx")
    assert labels["a"] == CLEAN["a"] | {"total": ["1.234"]}
    assert labels["b"] == CLEAN["b"] | {"total": ["0.3"]}


def test_json_numbers_stay_as_typed(tmp_path):
    text = '\ufeff{"id": "a", "fields": {"total": 1.230, "number": 7, "due_date": null}}\r\n\r\n'
    fields = {"total": ["1.230"], "number": ["7"], "due_date": []}
    assert read(tmp_path, text, "labels.jsonl") == {"a": fields}


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("l.csv", "id,due_date\na,03/04/2024", "row 2: .* could be 2024-04-03 or 2024-03-04"),
        ("l.csv", "id,total\na,1.234", "row 2: .* could be 1234 or 1.234"),
        ("l.csv", "id,total\na,1,234.50", "row 2 has more cells"),
        ("l.csv", "id,total\n,9.00", "row 2 names no document"),
        ("l.csv", 'id,total\na,"9.00\nb,8.00', "line 3: .* quotes"),
        ("l.csv", "id,total\na,9.00\na.jpg,8.00", "row 2 and .* row 3 label 'a' differently"),
        ("l.csv", "id,sum\na,9.00", "no header row"),
        ("l.csv", "id,total\nx,9.00", "No label names any of the documents"),
        ("l.csv", "id,total\né,9.00".encode("cp1252"), "not UTF-8"),
        ("l.xlsx", "id,total", "not an XLSX workbook"),
        ("l.jsonl", '{"id": "a", "fields": {"totl": "9"}}', "line 1: unknown field 'totl'. Choose"),
        ("l.jsonl", '{"id": "a", "total": "9"}', "line 1: total: unknown key"),
        ("l.jsonl", '\n{"id": "a",', "line 2: "),
    ],
)
def test_a_bad_file_names_the_row_and_the_cause(tmp_path, name, text, complaint):
    with pytest.raises(EigenRayError, match=complaint):
        read(tmp_path, text, name)


def test_the_locale_settles_what_the_sheet_does_not(tmp_path):
    schema = SCHEMA.model_copy(update={"locale": "en_US"})
    assert read(tmp_path, "id,due_date\na,03/04/2024", schema=schema)["a"] == {
        "due_date": ["2024-03-04"]
    }


def test_a_mistyped_value_and_a_stray_row_are_reported(tmp_path, caplog):
    assert list(read(tmp_path, "id,due_date\na,03/05/2\nz,2024-01-01")) == ["a"]
    assert "row 2: the due_date '03/05/2' is not a valid date" in caplog.text
    assert "The first is 'z'" in caplog.text


@pytest.mark.parametrize("text", ["#DIV/0!", "12k", "9.00 or 8.00"])
def test_what_only_holds_a_number_is_not_taken_for_it(tmp_path, caplog, text):
    assert read(tmp_path, f"id,total\na,{text}\nb,1.5E+03") == {
        "a": {"total": [text]},
        "b": {"total": ["1500"]},
    }
    assert f"row 2: the total {text!r} is not a valid amount" in caplog.text


def test_a_name_that_two_folders_share_is_refused():
    paths = {id: f"/scans/{id}.jpg" for id in ("may/r1", "june/r1", "june/r2")}
    assert list(match_labels([Label("r2.jpg")], paths)) == ["june/r2"]
    with pytest.raises(EigenRayError, match="could be"):
        match_labels([Label("r1")], paths)


def test_a_label_for_a_namesake_in_another_folder_is_not_used():
    labels = [Label("june/r1.jpg", {"total": ["1"]}), Label("may/r1.jpg", {"total": ["2"]})]
    assert match_labels(labels, {"r1": "/scans/may/r1.jpg"})["r1"].fields == {"total": ["2"]}
