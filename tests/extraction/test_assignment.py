import numpy as np
import pytest

from eigen_ray.document import Document
from eigen_ray.extraction.assignment import assign
from eigen_ray.extraction.options import WordScores, options_from_words
from eigen_ray.rules.ruleset import RuleSet
from eigen_ray.schema import Schema
from eigen_ray.values import TypedDocument
from tests.support.pages import typed, typeset


def assigned(document, chances, begins=None, **fields):
    """Every field gets the same chances, which are given by word."""

    def column(layout, by_word):
        own = np.array([[by_word.get(text, 0.01)] for text in layout.texts])
        return np.c_[1 - own, np.tile(own, len(fields))]

    scores = [
        WordScores(column(layout, chances), None if begins is None else column(layout, begins))
        for layout in document.layouts
    ]
    schema = Schema(name="x", fields=fields)
    record = assign(
        document,
        options_from_words(document, scores, schema, schema.classes),
        RuleSet("", schema),
        {},
    )
    return {name: record.values(name) for name in fields}


def test_a_value_points_at_its_page_and_at_words_in_the_order_of_the_file():
    backwards = typeset("Total   RM 9.00").take(np.array([2, 1, 0]))
    document = TypedDocument(Document("a", "", (typeset("Tea 1.00"), backwards)))
    (value,) = assigned(document, {"9.00": 0.9, "Total": 0.99}, total="amount")["total"]
    assert (value.value, value.text, value.page, value.words) == ("9.00", "RM 9.00", 2, [1, 0])
    assert value.box == pytest.approx([0.5, 0, 15 / 16, 0.8])
    assert (value.confidence, value.details, value.review) == (0.9, {"currency": "MYR"}, [])


@pytest.mark.parametrize(("chance", "value"), [(0.8, "2150.00"), (0.05, "150.00")])
def test_scores_decide_whether_a_space_sets_off_thousands(chance, value):
    (found,) = assigned(typed("2 150,00"), {"2": chance, "150,00": 0.9}, total="amount")["total"]
    assert found.value == value


def test_an_unlikely_field_is_absent():
    assert assigned(typed("Total 9.00"), {}, total="amount", name="text") == {
        "total": [],
        "name": [],
    }


def test_a_guess_is_flagged():
    (value,) = assigned(typed("03/04/24"), {"03/04/24": 0.4}, day="date")["day"]
    assert value.review == ["ambiguous: could also be 2024-03-04", "low confidence"]


def test_two_dates_in_one_word_go_to_two_fields():
    word = "01/11/20-01/17/20"
    found = assigned(typed(word), {word: 0.5}, start="date", end="date")
    assert [values[0].value for values in found.values()] == ["2020-01-11", "2020-01-17"]


def test_text_bridges_a_doubtful_word():
    document = typed("Welcome\n12 Odd Street\nNorthwick\nTel 555")
    chances = {"12": 0.9, "Odd": 0.3, "Street": 0.9, "Northwick": 0.8}
    (value,) = assigned(document, chances, {"12": 0.9}, address="address")["address"]
    assert value.value == "12 Odd Street Northwick"


def test_neighbouring_values_of_one_field_stay_apart():
    chances = dict.fromkeys(["green", "tea", "rye", "bread"], 0.9)
    spec = {"type": "text", "many": True}
    found = assigned(typed("green tea rye bread"), chances, {"green": 0.9, "rye": 0.9}, item=spec)
    assert [value.value for value in found["item"]] == ["green tea", "rye bread"]
