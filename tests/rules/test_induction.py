import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigen_ray.extraction.extractor import Extractor
from eigen_ray.extraction.model import Model, ModelCard
from eigen_ray.labels.alignment import align
from eigen_ray.labels.label import Label
from eigen_ray.rules.document_type import DocumentType
from eigen_ray.rules.induction import induce
from eigen_ray.rules.proposals import shape_of
from eigen_ray.rules.ruleset import RuleSet
from eigen_ray.schema import Schema
from tests.support.pages import document, typed

SCHEMA = Schema(
    name="bill",
    fields={"client": "text", "bill no": "identifier", "due": "date", "total": "amount"},
    tables={"items": {"name": "text", "cost": "amount"}},
)


def page(n):
    return f"""
        Client: Amber Gate   AB-{n}001
        12 Vine Street       2024-01-0{n}
        Sent          Pay by        Terms
        2024-02-0{n}    2024-03-0{n}    2024-04-0{n}
        Goods         Price
        tea            {n}.50
        Total         1{n}.00
        Cash          20.00
    """


def label(n):
    fields = {"client": "Amber Gate", "bill no": f"AB-{n}001", "due": f"2024-03-0{n}"}
    fields = {name: [value] for name, value in (fields | {"total": f"1{n}"}).items()}
    return Label("doc", fields, {"items": [{"name": "tea", "cost": f"{n}.50"}]})


def learnt(numbers, labelling=label, taken=()):
    pages = {n: typed(page(n)) for n in numbers}
    labelled = [(each, align(labelling(n), each, SCHEMA)) for n, each in pages.items()]
    return induce(labelled, SCHEMA, SCHEMA.classes, taken)


def test_learnt_captions_shapes_and_headings_extract_a_new_document(tmp_path):
    kind = DocumentType(SCHEMA, RuleSet(learnt([1, 2, 3]), SCHEMA))
    record = Extractor(Model(tmp_path, ModelCard(type=SCHEMA), kind))(document(page(7)))
    assert [v.value for v in record.fields.values()] == [
        "Amber Gate",
        "AB-7001",
        "2024-03-07",
        "17.00",
    ]
    assert [[c.value for c in row.values()] for row in record.tables["items"]] == [["tea", "7.50"]]


def test_no_ones_values_are_written_into_a_rule():
    def beside_the_street(n):
        return Label("doc", label(n).fields | {"due": [f"2024-01-0{n}"]})

    source = learnt([1, 2, 3], beside_the_street).casefold()
    assert "bill_no_by_shape" in source
    assert not re.search("amber|gate|vine|street|001|2024", source)


def test_one_document_suggests_nothing_and_taken_names_are_avoided():
    assert learnt([1]) == ""
    assert "def total_after_caption_too(" in learnt([1, 2], taken=["total_after_caption"])


def test_a_rule_that_is_sometimes_wrong_claims_less_precision():
    def precision(labelling):
        rules = RuleSet(learnt(range(1, 9), labelling), SCHEMA).rules
        return next(rule.precision for rule in rules if rule.name == "total_after_caption")

    def once_the_cash(n):
        return Label("doc", {"total": ["20"]}) if n == 1 else label(n)

    assert precision(once_the_cash) == pytest.approx(precision(label) - 1 / 9, abs=0.01)


@given(st.text(st.characters(exclude_categories=["Z", "C"]), min_size=1, max_size=12))
def test_a_shape_matches_the_code_that_it_came_from(code):
    assert re.fullmatch(shape_of(code), code)
