"""Phone numbers, web addresses and postal addresses."""

import re
from collections.abc import Iterator

import phonenumbers
from babel import Locale

from eigen_ray.values.dates import find_dates
from eigen_ray.values.match import Match, Reading

_NATIONAL = re.compile(r"(?<![\w+.,/-])\(?\d(?:\)?[ .-]?\(?\d){6,13}(?![\w/]|[.,]\d)")
_URL = re.compile(
    r"(?<![\w@.-])(?:(?:https?://|www\.)[^\s<>\"]+"
    r"|(?:[a-z\d-]{1,63}\.){1,5}(?:com|org|net|edu|gov|info|biz|io|eu|co\.uk|de|fr|nl)"
    r"(?:\.[a-z]{2})?(?![\w@])(?:/[^\s<>\"]*)?)",
    re.IGNORECASE,
)
_STREET = re.compile(
    r"\b(?:street|st|road|rd|avenue|ave|av|boulevard|blvd|lane|ln|drive|dr|way|square|place|court"
    r"|suite|floor|box|rue|chemin|allée|quai|calle|avenida|rua|via|piazza|jalan|jln|jl|lorong)\b"
    r"|(?:stra(?:ss|ß)e|str|weg|platz|gasse|allee|straat|laan|plein|gracht)\b",
    re.IGNORECASE,
)
_TOWN = re.compile(
    r"(?:^|, ?)\d{4,6},? (?:[A-Z]{2} )?[^\W\d_]{3}"  # 75001 Paris, 1012 AB Amsterdam
    r"|\b[A-Z]{2},? \d{5}(?:-\d{4})?$"  # IL 62704
    r"|\b[A-Z]{1,2}\d[A-Z\d]? \d(?:[A-Z]{2}|[A-Z]\d)\b"  # SW1A 1AA, K1A 0B1
)


def find_phones(text: str, locale: str | None) -> Iterator[Match]:
    """E.164 where the number or the locale gives the country, and otherwise the bare digits."""
    region = Locale.parse(locale).territory if locale else None
    taken: set[int] = set()
    for hit in phonenumbers.PhoneNumberMatcher(text, region, phonenumbers.Leniency.POSSIBLE):
        if not any(find_dates(hit.raw_string, locale)):
            taken.update(range(hit.start, hit.end))
            number = phonenumbers.format_number(hit.number, phonenumbers.PhoneNumberFormat.E164)
            yield Match(hit.start, hit.end, (Reading(number),))
    if region is None:
        for national in _NATIONAL.finditer(text):
            if national.start() not in taken and not any(find_dates(national[0], locale)):
                yield Match(*national.span(), (Reading(re.sub(r"\D", "", national[0])),))


def find_urls(text: str, locale: str | None) -> Iterator[Match]:
    for hit in _URL.finditer(text):
        url = hit[0].rstrip(".,;:!?)]'")
        yield Match(hit.start(), hit.start() + len(url), (Reading(url),))


def looks_like_address(line: str) -> bool:
    """Whether a line has a street with a number, or a postcode with a town."""
    return bool((_STREET.search(line) and re.search(r"\d", line)) or _TOWN.search(line))
