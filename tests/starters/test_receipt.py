from pathlib import Path

import pytest

import eigen_ray
from tests.support.pages import document

RECEIPT = document("""
    TAX INVOICE
    HARBOUR BOOKS SDN BHD (123456-X)
    12, JALAN AMAN 2,
    43800 DENGKIL, SELANGOR
    TEL: 03-5550123
    DATE: 25/12/2018 10:15
    PEN           2     18.00
    SUB TOTAL           18.00
    TOTAL               19.08
    CASH                20.00
    TOTAL SAVINGS        1.00
""")


@pytest.mark.parametrize("kind", ["receipt", Path(__file__).parents[2] / "benchmarks/types/sroie"])
def test_receipt_rules_pass_over_the_tempting_wrong_answers(kind):
    record = eigen_ray.load(kind)(RECEIPT)
    assert {
        name: record.fields[name].value for name in ("company", "date", "address", "total")
    } == {
        "company": "HARBOUR BOOKS SDN BHD",
        "date": "2018-12-25",
        "address": "12, JALAN AMAN 2, 43800 DENGKIL, SELANGOR",
        "total": "19.08",
    }


def test_a_new_type_is_named_after_its_folder_and_loads(tmp_path):
    record = eigen_ray.load(eigen_ray.init(tmp_path / "lab reports"))(RECEIPT)
    assert (record.type, record.fields) == ("lab-reports", {"date": None, "total": None})
