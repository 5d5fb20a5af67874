"""The value types by name."""

import re
from collections.abc import Callable, Hashable, Iterator
from decimal import Decimal, InvalidOperation
from unicodedata import normalize

from eigen_ray.schema import Kind
from eigen_ray.values.contacts import find_phones, find_urls, looks_like_address
from eigen_ray.values.dates import find_dates
from eigen_ray.values.match import Match, Reading
from eigen_ray.values.measurements import find_measurements
from eigen_ray.values.numbers import find_amounts, find_integers, find_numbers

FREE_KINDS: frozenset[Kind] = frozenset({"text", "address", "identifier"})
"""Any run of words can be one of these; their finders give only the typical ones."""

NUMERIC_KINDS: frozenset[Kind] = frozenset({"amount", "number", "integer", "measurement"})

_GLUED_CAPTION = re.compile(r"^(?:\D{0,24}[:#°]|(?i:no|nr|ref)\.)\s*(?=\w)")


def find(kind: Kind, text: str, locale: str | None = None) -> list[Match]:
    """Every value of a type in some text. Tabs part its cells and newlines its lines."""
    return list(_FINDERS[kind](text, locale))


def parse(kind: Kind, text: str, locale: str | None = None) -> tuple[Reading, ...]:
    """The readings of text that should hold one value; none if it holds no value, or several.

    >>> parse("amount", "(RM 1,234.50)")[0].value
    '-1234.50'
    """
    text = " ".join(text.split())
    if kind in FREE_KINDS:
        return (Reading(tidy(kind, text)),)
    matches = find(kind, text, locale)
    longest = max(matches, key=lambda match: match.end - match.start, default=None)
    if longest and all(longest.start <= m.start and m.end <= longest.end for m in matches):
        return longest.readings
    return ()


def tidy(kind: Kind, text: str) -> str:
    """The value of a run of words, for a type that any words can have.

    >>> tidy("identifier", "No:00123,")
    '00123'
    """
    if kind == "identifier":
        return _GLUED_CAPTION.sub("", text).strip(" ,;.") or text
    return text


def comparable(kind: Kind, value: str) -> Hashable:
    """Equal for equal values: numbers by size, the rest ignoring case and white space."""
    if kind in NUMERIC_KINDS:
        try:
            return Decimal(value)
        except InvalidOperation:
            pass
    return "".join(normalize("NFC", value).casefold().split())


def _find_cells(text: str, locale: str | None) -> Iterator[Match]:
    for cell in re.finditer(r"[^\t\n]+", text):
        yield Match(*cell.span(), (Reading(cell[0]),))


def _find_addresses(text: str, locale: str | None) -> Iterator[Match]:
    return (m for m in _find_cells(text, locale) if looks_like_address(m.readings[0].value))


def _find_identifiers(text: str, locale: str | None) -> Iterator[Match]:
    for word in re.finditer(r"\S{3,}", text):
        value = tidy("identifier", word[0])
        is_code = re.fullmatch(r"\w[\w./-]*", value) and re.search(r"\d", value)
        if is_code and not re.fullmatch(r"\d+\.\d\d?", value):
            start = word.start() + word[0].rindex(value)
            yield Match(start, start + len(value), (Reading(value),))


_FINDERS: dict[Kind, Callable[[str, str | None], Iterator[Match]]] = {
    "text": _find_cells,
    "date": find_dates,
    "amount": find_amounts,
    "number": find_numbers,
    "integer": find_integers,
    "identifier": _find_identifiers,
    "phone": find_phones,
    "url": find_urls,
    "address": _find_addresses,
    "measurement": find_measurements,
}
