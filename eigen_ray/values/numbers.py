"""Numbers and amounts of money, as exact decimals.

Currencies come from Babel. price-parser is not used because it drops signs and positions, and
settles `1,234` by itself.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cache

from babel import Locale
from babel.core import get_global
from babel.numbers import get_currency_symbol, get_territory_currencies

from eigen_ray.values.match import Match, Reading

FIGURES = r"(?:\d+(?:[.,'’]\d+)*|(?<![\w.,])\.\d+)"
MINUS = r"\-−–"  # For use inside a character class.
_LONGEST = 40  # Characters in one number; longer runs are codes or noise.
_REACH = 12  # Characters in which a sign and currency may stand before a number.

_PLAIN = re.compile(FIGURES)
# These overlap the plain matches, since `2 150,00` may be a quantity beside a price.
_SPACED = re.compile(
    r"(?<![\d.,])(?=(\d{1,3}(?: \d{3}){1,4}(?:[.,]\d+)?|\d[\d,]*(?:\. | \.)\d\d)(?![\d]|[.,]\d))"
)
_PARTS = re.compile(
    r"(?:\d*|[1-9]\d{0,2}(?P<group>[.,'’ ])(?:\d{2,3}(?P=group))*\d{3})"
    r"(?:(?!(?P=group))[.,]\d+)?"
)
_MEANINGS = {
    ".": {"point": "decimal", "comma": "group"},
    ",": {"point": "group", "comma": "decimal"},
}
# Babel lists these only under their home locales, but they are printed everywhere.
_LOCAL_SYMBOLS = {"RM": "MYR", "Rp": "IDR", "S$": "SGD", "US$": "USD", "zł": "PLN", "Kč": "CZK"}
_WITHOUT_FRACTIONS = {"IDR", "JPY", "¥", "KRW", "VND", "CLP"}  # So 11.000 is eleven thousand.
_SHARED_SYMBOLS = ("$", "¥", "Rs", "kr", "Fr")
_WORDS_OR_CODES = {"ALL", "TOP", "CUP", "PEN", "GEL", "BOB", "MOP", "TRY", "SOS", "MAD", "BHD"}


def read_figures(figures: str) -> tuple[Reading, ...]:
    """The readings of an unsigned number; none if its marks make no sense.

    >>> [reading.value for reading in read_figures("1,234")]
    ['1234', '1.234']
    """
    figures = re.sub(r" ?\. ?", ".", figures)
    if len(figures) > _LONGEST or not _PARTS.fullmatch(figures):
        return ()
    marks = [character for character in figures if character in ".,"]
    if not marks:
        return (Reading(_decimal(figures, None)),)
    last = marks[-1]
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", figures):
        question = "point" if last == "." else "comma"
        return (
            Reading(_decimal(figures, None), {question: "group"}),
            Reading(_decimal(figures, last), {question: "decimal"}),
        )
    mark = last if marks.count(last) == 1 else ".,".replace(last, "")
    return (Reading(_decimal(figures, mark), _MEANINGS[mark]),)


def _decimal(figures: str, mark: str | None) -> str:
    digits = "".join("." if c == mark else c for c in figures if c == mark or c.isdecimal())
    return format(Decimal(digits), "f")


def find_numbers(text: str, locale: str | None) -> Iterator[Match]:
    for match in _find(text, locale):
        yield replace(match, readings=tuple(replace(r, details={}) for r in match.readings))


def find_integers(text: str, locale: str | None) -> Iterator[Match]:
    for match in find_numbers(text, locale):
        # As a whole number, `1.000` can only be a thousand.
        likeliest = Decimal(match.readings[0].value)
        if likeliest == int(likeliest):
            yield replace(match, readings=(Reading(str(int(likeliest))),))


def find_amounts(text: str, locale: str | None) -> Iterator[Match]:
    return (match for match in _find(text, locale) if not _PERCENT.match(text, match.end))


_PERCENT = re.compile(" ?%")
_CODE_BEFORE = re.compile(r"\d[-/:]$")
_CODE_AFTER = re.compile(r"[-/:]\d")


def _find(text: str, locale: str | None) -> Iterator[Match]:
    currencies, prefix, suffix = _affixes(locale)
    spans = [hit.span() for hit in _PLAIN.finditer(text)]
    spans += [hit.span(1) for hit in _SPACED.finditer(text)]
    for start, end in sorted(spans):
        reach = max(start - _REACH, 0)
        if _CODE_BEFORE.search(text, reach, start) or _CODE_AFTER.match(text, end):
            continue  # Part of a date, a time or a phone number.
        before, after = prefix.search(text, reach, start), suffix.match(text, end)
        assert before and after, "both patterns match the empty string"
        symbol = before["currency"] or after["currency"]
        figures = text[start:end]
        if not symbol and figures.isdecimal() and text[start - 1 : start].isalpha():
            continue  # Part of a code such as A10.

        bracketed = before["open"] and after["close"]
        if bracketed and figures.isdecimal() and not symbol:
            bracketed = None  # (3) is a count or a footnote more often than a loss.
        negative = bracketed or before["minus"] or before["inner"] or after["minus"]
        details = {"currency": currencies[symbol.upper()]} if symbol else {}
        readings = tuple(
            Reading(f"-{r.value}" if negative and Decimal(r.value) else r.value, r.assumes, details)
            for r in read_figures(figures)
        )
        if symbol and details["currency"] in _WITHOUT_FRACTIONS:
            readings = readings[:1]
        if readings:
            start = before.start() if bracketed else before.start("rest")
            trailing = after["currency"] and before["currency"]
            end = after.end() if bracketed else end if trailing else after.end("rest")
            yield Match(start, end, readings)


@cache
def _affixes(locale: str | None) -> tuple[dict[str, str], re.Pattern[str], re.Pattern[str]]:
    """Currency codes by symbol, and the patterns of what may precede and follow a number."""
    in_use = {c for t in get_global("territory_currencies") for c in get_territory_currencies(t)}
    symbols = {get_currency_symbol(code, "en"): code for code in in_use} | _LOCAL_SYMBOLS
    symbols |= {code: code for code in in_use}
    symbols |= {symbol: symbol for symbol in _SHARED_SYMBOLS} | {"Euro": "EUR"}
    symbols = {symbol: code for symbol, code in symbols.items() if symbol not in _WORDS_OR_CODES}
    if locale and (territory := Locale.parse(locale).territory):
        for code in get_territory_currencies(territory):
            symbols |= {get_currency_symbol(code, locale): code, code: code}
    symbols |= {symbol.upper(): code for symbol, code in symbols.items()}

    currency = "|".join(map(re.escape, sorted(symbols, key=len, reverse=True)))
    minus = f"[{MINUS}]"
    prefix = (
        rf"(?P<open>\( ?)?(?P<rest>(?P<minus>(?<![\w{MINUS}]){minus}|− )?"
        rf"(?:(?:(?<![^\W\d])|(?=\W))(?P<currency>{currency})\.? ?(?P<inner>{minus})?)?)\Z"
    )
    suffix = (
        rf"(?P<rest>(?:[.,/]{minus}{{1,2}})?(?: ?(?P<currency>{currency})(?![^\W\d]| ?\d))?"
        rf"(?P<minus>{minus}(?![\w{MINUS}])| ?C[Rr]\.?(?![^\t\n]))?)(?P<close> ?\))?"
    )
    return symbols, re.compile(prefix), re.compile(suffix)
