from decimal import Decimal

import pytest
from babel.numbers import format_currency, format_decimal
from hypothesis import given
from hypothesis import strategies as st

from eigen_ray.values import conventions_of, find, parse, settle

LOCALES = ["en_US", "en_IN", "de_DE", "fr_FR", "nl_NL", "es_ES", "id_ID", "sv_SE", "pt_BR"]


def values(kind, text, locale=None):
    return [r.value for r in settle(parse(kind, text, locale), conventions_of(locale))]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *((text, "1234.50") for text in ["1,234.50", "1.234,50", "1 234,50", "1'234.50"]),
        ("1\u202f234,50 €", "1234.50"),
        ("1,23,456.00", "123456.00"),
        ("Rp 11.000", "11000"),
        ("RM9.00", "9.00"),
        ("TOTAL:9.00", "9.00"),
        ("RM .40", "0.40"),
        ("53.00S", "53.00"),
        ("9. 00", "9.00"),
        ("12,- €", "12"),
        ("0,125", "0.125"),
        ("1.234.567", "1234567"),
        ("-----12.00", "12.00"),
        ("Total - 12.00", "12.00"),
        *((text, "-12.00") for text in ["(12.00)", "12.00-", "12.00 CR", "−12.00", "-$12.00"]),
        *((text, "-12.00") for text in ["RM-12.00", "($12.00)", "$(12.00)", "12,00- €"]),
    ],
)
def test_an_amount_gives_its_exact_decimal(text, value):
    assert values("amount", text) == [value]


@pytest.mark.parametrize("text", ["25/12/2018", "03.04.2024", "10:15", "6%", "03-7832", "A10"])
def test_other_figures_are_not_amounts(text):
    assert find("amount", text) == []


def test_a_bare_group_of_three_has_two_readings_until_a_locale_settles_it():
    assert values("amount", "€ 11.000") == ["11000", "11.000"]
    assert values("amount", "€ 11.000", "de_DE") == ["11000"]
    assert values("amount", "1,234", "de_DE") == ["1.234"]


@pytest.mark.parametrize(
    ("text", "locale", "currency"),
    [
        ("RM9.00", None, "MYR"),
        ("9,00 €", None, "EUR"),
        ("₹ 9.00", None, "INR"),
        ("9.00 CHF", None, "CHF"),
        ("$9.00", "en_AU", "AUD"),
        ("$9.00", None, "$"),
        ("FARM 9.00", None, None),
    ],
)
def test_currency(text, locale, currency):
    assert parse("amount", text, locale)[0].details.get("currency") == currency


@given(st.decimals(-(10**10), 10**10, places=2), st.sampled_from(LOCALES))
def test_any_locales_money_reads_back(amount, locale):
    printed = format_currency(amount, "EUR", locale=locale)
    assert [Decimal(value) for value in values("amount", printed, locale)] == [amount]


@given(st.decimals(-(10**9), 10**9, places=3), st.sampled_from([*LOCALES, "de_CH"]))
def test_any_locales_numbers_read_back(number, locale):
    printed = format_decimal(number, locale=locale)
    assert [Decimal(value) for value in values("number", printed, locale)] == [number]


def test_integers():
    assert [values("integer", text) for text in ["7", "1.000", "2.00", "2.5"]] == [
        ["7"],
        ["1000"],
        ["2"],
        [],
    ]
