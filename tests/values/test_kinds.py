import time
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigen_ray.schema import Kind
from eigen_ray.values import find, parse
from tests.support.pages import typed


@pytest.mark.parametrize(
    ("text", "value", "details"),
    [
        ("<0.5", "0.5", {"comparator": "<"}),
        ("≤ 5 mg/dL", "5", {"comparator": "<=", "unit": "mg/dL"}),
        ("3.5 - 5.1", "3.5 - 5.1", {"low": "3.5", "high": "5.1"}),
        ("3,5-5,1 mmol/L", "3.5 - 5.1", {"low": "3.5", "high": "5.1", "unit": "mmol/L"}),
        ("12.0 H", "12.0", {"flag": "H"}),
        ("88 µmol/L L", "88", {"unit": "µmol/L", "flag": "L"}),
        ("0.42 L/L", "0.42", {"unit": "L/L"}),
        ("4.5 10^9/L", "4.5", {"unit": "10^9/L"}),
        ("-2.1", "-2.1", {}),
    ],
)
def test_measurements(text, value, details):
    (reading,) = parse("measurement", text)
    assert (reading.value, reading.details) == (value, details)


@pytest.mark.parametrize(
    ("kind", "text", "locale", "found"),
    [
        ("identifier", "Invoice No:00123, due 9.50", None, ["00123"]),
        ("phone", "Tel +44 20 7946 0958", None, ["+442079460958"]),
        ("phone", "Tel 020 7946 0958 on 25/12/2018", "en_GB", ["+442079460958"]),
        ("phone", "Tel 020 7946 0958 on 25-12-2018", None, ["02079460958"]),
        ("url", "See www.example.com/a?b=1. Or me@example.org", None, ["www.example.com/a?b=1"]),
        (
            "address",
            "12 High Street\tTotal 9\n75001 Paris",
            None,
            ["12 High Street", "75001 Paris"],
        ),
        ("text", "Sub total\t9.00\n", None, ["Sub total", "9.00"]),
    ],
)
def test_finders(kind, text, locale, found):
    assert [match.readings[0].value for match in find(kind, text, locale)] == found


@given(st.sampled_from(get_args(Kind)), st.text("0129.,'-−/:() \t\n%<$€RMmayCR٣²", max_size=40))
def test_no_text_breaks_a_finder(kind, text):
    for match in find(kind, text):
        assert 0 <= match.start < match.end <= len(text)
        assert match.readings


@pytest.mark.parametrize("kind", get_args(Kind))
def test_finders_take_time_in_proportion_to_degenerate_text(kind):
    def seconds(count):
        started = time.process_time()
        for unit in ("1", "1,", "1 ", "a", "a.", "1/"):
            find(kind, unit * count)
        return time.process_time() - started

    assert seconds(8000) < 80 * max(min(seconds(500), seconds(500)), 1e-3)


@pytest.mark.parametrize(
    ("kind", "ambiguous", "telling", "conventions", "locale", "first", "second"),
    [
        ("amount", "1,234", "9,50", {"comma": "group"}, "de_DE", "1.234", "1234"),
        (
            "date",
            "03/04/24",
            "12/25/23",
            {"date_order": "DMY"},
            "en_US",
            "2024-03-04",
            "2024-04-03",
        ),
    ],
)
def test_the_document_settles_first_then_the_labels_then_the_locale(
    kind, ambiguous, telling, conventions, locale, first, second
):
    def settled(text, **context):
        document = typed(text, **context)
        return [reading.value for reading in document.settle(document.mentions(kind)[0])]

    assert settled(f"{ambiguous}\n{telling}", learnt=conventions) == [first]
    assert settled(ambiguous, learnt=conventions, locale=locale) == [second]
    assert settled(ambiguous, locale=locale) == [first]
    assert sorted(settled(ambiguous)) == sorted([first, second])


@pytest.mark.parametrize(
    ("page", "value"),
    [("26.000\n50.000\n1.00 items", "26000"), ("26.000\n50.10\n1.00 items", "26.000")],
)
def test_one_stray_fraction_does_not_turn_thousands_into_decimals(page, value):
    document = typed(page)
    assert document.settle(document.mentions("amount")[0])[0].value == value
