import numpy as np
import pytest

from eigen_ray import EigenRayError
from eigen_ray.document import Document
from eigen_ray.labels.alignment import align
from eigen_ray.labels.label import Label, Span
from eigen_ray.schema import Schema
from eigen_ray.training.examples import allowed_tags
from eigen_ray.values import TypedDocument
from tests.support.pages import typed, typeset

SCHEMA = Schema(
    name="bill",
    fields={"total": "amount", "date": "date", "address": "address", "number": "identifier"},
)
DOCUMENT = typed("""
    12 Hlgh Stret,
    N0RTHWICK 4AD
    No:00123    Date:25/12/18
    Tea    9
    Total  RM 9.00
    Cash   9.00
""")
TEXTS = DOCUMENT.layouts[0].texts


def aligned(**fields):
    return align(
        Label("doc", {name: [v] if v else [] for name, v in fields.items()}), DOCUMENT, SCHEMA
    )


@pytest.mark.parametrize(
    ("field", "value", "places"),
    [
        ("date", "2018-12-25", ["Date:25/12/18"]),
        ("total", "9.0", ["RM 9.00", "9.00"]),
        ("address", "12 High Street, Northwick 4AD", ["12 Hlgh Stret, N0RTHWICK 4AD"]),
        ("number", "00123", ["No:00123"]),
    ],
)
def test_a_value_is_found_by_its_type(field, value, places):
    (target,) = aligned(**{field: value}).targets
    assert [" ".join(TEXTS[word] for word in place.words) for place in target.places] == places


@pytest.mark.parametrize(
    ("field", "value"), [("total", "9.10"), ("number", "00124"), ("address", "3 Low Road, Southby")]
)
def test_a_value_that_is_not_on_the_page_is_reported_and_teaches_nothing(field, value):
    alignment = aligned(**{field: value})
    assert alignment.missing == [(field, value)]
    assert alignment.possible_classes()[0][:, SCHEMA.class_of(field)].all()


def test_null_rules_a_field_out_and_a_missing_key_does_not():
    (possible,) = aligned(total=None).possible_classes()
    assert not possible[:, SCHEMA.class_of("total")].any()
    assert possible[:, SCHEMA.class_of("date")].all()


@pytest.mark.parametrize("rule_prefers_first", [True, False])
def test_neither_place_of_a_total_printed_twice_is_taught_as_no_total(rule_prefers_first):
    first, second = TEXTS.index("RM"), len(TEXTS) - 1
    voted = np.zeros((len(TEXTS), SCHEMA.class_count), bool)
    voted[first + 1, 1] = rule_prefers_first
    (allowed,) = allowed_tags(aligned(total="9.00", date=None, address=None, number=None), [voted])
    assert [np.flatnonzero(allowed[w]).tolist() for w in (first, first + 1)] == [[1], [2]]
    assert allowed[second, 1]
    assert allowed[second, 0] == rule_prefers_first


def test_spans_count_words_in_the_order_of_the_file():
    backwards = TypedDocument(Document("doc", "", (typeset("a b c").take(np.array([2, 1, 0])),)))
    alignment = align(Label("doc", spans=[Span(field="address", words=[0, 1])]), backwards, SCHEMA)
    assert alignment.targets[0].places[0].words == (1, 2)
    assert alignment.known.all()
    with pytest.raises(EigenRayError, match="no word 3 on page 1"):
        align(Label("doc", spans=[Span(field="address", words=[3])]), backwards, SCHEMA)
