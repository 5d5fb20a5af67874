"""Finding where a value is printed."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property
from itertools import accumulate

from rapidfuzz import fuzz, process

from eigen_ray.schema import Kind
from eigen_ray.values import FREE_KINDS, Mention, Place, Reading, TypedDocument, comparable, plain

_LEAST_SIMILARITY = 80
_SHORTEST_FUZZY = 5
_LOOKALIKES = str.maketrans("oilsb", "01158")


class Locator:
    """Indexes one document, once, for any number of values."""

    def __init__(self, document: TypedDocument) -> None:
        self._document = document
        self._indexes: dict[Kind, dict[Hashable, list[Mention]]] = {}

    def candidates(self, value: str, kind: Kind) -> list[Mention]:
        """The candidates that can be read as the value."""
        if kind not in self._indexes:
            index = self._indexes[kind] = defaultdict(list)
            for mention in self._document.candidates(kind):
                for key in {comparable(kind, reading.value) for reading in mention.readings}:
                    index[key].append(mention)
        return self._indexes[kind].get(comparable(kind, value), [])

    def is_printed(self, value: str, kind: Kind) -> bool:
        """Whether the words hold the value's letters or figures, be it a candidate or not."""
        texts = [layout.text for layout in self._document.layouts]
        if kind not in FREE_KINDS and (pattern := _figures(value, kind)):
            return any(re.search(rf"(?<!\d)(?:{pattern})(?!\d)", text) for text in texts)
        return any(_squeezed(value) in _squeezed(text) for text in texts)

    def is_run(self, value: str) -> bool:
        """Whether some consecutive words are the value, letter for letter."""
        places = self._runs_spelling(_skeleton(value)) if _skeleton(value) else []
        texts = (self._document.free_text(place, "text").text for place in places)
        return _squeezed(value) in map(_squeezed, texts)

    def locate(self, value: str, kind: Kind) -> tuple[list[Place], list[list[Reading]]]:
        """Every place that prints a value, and the readings there that give it.

        Text is also found as OCR may have misread it; failing that, where it comes closest.
        """
        hits = self.candidates(value, kind)
        if kind == "amount":
            # A total of 5.00 is not the quantity 5, if it is also printed as money.
            hits = [hit for hit in hits if not hit.text.isdecimal()] or hits
        places = [hit.place for hit in hits]
        if kind in FREE_KINDS and (needle := _skeleton(value)):
            covered = {(place.page, word) for place in places for word in place.words}
            places += [
                place
                for place in self._runs_spelling(needle)
                if not any((place.page, word) in covered for word in place.words)
            ]
            if not places and kind != "identifier" and len(needle) >= _SHORTEST_FUZZY:
                places = self._closest(needle)
        wanted = comparable(kind, value)
        evidence = [
            [r for r in hit.readings if comparable(kind, r.value) == wanted] for hit in hits
        ]
        return list(dict.fromkeys(places)), evidence

    def locate_cell(self, value: str, kind: Kind) -> list[Place]:
        """In a table, the row tells a price from a quantity, so bare figures count too."""
        if kind in FREE_KINDS:
            return self.locate(value, kind)[0]
        return [hit.place for hit in self.candidates(value, kind)]

    def _runs_spelling(self, needle: str) -> list[Place]:
        places = []
        for page, (text, edges) in enumerate(self._pages):
            for hit in re.finditer(f"(?={re.escape(needle)})", text):
                end = hit.start() + len(needle)
                words = range(bisect(edges, hit.start()) - 1, bisect(edges, end - 1))
                if edges[words.start] == hit.start() and edges[words.stop] == end:
                    places.append(Place(page, tuple(words)))
        return places

    def _closest(self, needle: str) -> list[Place]:
        close = []
        for page, (text, edges) in enumerate(self._pages):
            if text:
                score, words = _closest_run(needle, text, edges)
                close.append((score, Place(page, tuple(words))))
        if block := process.extractOne(needle, self._blocks, scorer=fuzz.ratio):
            close.append((block[1], block[2]))
        score, place = max(close, key=lambda pair: pair[0], default=(0, None))
        return [place] if place and score >= _LEAST_SIMILARITY else []

    @cached_property
    def _pages(self) -> list[tuple[str, list[int]]]:
        """Each page's skeleton, and where in it each word starts."""
        pages = [list(map(_skeleton, layout.texts)) for layout in self._document.layouts]
        return [("".join(pieces), [0, *accumulate(map(len, pieces))]) for pieces in pages]

    @cached_property
    def _blocks(self) -> dict[Place, str]:
        """The candidates that are not runs, because another column stands beside them."""
        return {
            mention.place: _skeleton(mention.text)
            for mention in self._document.candidates("text")
            if mention.place.words[-1] - mention.place.words[0] >= len(mention.place.words)
        }


def _closest_run(needle: str, text: str, edges: list[int]) -> tuple[float, range]:
    """Align characters, then move each end to the word boundary that fits best."""
    rough = fuzz.partial_ratio_alignment(needle, text)
    assert rough is not None, "there is no cutoff"
    first, last = bisect(edges, rough.dest_start) - 1, bisect(edges, rough.dest_end - 1)
    options = [
        (fuzz.ratio(needle, text[edges[start] : edges[stop]]), range(start, stop))
        for start in range(max(first - 2, 0), first + 3)
        for stop in range(max(last - 2, start + 1), min(last + 3, len(edges)))
    ]
    return max(options, key=lambda option: (option[0], -len(option[1])), default=(0, range(0)))


def _figures(value: str, kind: Kind) -> str | None:
    """A pattern for a value's figures, whatever stands between them."""
    if kind == "date" and (iso := re.fullmatch(r"(\d\d)(\d\d)-\d\d-(\d\d)", value)):
        year, day = f"(?:{iso[1]})?{iso[2]}", f"0?{int(iso[3])}"
        return rf"{day}\D.{{0,12}}{year}|{iso[1]}{iso[2]}\D.{{0,10}}{day}"
    number = re.fullmatch(r"-?(\d+(?:\.\d+)?)", value)
    return number and r"\W{0,2}".join(number[1].replace(".", ""))


def _squeezed(text: str) -> str:
    return str(comparable("text", text))


def _skeleton(text: str) -> str:
    """Letters and digits alone, with the ones that OCR confuses made alike."""
    letters = filter(str.isalnum, plain(text))
    return "".join(letters).translate(_LOOKALIKES)
