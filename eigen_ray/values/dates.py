"""Dates in figures, or with the month in words.

Month names come from Babel. dateparser is not used because it settles day and month by itself,
and the other reading is needed here.
"""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import cache

from babel.dates import get_month_names

from eigen_ray.values.match import Match, Reading
from eigen_ray.values.spelling import plain

LANGUAGES = ("en", "fr", "de", "nl", "es", "it", "pt", "id", "ms")
_CENTURY_PIVOT = 60  # Fixed, so that a record does not change with the day it is made.

_YEAR = r"(?:19|20)\d\d"
_NAME = r"[^\W\d_]{3,12}"
_GAP = r"[ \t]?[-/.,]?[ \t]?"
_ORDINAL = r"(?:st|nd|rd|th|er|º)?"
_NOT_A_TIME = r"(?!\d|:\d\d)"
# OCR often loses the space between a date and the time after it.
_END = r"(?:(?!\d)|(?=\d\d:\d\d))"

_FIGURES = re.compile(
    rf"(?<!\d)(?<!\d[./])(?P<a>{_YEAR}|\d\d?) ?(?P<mark>[-/.]) ?(?P<b>\d\d?) ?(?P=mark) ?"
    rf"(?P<c>{_YEAR}|\d\d?){_END}(?!\.\d)"
)
_COMPACT = re.compile(rf"(?<![\w.,/-])(?P<y>{_YEAR})(?P<m>\d\d)(?P<d>\d\d)(?![\w/-])")
_EAST_ASIAN = re.compile(rf"(?P<y>{_YEAR}) ?[年년] ?(?P<m>\d\d?) ?[月월] ?(?P<d>\d\d?) ?[日일]")
_WORDED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<!\d)(?P<d>\d\d?){_ORDINAL}{_GAP}(?:of |de )?(?P<m>{_NAME})\.?{_GAP}(?:de |')?"
        rf"(?P<y>{_YEAR}{_END}|\d\d{_NOT_A_TIME}(?![.,]\d|, ?{_YEAR}))",
        rf"(?<![^\W\d_])(?P<m>{_NAME})\.?{_GAP}(?P<d>\d\d?){_ORDINAL}(?!\d){_GAP}'?"
        rf"(?P<y>{_YEAR}{_END}|\d\d{_NOT_A_TIME}(?![.,]\d))",
        rf"(?<!\d)(?P<y>{_YEAR}){_GAP}(?P<m>{_NAME})\.?{_GAP}(?P<d>\d\d?){_NOT_A_TIME}",
    )
]


def find_dates(text: str, locale: str | None) -> Iterator[Match]:
    found = [*_in_figures(text), *_in_words(text, locale)]
    end = 0
    for match in sorted(found, key=lambda match: (match.start, -match.end)):
        if match.readings and match.start >= end:
            end = match.end
            yield match


def _in_figures(text: str) -> Iterator[Match]:
    for hit in _FIGURES.finditer(text):
        a, b, c = hit.group("a", "b", "c")
        year_last = {"short_year": "last"} if len(c) == 2 else {}
        options = [
            (c, b, a, {"date_order": "DMY"} | year_last),
            (c, a, b, {"date_order": "MDY"} | year_last),
        ]
        if len(a) == 4 or len(c) == 2:
            options.append((a, b, c, {"short_year": "first"} if len(a) == 2 else {}))
        readings = [Reading(day, assumes) for *parts, assumes in options if (day := _iso(*parts))]
        yield Match(*hit.span(), tuple(readings))
    for pattern in (_COMPACT, _EAST_ASIAN):
        for hit in pattern.finditer(text):
            if day := _iso(*hit.group("y", "m", "d")):
                yield Match(*hit.span(), (Reading(day),))


def _in_words(text: str, locale: str | None) -> Iterator[Match]:
    months = _months(locale)
    for pattern in _WORDED:
        position = 0
        while hit := pattern.search(text, position):
            day = _iso(hit["y"], str(months.get(plain(hit["m"]), 0)), hit["d"])
            position = hit.end() if day else hit.start() + 1
            if day:
                yield Match(*hit.span(), (Reading(day),))


def _iso(*parts: str) -> str | None:
    year, month, day = map(int, parts)
    if len(parts[0]) == 2:
        year += 2000 if year < _CENTURY_PIVOT else 1900
    try:
        return date(year, month, day).isoformat() if year >= 1900 else None
    except ValueError:
        return None


@cache
def _months(locale: str | None) -> dict[str, int]:
    months: dict[str, int] = {}
    for language in filter(None, (locale, *LANGUAGES)):
        for names in (
            get_month_names("wide", "format", language),
            get_month_names("wide", "stand-alone", language),
            get_month_names("abbreviated", "format", language),
        ):
            for number, name in names.items():
                months.setdefault(plain(name).rstrip("."), number)
    # Programs also cut names to three letters, whatever the language's own abbreviation.
    cut = {(name[:3], number) for name, number in months.items()}
    uses = Counter(start for start, _ in cut)
    return {start: number for start, number in cut if uses[start] == 1} | {"mrz": 3} | months
