"""Typed values tied to the words that print them."""

import re
from dataclasses import dataclass
from functools import cached_property

from eigen_ray.document import Document
from eigen_ray.layout import Layout
from eigen_ray.schema import Kind
from eigen_ray.values.conventions import (
    Conventions,
    conventions_of,
    learn_conventions,
    learn_marks,
    settle,
)
from eigen_ray.values.kinds import FREE_KINDS, find, tidy
from eigen_ray.values.match import Reading
from eigen_ray.values.stretches import stretches_of

_LONGEST_IDENTIFIER = 4  # Words.
_DATE_OR_PRICE = re.compile(r"\d[.,]\d\d?(?!\S)|\d[-/.]\d\d?[-/.]\d+ |[:,] ")


@dataclass(frozen=True, order=True)
class Place:
    """`page` counts from 0, and `words` are positions in that page's reading order.

    `start` counts the characters of the first word that come before the value.
    """

    page: int
    words: tuple[int, ...]
    start: int = 0


@dataclass(frozen=True)
class Mention:
    place: Place
    text: str
    readings: tuple[Reading, ...]


class TypedDocument:
    """A document with its layout worked out, whose values are found once, on demand."""

    def __init__(
        self, document: Document, locale: str | None = None, learnt: Conventions | None = None
    ) -> None:
        self.document = document
        self.locale = locale
        self.layouts = [Layout(page) for page in document.pages]
        self._fallback = {**conventions_of(locale), **(learnt or {})}
        self._mentions: dict[tuple[Kind, int], list[Mention]] = {}
        self._candidates: dict[Kind, list[Mention]] = {}

    def mentions_on(self, page: int, kind: Kind) -> list[Mention]:
        if (kind, page) not in self._mentions:
            layout = self.layouts[page]
            self._mentions[kind, page] = []
            for match in find(kind, layout.text, self.locale):
                words = tuple(layout.words_at(match.start, match.end))
                place = Place(page, words, match.start - layout.offsets[words[0]])
                text = layout.text[match.start : match.end].replace("\t", " ")
                self._mentions[kind, page].append(Mention(place, text, match.readings))
        return self._mentions[kind, page]

    def mentions(self, kind: Kind) -> list[Mention]:
        return [m for page in range(len(self.layouts)) for m in self.mentions_on(page, kind)]

    def candidates(self, kind: Kind) -> list[Mention]:
        """Whatever could be a value of a type: its mentions or, for free text, many stretches."""
        if kind not in FREE_KINDS:
            return self.mentions(kind)
        if kind not in self._candidates:
            codes = self.mentions("identifier") if kind != "address" else []
            if kind == "identifier":
                short = filter(self._is_short, self._stretches)
                free = list(filter(_could_identify, (self.free_text(p, kind) for p in short)))
            else:
                free = [self.free_text(place, kind) for place in self._stretches]
            taken = {(code.place.page, code.place.words, code.readings[0].value) for code in codes}
            places = {code.place for code in codes}
            self._candidates[kind] = codes + [
                m
                for m in free
                if m.text
                and m.place not in places
                and (m.place.page, m.place.words, m.readings[0].value) not in taken
            ]
        return self._candidates[kind]

    def free_text(self, place: Place, kind: Kind) -> Mention:
        """Any words, as a value of a type that any words can have."""
        texts = self.layouts[place.page].texts
        text = " ".join(filter(None, map(texts.__getitem__, place.words)))
        return Mention(place, text, (Reading(tidy(kind, text)),))

    def lines_of(self, place: Place) -> range:
        line = self.layouts[place.page].line
        return range(line[place.words[0]], line[place.words[-1]] + 1)

    def box_of(self, place: Place) -> list[float]:
        """In 0-1 of the upright page's printed area."""
        boxes = self.layouts[place.page].boxes[list(place.words)]
        return [*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0)]

    def _is_short(self, place: Place) -> bool:
        words, cell = place.words, self.layouts[place.page].cell
        return len(words) <= _LONGEST_IDENTIFIER and cell[words[0]] == cell[words[-1]]

    @cached_property
    def _stretches(self) -> list[Place]:
        pages = enumerate(self.layouts)
        return [Place(page, words) for page, layout in pages for words in stretches_of(layout)]

    @cached_property
    def conventions(self) -> Conventions:
        """What this document's own dates and amounts show."""
        amounts = [mention.readings for mention in self.mentions("amount")]
        dates = learn_conventions(mention.readings for mention in self.mentions("date"))
        return {**dates, **learn_marks(amounts)}

    def settle(self, mention: Mention) -> list[Reading]:
        """The readings left by the document's other values, then the labels, then the locale."""
        if len(mention.readings) == 1:
            return list(mention.readings)
        # A code such as 45-01-02 is too weak a sign that years come first.
        own = {key: held for key, held in self.conventions.items() if key != "short_year"}
        return settle(mention.readings, self._fallback | own)


def _could_identify(mention: Mention) -> bool:
    is_code = mention.text.isupper() or any(map(str.isdigit, mention.text))
    return is_code and not _DATE_OR_PRICE.search(mention.text)
