from datetime import date

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from eigen_ray.values import conventions_of, find, parse, settle


def dates(text):
    matches = find("date", text)
    return [[r.value for r in settle(m.readings, conventions_of(None))] for m in matches]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("25/12/18", [["2018-12-25"]]),
        ("03/04/24", [["2024-04-03", "2024-03-04"]]),
        ("4 mars 2024", [["2024-03-04"]]),
        ("avr 29, 2020", [["2020-04-29"]]),
        ("aoû 31, 2015", [["2015-08-31"]]),
        ("jui 31, 2015", []),
        ("1er février 2024", [["2024-02-01"]]),
        ("4. März 2024", [["2024-03-04"]]),
        ("2024.03.04", [["2024-03-04"]]),
        ("2024-03-04T10:15:00", [["2024-03-04"]]),
        ("Date:24/03/2024 10:15", [["2024-03-24"]]),
        ("24/03/202410:15", [["2024-03-24"]]),
        ("27MAY18", [["2018-05-27"]]),
        ("Till 5 March 12, 2024", [["2024-03-12"]]),
        ("01/13/20-01/17/20", [["2020-01-13"], ["2020-01-17"]]),
        *((text, []) for text in ["31/02/2024", "10.1.12.13", "1,234.50", "12 May 10:15", "7/4"]),
    ],
)
def test_dates_as_printed(text, expected):
    assert dates(text) == expected


@given(
    st.dates(date(1961, 1, 1), date(2059, 12, 31)),
    st.sampled_from(["en_US", "en_GB", "fr_FR", "de_DE", "nl_NL", "es_ES", "it_IT", "sv_SE", "ja"]),
    st.sampled_from(["short", "medium", "long", "full"]),
)
def test_any_locales_dates_read_back(day, locale, length):
    readings = parse("date", format_date(day, length, locale), locale)
    assert [r.value for r in settle(readings, conventions_of(locale))] == [day.isoformat()]
